"""Reads a sheet of an open workbook into the Grid that its saved file would give."""

import datetime as dt
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from itertools import compress
from typing import Any, NamedTuple

from permimp.data.cells import MOST_CELLS, box_text, fits_limits, parse_box
from permimp.data.records import CellError, Grid
from permimp.excel import desktop
from permimp.messages import refuse
from permimp.progress import Progress, no_progress

# Excel is frozen during each call, and an Apple event times out after a minute.
_CELLS_PER_CALL = 100_000
_LINES_PER_CALL = 10_000
# COM gives an error cell as the integer 0x800A0000 + Excel's number for the error.
_COM_ERROR = 0x800A0000 - 2**32
_ERRORS = {
    2000: "#NULL!",
    2007: "#DIV/0!",
    2015: "#VALUE!",
    2023: "#REF!",
    2029: "#NAME?",
    2036: "#NUM!",
    2042: "#N/A",
    2045: "#SPILL!",
    2050: "#CALC!",
}
# The Mac does not say which error a cell holds.
_SOME_ERROR = CellError("#ERROR")
_PLAIN = frozenset({float, bool, type(None)})


class Area(NamedTuple):
    """A rectangle of a sheet, counted from 1, ends included."""

    top: int
    left: int
    bottom: int
    right: int

    @classmethod
    def parse(cls, address: str) -> "Area":
        """One cell, a block, or whole columns or rows."""
        return cls(*parse_box(address if ":" in address else f"{address}:{address}"))

    @classmethod
    def around(cls, areas: Sequence["Area"]) -> "Area":
        tops, lefts, bottoms, rights = zip(*areas, strict=True)
        return cls(min(tops), min(lefts), max(bottoms), max(rights))

    @property
    def address(self) -> str:
        return box_text(self)

    @property
    def height(self) -> int:
        return self.bottom - self.top + 1

    @property
    def width(self) -> int:
        return self.right - self.left + 1

    def halves(self) -> tuple["Area", "Area"]:
        """Its left and right half or, of one column, the upper and lower."""
        if self.width > 1:
            middle = self.left + self.width // 2
            return self._replace(right=middle - 1), self._replace(left=middle)
        middle = self.top + self.height // 2
        return self._replace(bottom=middle - 1), self._replace(top=middle)

    def within(self, other: "Area") -> "Area | None":
        top, left = max(self.top, other.top), max(self.left, other.left)
        bottom, right = min(self.bottom, other.bottom), min(self.right, other.right)
        return Area(top, left, bottom, right) if top <= bottom and left <= right else None


def find_sheet(book: Any, name: str) -> Any:
    """The worksheet of that name, or None. Excel ignores letter case."""
    found = [own for own in sheet_names(book) if own.casefold() == name.casefold()]
    return book.sheets[found[0]] if found else None


def sheet_names(book: Any) -> list[str]:
    return [sheet.name for sheet in book.sheets]


def read_grid(sheet: Any, area: Area | None = None, progress: Progress = no_progress) -> Grid:
    """The sheet's used cells, or those of them that are in `area`, and which are hidden."""
    grid = read_cells(sheet, area, progress)
    if not grid.rows:
        return grid
    top, left = grid.first_row, grid.first_column
    box = Area(top, left, top + len(grid.rows) - 1, left + len(grid.rows[0]) - 1)
    blank = {top + at for at, row in enumerate(grid.rows) if row.count(None) == len(row)}
    rows = [row for row in _hidden_rows(sheet, box) if row not in blank]
    # On Windows, a total row of nothing but SUBTOTAL formulas looks hidden.
    if rows and not desktop.is_row_hidden(sheet.range((rows[-1], left))):
        rows.pop()
    return replace(grid, hidden_rows=rows, hidden_columns=_hidden_columns(sheet, box))


def read_cells(sheet: Any, area: Area | None = None, progress: Progress = no_progress) -> Grid:
    """`read_grid` for cells that count whether they are hidden or not."""
    used = Area.parse(sheet.used_range.address)
    box = area.within(used) if area else used
    if box is None:
        return Grid([], sheet.book.name, sheet.name)
    if not fits_limits(box.height, box.width):
        raise refuse("excel.too_many_cells", sheet=sheet.name, range=box.address, most=MOST_CELLS)
    rows: list[list[Any]] = []
    step = _CELLS_PER_CALL // box.width
    for top in range(box.top, box.bottom + 1, step):
        progress("read", len(rows) / box.height)
        rows += _read(sheet, box._replace(top=top, bottom=min(top + step - 1, box.bottom)))
    merged = tuple(dict.fromkeys(_merged(sheet, _beside_blanks(box, rows))))
    tables = [(Area.parse(table.range.address), bool(table.show_totals)) for table in sheet.tables]
    return Grid(rows, sheet.book.name, sheet.name, box.top, box.left, merged, tables=tables)


def as_rows(values: Any) -> Sequence[Sequence[Any]]:
    """Excel gives one cell bare, and on the Mac or from VBA a single row flat."""
    if not isinstance(values, list | tuple):
        return [[values]]
    return values if not values or isinstance(values[0], list | tuple) else [values]


def as_cell(value: Any) -> Any:
    if isinstance(value, str):
        return value or None
    if isinstance(value, dt.datetime):
        # COM labels the sheet's local time as UTC.
        moment = dt.datetime(*value.timetuple()[:6], value.microsecond)
        return moment.date() if moment.time() == dt.time() else moment
    if type(value) is int and 2000 <= value - _COM_ERROR < 2100:
        return CellError(_ERRORS.get(value - _COM_ERROR, "#VALUE!"))
    if isinstance(value, int | float | Decimal):
        return value if isinstance(value, bool) else float(value)
    # The Mac gives "" for a blank, and a "missing value" for an error.
    return None if value is None else _SOME_ERROR


def _read(sheet: Any, block: Area) -> list[list[Any]]:
    rows = _typed_values(sheet, block)
    if desktop.is_mac() or any(Decimal in set(map(type, row)) for row in rows):
        # Excel rounds a cell that is formatted as currency to four decimals.
        rows = [
            [
                exact if type(value) in (Decimal, float) else value
                for value, exact in zip(*pair, strict=True)
            ]
            for pair in zip(rows, _in_place(sheet, block, desktop.plain_values), strict=True)
        ]
    return [[value if type(value) in _PLAIN else as_cell(value) for value in row] for row in rows]


def _typed_values(sheet: Any, block: Area) -> Sequence[Sequence[Any]]:
    """One cell with a date's format and a number that is no date fails the whole reply.

    So the block is halved until that cell is alone, and it is read as the number that it holds.
    """
    try:
        # Not .value: it turns some errors into blanks and leaves others as numbers, and its
        # err_to_str option fails on the Mac for more than one row.
        return _in_place(sheet, block, lambda cells: cells.raw_value)
    # COM, pywin32 and appscript each have their own. Any other cause fails again below.
    except Exception:
        if block.height == block.width == 1:
            return _in_place(sheet, block, desktop.plain_values)
    return _by_halves(block, lambda half: _typed_values(sheet, half))


def _in_place(sheet: Any, block: Area, ask: Callable[[Any], Any]) -> Sequence[Sequence[Any]]:
    """Excel's reply about the block, with each value in the place of its cell.

    The Mac may leave error cells out of a reply, and then a row that has no others. A reply that
    is short is asked for again in halves, until it is plain which cells are missing.
    """
    rows = as_rows(ask(sheet.range(block.address)))
    if len(rows) == block.height and all(len(row) == block.width for row in rows):
        return rows
    if not any(rows) or block.height == block.width == 1:
        return [[_SOME_ERROR] * block.width] * block.height
    if block.width == 1 and len(rows) == block.height:
        return [row or [_SOME_ERROR] for row in rows]
    return _by_halves(block, lambda half: _in_place(sheet, half, ask))


def _by_halves(
    block: Area, read: Callable[[Area], Sequence[Sequence[Any]]]
) -> Sequence[Sequence[Any]]:
    first, second = map(read, block.halves())
    if block.width == 1:
        return [*first, *second]
    return [[*left, *right] for left, right in zip(first, second, strict=True)]


def _hidden_rows(sheet: Any, box: Area) -> list[int]:
    """On Windows, the blank rows are among them."""

    def block(rows: range) -> Any:
        return sheet.range(box._replace(top=rows[0], bottom=rows[-1]).address)

    return _hidden(
        range(box.top, box.bottom + 1),
        lambda rows: desktop.rows_hidden(block(rows), rows, box.width),
        lambda rows: desktop.is_row_hidden(block(rows)),
    )


def _hidden_columns(sheet: Any, box: Area) -> list[int]:
    def block(columns: range) -> Any:
        return sheet.range(Area(box.top, columns[0], box.top, columns[-1]).address)

    return _hidden(
        range(box.left, box.right + 1),
        lambda columns: desktop.columns_hidden(block(columns)),
        lambda columns: desktop.is_column_hidden(block(columns)),
    )


def _hidden(
    lines: range, ask_many: Callable[[range], Sequence[bool]], ask_one: Callable[[range], bool]
) -> list[int]:
    """The hidden ones of some rows or columns. Only a reply with a flag for each is believed."""
    if len(lines) == 1:
        return [lines[0]] if ask_one(lines) else []
    if len(lines) <= _LINES_PER_CALL and len(flags := ask_many(lines)) == len(lines):
        return list(compress(lines, flags))
    halves = lines[: len(lines) // 2], lines[len(lines) // 2 :]
    return [line for half in halves for line in _hidden(half, ask_many, ask_one)]


def _beside_blanks(box: Area, rows: list[list[Any]]) -> list[Area]:
    """The cells that could start a merged area: filled, with a blank below or to the right."""
    found = set()
    for down, row in enumerate(rows):
        if None in row:
            for across in (across for across, value in enumerate(row) if value is None):
                if down and rows[down - 1][across] is not None:
                    found.add((box.left + across, box.top + down - 1))
                if across and row[across - 1] is not None:
                    found.add((box.left + across - 1, box.top + down))
    return [Area(row, column, row, column) for column, row in sorted(found)]


def _merged(sheet: Any, cells: list[Area]) -> Iterator[Area]:
    """Excel has no list of merged areas, so the search halves the cells that it asks about."""
    # Windows answers None for a range that is partly merged. The Mac's answer is not documented,
    # so there it is relied on only when asking about each cell would take too long.
    if len(cells) <= (200 if desktop.is_mac() else 1):
        areas = (Area.parse(sheet.range(cell[:2]).merge_area.address) for cell in cells)
        yield from (area for area in areas if area.height * area.width > 1)
    elif sheet.range(Area.around(cells).address).merge_cells is not False:
        yield from _merged(sheet, cells[: len(cells) // 2])
        yield from _merged(sheet, cells[len(cells) // 2 :])
