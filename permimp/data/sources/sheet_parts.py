"""What a zipped workbook says about a sheet besides its values.

calamine reports neither hidden rows, nor formulas that lack a value, nor a Table's total row, and
parses a sheet a second time for its merged cells. One search through the XML finds them all.
"""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from xml.etree import ElementTree
from zipfile import ZipFile

from permimp.data.cells import LARGE_AREA, MOST_COLUMNS, column_number, parse_box
from permimp.data.records import Box

_BLOCK = 1 << 20
_PREFIX = re.compile(rb"<(\w+:)worksheet")
_MERGED = re.compile(rb"<mergeCell\s+ref=[\"']([A-Z]+\d+:[A-Z]+\d+)")
_FORMULA = re.compile(
    rb'<c r="([A-Z]+)(\d+)"([^>]*)>\s*<f\b[^>]*?(?:/>|>[^<]*</f>)\s*(?:<v(?: [^>]*)?>([^<]*)</v>)?'
)
_HIDDEN = re.compile(rb"<(row|col)\s([^>]*\bhidden=[\"'](?:1|true)[^>]*)>")
_POSITION = re.compile(rb"\b(r|min|max)=[\"'](\d+)")
_DECLARED_SIZE = re.compile(rb"<dimension\s+ref=[\"']([A-Z]+\d+:[A-Z]+\d+)")
# A cell that holds something, unlike <c r="B7" s="3"/>, which only has a format.
_FILLED = re.compile(rb'<c r="([A-Z]+)(\d+)"[^>]*(?<!/)>(?!</c>)')
# What lies beyond so wide a gap is no part of the table.
_EMPTY_ROWS, _EMPTY_COLUMNS = 1_000, 100


@dataclass(frozen=True)
class SheetParts:
    merged: list[Box] = field(default_factory=list)
    tables: list[tuple[Box, bool]] = field(default_factory=list)
    # The row and column of each formula that has no value.
    uncomputed: list[tuple[int, int]] = field(default_factory=list)
    hidden_rows: list[int] = field(default_factory=list)
    hidden_columns: list[int] = field(default_factory=list)


def xlsx_parts(path: Path, sheet: str) -> SheetParts:
    parts, zeros = SheetParts(), []
    with ZipFile(path) as archive:
        book, member = _find_sheet(archive, sheet)
        # Some libraries store 0 for every formula and ask Excel to calculate on opening.
        only_zeros = any(e.get("fullCalcOnLoad") in ("1", "true") for e in book.iter())
        for block in _blocks(archive, member):
            if b"mergeCell" in block:
                parts.merged.extend(parse_box(ref.decode()) for ref in _MERGED.findall(block))
            if b"hidden=" in block:
                _add_hidden(parts, block)
            for letters, row, attributes, value in _formulas(block):
                if not value and b'"str"' not in attributes:
                    parts.uncomputed.append((int(row), column_number(letters.decode())))
                elif only_zeros := only_zeros and value == b"0":
                    zeros.append((int(row), column_number(letters.decode())))
        for target in _links(archive, member).values():
            if "/tables/" in target and target in archive.NameToInfo:
                table = ElementTree.fromstring(archive.read(target)).attrib
                has_totals = table.get("totalsRowCount", "0") != "0"
                parts.tables.append((parse_box(table["ref"]), has_totals))
    parts.uncomputed.extend(zeros if only_zeros else ())
    return parts


def far_cells(path: Path, sheet: str) -> list[str]:
    """Stray cells, such as AT1048576 under 50 rows, that would take gigabytes to read.

    calamine allots 32 bytes to every cell between the first and the last, filled or not.
    """
    with ZipFile(path) as archive:
        _, member = _find_sheet(archive, sheet)
        size = archive.getinfo(member).file_size
        if size > _BLOCK:
            # A long sheet is searched only if it declares more cells than it has bytes.
            declared = _DECLARED_SIZE.search(next(_blocks(archive, member)))
            if not declared or _area(parse_box(declared[1].decode())) < size:
                return []
        rows, letters = set(), set()
        for block in _blocks(archive, member):
            cells = _FILLED.findall(block)
            letters |= {cell[0] for cell in cells}
            rows |= {int(cell[1]) for cell in cells}
        if not rows:
            return []
        columns = {column_number(text.decode()) for text in letters}
        top, left = min(rows), min(columns)
        bottom, right = _before_gap(rows, _EMPTY_ROWS), _before_gap(columns, _EMPTY_COLUMNS)
        needed = _area((top, left, bottom, right))
        if _area((top, left, max(rows), max(columns))) < max(LARGE_AREA, 5 * needed):
            return []
        return [
            (column + row).decode()
            for block in _blocks(archive, member)
            for column, row in _FILLED.findall(block)
            if int(row) > bottom or column_number(column.decode()) > right
        ]


def ods_parts(path: Path, sheet: str) -> SheetParts:
    parts, row, column, inside = SheetParts(), 1, 1, False
    next_column = 1
    with ZipFile(path) as archive, archive.open("content.xml") as content:
        for event, element in ElementTree.iterparse(content, ("start", "end")):
            tag = element.tag.rpartition("}")[2]
            given = {key.rpartition("}")[2]: value for key, value in element.items()}
            # "collapse" is hidden by hand, "filter" by a filter.
            is_hidden = given.get("visibility", "visible") != "visible"
            if event == "start":
                inside = given.get("name") == sheet if tag == "table" else inside
            elif tag == "table-row":
                count = inside * int(given.get("number-rows-repeated", 1))
                parts.hidden_rows.extend(range(row, row + count * is_hidden))
                row, column = row + count, 1
                element.clear()
            elif inside and tag == "table-column":
                count = int(given.get("number-columns-repeated", 1))
                parts.hidden_columns.extend(range(next_column, next_column + count * is_hidden))
                next_column += count
            elif inside and tag.endswith("table-cell"):
                if (spanned := int(given.get("number-rows-spanned", 1))) > 1:
                    parts.merged.append((row, column, row + spanned - 1, column))
                column += int(given.get("number-columns-repeated", 1))
    return parts


def _find_sheet(archive: ZipFile, sheet: str) -> tuple[ElementTree.Element, str]:
    """The workbook's own XML, and the member that holds the sheet."""
    book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
    entry = next(e for e in book.iterfind("{*}sheets/{*}sheet") if e.get("name") == sheet)
    link = next(value for key, value in entry.items() if key.endswith("}id"))
    return book, _links(archive, "xl/workbook.xml")[link]


def _add_hidden(parts: SheetParts, block: bytes) -> None:
    for tag, attributes in _HIDDEN.findall(block):
        at = {name: int(number) for name, number in _POSITION.findall(attributes)}
        if tag == b"col":
            parts.hidden_columns.extend(range(at[b"min"], min(at[b"max"], MOST_COLUMNS) + 1))
        elif b"r" in at:
            parts.hidden_rows.append(at[b"r"])


def _area(box: Box) -> int:
    return (box[2] - box[0] + 1) * (box[3] - box[1] + 1)


def _before_gap(numbers: set[int], gap: int) -> int:
    """The last number before the first step of more than `gap`."""
    steps = pairwise(sorted(numbers))
    return next((last for last, following in steps if following - last > gap), max(numbers))


def _links(archive: ZipFile, member: str) -> dict[str, str]:
    """The members that this one refers to, by relationship id."""
    folder, name = posixpath.split(member)
    listing = f"{folder}/_rels/{name}.rels"
    if listing not in archive.NameToInfo:
        return {}
    return {
        link.attrib["Id"]: posixpath.normpath(posixpath.join(folder, link.attrib["Target"])).lstrip(
            "/"
        )
        for link in ElementTree.fromstring(archive.read(listing))
    }


def _blocks(archive: ZipFile, member: str) -> Iterator[bytes]:
    """The sheet's XML in pieces that end with a row, without any namespace prefix."""
    with archive.open(member) as stream:
        pending = stream.read(_BLOCK)
        found = _PREFIX.search(pending)
        prefix = found[1] if found else b""
        while pending:
            more = stream.read(_BLOCK)
            end = pending.rfind(b"row>") + 1 if more else len(pending)
            block, pending = pending[:end], pending[end:] + more
            yield (
                block.replace(b"<" + prefix, b"<").replace(b"/" + prefix, b"/") if prefix else block
            )


def _formulas(block: bytes) -> list[tuple[bytes, bytes, bytes, bytes]]:
    # Rows of plain numbers hold no "f" at all, which is by far the quickest thing to look for.
    has_any = b"f" in block and (b"<f>" in block or b"<f " in block)
    return _FORMULA.findall(block) if has_any else []
