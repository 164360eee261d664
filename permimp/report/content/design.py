"""How the study was set up: the facts behind the parts on data and method."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import get_args

from permimp.analysis.conclusions.groups import is_about_groups
from permimp.methods.characteristics import is_counted
from permimp.models import FAMILIES
from permimp.options import Scalar
from permimp.results import ColumnSummary, Group, Reason, Results


@dataclass(frozen=True)
class Design:
    target: ColumnSummary
    # These three are in sheet order.
    columns: tuple[ColumnSummary, ...]
    numeric: tuple[ColumnSummary, ...]
    categorical: tuple[ColumnSummary, ...]
    # The numeric features that are described as categories are.
    coded: tuple[ColumnSummary, ...]
    # The subject or time column.
    splitter: str | None
    left_out: Mapping[Reason, tuple[ColumnSummary, ...]]
    # The columns whose blanks cost rows, and those whose blanks were filled in.
    dropped_for: tuple[ColumnSummary, ...]
    imputed: tuple[ColumnSummary, ...]
    imputed_cells: int
    # Of the rows that blanks cost, those of an own test set.
    dropped_from_test: int
    # The used columns whose empty cells were read as "zeros", or were "carried_down".
    filled: Mapping[str, tuple[str, ...]]
    # The user's own groups, and those that were found.
    groups: tuple[Group, ...]
    clusters: tuple[Group, ...]
    is_about_groups: bool
    hyperparameters: Mapping[str, Scalar]
    # Those that followed the target's standard deviation.
    scaled_hyperparameters: tuple[str, ...]
    is_target_scaled: bool
    # Whether rows counted as duplicates by their features alone.
    duplicates_by_features: bool
    # Whether there are categories, and they took part in the clustering.
    clusters_categories: bool
    # Whether the evaluation's threshold is not the 0.5 at which the model itself picks a class.
    has_own_threshold: bool


def describe(results: Results) -> Design:
    run, options, columns = results.run, results.options, results.columns
    features = [column for column in columns if column.role == "feature"]
    imputed = [column for column in features if (column.count or run.n_rows) < run.n_rows]
    spared = ("ignore", "feature") if options.missing == "impute" else ("ignore",)
    splitters = (column.name for column in columns if column.role in ("subject", "time"))
    family = FAMILIES[options.model]
    scalable = family.scaled_params if run.task == "regression" else ()
    scaled = [name for name in scalable if name not in {**options.param, **options.grid}]
    tuned = (row.name for row in results.further.get("Tuning", ()))
    told = (*family.stated_params(run.task), *scaled, *tuned, *sorted(options.param))
    groups = tuple(it for it in results.groups if it.origin == "user")
    return Design(
        target=results.column(run.target),
        columns=columns,
        numeric=tuple(column for column in features if column.type == "number"),
        categorical=tuple(column for column in features if column.type != "number"),
        coded=tuple(it for it in features if it.type == "number" and is_counted(results, it.name)),
        splitter=next(splitters, run.subject or options.time),
        left_out={
            reason: unused
            for reason in get_args(Reason)
            if (unused := tuple(c for c in columns if c.role == "ignore" and c.reason == reason))
        },
        dropped_for=tuple(c for c in columns if c.blanks and c.role not in spared),
        imputed=tuple(imputed),
        imputed_cells=sum(run.n_rows - (column.count or 0) for column in imputed),
        dropped_from_test=sum(
            it.facts["count"] for it in run.notes if it.code == "cohorts.note.dropped"
        ),
        filled=_filled(results),
        groups=groups,
        clusters=tuple(it for it in results.groups if it.origin != "user"),
        is_about_groups=is_about_groups(results),
        hyperparameters={
            name: run.hyperparameters[name] for name in told if name in run.hyperparameters
        },
        scaled_hyperparameters=tuple(scaled),
        clusters_categories=run.clusters_categories and any(c.type != "number" for c in features),
        has_own_threshold=run.threshold not in (None, 0.5),
        is_target_scaled=run.target_scale != 1,
        duplicates_by_features=any(it.kind == "features" for it in results.fired("duplicates")),
    )


def _filled(results: Results) -> dict[str, tuple[str, ...]]:
    used = {column.name for column in results.columns if column.role != "ignore"}
    return {
        note.code.removeprefix("dataset.note."): names
        for note in results.run.notes
        if note.code in ("dataset.note.zeros", "dataset.note.carried_down")
        and (names := tuple(name for name in note.facts["columns"] if name in used))
    }
