"""Reads a table's body into columns, and says what was reinterpreted or cannot be used."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from permimp.data.cells import CELLS_NAMED, addresses, box_text, cell_text, fault, letter
from permimp.data.names import Header, unnamed
from permimp.data.records import Body, Column, Table
from permimp.data.table.totals import find_totals
from permimp.data.values.dates import read_numbered_dates
from permimp.data.values.labels import case_twins
from permimp.data.values.readings import ERROR_TEXTS, Habits, Reading, Use, read_cells
from permimp.messages import InputError, Message, refuse
from permimp.options import Options, task_of

_LONGEST_QUOTE = 40
_DATE_NAME = re.compile(r"(?i)(?<![a-z])date(?![a-z])|日期")


def read_body(body: Body, options: Options) -> Table:
    letters = [letter(body.first_column + at) for at in range(len(body.names))]
    names = [name or unnamed(letters[at]) for at, name in enumerate(body.names)]
    uses = _uses(names, body.categorical, options)
    readings = _read(body, uses)
    totals, wrong = find_totals(readings)
    if wrong:
        cells = addresses(letters[0], body.rows[body.keep[wrong]])
        raise InputError(fault("data.wrong_total", body.sheet, cells))
    notes = list(body.notes)
    if totals:
        notes.append(Message("data.note.totals", {"rows": body.rows[body.keep[totals]].tolist()}))
        body = replace(body, keep=np.delete(body.keep, totals))
        readings = _read(body, uses)

    header = Header(names)
    numeric = header.many([*options.features, *options.include, options.target or ""], "")
    for at, name in enumerate(names):
        if at not in numeric and uses[at] in ("values", "quantities") and _DATE_NAME.search(name):
            readings[at] = _as_dates(readings[at])

    rows = body.rows[body.keep]
    present = [
        at
        for at, reading in enumerate(readings)
        if reading.kind != "empty"
        or len(reading.uncomputed)
        or body.names[at] not in ("", letters[at])
    ]
    if not present:
        raise refuse("data.no_rows", source=body.sheet or body.file or "-")
    namesakes = defaultdict(list)
    for at in present:
        namesakes[names[at]].append(f"{letters[at]}{body.header_row}")
    columns = []
    for at in present:
        name, reading = names[at], readings[at]
        problems = _cell_problems(reading, name, letters[at], rows, body.sheet)
        if len(namesakes[name]) > 1 or not body.names[at]:
            code = "data.duplicate_header" if body.names[at] else "data.blank_header"
            problems.insert(0, fault(code, body.sheet, namesakes[name], name=name))
        unit, unread = (
            body.units[at] or reading.unit,
            np.union1d(reading.strays, reading.uncomputed),
        )
        values, cells_read = reading.values, reading.cells
        columns.append(
            Column(
                name, letters[at], reading.kind, values, cells_read, unit, tuple(problems), unread
            )
        )
    notes += _notes([names[at] for at in present], [readings[at] for at in present])
    left, right = body.first_column + present[0], body.first_column + present[-1]
    span = box_text((body.header_row, left, int(rows[-1]), right))
    return Table(tuple(columns), rows, body.file, body.sheet, span, tuple(notes))


def _uses(names: Sequence[str], coded: frozenset[int], options: Options) -> list[Use]:
    # Names that match nothing are refused when the columns are chosen.
    header = Header(names)
    task = options.task or (options.scoring and task_of(options.scoring))
    uses: dict[int | None, Use] = {}
    uses[header.one(options.target, "")] = "classes" if task else "target"
    for at in (*coded, *header.many(options.categorical, ""), header.one(options.subject, "")):
        uses[at] = "labels"
    uses[header.one(options.time, "")] = "quantities"
    if task == "regression":
        uses[header.one(options.target, "")] = "quantities"
    return [
        "categories" if at in coded and uses[at] == "labels" else uses.get(at, "values")
        for at in range(len(names))
    ]


def _read(body: Body, uses: Sequence[Use]) -> list[Reading]:
    """Reads each column alone, then again those that the other columns' habits bear on."""
    keep = body.keep
    rows = slice(keep[0], keep[-1] + 1) if keep[-1] - keep[0] + 1 == len(keep) else keep
    # A text file can hold an error value only as text.
    errors = ERROR_TEXTS if body.cells[0].dtype.kind == "T" else frozenset()
    readings = [
        read_cells(cells[rows], use, Habits(errors))
        for cells, use in zip(body.cells, uses, strict=True)
    ]
    numeric = [reading for reading in readings if reading.kind == "number"]
    marks = {reading.decimal_mark for reading in numeric} - {"", "?"}
    blank_marks = errors.union(*(reading.blank_marks for reading in numeric))
    habits = Habits(blank_marks, marks.pop() if len(marks) == 1 else "")
    for at, reading in enumerate(readings):
        is_open = reading.rival is not None or habits.decimal_mark == ","
        if reading.kept_marks & blank_marks or (reading.decimal_mark == "?" and is_open):
            readings[at] = read_cells(body.cells[at][rows], uses[at], habits)
    return readings


def _as_dates(reading: Reading) -> Reading:
    """A date column that lost its format holds numbers."""
    dates = read_numbered_dates(reading.values) if reading.kind == "number" else None
    if dates is None:
        return reading
    return replace(reading, kind="date", values=dates, notes=("numbered_dates",))


def _cell_problems(
    reading: Reading, name: str, column: str, rows: NDArray[np.int64], sheet: str
) -> list[Message]:
    def about(code: str, at: NDArray[np.intp], **facts: object) -> Message:
        cells = addresses(column, rows[at])
        return fault(f"data.{code}", sheet, cells, name=name, count=len(at), **facts)

    problems = []
    if len(reading.uncomputed):
        problems.append(about("uncomputed", reading.uncomputed))
    if len(reading.strays):
        shown = (
            cell_text(cell)[:_LONGEST_QUOTE] for cell in reading.cells[reading.strays[:CELLS_NAMED]]
        )
        problems.append(
            about(f"stray.{reading.kind}", reading.strays, texts=[*dict.fromkeys(shown)])
        )
    if reading.rival is not None:
        at = np.flatnonzero((reading.values != reading.rival) & ~np.isnan(reading.values))
        pair = np.array([reading.values[at[0]], reading.rival[at[0]]]).tolist()
        first, second = map(cell_text, pair)
        text = cell_text(reading.cells[at[0]])
        problems.append(
            about(f"two_readings.{reading.kind}", at[:1], text=text, first=first, second=second)
        )
    if reading.kind == "text" and (twins := case_twins(labels := reading.values.tolist())):
        counts = Counter(labels)
        spellings = [Message("data.spelling", {"label": t, "count": counts[t]}) for t in twins]
        rarest = min(twins, key=counts.__getitem__)
        problems.append(
            about("letter_case", np.flatnonzero(reading.values == rarest), spellings=spellings)
        )
    return problems


def _notes(names: Sequence[str], readings: Sequence[Reading]) -> list[Message]:
    columns: dict[str, list[str]] = defaultdict(list)
    marks: dict[str, set[str]] = defaultdict(set)
    for name, reading in zip(names, readings, strict=True):
        found = {"blank_marks": reading.blank_marks, "kept_marks": reading.kept_marks}
        for code in (*reading.notes, *(code for code in found if found[code])):
            columns[code].append(name)
            marks[code] |= found.get(code, frozenset())
    return [
        Message(
            f"data.note.{code}",
            {"columns": named} | ({"marks": sorted(marks[code])} if marks[code] else {}),
        )
        for code, named in columns.items()
    ]
