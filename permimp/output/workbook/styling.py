"""How a result sheet looks: widths, number formats and row heights."""

import datetime as dt
import math
from dataclasses import dataclass
from typing import Any

from permimp.output.workbook.layout import Layout
from permimp.output.workbook.sheets import Sheet
from permimp.text_width import display_width

NAVY, _GREY = "#27496D", "#9AA7B4"
_NARROWEST, _WIDEST = 8, 64
_SAMPLE_ROWS = 200
# Room to the right of a number, which sets it under its centred heading.
_PADDING = "_0_0"
_LINE_POINTS, _TALLEST_ROW_LINES = 15, 6
# The user's own numbers keep the General format.
_AS_READ = ("RawData", "ProcessedData")
_LONG = (*_AS_READ, "Predictions")
_HEADLINE = ("Importance", "Stability", "Checks")


@dataclass(frozen=True)
class Look:
    width: float
    number_format: str
    align: str


@dataclass(frozen=True)
class SheetStyle:
    columns: list[Look]
    # In points, by row, counted from 0.
    row_heights: dict[int, float]
    tab_colour: str
    # A sheet with a row for each of the table's. Its cells get a number format at most.
    is_long: bool


def sheet_style(sheet: Sheet) -> SheetStyle:
    table, is_long = sheet.table, sheet.name in _LONG
    looks = [_look(sheet, place) for place in range(len(table.header))]
    heights = {0: _height(table.header, looks) + 6}
    if not is_long:
        rows = enumerate(zip(*table.columns, strict=True), start=1)
        heights |= {number: _height(row, looks) for number, row in rows}
    return SheetStyle(looks, heights, NAVY if sheet.name in _HEADLINE else _GREY, is_long)


def _look(sheet: Sheet, place: int) -> Look:
    heading, column = sheet.table.header[place], sheet.table.columns[place]
    sample = (column[:_SAMPLE_ROWS] if sheet.name in _LONG else column).tolist()
    cells = [cell for cell in sample if cell is not None and cell == cell]
    numbers = [cell for cell in cells if type(cell) in (int, float) and math.isfinite(cell)]
    number_format, align = "", "left"
    widths = [display_width(cell) for cell in cells if isinstance(cell, str)]
    if column.dtype == object and (types := set(map(type, column))) & {dt.date, dt.datetime}:
        number_format = "yyyy-mm-dd hh:mm:ss" if dt.datetime in types else "yyyy-mm-dd"
        widths.append(len(number_format))
    elif numbers:
        widths.append(max(len(f"{number:,.4f}"[:14]) for number in numbers) + 1)
        if all(type(cell) in (int, float) for cell in cells) and sheet.name not in _AS_READ:
            whole = all(number % 1 == 0 and abs(number) < 1e9 for number in numbers)
            number_format = ("0" if whole else _decimals(max(map(abs, numbers)))) + _PADDING
            align = "right"
            number_format = _declared_format(sheet.plan, place) or number_format
    # A long heading wraps rather than widen a column of short cells.
    width = max(_NARROWEST, min(display_width(heading), 22), *widths) + 3
    return Look(min(width, _WIDEST), number_format, align)


def _declared_format(plan: Layout | None, place: int) -> str:
    name = list(plan.columns)[place] if plan else ""
    if plan and name in plan.number_formats:
        return plan.number_formats[name] + _PADDING
    # Nobody should copy out "p = 0.0000".
    return f'[<0.0001]"<0.0001"{_PADDING};0.0000{_PADDING}' if name.split("_")[-1] == "p" else ""


def _decimals(largest: float) -> str:
    if largest >= 1e9 or largest < 1e-4:
        return "0.000E+00"
    return "#,##0.00" if largest >= 1000 else "0.0000" if largest >= 0.01 else "0.000000"


def _height(cells: Any, looks: list[Look]) -> float:
    lines = (
        sum(math.ceil(display_width(line) / (look.width - 3)) or 1 for line in cell.split("\n"))
        for cell, look in zip(cells, looks, strict=True)
        if isinstance(cell, str)
    )
    return 4 + _LINE_POINTS * min(max(lines, default=1), _TALLEST_ROW_LINES)
