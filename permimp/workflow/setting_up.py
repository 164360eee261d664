"""`permimp setup`: a new workbook with a file's table and its Setup sheet."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from permimp.data.dataset.build import propose
from permimp.data.dataset.roles import find_roles
from permimp.data.load import load_table
from permimp.data.records import Grid, Table
from permimp.messages import InputError, refuse
from permimp.options import Options
from permimp.setup_sheet import SETUP_SHEET
from permimp.setup_sheet.data_sheets import table_cells
from permimp.setup_sheet.form import write_form
from permimp.setup_sheet.proposal import proposed_setup
from permimp.workflow.questions import all_questions
from permimp.workflow.staging import Destination

# They led to the table, which now stands alone.
_WAY_THERE = {"sheet": None, "range": None, "encoding": None, "no_header": False, "hidden": None}


def set_up_workbook(source: Path, options: Options, path: Path) -> None:
    """The source is only read: a file library would lose parts of a workbook that it saved."""
    if path.suffix.lower() != ".xlsx":
        raise refuse("output.not_xlsx", path=str(path))
    destination = Destination(path.absolute().parent, [path.name], options.overwrite)
    destination.check(source)
    with all_questions(source, options):
        table = load_table(source, options)
        options = options.model_copy(update=_WAY_THERE)
        grid = Grid(table_cells(table), sheet=_sheet_name(table.sheet or source.stem))
        copy = _with_units(load_table(grid, options), table)
        # A question about the cells goes with them. One about hidden rows, say, would be lost.
        if lost := [it for code, it in _problems(table).items() if code not in _problems(copy)]:
            raise InputError(*lost)
    if unknown_names := find_roles(copy, options).problems:
        raise InputError(*unknown_names)
    with destination.staging() as staged:
        write_with_setup(staged / path.name, grid, copy, options)
        destination.publish(staged)


def write_with_setup(path: Path, grid: Grid, table: Table, options: Options) -> None:
    """`table` is what `grid` holds."""
    setup = proposed_setup(table, propose(table, options), options)
    write_form(path, setup, options.lang, {grid.sheet: grid.rows})


def _sheet_name(wish: str) -> str:
    name = re.sub(r"[\[\]:*?/\\\x00-\x1f]", " ", wish)[:31].strip(" '")
    return name if name.casefold() not in ("", "history", SETUP_SHEET.casefold()) else "Data"


def _with_units(copy: Table, table: Table) -> Table:
    """A row of units is not copied. They go on the Setup sheet."""
    units = {column.letter: column.unit for column in table.columns}
    columns = (replace(it, unit=units.get(it.letter, it.unit)) for it in copy.columns)
    return replace(copy, columns=tuple(columns))


def _problems(table: Table) -> Mapping[str, Any]:
    return {problem.code: problem for column in table.columns for problem in column.problems}
