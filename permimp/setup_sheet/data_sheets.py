"""The table that goes into a new workbook with its Setup sheet."""

import datetime as dt
import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np

from permimp.data.cells import cell_text, column_number
from permimp.data.names import unnamed
from permimp.data.records import CellError, Column, Table
from permimp.text_width import display_width

HEADING = {"bold": True, "font_color": "#FFFFFF", "bg_color": "#1F4E79"}

_MOMENTS = {
    dt.datetime: "yyyy-mm-dd hh:mm:ss",
    dt.date: "yyyy-mm-dd",
    dt.time: "hh:mm:ss",
    dt.timedelta: "[h]:mm:ss",
}


def table_cells(table: Table) -> list[list[Any]]:
    """The header and the data rows. Each column keeps its letter, since that may be its name."""
    width = max(column_number(column.letter) for column in table.columns)
    columns: list[list[Any]] = [[None] * (len(table.rows) + 1)] * width
    for column in table.columns:
        name = None if column.name == unnamed(column.letter) else column.name
        columns[column_number(column.letter) - 1] = [name, *_cells(column)]
    return [list(row) for row in zip(*columns, strict=True)]


def parted(table: Table) -> tuple[Table, Table | None]:
    """The table's own rows, and those that came from a test sheet or file."""
    if table.appended is None:
        return table, None
    is_own = np.arange(len(table.rows)) < len(table.rows) - table.appended.count
    test = table.take(~is_own)
    present = tuple(compress(test.columns, table.appended.letters))
    return table.take(is_own), replace(test, columns=present or test.columns)


def write_data_sheet(book: Any, name: str, rows: Sequence[Sequence[Any]]) -> None:
    sheet, heading = book.add_worksheet(name), book.add_format(HEADING)
    moments = {kind: book.add_format({"num_format": shown}) for kind, shown in _MOMENTS.items()}
    sheet.freeze_panes(1, 0)
    for at, header in enumerate(rows[0]):
        sheet.set_column(at, at, min(max(display_width(header or "") + 3, 11), 50))
        write_text(sheet, 0, at, header or "", heading if header else None)
    for number, row in enumerate(rows[1:], start=1):
        for at, cell in enumerate(row):
            if isinstance(cell, bool):
                sheet.write_boolean(number, at, cell)
            elif isinstance(cell, int | float) and math.isfinite(cell):
                sheet.write_number(number, at, cell)
            elif isinstance(cell, CellError):
                sheet.write_formula(number, at, "=NA()", None, "#N/A")
            elif type(cell) in moments and _fits_excel(cell):
                sheet.write_datetime(number, at, cell, moments[type(cell)])
            elif cell is not None:
                write_text(sheet, number, at, cell if isinstance(cell, str) else cell_text(cell))


def write_text(sheet: Any, row: int, column: int, text: str, style: Any = None) -> None:
    """Text stays text, even when it reads like a formula, a link or the file's own markup."""
    if not text:
        sheet.write_blank(row, column, None, style)
    elif text.startswith("<r>"):
        sheet.write_rich_string(row, column, text[0], text[1], text[2:], *filter(None, [style]))
    else:
        sheet.write_string(row, column, text, style)


def _fits_excel(moment: Any) -> bool:
    return getattr(moment, "year", 2000) > 1900 and getattr(moment, "tzinfo", None) is None


def _cells(column: Column) -> list[Any]:
    cells = [None if cell != cell else cell for cell in column.cells.tolist()]
    if column.kind != "number":
        return cells
    # A text file's numbers are texts.
    return [
        value if isinstance(cell, str) and _spells(cell, value) else cell
        for cell, value in zip(cells, column.values.tolist(), strict=True)
    ]


def _spells(text: str, number: float) -> bool:
    try:
        return float(text) == number
    except ValueError:
        return False
