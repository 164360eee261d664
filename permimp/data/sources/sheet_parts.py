"""What a zipped workbook says about a sheet besides its values.

calamine reports neither formulas that lack a value nor a Table's total row, and parses a sheet a
second time for its merged cells. One search through the XML finds all three much faster.
"""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree import ElementTree
from zipfile import ZipFile

from permimp.data.cells import column_number, parse_box
from permimp.data.records import Box

_BLOCK = 1 << 20
_PREFIX = re.compile(rb"<(\w+:)worksheet")
_MERGED = re.compile(rb"<mergeCell\s+ref=[\"']([A-Z]+\d+:[A-Z]+\d+)")
_FORMULA = re.compile(
    rb'<c r="([A-Z]+)(\d+)"([^>]*)>\s*<f\b[^>]*?(?:/>|>[^<]*</f>)\s*(?:<v(?: [^>]*)?>([^<]*)</v>)?'
)


@dataclass(frozen=True)
class SheetParts:
    merged: list[Box] = field(default_factory=list)
    tables: list[tuple[Box, bool]] = field(default_factory=list)
    # The row and column of each formula that has no value.
    uncomputed: list[tuple[int, int]] = field(default_factory=list)


def xlsx_parts(path: Path, sheet: str) -> SheetParts:
    parts, zeros = SheetParts(), []
    with ZipFile(path) as archive:
        book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
        entry = next(e for e in book.iterfind("{*}sheets/{*}sheet") if e.get("name") == sheet)
        link = next(value for key, value in entry.items() if key.endswith("}id"))
        member = _links(archive, "xl/workbook.xml")[link]
        # Some libraries store 0 for every formula and ask Excel to calculate on opening.
        only_zeros = any(e.get("fullCalcOnLoad") in ("1", "true") for e in book.iter())
        for block in _blocks(archive, member):
            if b"mergeCell" in block:
                parts.merged.extend(parse_box(ref.decode()) for ref in _MERGED.findall(block))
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


def ods_parts(path: Path, sheet: str) -> SheetParts:
    parts, row, column, inside = SheetParts(), 1, 1, False
    with ZipFile(path) as archive, archive.open("content.xml") as content:
        for event, element in ElementTree.iterparse(content, ("start", "end")):
            tag = element.tag.rpartition("}")[2]
            given = {key.rpartition("}")[2]: value for key, value in element.items()}
            if event == "start":
                inside = given.get("name") == sheet if tag == "table" else inside
            elif tag == "table-row":
                row, column = row + inside * int(given.get("number-rows-repeated", 1)), 1
                element.clear()
            elif inside and tag.endswith("table-cell"):
                if (spanned := int(given.get("number-rows-spanned", 1))) > 1:
                    parts.merged.append((row, column, row + spanned - 1, column))
                column += int(given.get("number-columns-repeated", 1))
    return parts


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
