"""Writes a saved workbook again, in another place or language."""

import io
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile
from zlib import error as InflateError

from permimp.output.workbook.layout import BASE_SHEETS, ROW_SHEETS
from permimp.output.workbook.package import repack, sheet_part
from permimp.output.workbook.reading import read_rows
from permimp.output.workbook.saved_book import SavedBook
from permimp.output.workbook.writing import write_workbook
from permimp.results import Results

# They are the same in every language, and nearly all of a large workbook.
_DATA_SHEETS = {name: sheet_part(BASE_SHEETS.index(name)) for name in ("RawData", "ProcessedData")}
_STYLES = "xl/styles.xml"
_CHUNK_BYTES = 1 << 22


def export_workbook(source: Path, path: Path, results: Results, figure_path: str) -> None:
    """`results` were read from `source`, with only their first rows.

    Large sheets of data are copied as they are, still compressed, where that gives the same
    workbook: they hold their own texts, and the two workbooks have the very same styles.
    """
    if results.options.omit_data:
        write_workbook(path, results, figure_path)
        return
    book = SavedBook(source)
    copied = _self_contained_sheets(book)
    results = _with_all_rows(results, book, ROW_SHEETS.keys() - copied)
    write_workbook(path, results, figure_path)
    if not copied:
        return
    with ZipFile(source) as old, ZipFile(io.BytesIO(path.read_bytes())) as new:
        if old.read(_STYLES) == new.read(_STYLES):
            with path.open("wb") as file:
                repack(new, file, {_DATA_SHEETS[name]: old for name in copied})
            return
    write_workbook(path, _with_all_rows(results, book, copied), figure_path)


def _with_all_rows(results: Results, book: SavedBook, sheets: Collection[str]) -> Results:
    rows: dict[str, Any] = {ROW_SHEETS[it]: read_rows(book, it, all_rows=True) for it in sheets}
    return replace(results, **rows)


def _self_contained_sheets(book: SavedBook) -> set[str]:
    if tuple(book.names[: len(BASE_SHEETS)]) != BASE_SHEETS:
        return set()
    try:
        with ZipFile(book.path) as package:
            has_styles = _STYLES in package.namelist()
            return {
                n for n, part in _DATA_SHEETS.items() if has_styles and _is_inline(package, part)
            }
    except (BadZipFile, InflateError, KeyError):
        # Reading the cells will tell what is wrong, if anything.
        return set()


def _is_inline(package: ZipFile, part: str) -> bool:
    """Whether the sheet's texts are in its cells. Reading it to the end verifies its checksum."""
    with package.open(part) as file:
        start = file.read(_CHUNK_BYTES)
        if b't="inlineStr"' not in start or b't="s"' in start:
            return False
        while file.read(_CHUNK_BYTES):
            pass
    return True
