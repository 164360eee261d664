"""Reads a table's body into columns, and says what was reinterpreted or cannot be used."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from permimp.data.cells import box_text, cell_text, fault, letter
from permimp.data.names import Header, loose, unnamed
from permimp.data.records import Body, Column, Table
from permimp.data.table.questions import Questions, ReadColumn
from permimp.data.table.row_choice import RowChoice
from permimp.data.values.blank_codes import BlankCodes, parse_blank_codes
from permimp.data.values.dates import read_numbered_dates
from permimp.data.values.marks import ERROR_TEXTS
from permimp.data.values.readings import read_cells
from permimp.data.values.records import ColumnReading, Habits, Use
from permimp.messages import Message, refuse
from permimp.options import Options
from permimp.scorers import SCORERS

# "Sales to date" are an amount.
_DATE_NAME = re.compile(r"(?i)(?<![a-z])(?<!to[ _-])date(?![a-z])|日期")
_USE_OF_KIND: dict[str, Use] = {"number": "quantities", "text": "labels"}
_MARKS = {"point": ".", "comma": ",", None: ""}


def read_body(body: Body, options: Options, like: Sequence[Column] = ()) -> Table:
    """Questions that an option can settle are not raised, but left in the columns' problems.

    A test set is read `like` the table's columns, since a few rows may not show what they hold.
    """
    letters = [letter(body.first_column + at) for at in range(len(body.names))]
    names = [name or unnamed(letters[at]) for at, name in enumerate(body.names)]
    uses = _uses(names, body.categorical, options)
    header = Header(names)
    for column in like:
        for at in header.matches(column.name):
            uses[at] = _USE_OF_KIND.get(column.kind, uses[at])
    absent = [column.name for column in like if not header.matches(column.name)]
    codes = parse_blank_codes(options.blank_codes, [*names, *absent])
    choice = RowChoice(body, partial(_read, uses=uses, codes=codes, options=options))
    choice.choose(options.hidden)

    # Names that match nothing are refused when the columns are chosen.
    target = header.one(options.target, "")
    numeric = {*header.many([*options.features, *options.include], ""), target}
    named = numeric | {header.one(name, "") for name in (options.subject, options.time)}
    excluded = set(header.many(options.exclude, ""))
    is_automatic = not any(item.strip() for item in options.features)
    columns = {}
    for at, reading in enumerate(choice.readings):
        is_empty = reading.kind == "empty" and not len(reading.uncomputed)
        if is_empty and body.names[at] in ("", letters[at]):
            continue
        reading = _without_codes(reading, codes[at])
        if at not in numeric and uses[at] in ("values", "quantities"):
            reading = _as_dates(reading) if _DATE_NAME.search(names[at]) else reading
        columns[at] = ReadColumn(
            names[at],
            letters[at],
            reading,
            uses[at],
            codes[at],
            is_target=at == target,
            is_named=at in named,
            is_unwanted=at not in named and (at in excluded or not is_automatic),
        )
    if not columns:
        raise refuse("data.no_rows", source=body.sheet or body.file or "-")
    left, right = body.first_column + min(columns), body.first_column + max(columns)
    span = box_text((body.header_row, left, int(choice.rows[-1]), right))

    notes = [*body.notes, *choice.notes]
    hidden = _hidden(body, columns, options)
    if hidden and options.hidden:
        facts = {"columns": [names[at] for at in hidden]}
        notes.append(Message(f"data.note.hidden_columns.{options.hidden}", facts))
    if options.hidden == "skip":
        columns = {at: column for at, column in columns.items() if at not in hidden}
    if not columns:
        raise refuse("data.no_data", source=body.sheet or body.file or "-")
    problems = _header_problems(body, columns, [] if options.hidden else hidden)
    present = list(columns.values())
    questions = Questions(body.sheet, choice.rows, has_semicolons=body.separator == ";")
    read = tuple(
        _column(column, body.units[at], [*choice.questions, *problems[at], *in_cells])
        for (at, column), in_cells in zip(columns.items(), questions.about(present), strict=True)
    )
    return Table(read, choice.rows, body.file, body.sheet, span, (*notes, *_notes(present)))


def _uses(names: Sequence[str], coded: frozenset[int], options: Options) -> list[Use]:
    header = Header(names)
    task = options.task or (options.scoring and SCORERS[options.scoring].task)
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


def _read(
    body: Body, uses: Sequence[Use], codes: Sequence[BlankCodes], options: Options
) -> list[ColumnReading]:
    """Reads each column alone, then again those that the other columns' habits bear on."""
    keep = body.keep
    rows = slice(keep[0], keep[-1] + 1) if keep[-1] - keep[0] + 1 == len(keep) else keep

    def read(at: int, habits: Habits) -> ColumnReading:
        return read_cells(body.cells[at][rows], uses[at], replace(habits, blank_codes=codes[at]))

    alone = Habits(
        # A text file can hold an error value only as text.
        ERROR_TEXTS if body.cells[0].dtype.kind == "T" else frozenset(),
        _MARKS[options.decimal],
        mark_is_given=bool(options.decimal),
        has_semicolons=body.separator == ";",
        below_limit=options.below_limit,
    )
    readings = [read(at, alone) for at in range(len(uses))]
    numeric = [reading for reading in readings if reading.kind == "number"]
    marks = {reading.decimal_mark for reading in numeric} - {"", "?"}
    blank_marks = alone.blank_marks.union(*(reading.blank_marks for reading in numeric))
    mark = alone.decimal_mark or (marks.pop() if len(marks) == 1 else "")
    together = replace(alone, blank_marks=blank_marks, decimal_mark=mark)
    for at, reading in enumerate(readings):
        is_open = reading.decimal_mark == "?" and (reading.rival is not None or mark == ",")
        depends_on_mark = mark != alone.decimal_mark and (is_open or reading.may_be_choices)
        if depends_on_mark or reading.kept_marks & blank_marks:
            readings[at] = read(at, together)
    return readings


def _without_codes(reading: ColumnReading, codes: BlankCodes) -> ColumnReading:
    """Blanks the numbers that the user named. Texts were blanked as they were read."""
    if not codes.texts or reading.kind not in ("number", "text"):
        return reading
    if reading.kind == "number":
        is_code = np.isin(reading.values, codes.numbers)
    else:
        labels = reading.values.tolist()
        coded = {label for label in set(labels) if loose(cell_text(label)) in codes.texts}
        is_code = np.array([label in coded for label in labels])
    found = frozenset(map(cell_text, set(reading.values[is_code].tolist())))
    values = reading.values.copy()
    values[is_code] = np.nan if reading.kind == "number" else None
    return replace(reading, values=values, blank_codes=reading.blank_codes | found)


def _as_dates(reading: ColumnReading) -> ColumnReading:
    """A date column that lost its format holds numbers."""
    has_numbers = reading.kind == "number" and not np.isnan(reading.values).all()
    dates = read_numbered_dates(reading.values) if has_numbers else None
    if dates is None:
        return reading
    return replace(reading, kind="date", values=dates, rival=None, notes=("numbered_dates",))


def _hidden(body: Body, columns: dict[int, ReadColumn], options: Options) -> list[int]:
    """The hidden columns that hold something, and that no option decides about."""
    on_sheet = set(body.hidden_columns)
    header = Header([column.name for column in columns.values()])
    typed = [*options.categorical, *(item for items in options.group.values() for item in items)]
    mentioned = {header.names[at] for at in header.many(typed, "")}
    return [
        at
        for at, column in columns.items()
        if body.first_column + at in on_sheet
        and column.reading.kind != "empty"
        and not (column.is_named or column.is_unwanted or column.name in mentioned)
    ]


def _header_problems(
    body: Body, columns: dict[int, ReadColumn], hidden: Sequence[int]
) -> dict[int, list[Message]]:
    cells = {at: f"{column.letter}{body.header_row}" for at, column in columns.items()}
    namesakes = defaultdict(list)
    for at, column in columns.items():
        namesakes[column.name].append(cells[at])
    problems = defaultdict(list)
    for at, column in columns.items():
        if len(same := namesakes[column.name]) > 1 or not body.names[at]:
            code = "data.duplicate_header" if body.names[at] else "data.blank_header"
            problems[at].append(fault(code, body.sheet, same, *column.exclusion, name=column.name))
    if hidden:
        answers = {"hidden": "skip"}, {"hidden": "use"}
        names, where = [columns[at].name for at in hidden], [cells[at] for at in hidden]
        question = fault("data.hidden_columns", body.sheet, where, *answers, names=names)
        for at in hidden:
            problems[at].append(question)
    return problems


def _column(column: ReadColumn, unit: str, problems: Sequence[Message]) -> Column:
    reading = column.reading
    return Column(
        column.name,
        column.letter,
        reading.kind,
        reading.values,
        reading.cells,
        unit or reading.unit,
        tuple(problems),
        np.unique(np.concatenate([reading.strays, reading.uncomputed, reading.below_limit])),
    )


def _notes(columns: Sequence[ReadColumn]) -> list[Message]:
    names: dict[str, list[str]] = defaultdict(list)
    marks: dict[str, set[str]] = defaultdict(set)
    for column in columns:
        reading = column.reading
        found = {
            "blank_marks": reading.blank_marks,
            "kept_marks": reading.kept_marks,
            "blank_codes": reading.blank_codes,
        }
        for code in (*reading.notes, *(code for code in found if found[code])):
            names[code].append(column.name)
            marks[code] |= found.get(code, frozenset())
    return [
        Message(
            f"data.note.{code}",
            {"columns": named} | ({"marks": sorted(marks[code])} if marks[code] else {}),
        )
        for code, named in names.items()
    ]
