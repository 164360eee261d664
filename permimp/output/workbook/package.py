"""Changes single parts of an .xlsx, which is a zip file, without compressing the rest again."""

import copy
import io
import re
from collections.abc import Mapping
from functools import cache
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from permimp.resources import resource_folder

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def sheet_part(position: int) -> str:
    """Where the writer puts the sheet at this position, counted from 0."""
    return f"xl/worksheets/sheet{position + 1}.xml"


def column_letters(column: int) -> str:
    """
    >>> column_letters(0), column_letters(26)
    ('A', 'AA')
    """
    lap, letter = divmod(column, 26)
    return (column_letters(lap - 1) if lap else "") + chr(ord("A") + letter)


def rendered(template: str, **values: Any) -> bytes:
    """A part made from a template of `templates/workbook/`. Every text is escaped."""
    return _NOT_IN_XML.sub(" ", _templates().get_template(template).render(values)).encode()


def repack(package: ZipFile, file: IO[bytes], changes: Mapping[str, bytes | ZipFile]) -> None:
    """Write the package to `file`. A changed part is new bytes, or its namesake in another zip."""
    with ZipFile(file, "w") as result:
        for name in package.namelist():
            source = changes.get(name, package)
            if isinstance(source, bytes):
                result.writestr(ZipInfo(name), source, ZIP_DEFLATED)
            else:
                _copy_compressed(source, name, result)


def _copy_compressed(source: Any, name: str, target: Any) -> None:
    """zipfile has no call for this. A member's bytes run from its header to the next one."""
    member = copy.copy(source.getinfo(name))
    starts = [other.header_offset for other in source.infolist()] + [source.start_dir]
    length = min(start for start in starts if start > member.header_offset) - member.header_offset
    source.fp.seek(member.header_offset, io.SEEK_SET)
    member.header_offset = target.start_dir
    target.fp.seek(target.start_dir)
    target.start_dir += target.fp.write(source.fp.read(length))
    target.filelist.append(member)


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=FileSystemLoader(resource_folder("templates") / "workbook"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["letters"] = column_letters
    return templates
