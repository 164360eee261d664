"""Puts the user's test rows, from another sheet or file, below the table. Columns match by name."""

from collections import defaultdict
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from permimp.data.cells import cell_text
from permimp.data.names import Header, loose, nearest
from permimp.data.records import AppendedRows, Column, Table
from permimp.data.values.labels import number_label
from permimp.messages import Message

_BLANKS: dict[str, Any] = {"text": None, "date": np.datetime64("NaT", "us")}


def append_test_rows(table: Table, test: Table) -> Table:
    """What is wrong with a column there becomes its problem, and is raised only if it is used."""
    header = Header([column.name for column in test.columns])
    columns, letters = [], []
    for column in table.columns:
        found = [test.columns[at] for at in header.matches(column.name)]
        if mismatch := _mismatch(column, found, header):
            found = [replace(_blank(column, len(test.rows)), problems=(mismatch,))]
        problems = tuple(in_test_set(problem, test.file) for problem in found[0].problems)
        columns.append(_joined(column, replace(found[0], problems=problems)))
        letters.append(found[0].letter)
    return replace(
        table,
        columns=tuple(columns),
        rows=np.concatenate([table.rows, test.rows]),
        notes=(*table.notes, *(in_test_set(note, test.file) for note in test.notes)),
        appended=AppendedRows(len(test.rows), test.file, test.sheet, test.range, letters),
    )


def in_test_set(message: Message, file: str) -> Message:
    """The same message, saying that it is about the test set."""
    facts = {"message": message, "file": file, "name": (message.code, message.facts.get("name"))}
    return replace(message, code=f"cohorts.{'in_file' if file else 'in_test_set'}", facts=facts)


def _mismatch(column: Column, found: list[Column], header: Header) -> Message | None:
    if not found:
        facts = {"name": column.name, "nearest": nearest(column.name, header.names)}
        return Message("cohorts.missing_column", facts)
    other = found[0]
    if column.unit and other.unit and loose(column.unit) != loose(other.unit):
        facts = {"name": column.name, "unit": column.unit, "test_unit": other.unit}
        return Message("cohorts.other_unit", facts)
    # Labels may all happen to be numbers.
    if other.kind in (column.kind, "empty") or (column.kind, other.kind) == ("text", "number"):
        return None
    example = next(filter(None, map(cell_text, other.cells.tolist())), "")
    return Message("cohorts.other_kind", {"name": column.name, "example": example})


def _blank(like: Column, rows: int) -> Column:
    values = np.full(rows, _BLANKS.get(like.kind, np.nan))
    return Column(like.name, "", like.kind, values, np.full(rows, np.nan))


def _joined(column: Column, below: Column) -> Column:
    values = below.values
    if below.kind == "empty":
        values = _blank(column, len(values)).values
    elif column.kind == "text":
        values = _spelled_as(column, values)
    cells = [column.cells, below.cells]
    if column.cells.dtype != below.cells.dtype:
        cells = [_as_objects(part) for part in cells]
    return replace(
        column,
        values=np.concatenate([column.values, values]),
        cells=np.concatenate(cells),
        problems=(*column.problems, *below.problems),
        unread=np.concatenate([column.unread, below.unread + len(column.values)]),
    )


def _spelled_as(column: Column, values: NDArray[Any]) -> NDArray[Any]:
    """Each label as the table has it, where the two differ only in case, spacing or type."""
    known = set(column.values.tolist()) - {None}
    spellings = defaultdict(list)
    for label in known:
        spellings[loose(cell_text(label))].append(label)
    listed = _as_objects(values).tolist()
    spelled: dict[Any, Any] = {None: None}
    for label in set(listed) - {None}:
        same = spellings[loose(cell_text(label))]
        own = number_label(label) if isinstance(label, float) else label
        spelled[label] = same[0] if len(same) == 1 else own
    return np.array([spelled[label] for label in listed], dtype=object)


def _as_objects(cells: NDArray[Any]) -> NDArray[Any]:
    return np.where(np.isnan(cells), np.array(None), cells) if cells.dtype.kind == "f" else cells
