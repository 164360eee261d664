"""What an open workbook's Setup sheet asks for: its options and its table."""

import hashlib
from dataclasses import dataclass
from typing import Any

from permimp.data.cells import parse_box
from permimp.data.load import load_table
from permimp.data.records import Grid, Table
from permimp.excel.live import Area, find_sheet, read_cells, read_grid, sheet_names
from permimp.excel.session import ExcelSession
from permimp.messages import InputError, Message, refuse
from permimp.options import PRESENTATION, Options, parse_options
from permimp.setup_sheet import SETUP_SHEET, with_setup
from permimp.setup_sheet.rows import Setup, read_setup


@dataclass(frozen=True)
class SetupRequest:
    setup: Setup
    options: Options
    grid: Grid
    table: Table


def setup_cells(session: ExcelSession) -> Grid:
    form = find_sheet(session.book, SETUP_SHEET)
    if form is None:
        raise refuse("excel.no_setup")
    return read_cells(form)


def read_request(session: ExcelSession) -> SetupRequest:
    cells = setup_cells(session)
    setup = read_setup(cells)
    options = parse_options({"lang": session.click.lang, **with_setup(cells, {})})
    if options.target is None:
        cell = (SETUP_SHEET, setup.option("target").cell)
        raise InputError(Message("excel.no_target", {"sheet": SETUP_SHEET}, cell))
    grid = read_area(session, data_sheet(session.book, setup), options)
    return SetupRequest(setup, options, grid, load_table(grid, options))


def data_sheet(book: Any, setup: Setup) -> Any:
    row = setup.option("sheet")
    others = [name for name in sheet_names(book) if name != SETUP_SHEET]
    sheet = find_sheet(book, row.value or (others[0] if len(others) == 1 else ""))
    if sheet is None:
        raise InputError(Message("excel.no_sheet", {"sheets": others}, (SETUP_SHEET, row.cell)))
    return sheet


def given_area(options: Options) -> Area | None:
    return Area(*parse_box(options.range.rpartition("!")[2])) if options.range else None


def read_area(session: ExcelSession, sheet: Any, options: Options) -> Grid:
    """The sheet or, if a range is given, that and the cells which would show that it has grown."""
    if area := given_area(options):
        area = area._replace(bottom=area.bottom + 1, right=area.right + 1)
    return read_grid(sheet, area, session.reading)


def fingerprint(table: Table, options: Options) -> str:
    """Equal for equal numbers: it covers the cells and the options that a report cannot change."""
    digest = hashlib.sha256(ascii(options.model_dump(exclude=PRESENTATION)).encode())
    digest.update(table.rows.tobytes())
    for column in table.columns:
        cells = column.cells
        digest.update(ascii(column.name).encode())
        digest.update(ascii(cells.tolist()).encode() if cells.dtype == object else cells.tobytes())
    return digest.hexdigest()
