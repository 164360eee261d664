"""Describes a column."""

from dataclasses import replace

import numpy as np

from permimp.data.dataset.records import Variable
from permimp.data.dataset.variables import is_category, level_counts
from permimp.data.records import Column
from permimp.results import ColumnSummary, ColumnType, Role


def column_type(column: Column, variable: Variable, role: Role, *, coded: bool) -> ColumnType:
    """`variable` is the column as it is, or would be, used."""
    if column.kind in ("date", "empty"):
        return column.kind
    if role in ("target", "feature"):
        return "number" if variable.levels is None else "category"
    return "category" if coded or (column.kind == "text" and is_category(variable)) else column.kind


def with_statistics(summary: ColumnSummary, variable: Variable) -> ColumnSummary:
    counts = level_counts(variable)
    summary = replace(summary, count=int(counts.sum()), distinct=len(counts))
    if variable.levels is not None:
        # A subject's name is row-level data.
        levels = zip(variable.levels, counts.tolist(), strict=True)
        return summary if summary.role == "subject" else replace(summary, levels=tuple(levels))
    values = np.sort(variable.values[np.isfinite(variable.values)])
    if summary.type != "number" or not len(values):
        return summary
    with np.errstate(over="ignore", invalid="ignore"):
        return replace(
            summary,
            mean=float(values.mean()),
            std=float(values.std(ddof=1)) if len(values) > 1 else None,
            minimum=float(values[0]),
            median=float(values[(len(values) - 1) // 2 : len(values) // 2 + 1].mean()),
            maximum=float(values[-1]),
        )
