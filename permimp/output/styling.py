"""How a result sheet looks: widths, number formats and row heights."""

import datetime as dt
import math
from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray
from rustpy_xlsxwriter import Format

from permimp.output.sheets import Sheet
from permimp.text_width import display_width

_NAVY, _GREY = "#27496D", "#9AA7B4"
_NARROWEST, _WIDEST = 8, 64
_SAMPLE_ROWS = 200
_MOST_CELLS_IN_MEMORY = 100_000
# Room to the right of a number, which sets it under its centred heading.
_PADDING = "_0_0"
_LINE_POINTS, _TALLEST_ROW_LINES = 15, 6
# The user's own numbers keep the General format.
_AS_READ = ("RawData", "ProcessedData")
_LONG = (*_AS_READ, "Predictions")
_HEADLINE = ("Importance", "Stability", "Checks")


@dataclass(frozen=True)
class _Look:
    width: float
    number_format: str
    align: str


def sheet_style(sheet: Sheet) -> dict[str, Any]:
    """Keyword arguments for the writer's `sheet`."""
    table, long = sheet.table, sheet.name in _LONG
    looks = [_look(sheet.name, *column) for column in zip(table.header, table.columns, strict=True)]
    header = Format().set_bold().set_font_color("#FFFFFF").set_background_color(_NAVY)
    heights = {0: _height(table.header, looks) + 6}
    if not long:
        rows = enumerate(zip(*table.columns, strict=True), start=1)
        heights |= {number: _height(row, looks) for number, row in rows}
    return {
        "header_format": header.set_text_wrap().set_align("center").set_align("vertical_center"),
        "column_widths": [look.width for look in looks],
        "column_formats": [_format(look, long) for look in looks],
        "row_heights": heights,
        # Shared strings, as Excel writes them, need the sheet in memory.
        "dedupe_strings": len(table.header) * len(table.columns[0]) < _MOST_CELLS_IN_MEMORY,
        "sheet_view": {"tab_color": _NAVY if sheet.name in _HEADLINE else _GREY},
        "page_setup": {"landscape": True, "fit_to_pages": (1, 0), "repeat_rows": 0},
    }


def _look(sheet: str, heading: str, column: NDArray[Any]) -> _Look:
    sample = (column[:_SAMPLE_ROWS] if sheet in _LONG else column).tolist()
    cells = [cell for cell in sample if cell is not None and cell == cell]
    numbers = [cell for cell in cells if type(cell) in (int, float) and math.isfinite(cell)]
    number_format, align = "", "left"
    widths = [display_width(cell) for cell in cells if isinstance(cell, str)]
    if column.dtype == object and (types := set(map(type, column))) & {dt.date, dt.datetime}:
        number_format = "yyyy-mm-dd hh:mm:ss" if dt.datetime in types else "yyyy-mm-dd"
        widths.append(len(number_format))
    elif numbers:
        widths.append(max(len(f"{number:,.4f}"[:14]) for number in numbers) + 1)
        if len(numbers) == len(cells) and sheet not in _AS_READ:
            whole = all(number % 1 == 0 and abs(number) < 1e9 for number in numbers)
            number_format = ("0" if whole else _decimals(max(map(abs, numbers)))) + _PADDING
            align = "right"
            if sheet in ("Stability", "Groups") and "p" in heading.split():
                # Nobody should copy out "p = 0.0000".
                number_format = f'[<0.0001]"<0.0001"{_PADDING};0.0000{_PADDING}'
    # A long heading wraps rather than widen a column of short cells.
    width = max(_NARROWEST, min(display_width(heading), 22), *widths) + 3
    return _Look(min(width, _WIDEST), number_format, align)


def _decimals(largest: float) -> str:
    if largest >= 1e9 or largest < 1e-4:
        return "0.000E+00"
    return "#,##0.00" if largest >= 1000 else "0.0000" if largest >= 0.01 else "0.000000"


def _format(look: _Look, long: bool) -> Format | None:
    style = Format().set_num_format(look.number_format) if look.number_format else Format()
    if long:
        # Even an empty format makes each cell three times as slow to hand over.
        return style if look.number_format else None
    return style.set_align(look.align).set_align("vertical_center").set_text_wrap()


def _height(cells: Any, looks: list[_Look]) -> float:
    lines = (
        sum(math.ceil(display_width(line) / (look.width - 3)) or 1 for line in cell.split("\n"))
        for cell, look in zip(cells, looks, strict=True)
        if isinstance(cell, str)
    )
    return 4 + _LINE_POINTS * min(max(lines, default=1), _TALLEST_ROW_LINES)
