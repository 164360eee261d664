"""The sample's characteristics, as in a paper's first table: in all, by class and by cohort."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from enum import auto
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from permimp.data.dataset.records import Variable
from permimp.methods.method import Method, Study
from permimp.results import MOST_SHARED_LABELS, Label, Results
from permimp.statements import Findings, Statement, Topic

SHEET = "Characteristics"
Grouping = Literal["all", "class", "cohort"]

# More columns, rows or levels than these would not fit a table.
_MOST_CLASSES = 4
_MOST_FEATURES = 40
_MOST_LEVELS = 12
# The quartiles of fewer values would give those values away.
_FEWEST_VALUES = 5
# Cohen's small effect. The customary 0.1 is often passed by luck in cohorts of a few hundred.
NOTABLE_DIFFERENCE = 0.2


@dataclass(frozen=True)
class Characteristic:
    """One variable in one group or, if `level` is given, one of that variable's levels there."""

    by: Grouping
    # A class, or "training" or "test".
    group: Label | None
    variable: str
    level: Label | None
    # The rows that have a value, or that have this level.
    count: int
    blanks: int | None = None
    mean: float | None = None
    std: float | None = None
    lower_quartile: float | None = None
    median: float | None = None
    upper_quartile: float | None = None
    skewness: float | None = None
    # In the test cohort: its standardised difference from the training cohort.
    difference: float | None = None
    # One of many labels, which may be names, or a number that may be an extreme.
    tells_of_rows: bool = False


class Cohorts(Topic):
    DIFFER = auto()
    ALIKE = auto()


def _run(study: Study) -> Results:
    results, dataset, split = study.results, study.dataset, study.hold_out.split
    ranked = [it.name for it in results.stability] or [it.feature for it in results.importance]
    leading = set(ranked[:_MOST_FEATURES])
    features = [it for it in dataset.features if it.name in leading]
    target = dataset.target
    records: list[Characteristic] = []
    for variable in (target, *features):
        records += _describe(variable, "all", {None: np.arange(len(variable.values))})
    if target.levels and len(target.levels) <= _MOST_CLASSES:
        classes = {it: np.flatnonzero(target.values == n) for n, it in enumerate(target.levels)}
        records += [it for feature in features for it in _describe(feature, "class", classes)]
    if results.run.split_by == "given":
        for variable in (target, *features):
            cohorts = _describe(variable, "cohort", {"training": split.train, "test": split.test})
            records += _with_differences(list(cohorts))
    return results.with_sheet(SHEET, records)


def _describe(
    variable: Variable, by: Grouping, groups: Mapping[Any, NDArray[np.intp]]
) -> Iterator[Characteristic]:
    levels = _levels(variable)
    most_shared = 2 if variable.levels is None else MOST_SHARED_LABELS
    is_private = len(variable.levels or levels) > most_shared
    for group, rows in groups.items():
        values = variable.values[rows]
        values = values[~np.isnan(values)]
        whole = Characteristic(by, group, variable.name, None, len(values), len(rows) - len(values))
        is_measured = variable.levels is None and len(values) >= _FEWEST_VALUES
        yield _with_statistics(whole, values) if is_measured else whole
        for code, level in levels.items():
            count = int(np.count_nonzero(values == code))
            yield Characteristic(by, group, variable.name, level, count, tells_of_rows=is_private)


def _levels(variable: Variable) -> dict[float, Label]:
    """By value: a category's most frequent labels, or a few whole numbers, which may be codes."""
    if variable.levels is None and len(np.unique(variable.values[:1000])) > _MOST_LEVELS + 1:
        # Most numbers show at a glance that they are no codes. A blank is one more value.
        return {}
    values = variable.values[~np.isnan(variable.values)]
    if variable.levels is not None:
        frequent = np.argsort(-np.bincount(values.astype(np.intp)), kind="stable")[:_MOST_LEVELS]
        return {code: variable.levels[code] for code in sorted(frequent.tolist())}
    if np.any(values % 1) or len(codes := np.unique(values)) > _MOST_LEVELS:
        return {}
    return {code: int(code) for code in codes.tolist()}


def _with_statistics(record: Characteristic, values: NDArray[np.float64]) -> Characteristic:
    # Sorting first is quicker than numpy's own selection.
    lower, median, upper = np.percentile(
        np.sort(values), [25, 50, 75], overwrite_input=True
    ).tolist()
    mean, spread = float(values.mean()), float(values.std())
    scores = (values - mean) / (spread or 1)
    return replace(
        record,
        mean=mean,
        std=float(values.std(ddof=1)),
        lower_quartile=lower,
        median=median,
        upper_quartile=upper,
        skewness=float(np.mean(scores * scores * scores)),
    )


def _with_differences(records: list[Characteristic]) -> list[Characteristic]:
    """`records` are one variable's: the training cohort's, then as many of the test cohort."""
    training, test = records[: len(records) // 2], records[len(records) // 2 :]

    def moments(record: Characteristic, total: int) -> tuple[float, float] | None:
        if record.level is not None and total:
            share = record.count / total
            return share, share * (1 - share)
        return None if record.mean is None else (record.mean, (record.std or 0) ** 2)

    compared = []
    for before, after in zip(training, test, strict=True):
        first, second = moments(before, training[0].count), moments(after, test[0].count)
        if first and second and (spread := math.sqrt((first[1] + second[1]) / 2)):
            after = replace(after, difference=(second[0] - first[0]) / spread)
        compared.append(after)
    return training + compared


def is_counted(results: Results, name: str) -> bool:
    """Whether a variable is described by the counts of its levels, not by a mean or median."""
    column = results.column(name)
    if column.type != "number":
        return True
    is_coded = column.distinct == 2 or bool(column.level_names)
    records = results.further.get(SHEET, ())
    return is_coded and any(it.variable == name and it.level is not None for it in records)


def _statements(results: Results, found: Findings) -> Iterator[Statement]:
    compared = [it for it in results.further.get(SHEET, ()) if it.difference is not None]
    if not compared:
        return
    counted = {name for name in {it.variable for it in compared} if is_counted(results, name)}
    shown = [it for it in compared if (it.level is not None) == (it.variable in counted)]
    shown.sort(key=lambda it: -abs(it.difference))
    # Rounded as in the table.
    apart = [it.variable for it in shown if round(abs(it.difference), 2) >= NOTABLE_DIFFERENCE]
    if apart:
        yield Cohorts.DIFFER(variables=list(dict.fromkeys(apart)), limit=NOTABLE_DIFFERENCE)
    else:
        yield Cohorts.ALIKE(limit=NOTABLE_DIFFERENCE)


CHARACTERISTICS = Method(
    name="characteristics",
    position=5,
    run=_run,
    seconds=lambda dataset, options, one_split: 0,
    sheets={SHEET: Characteristic},
    charts=lambda results: {},
    statements=_statements,
)
