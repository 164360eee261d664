"""The records behind the sheets that every run has."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import NDArray

from permimp.messages import Language, Message, say
from permimp.options import Model
from permimp.results.levels import level_key, natural_order, parse_level_names
from permimp.task import Task

Label = str | int | float | bool
ColumnType = Literal["number", "category", "text", "date", "empty"]
Role = Literal["target", "feature", "subject", "time", "ignore"]
Reason = Literal[
    "identifier",
    "text",
    "date",
    "constant",
    "mostly_blank",
    "target_copy",
    "target_sum",
    "target_blanks",
    "export",
    "test_marker",
    "excluded",
    "not_chosen",
]
# The reasons that the user need not be told.
CHOSEN_BY_USER: tuple[Reason, ...] = ("test_marker", "excluded", "not_chosen")
CheckCode = Literal[
    "leakage",
    "no_better_than_chance",
    "overfit",
    "test_set",
    "repeated_subjects",
    "time_order",
    "duplicates",
    "not_converged",
    "small_sample",
    "imbalance",
    "correlated",
    "identifier",
    "constant",
]
GroupOrigin = Literal["user", "cluster", "dummies"]
# What stays together: nothing, a subject's rows, identical rows, or the order of time. An own
# test set is "given".
SplitBy = Literal["row", "subject", "duplicates", "time", "given"]

# Under `omit_data`, a feature with more levels than this loses its labels.
MOST_SHARED_LABELS = 6

METRICS: dict[Task, tuple[str, ...]] = {
    "classification": ("accuracy", "precision_macro", "recall_macro", "f1_macro", "f1_weighted"),
    "regression": ("rmse", "mae", "r2"),
}


class OfSingleRows:
    """Marks a method's record as telling of single rows: `omit_data` drops it."""

    # Where only some of a sheet's records do, their class has this as a field instead.
    tells_of_rows = True


@dataclass(frozen=True)
class Rows:
    """A sheet of row-level data, by column. Read back from a workbook, it has its first rows."""

    header: tuple[str, ...]
    # Each is float64 with NaN for a blank, or holds cells as objects with None for a blank.
    columns: tuple[NDArray[Any], ...]

    def emptied(self) -> "Rows":
        return Rows(self.header, tuple(column[:0] for column in self.columns))


@dataclass(frozen=True)
class ColumnSummary:
    """One column of the table. Statistics cover the rows used, and only columns that were used."""

    name: str
    display_name: str
    unit: str
    type: ColumnType
    role: Role
    reason: Reason | None = None
    # Among all rows of the table, before any was dropped.
    blanks: int = 0
    count: int | None = None
    distinct: int | None = None
    mean: float | None = None
    # The sample standard deviation.
    std: float | None = None
    minimum: float | None = None
    median: float | None = None
    maximum: float | None = None
    # (label, rows) in label order, for a category and for a classification's target.
    levels: tuple[tuple[Label, int], ...] = ()
    # As `--levels` gave them: "1:Male,2:Female".
    level_names: str = ""

    def heading(self, lang: Language) -> str:
        """Its display name with its unit, for an axis or a table."""
        name = self.display_name or self.name
        if not self.unit or re.search(rf"[(（\[]\s*{re.escape(self.unit)}\s*[)）\]]", name):
            return name
        return say("report.with_unit", lang, name=name, unit=self.unit)

    def level_name(self, label: Label) -> str:
        """What readers call one of its values."""
        as_it_is = str(label).upper() if isinstance(label, bool) else str(label)
        if isinstance(label, float):
            as_it_is = f"{label:.15g}"
        return parse_level_names(self.level_names).get(level_key(label), as_it_is)

    def in_order(self, labels: Iterable[Label]) -> list[Label]:
        """As `--levels` lists them, and otherwise in their natural order."""
        places = {key: place for place, key in enumerate(parse_level_names(self.level_names))}
        return sorted(
            natural_order(list(labels)), key=lambda it: places.get(level_key(it), len(places))
        )

    @property
    def has_private_labels(self) -> bool:
        """Many labels may be people's names."""
        return self.role != "target" and len(self.levels) > MOST_SHARED_LABELS

    def without_rows(self) -> "ColumnSummary":
        """The extremes are some row's own values."""
        levels = () if self.has_private_labels else self.levels
        return replace(self, minimum=None, maximum=None, levels=levels)


@dataclass(frozen=True)
class Check:
    """A finding that changes what may be concluded. docs/method.md lists kinds and facts."""

    code: CheckCode
    kind: str
    columns: tuple[str, ...] = ()
    facts: Mapping[str, Any] = field(default_factory=dict)

    @property
    def message(self) -> Message:
        return Message(f"checks.{self.code}.{self.kind}", {**self.facts, "columns": self.columns})


def gravest_first(checks: Iterable[Check]) -> tuple[Check, ...]:
    return tuple(sorted(checks, key=lambda check: get_args(CheckCode).index(check.code)))


@dataclass(frozen=True)
class Importance:
    """One feature on the hold-out split."""

    feature: str
    mean: float
    std: float
    rank: int


@dataclass(frozen=True)
class Estimate:
    """A mean over the folds, with its 95% interval and one-sided p-value.

    Folds in time order give no interval: `low` and `high` are then the range, and `p` is None.
    """

    mean: float
    low: float
    high: float
    p: float | None = None


@dataclass(frozen=True)
class Stability:
    """One feature, or one group among the groups, over the folds. See Estimate."""

    name: str
    mean: float
    low: float
    high: float
    p: float | None
    adjusted_p: float | None
    best_rank: int
    worst_rank: int


@dataclass(frozen=True)
class Group:
    """Features shuffled together: the user's own, or found ones named C1, C2, …

    Those are clusters of correlated features, and the 0/1 columns of one category ("dummies").
    """

    name: str
    members: tuple[str, ...]
    mean: float
    std: float
    stability: Stability | None
    origin: GroupOrigin


@dataclass(frozen=True)
class Folds:
    """Each fold's numbers, as (repetitions, folds, …) arrays. Errors are positive."""

    score: NDArray[np.float64]
    chance: NDArray[np.float64]
    # The last axis follows Run.features.
    features: NDArray[np.float64]
    # The last axis follows Results.groups.
    groups: NDArray[np.float64]


@dataclass(frozen=True)
class ModelComparison:
    """One model family on the same splits. Rankings are the folds' where there are folds."""

    model: Model
    score: float
    cv_score: float | None
    top_features: tuple[str, ...]
    # Spearman's correlation with the chosen model's ranking; None when either is all ties.
    agreement: float | None
    # These need folds, and are limits as in Estimate.
    cv_low: float | None = None
    cv_high: float | None = None
    # Its score less the chosen model's, fold by fold.
    difference: float | None = None
    difference_low: float | None = None
    difference_high: float | None = None
