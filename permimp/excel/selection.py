"""From what the user selected to the table that is meant."""

import re
from dataclasses import dataclass
from typing import Any

from permimp.data.cells import column_number
from permimp.data.records import Grid, Table
from permimp.excel.live import Area
from permimp.excel.questions import Provisional, read_provisionally
from permimp.messages import InputError, refuse
from permimp.options import Options

# Excel cuts an address at 255 characters, after the last area that fits.
_LONGEST_ADDRESS = 230


@dataclass(frozen=True)
class Selected:
    read: Provisional
    # None for a sheet's whole table: it is then found again at each run, however it has grown.
    range: str | None
    # The table's columns that lie outside the selection.
    unselected: tuple[str, ...] = ()


def selected_table(sheet: Any, grid: Grid, selection: str, options: Options) -> Selected:
    """`options` says how to read a table, and has no range."""
    if len(selection) > _LONGEST_ADDRESS:
        raise refuse("excel.selection.scattered")
    areas = [Area.parse(part) for part in re.split("[,;]", selection or "A1")]
    box = Area.around(areas)
    # Too little for a table: it only points at one.
    points = box.width == 1 or box.height < 3
    excel_table = next((Area(*at) for at, _ in grid.tables if box.within(Area(*at))), None)
    if points:
        box = excel_table or Area.parse(sheet.range(box[:2]).current_region.address)
        areas = [box]
    elif len({(area.top, area.bottom) for area in areas}) > 1:
        raise refuse("excel.selection.scattered")

    try:
        read = read_provisionally(grid, options)
    except InputError:
        if box.height < 3:
            raise
    else:
        whole = read.table
        overlap = box.within(Area.parse(whole.range))
        # Where the sheet has several tables, the selection says which.
        is_only_one = "range" not in read.answers
        # A click in an Excel Table does not say whether the rows below belong to it.
        means_the_excel_table = excel_table and (len(grid.tables) > 1 or not _is_in_doubt(whole))
        if points and not means_the_excel_table and ((overlap and is_only_one) or box.height < 3):
            return Selected(read, None)
        has_all_rows = box.top <= whole.rows[0] and whole.rows[-1] <= box.bottom
        # Of several Excel Tables, the target would decide which one is found.
        if overlap and is_only_one and has_all_rows and len(grid.tables) < 2:
            return Selected(read, None, _outside(whole, areas))
    last_row, last_column = grid.first_row + len(grid.rows), grid.first_column + len(grid.rows[0])
    address = (box.within(Area(1, 1, last_row - 1, last_column - 1)) or box).address
    part = read_provisionally(grid, options.model_copy(update={"range": address}))
    return Selected(part, address, _outside(part.table, areas))


def _is_in_doubt(table: Table) -> bool:
    """Whether a run would ask where the table ends."""
    problems = (problem for column in table.columns for problem in column.problems)
    return any("range" in answer for problem in problems for answer in problem.answers)


def _outside(table: Table, areas: list[Area]) -> tuple[str, ...]:
    return tuple(
        column.name
        for column in table.columns
        if not any(a.left <= column_number(column.letter) <= a.right for a in areas)
    )
