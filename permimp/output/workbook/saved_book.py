"""A saved workbook's sheets as records and tables, with errors that name the sheet."""

import datetime as dt
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import TypeAdapter

from permimp.data.sources.workbooks import read_sheet, sheet_names
from permimp.messages import LANGUAGES, InputError, refuse
from permimp.output.names import SHEET_PREFIX
from permimp.output.workbook import layout
from permimp.output.workbook.cells import from_cell
from permimp.output.workbook.layout import Layout
from permimp.results import Rows

PREVIEW_ROWS = 10
# Beyond this size, streaming the first rows is quicker than parsing whole sheets.
_LARGE_FILE_BYTES = 2_000_000


class SavedBook:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.names = sheet_names(path)
        # A sheet that Parameters does not list is the user's own, whatever its name.
        self.listed: Sequence[str] = layout.BASE_SHEETS

    def find(self, sheet: str) -> str | None:
        return next((name for name in (SHEET_PREFIX + sheet, sheet) if name in self.names), None)

    def require(self, sheets: Sequence[str]) -> None:
        if absent := [sheet for sheet in sheets if not self.find(sheet)]:
            raise refuse("output.missing_sheets", file=self.path.name, sheets=absent)

    def rows(self, sheet: str) -> Sequence[Sequence[Any]]:
        self.require([sheet])
        return read_sheet(self.path, self.find(sheet) or sheet).rows

    @contextmanager
    def reading(self, sheet: str) -> Iterator[None]:
        try:
            yield
        except InputError:
            raise
        except (ValueError, LookupError, TypeError) as error:
            raise refuse("output.damaged_sheet", file=self.path.name, sheet=sheet) from error

    def records(self, plan: Layout, written: Sequence[str] = ()) -> list[dict[str, Any]]:
        """Columns are found by their headings, so the user may have added some.

        A field that is neither `written` nor released is younger than the workbook if its column
        is not there, and is left to its default.
        """
        if plan.sheet not in self.listed:
            return []
        with self.reading(plan.sheet):
            header, *rows = self.rows(plan.sheet)
            headings = max(map(plan.header, LANGUAGES), key=lambda h: len(set(h) & set(header)))
            places = {
                name: list(header).index(heading)
                for name, heading in zip(plan.columns, headings, strict=True)
                if name in (written or plan.released_fields) or (heading in header and not written)
            }
            return [
                {f: from_cell(cell, plan.columns[f]) for f, cell in zip(places, row, strict=True)}
                for row in _joined([[row[place] for place in places.values()] for row in rows])
            ]

    def validated(
        self, plan: Layout, rows: Sequence[Mapping[str, Any]] | None = None
    ) -> tuple[Any, ...]:
        with self.reading(plan.sheet):
            rows = self.records(plan) if rows is None else rows
            return tuple(map(TypeAdapter(plan.record).validate_python, rows)) if rows else ()

    def table(self, sheet: str, all_rows: bool) -> Rows:
        with self.reading(sheet):
            if all_rows or self.path.stat().st_size < _LARGE_FILE_BYTES:
                header, *rows = self.rows(sheet)[: None if all_rows else PREVIEW_ROWS + 1]
            else:
                header, *rows = self._first_rows(self.find(sheet) or sheet)
            cells = np.array(rows, dtype=object).reshape(-1, len(header))
            return Rows(tuple(str(name or "") for name in header), tuple(map(_typed, cells.T)))

    def _first_rows(self, name: str) -> list[Sequence[Any]]:
        from openpyxl import load_workbook
        from openpyxl.utils.escape import unescape

        def plain(cell: Any) -> Any:
            if isinstance(cell, dt.datetime) and cell.time() == dt.time():
                return cell.date()
            return unescape(cell) if isinstance(cell, str) else cell

        with closing(load_workbook(self.path, read_only=True, data_only=True)) as book:
            rows = book[name].iter_rows(max_row=PREVIEW_ROWS + 1, values_only=True)
            return [[plain(cell) for cell in row] for row in rows]


def _joined(rows: list[list[Any]]) -> list[list[Any]]:
    """Without blank rows, and with each text that goes on in the next row made whole."""
    joined: list[list[Any]] = []
    for row in rows:
        if row[0] == layout.CONTINUED:
            more = zip(joined[-1][1:], row[1:], strict=True)
            joined[-1][1:] = [start + rest if rest else start for start, rest in more]
        elif any(cell is not None for cell in row):
            joined.append(row)
    return joined


def _typed(cells: Any) -> Any:
    return cells.astype(np.float64) if set(map(type, cells)) <= {float, int, type(None)} else cells
