"""Everything one analysis found. A saved workbook holds all of it, and a report needs no more."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from permimp.options import Options
from permimp.results.records import (
    CHOSEN_BY_USER,
    METRICS,
    MOST_SHARED_LABELS,
    Check,
    CheckCode,
    ColumnSummary,
    ColumnType,
    Estimate,
    Folds,
    Group,
    GroupOrigin,
    Importance,
    Label,
    ModelComparison,
    OfSingleRows,
    Reason,
    Role,
    Rows,
    SplitBy,
    Stability,
    gravest_first,
)
from permimp.results.run import Run

__all__ = [
    "CHOSEN_BY_USER",
    "METRICS",
    "MOST_SHARED_LABELS",
    "Check",
    "CheckCode",
    "ColumnSummary",
    "ColumnType",
    "Estimate",
    "Folds",
    "Group",
    "GroupOrigin",
    "Importance",
    "Label",
    "ModelComparison",
    "OfSingleRows",
    "Reason",
    "Results",
    "Role",
    "Rows",
    "Run",
    "SplitBy",
    "Stability",
    "gravest_first",
]


@dataclass(frozen=True)
class Results:
    # As the user gave them; Run has what was decided in their place.
    options: Options
    run: Run
    # In sheet order.
    columns: tuple[ColumnSummary, ...]
    # Best first.
    importance: tuple[Importance, ...]
    metrics: Mapping[str, float]
    # These three have a header but no rows under `omit_data`.
    raw: Rows
    processed: Rows
    predictions: Rows
    # Best first; empty without folds.
    stability: tuple[Stability, ...] = ()
    folds: Folds | None = None
    groups: tuple[Group, ...] = ()
    # Gravest first, in the order of CheckCode.
    checks: tuple[Check, ...] = ()
    # The chosen model first; empty without `compare`.
    models: tuple[ModelComparison, ...] = ()
    # The records of each method's sheets, by the sheet's name. None is empty.
    further: Mapping[str, tuple[Any, ...]] = field(default_factory=dict)

    def column(self, name: str) -> ColumnSummary:
        """The column of that name; of several, the one that was used."""
        named = (column for column in self.columns if column.name == name)
        return min(named, key=lambda column: column.role == "ignore")

    def display_name(self, name: str) -> str:
        return self.column(name).display_name or name

    def without_rows(self) -> "Results":
        """The same results with nothing that tells of a single row, for sharing."""
        return replace(
            self,
            columns=tuple(column.without_rows() for column in self.columns),
            raw=self.raw.emptied(),
            processed=self.processed.emptied(),
            predictions=self.predictions.emptied(),
            further={
                name: kept
                for name, records in self.further.items()
                if (kept := tuple(it for it in records if not self._is_private(it)))
            },
        )

    def _is_private(self, record: Any) -> bool:
        """A record that holds some column's labels names that column in `labels_of`."""
        if hasattr(record, "labels_of") and self.column(record.labels_of).has_private_labels:
            return True
        return getattr(record, "tells_of_rows", False)

    def fired(self, code: CheckCode) -> Sequence[Check]:
        return [check for check in self.checks if check.code == code]

    def with_sheet(self, name: str, records: Iterable[Any]) -> "Results":
        """With one of a method's sheets, unless that has no rows."""
        rows = tuple(records)
        return replace(self, further={**self.further, name: rows}) if rows else self

    def with_checks(self, checks: Iterable[Check]) -> "Results":
        return replace(self, checks=gravest_first([*self.checks, *checks]))
