"""`permimp setup`: a new workbook with a file's table and its Setup sheet."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from permimp.data.dataset.build import propose
from permimp.data.dataset.roles import find_roles
from permimp.data.load import load_table
from permimp.data.records import Grid, Table
from permimp.messages import InputError, Message, refuse, say
from permimp.options import Options
from permimp.setup_sheet import SETUP_SHEET
from permimp.setup_sheet.data_sheets import parted, table_cells
from permimp.setup_sheet.form import write_form
from permimp.setup_sheet.proposal import proposed_setup
from permimp.workflow.questions import all_questions
from permimp.workflow.staging import Destination

# They led to the table, which now stands alone.
_WAY_THERE: dict[str, Any] = {"no_header": False}
_WAY_THERE |= dict.fromkeys(["sheet", "range", "encoding", "hidden", "test_file"])


def set_up_workbook(source: Path, options: Options, path: Path) -> None:
    """The source is only read: a file library would lose parts of a workbook that it saved."""
    if path.suffix.lower() != ".xlsx":
        raise refuse("output.not_xlsx", path=str(path))
    destination = Destination(path.absolute().parent, [path.name], options.overwrite)
    destination.check(source)
    with all_questions(source, options):
        table = load_table(source, options)
        own, test = parted(table)
        grids = [Grid(table_cells(own), sheet=_sheet_name(table.sheet or source.stem))]
        if test:
            name = _sheet_name(say("setup.test_sheet", options.lang), taken=grids[0].sheet)
            grids.append(Grid(table_cells(test), sheet=name))
        test_sheet = grids[1].sheet if test else None
        options = options.model_copy(update=_WAY_THERE | {"test_sheet": test_sheet})
        copy = _with_units(load_table(grids[0], options, *grids[1:]), table)
        # A question about the cells goes with them. One about hidden rows, say, would be lost.
        if lost := [it for code, it in _problems(table).items() if code not in _problems(copy)]:
            raise InputError(*lost)
    _check_columns(copy, options)
    with destination.staging() as staged:
        write_with_setup(staged / path.name, grids, copy, options)
        destination.publish(staged)


def write_with_setup(path: Path, grids: Sequence[Grid], table: Table, options: Options) -> None:
    """`table` is what the grids hold."""
    setup = proposed_setup(table, propose(table, options), options)
    write_form(path, setup, options.lang, {grid.sheet: grid.rows for grid in grids})


def _check_columns(table: Table, options: Options) -> None:
    """The sheet has no place for a name that fits no column, nor for a column's second group."""
    roles = find_roles(table, options)
    if roles.problems:
        raise InputError(*roles.problems)
    grouped = Counter(at for members in roles.groups.values() for at in members)
    if twice := [table.columns[at].name for at, count in grouped.items() if count > 1]:
        raise refuse("setup.several_groups", columns=twice)


def _sheet_name(wish: str, taken: str = "") -> str:
    """One that Excel allows."""
    name = re.sub(r"[\[\]:*?/\\\x00-\x1f]", " ", wish)[:31].strip(" '")
    is_free = name.casefold() not in ("", "history", SETUP_SHEET.casefold(), taken.casefold())
    return name if is_free else "Data"


def _with_units(copy: Table, table: Table) -> Table:
    """A row of units is not copied. They go on the Setup sheet."""
    units = {column.letter: column.unit for column in table.columns}
    columns = (replace(it, unit=units.get(it.letter, it.unit)) for it in copy.columns)
    return replace(copy, columns=tuple(columns))


def _problems(table: Table) -> dict[str, Message]:
    """By their code, which for the test set's is that of the message inside."""
    problems = (problem for column in table.columns for problem in column.problems)
    return {problem.facts.get("message", problem).code: problem for problem in problems}
