"""What an open workbook's Setup sheet asks for: its options and its table."""

import hashlib
from dataclasses import dataclass
from typing import Any

from permimp.data.cells import parse_box
from permimp.data.load import load_table
from permimp.data.names import Header
from permimp.data.records import Grid, Table
from permimp.excel.live import Area, find_sheet, read_cells, read_grid, sheet_names
from permimp.excel.session import ExcelSession
from permimp.messages import InputError, Message, refuse
from permimp.messages.answers import flag
from permimp.options import PRESENTATION, Options, parse_options
from permimp.setup_sheet import SETUP_SHEET, with_setup
from permimp.setup_sheet.rows import OptionRow, Setup, read_setup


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
    test_sheet = None
    if options.test_sheet:
        sheet = _named_sheet(session.book, options.test_sheet, setup.option("test_sheet"))
        test_sheet = read_grid(sheet, progress=session.reading)
    return SetupRequest(setup, options, grid, load_table(grid, options, test_sheet))


def data_sheet(book: Any, setup: Setup) -> Any:
    row, others = setup.option("sheet"), _other_sheets(book)
    return _named_sheet(book, row.value or (others[0] if len(others) == 1 else ""), row)


def _named_sheet(book: Any, name: str, row: OptionRow) -> Any:
    others = _other_sheets(book)
    found = Header(others).matches(name)
    if len(found) != 1:
        facts = {"sheets": others, "flag": flag(row.name)}
        raise InputError(Message("excel.no_sheet", facts, (SETUP_SHEET, row.cell)))
    return book.sheets[others[found[0]]]


def _other_sheets(book: Any) -> list[str]:
    return [name for name in sheet_names(book) if name != SETUP_SHEET]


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
