"""Any source to a Table."""

from collections.abc import Sequence
from dataclasses import replace
from enum import IntEnum
from pathlib import Path
from typing import TYPE_CHECKING

from permimp.data.cells import cell_text
from permimp.data.dataset.filling import fill_in
from permimp.data.names import Header, loose
from permimp.data.records import Body, Grid, Table
from permimp.data.sources.frames import frame_body
from permimp.data.sources.text_files import read_text
from permimp.data.sources.workbooks import is_workbook, read_sheet, sheet_names
from permimp.data.table.appending import append_test_rows, in_test_set
from permimp.data.table.columns import read_body
from permimp.data.table.headers import ROWS_SEARCHED_FOR_TARGET
from permimp.data.table.layout import find_body
from permimp.messages import InputError, Message, refuse
from permimp.options import Options

if TYPE_CHECKING:
    from pandas import DataFrame

_OWN_SHEETS = "permimp"


class _Evidence(IntEnum):
    """How surely a sheet is the one that holds the target."""

    NONE = 0
    # The name is there, but perhaps only as an entry of a codebook.
    MENTIONED = 1
    COLUMN = 2


def load_table(
    source: "Path | Grid | DataFrame", options: Options, test_sheet: Grid | None = None
) -> Table:
    """The table in a file, a grid or a DataFrame, with any own test set below it.

    A caller that gives a grid reads `options.test_sheet` itself. Raises InputError.
    """
    if isinstance(source, Path):
        body = _file_body(source, options)
    elif isinstance(source, Grid):
        body = find_body(source, options)
    else:
        body = frame_body(source, options)
    table = fill_in(read_body(body, options), options)
    if not (options.test_sheet or options.test_file):
        return table
    is_workbook_file = isinstance(source, Path) and is_workbook(source)
    place = options.test_file or test_sheet or (source if is_workbook_file else None)
    if not isinstance(place, Path | Grid):
        raise refuse("cohorts.no_sheets")
    return append_test_rows(table, _test_table(place, options, table))


def _test_table(source: Path | Grid, options: Options, table: Table) -> Table:
    changes = {"sheet": options.test_sheet, "range": None, "test_sheet": None}
    there = options.model_copy(update=changes)
    try:
        body = _file_body(source, there) if isinstance(source, Path) else find_body(source, there)
        test = fill_in(read_body(body, there, table.columns), there, table.columns)
    except InputError as error:
        file = source.name if isinstance(source, Path) else ""
        raise InputError(*(_about_test_set(it, file) for it in error.problems)) from None
    if not options.test_file and test.sheet == table.sheet:
        raise refuse("cohorts.same_sheet", sheet=test.sheet)
    return test


def _about_test_set(problem: Message, file: str) -> Message:
    """--sheet and --range would answer for the table, and not for the test set."""
    if problem.code == "data.several_sheets":
        answers = tuple({"test_sheet": answer["sheet"]} for answer in problem.answers)
        return Message("cohorts.several_sheets", problem.facts, answers=answers)
    return in_test_set(replace(problem, answers=()), file)


def _file_body(path: Path, options: Options) -> Body:
    if not is_workbook(path):
        return find_body(read_text(path, options.encoding), options)
    typed = options.sheet or (options.range or "").rpartition("!")[0].strip("'")
    if not typed:
        return _search_sheets(path, options)
    names = sheet_names(path)
    found = Header(names).matches(typed)
    return find_body(read_sheet(path, names[found[0]] if len(found) == 1 else typed), options)


def _search_sheets(path: Path, options: Options) -> Body:
    """The one visible sheet that has the target; without any, the largest."""
    visible = sheet_names(path, visible_only=True)
    sheets = [name for name in visible if not name.casefold().startswith(_OWN_SHEETS)]
    if options.test_sheet and not options.test_file and len(sheets) > 1:
        sheets = [name for name in sheets if loose(name) != loose(options.test_sheet)]
    found = {sheet: _examine(path, sheet, options) for sheet in sheets}
    best = max((evidence for evidence, _ in found.values()), default=_Evidence.NONE)
    having = [sheet for sheet, (evidence, _) in found.items() if evidence == best > _Evidence.NONE]
    if len(having) > 1:
        facts = {"name": options.target, "sheets": having}
        answers = tuple({"sheet": sheet} for sheet in having)
        raise InputError(Message("data.several_sheets", facts, answers=answers))
    outcomes = [found[sheet][1] for sheet in having or sheets]
    bodies = [outcome for outcome in outcomes if isinstance(outcome, Body)]
    errors = [outcome for outcome in outcomes if isinstance(outcome, InputError)]
    # Blank sheets and notes beside the data are no fault; any other may hide the target.
    faults = [e for e in errors if e.problems[0].code not in ("data.no_data", "data.no_rows")]
    if not bodies or (faults and options.target):
        raise (faults or errors or [refuse("data.no_data", source=path.name)])[0]
    body = max(bodies, key=lambda body: len(body.keep) * len(body.names))
    if not any(isinstance(it, Body) and it is not body for _, it in found.values()):
        return body
    note = Message(f"data.note.{'sheet' if having else 'largest_sheet'}", {"sheet": body.sheet})
    return replace(body, notes=(note, *body.notes))


def _examine(path: Path, sheet: str, options: Options) -> tuple[_Evidence, Body | InputError]:
    """Whether the sheet has the target, and its table or why it has none."""
    grid = Grid(())
    try:
        grid = read_sheet(path, sheet)
        body = find_body(grid, options)
    except InputError as error:
        top = [cell_text(cell) for row in grid.rows[:ROWS_SEARCHED_FOR_TARGET] for cell in row]
        is_table = error.problems[0].code in ("data.stacked", "data.several_tables")
        return _evidence(top, options, is_header=is_table), error
    return _evidence(body.names, options, is_header=not body.by_target), body


def _evidence(names: Sequence[str], options: Options, *, is_header: bool) -> _Evidence:
    if not (options.target and Header(names).matches(options.target)):
        return _Evidence.NONE
    return _Evidence.COLUMN if is_header else _Evidence.MENTIONED
