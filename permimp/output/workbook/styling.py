"""How a result sheet looks: widths, number formats and row heights."""

import datetime as dt
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from permimp.output.workbook.layout import ROW_SHEETS, Layout
from permimp.output.workbook.sheets import Sheet
from permimp.text_width import display_width

NAVY, _GREY = "#27496D", "#9AA7B4"
_NARROWEST, _WIDEST = 8, 64
_SAMPLE_ROWS = 200
# Room to the right of a number, which sets it under its centred heading.
_PADDING = "_0_0"
WHOLE_FORMAT = f"0{_PADDING}"
# Nobody should copy out "p = 0.0000".
P_FORMAT = f'[<0.0001]"<0.0001"{_PADDING};0.0000{_PADDING}'
LINE_POINTS = 15
# The user's own numbers keep the General format.
_AS_READ = ("RawData", "ProcessedData")
_HEADLINE = ("Importance", "Stability", "Checks")


@dataclass(frozen=True)
class CellLook:
    # Excel's number format.
    numbers: str = ""
    align: str = "left"
    at_bottom: bool = False
    size: int = 11
    bold: bool = False
    underlined: bool = False
    colour: str = ""
    fill: str = ""


HEADER = CellLook(align="center", bold=True, colour="#FFFFFF", fill=NAVY)


@dataclass(frozen=True)
class SheetStyle:
    looks: Sequence[CellLook]
    # In characters.
    widths: Sequence[float]
    # In points, by row, counted from 0.
    row_heights: dict[int, float]
    tab_colour: str
    # A sheet with a row for each of the table's. Its cells get a number format at most.
    is_long: bool


def sheet_style(sheet: Sheet) -> SheetStyle:
    table, is_long = sheet.table, sheet.name in ROW_SHEETS
    looks, widths = zip(*(_column(sheet, place) for place in range(len(table.header))), strict=True)
    heights = {0: row_height(table.header, widths) + 6}
    if not is_long:
        shown = [at for at in range(len(widths)) if at not in sheet.hidden_columns]
        rows = enumerate(zip(*(table.columns[at] for at in shown), strict=True), start=1)
        heights |= {number: row_height(row, [widths[at] for at in shown]) for number, row in rows}
    return SheetStyle(looks, widths, heights, NAVY if sheet.name in _HEADLINE else _GREY, is_long)


def decimals_format(largest: float) -> str:
    """
    >>> decimals_format(0.25), decimals_format(2500)
    ('0.0000_0_0', '#,##0.00_0_0')
    """
    if largest >= 1e9 or largest < 1e-4:
        return "0.000E+00" + _PADDING
    plain = "#,##0.00" if largest >= 1000 else "0.0000" if largest >= 0.01 else "0.000000"
    return plain + _PADDING


def row_height(cells: Sequence[Any], widths: Sequence[float], most_lines: int = 6) -> float:
    lines = (
        sum(math.ceil(display_width(line) / max(width - 3, 4)) or 1 for line in cell.split("\n"))
        for cell, width in zip(cells, widths, strict=True)
        if isinstance(cell, str)
    )
    return 4 + LINE_POINTS * min(max(lines, default=1), most_lines)


def _column(sheet: Sheet, place: int) -> tuple[CellLook, float]:
    heading, column = sheet.table.header[place], sheet.table.columns[place]
    sample = (column[:_SAMPLE_ROWS] if sheet.name in ROW_SHEETS else column).tolist()
    cells = [cell for cell in sample if cell is not None and cell == cell]
    numbers = [cell for cell in cells if type(cell) in (int, float) and math.isfinite(cell)]
    look, widths = CellLook(), [display_width(cell) for cell in cells if isinstance(cell, str)]
    if column.dtype == object and (types := set(map(type, column))) & {dt.date, dt.datetime}:
        look = CellLook("yyyy-mm-dd hh:mm:ss" if dt.datetime in types else "yyyy-mm-dd")
        widths.append(len(look.numbers))
    elif numbers:
        widths.append(max(len(f"{number:,.4f}"[:14]) for number in numbers) + 1)
        if all(type(cell) in (int, float) for cell in cells) and sheet.name not in _AS_READ:
            whole = all(number % 1 == 0 and abs(number) < 1e9 for number in numbers)
            fitting = WHOLE_FORMAT if whole else decimals_format(max(map(abs, numbers)))
            look = CellLook(_declared_format(sheet.plan, place) or fitting, "right")
    # A long heading wraps rather than widen a column of short cells.
    width = max(_NARROWEST, min(display_width(heading), 22), *widths) + 3
    return look, min(width, _WIDEST)


def _declared_format(plan: Layout | None, place: int) -> str:
    name = list(plan.columns)[place] if plan else ""
    if plan and name in plan.number_formats:
        return plan.number_formats[name] + _PADDING
    return P_FORMAT if name.split("_")[-1] == "p" else ""
