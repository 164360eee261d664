"""Empty cells that their author did not mean as unknown: "as above", or "none".

This is part of reading, so the repro files store the filled values. RawData keeps the cells.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from permimp.data.cells import cell_text
from permimp.data.dataset import identifiers
from permimp.data.dataset.grouping import FEWEST_SUBJECTS
from permimp.data.dataset.roles import find_roles
from permimp.data.dataset.variables import encode, is_category, is_whole
from permimp.data.names import loose
from permimp.data.records import Column, Table
from permimp.data.values.marks import DASHES
from permimp.messages import Message
from permimp.options import Options

NONE_LABEL = "(none)"

# A few subjects with a single row, or without a baseline value, do not hide the pattern.
_MOSTLY = 0.7
# Subjects are named in one of a table's first columns.
_LEADING_COLUMNS = 10


def fill_in(table: Table, options: Options, like: Sequence[Column] = ()) -> Table:
    """A test set may have too few rows to show a category, so it is filled `like` the table."""
    roles = find_roles(table, options)
    table = _carried_down(table, roles.subject, roles.target)
    if options.missing == "zero":
        categories = {loose(it.name) for it in like or table.columns if is_category(encode(it))}
        filled = _zero_filled(table, {roles.target, roles.subject, roles.time}, categories)
        table = _with(table, dict(filled), "dataset.note.zeros")
    return table


def _carried_down(table: Table, subject: int | None, target: int | None) -> Table:
    """An ID, and what was measured once, may be written on a subject's first row only."""
    likely = range(min(len(table.columns), _LEADING_COLUMNS)) if subject is None else [subject]
    first_rows = (
        _first_rows(table.columns[at], is_named=subject is not None)
        for at in likely
        if at != target
    )
    starts = next((rows for rows in first_rows if rows is not None), None)
    if starts is None:
        return table
    # Each row's subject's first row.
    source = starts[np.searchsorted(starts, np.arange(len(table.rows)), "right") - 1]
    changed = {
        at: replace(column, values=column.values[source])
        for at, column in enumerate(table.columns)
        if at != target and not len(column.unread) and _is_on_first_rows_only(column, starts)
    }
    return _with(table, changed, "dataset.note.carried_down")


def _first_rows(column: Column, *, is_named: bool) -> NDArray[np.intp] | None:
    """Where each block of one subject's rows starts, if this column names subjects in blocks."""
    if column.kind not in ("number", "text"):
        return None
    is_named = is_named or identifiers.names_identifier(column)
    variable = encode(column)
    values = variable.values
    filled = np.flatnonzero(~np.isnan(values))
    if np.isnan(values[0]) or np.isinf(values).any() or not is_whole(values[filled]):
        return None
    starts = filled[np.diff(values[filled], prepend=np.nan) != 0]
    lengths = np.diff(starts, append=len(values))
    is_each_once = len(np.unique(values[starts])) == len(starts) >= FEWEST_SUBJECTS
    if not is_each_once or np.mean(lengths > 1) < _MOSTLY:
        return None
    if variable.levels:
        is_id = identifiers.are_codes(variable) or lengths.std() == 0
    else:
        steps = np.diff(values[starts])
        is_id = steps.min() > 0 and np.median(steps) == 1 and not identifiers.names_quantity(column)
    return starts if is_named or is_id else None


def _is_on_first_rows_only(column: Column, starts: NDArray[np.intp]) -> bool:
    if column.kind == "empty":
        return False
    is_filled = ~np.isnan(encode(column).values)
    on_first_rows = is_filled[starts].sum()
    return bool(on_first_rows == is_filled.sum() and on_first_rows >= _MOSTLY * len(starts))


def _zero_filled(
    table: Table, apart: set[int | None], categories: set[str]
) -> Iterator[tuple[int, Column]]:
    """An error value, NA or a code for "no answer" is no zero, and stays blank."""
    for at, column in enumerate(table.columns):
        if at in apart or identifiers.names_identifier(column):
            continue
        is_labelled = column.kind == "text" and loose(column.name) in categories
        if column.kind != "number" and not is_labelled:
            continue
        blank = np.flatnonzero(np.isnan(encode(column).values))
        texts = (cell_text(cell) for cell in column.cells[blank].tolist())
        if len(empty := blank[np.array([not it or it in DASHES for it in texts], dtype=bool)]):
            values = column.values.copy()
            values[empty] = 0 if column.kind == "number" else NONE_LABEL
            yield at, replace(column, values=values)


def _with(table: Table, changed: dict[int, Column], note: str) -> Table:
    if not changed:
        return table
    columns = tuple(changed.get(at, column) for at, column in enumerate(table.columns))
    told = Message(note, {"columns": [column.name for column in changed.values()]})
    return replace(table, columns=columns, notes=(*table.notes, told))
