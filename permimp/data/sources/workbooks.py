"""A saved workbook's sheets as grids."""

import io
import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any, Literal
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile, ZipFile
from zlib import error as InflateError

import python_calamine as calamine

from permimp.data.cells import MOST_CELLS, check_size, fault
from permimp.data.records import UNCOMPUTED, CellError, Grid
from permimp.data.sources.binary_parts import xls_parts
from permimp.data.sources.sheet_parts import SheetParts, far_cells, ods_parts, xlsx_parts
from permimp.messages import InputError, Message, refuse

Format = Literal["xlsx", "ods", "binary", "text"]

_ZIP, _COMPOUND = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_EXTENSIONS = (".xlsx", ".xlsm", ".xlsb", ".xltx", ".xltm", ".ods")
_USUAL_EXTENSIONS = {"xlsx": (".xlsx", ".xlsm"), "ods": (".ods",), "binary": (".xls", ".xlsb")}
_DAMAGE = (calamine.CalamineError, BadZipFile, InflateError, ParseError, EOFError, KeyError)


def is_workbook(path: Path) -> bool:
    with _errors(path):
        return _format(path) != "text"


def sheet_names(path: Path, *, visible_only: bool = False) -> list[str]:
    """The worksheets in order; none for a text file."""
    with _errors(path):
        if (format_ := _format(path)) == "text":
            return []
        with _open(path, format_) as book:
            return [
                sheet.name
                for sheet in book.sheets_metadata
                if sheet.typ == calamine.SheetTypeEnum.WorkSheet
                and (sheet.visible == calamine.SheetVisibleEnum.Visible or not visible_only)
            ]


def read_sheet(path: Path, sheet: str) -> Grid:
    with _errors(path), ThreadPoolExecutor(1) as pool:
        format_ = _format(path)
        search = {"xlsx": xlsx_parts, "ods": ods_parts}.get(format_)
        searching = pool.submit(search, path, sheet) if search else None
        with _open(path, format_) as book:
            if sheet not in book.sheet_names:
                raise refuse("data.unknown_sheet", sheet=sheet, names=book.sheet_names)
            if format_ == "xlsx" and (strays := far_cells(path, sheet)):
                raise InputError(fault("data.far_cells", sheet, strays))
            found = book.get_sheet_by_name(sheet, load_merged_cells=not search)
        check_size(found.height, found.width)
        told = searching.result() if searching else xls_parts(path, sheet)
        parts = told or SheetParts()
        if not searching:
            spans = found.merged_cell_ranges or ()
            parts = replace(
                parts, merged=[(r + 1, c + 1, s + 1, d + 1) for (r, c), (s, d) in spans]
            )
    rows: list[list[Any]] = found.to_python(preserve_errors=True, empty_as_none=True)
    top, left = (index + 1 for index in found.start or (0, 0))
    if calamine.CellError in set(map(type, chain.from_iterable(rows))):
        for row in rows:
            row[:] = [CellError(c.value) if type(c) is calamine.CellError else c for c in row]
    for number, column in parts.uncomputed:
        if rows and number >= top and 0 <= column - left < found.width:
            rows += [[None] * found.width for _ in range(len(rows), number - top + 1)]
            rows[number - top][column - left] = UNCOMPUTED
    return Grid(
        rows,
        path.name,
        sheet,
        top,
        left,
        parts.merged,
        notes=() if told else (Message("data.note.hidden_unknown"),),
        tables=parts.tables,
        hidden_rows=parts.hidden_rows,
        hidden_columns=parts.hidden_columns,
    )


def _format(path: Path) -> Format:
    """By content: instruments and web sites call their text exports .xls."""
    if path.is_dir():
        raise refuse("data.folder", path=str(path))
    with path.open("rb") as file:
        start = file.read(64)
    if not start:
        raise refuse("data.empty_file", file=path.name)
    if start.startswith(_ZIP):
        with ZipFile(path) as archive:
            members = archive.namelist()
        return (
            "xlsx"
            if "xl/workbook.xml" in members
            else "ods"
            if "content.xml" in members
            else "binary"
        )
    if start.startswith(_COMPOUND):
        return "binary"
    if path.suffix.lower() in _EXTENSIONS:
        raise refuse("data.damaged", file=path.name)
    if re.match(rb"(?i)\W*<(\?xml|!doctype|html|table|meta)", start):
        raise refuse("data.not_a_table", file=path.name)
    return "text"


def _open(path: Path, format_: Format) -> calamine.CalamineWorkbook:
    # Given a path, calamine believes its extension.
    if path.suffix in _USUAL_EXTENSIONS.get(format_, ()):
        return calamine.CalamineWorkbook.from_path(path)
    data = path.read_bytes()
    if data.startswith(_COMPOUND) and "EncryptedPackage".encode("utf-16-le") in data:
        raise calamine.PasswordError
    return calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))


@contextmanager
def _errors(path: Path) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise refuse("data.no_file", path=str(path)) from None
    except OSError as error:
        raise refuse("data.unreadable", path=str(path), cause=error.strerror or "") from None
    except calamine.PasswordError:
        raise refuse("data.protected", file=path.name) from None
    except _DAMAGE as error:
        if "Cell limit exceeded" in str(error):
            raise refuse("data.too_wide_apart", file=path.name, most_cells=MOST_CELLS) from None
        raise refuse("data.damaged", file=path.name) from error
