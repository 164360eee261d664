"""Tells a file that is still as permimp wrote it from every other, by the file alone.

A name proves nothing, and a list beside the files would be lost when one is moved. So a text or a
picture ends with a seal: a hash of what comes before. Office is strict about the inside of its
files, so they get none; they are known by properties that any program rewrites when it saves.
"""

import hashlib
import re
import struct
from pathlib import Path
from zipfile import BadZipFile, ZipFile
from zlib import crc32
from zlib import error as InflateError

from permimp.data.cells import cell_text
from permimp.data.sources.workbooks import read_sheet, sheet_names
from permimp.messages import InputError
from permimp.output import names
from permimp.output.workbook import layout

_SEAL = b"permimp-checksum"
_COMMENT = b"\n<!-- %s %s -->\n"
_COMMENTS = {".md": _COMMENT, ".html": _COMMENT, ".svg": _COMMENT, ".py": b"\n# %s %s\n"}
# Readers of these ignore what follows the end.
_COMMENTS |= {".pdf": b"%% %s %s\n%%%%EOF\n", ".tiff": b"%s %s"}
_PNG_END = b"\0\0\0\0IEND\xaeB`\x82"

# What a file without a seal has to match: the repro input, which has no place for one, and the
# files of version 1.0.0.
_FIGURES = {
    ".png": rb"\A.{12}IHDR\0\0\x0d\x5c.{4}\x08\x03",
    ".svg": rb'\A.{0,300}<svg [^>\n]*width="410\.4pt".{0,600}Matplotlib v',
}
_UNSEALED = {
    Path(names.REPRO_INPUT).name: rb'\A\xef\xbb\xbf"row",',
    names.REPRO_SCRIPT: rb" permimp 1\.0\.0\s.*\bSOURCE, EXPECTED\)\)\s*\Z",
    f"{names.REPORT}.md": rb"permimp 1\.0\.0\b.*\n> \*\*[^\n]*_report_files[^\n]*\n\Z",
    f"{names.REPORT}.html": rb"permimp 1\.0\.0\b.*_report_files[^\n]*\n</body>\n</html>\n\Z",
    **{
        stem + suffix: start
        for stem in (names.FIGURE, names.INTERVALS_FIGURE)
        for suffix, start in _FIGURES.items()
    },
}

# docProps/core.xml as each of permimp's writers leaves it.
_CREATED = rb"<dcterms:created[^>]*>([^<]*)</dcterms:created><dcterms:modified[^>]*>"
_RESULTS = rb"<dc:creator></dc:creator><cp:lastModifiedBy></cp:lastModifiedBy>" + _CREATED + rb"\1<"
_DEMO = rb">permimp</dc:creator>" + _CREATED + rb"[^<]*</dcterms:modified></cp:coreProperties>"
_WITH_SETUP = rb">permimp</dc:creator><cp:lastModifiedBy>permimp<"
_OTHERS = {
    ".docx": rb"<cp:coreProperties[^>]*><dc:title>[^<]*</dc:title></cp:coreProperties>",
    ".xlam": rb"<cp:lastModifiedBy>permimp<",
}
# The demo workbook of version 1.0.0 is dated, so it is known by its cells, in each language.
_FIRST_DEMOS = ("6e9d306b26ed93c2", "af838a30abf0320d")


def seal(path: Path) -> None:
    """Add the seal to a file that was just written, if its format has a place for one."""
    if path.suffix in (*_COMMENTS, ".png"):
        body = path.read_bytes().removesuffix(_PNG_END)
        with path.open("r+b") as file:
            file.seek(len(body))
            file.write(_ending(path, body))


def is_permimps(path: Path) -> bool:
    """Whether permimp wrote this file, and nobody has changed it since."""
    if not path.is_file():
        return False
    suffix = path.suffix.lower()
    if suffix in (".xlsx", *_OTHERS):
        try:
            return _is_untouched_package(path, suffix)
        except (BadZipFile, InflateError, KeyError, InputError):
            return False
    if suffix not in (*_COMMENTS, ".png") and path.name not in _UNSEALED:
        return False
    content = path.read_bytes()
    if _SEAL in content and path.suffix in (*_COMMENTS, ".png"):
        body = content[: -len(_ending(path, b""))]
        return content[len(body) :] == _ending(path, body)
    return path.name in _UNSEALED and bool(re.search(_UNSEALED[path.name], content, re.DOTALL))


def _ending(path: Path, body: bytes) -> bytes:
    # The name counts, so that a copy which the user has put by is theirs.
    checksum = _digest(path.name.encode() + body).encode()
    if path.suffix in _COMMENTS:
        return _COMMENTS[path.suffix] % (_SEAL, checksum)
    chunk = b"tEXt%s\0%s" % (_SEAL, checksum)
    return struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", crc32(chunk)) + _PNG_END


def _is_untouched_package(path: Path, suffix: str) -> bool:
    """Office signs the properties of a file that it saves, and other programs date its parts."""
    with ZipFile(path) as archive:
        properties = archive.read("docProps/core.xml")
        is_undated = all(part.date_time[0] == 1980 for part in archive.infolist())
    if suffix in _OTHERS:
        return is_undated and bool(re.search(_OTHERS[suffix], properties))
    if is_undated and re.search(_WITH_SETUP, properties):
        return True
    if path.name == names.DEMO_WORKBOOK and re.search(_DEMO, properties):
        return _digest_of_cells(path) in _FIRST_DEMOS
    # Other people's programs use the same writer.
    return (
        is_undated
        and bool(re.search(_RESULTS, properties))
        and set(layout.BASE_SHEETS) <= set(sheet_names(path)) <= set(layout.sheet_order())
    )


def _digest_of_cells(path: Path) -> str:
    sheets = {
        name: [list(map(cell_text, row)) for row in read_sheet(path, name).rows]
        for name in sheet_names(path)
    }
    return _digest(ascii(sheets).encode())


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]
