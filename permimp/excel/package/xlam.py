"""Builds permimp.xlam. The same sources, language and Python give the same bytes."""

import io
import re
import tempfile
import zipfile
from pathlib import Path, PureWindowsPath
from xml.sax.saxutils import escape

from jinja2 import Environment, StrictUndefined
from pyopenvba import ExcelFile, VBAModuleKind  # type: ignore[import-untyped]

from permimp.excel.package import vba
from permimp.excel.signature import ARGUMENTS, FUNCTIONS
from permimp.messages import Language, say
from permimp.resources import resource_folder

ADDIN = "permimp.xlam"
RIBBON = "customUI/customUI14.xml"

_RIBBON_LINK = (
    f'<Relationship Id="rIdRibbon" Target="{RIBBON}" '
    'Type="http://schemas.microsoft.com/office/2007/relationships/ui/extensibility"/>'
)


def addin_bytes(lang: Language, python: str) -> bytes:
    """The add-in that starts the interpreter `python`."""
    parts = _with_vba()
    edits = [
        ("_rels/.rels", "(?=</Relationships>)", _RIBBON_LINK),
        ("xl/workbook.xml", '(?<=<sheet name=")Sheet1', "permimp.conf"),
        ("docProps/app.xml", "(?<=<vt:lpstr>)Sheet1", "permimp.conf"),
        ("docProps/core.xml", "(?<=<dc:creator>)[^<]+|(?<=<cp:lastModifiedBy>)[^<]+", "permimp"),
        ("xl/worksheets/sheet1.xml", '<dimension ref="A1"/>', ""),
        ("xl/worksheets/sheet1.xml", "<sheetData/>", _sheet_data(_settings(lang, python))),
    ]
    for name, pattern, text in edits:
        edited, count = re.subn(pattern, text.replace("\\", r"\\"), parts[name].decode("utf-8"))
        if not count:
            raise RuntimeError(f"pyopenvba's template has changed: no {pattern!r} in {name}")
        parts[name] = edited.encode("utf-8")
    parts[RIBBON] = _ribbon(lang).encode("utf-8")
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, part in parts.items():
            # ZipInfo's default date is fixed.
            archive.writestr(zipfile.ZipInfo(name), part, zipfile.ZIP_DEFLATED)
    return content.getvalue()


def server_command(python: str) -> str:
    """What xlwings' DLL starts for the formulas, from Python's own folder. It fills in CLSID."""
    return rf'".\{PureWindowsPath(python).name}" -P -m permimp.excel.server $(CLSID)'


def _with_vba() -> dict[str, bytes]:
    def crlf(source: str) -> str:
        return source.replace("\n", "\r\n")

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / ADDIN
        with ExcelFile.create_new(path) as book:
            project = book.vba_project()
            project.delete_module("Module1")
            for name in vba.STANDARD_MODULES:
                project.add_module(name, crlf(vba.own_source(f"{name}.bas")))
            for name, source in vba.class_modules().items():
                project.add_module(name, crlf(source), kind=VBAModuleKind.other)
            attributes = book.get_module("ThisWorkbook")
            book.set_module("ThisWorkbook", attributes + crlf(vba.own_source("ThisWorkbook.cls")))
            book.save()
        with zipfile.ZipFile(path) as archive:
            return {name: archive.read(name) for name in archive.namelist()}


def _settings(lang: Language, python: str) -> dict[str, str]:
    """What VBA reads from the add-in's sheet. VBA's own text cannot hold Chinese."""
    return {
        "INTERPRETER_WIN": python,
        "INTERPRETER_MAC": python,
        "SERVER_COMMAND": server_command(python),
        "ADD_WORKBOOK_TO_PYTHONPATH": "false",
        "LANGUAGE": lang,
        "NO_WORKBOOK": say("excel.no_workbook", lang),
        "NO_PYTHON": say("excel.no_python", lang, python=python),
        "NO_SERVER": say("excel.function.no_server", lang),
        "WINDOWS_ONLY": say("excel.function.windows_only", lang),
        "ARGUMENTS": "|".join(say(code, lang) for code in ARGUMENTS.values()),
        **{name: say(f"excel.function.{name}", lang) for name in FUNCTIONS},
    }


def _sheet_data(settings: dict[str, str]) -> str:
    def cell(address: str, text: str) -> str:
        return f'<c r="{address}" t="inlineStr"><is><t>{escape(text)}</t></is></c>'

    rows = (
        f'<row r="{number}">{cell(f"A{number}", key)}{cell(f"B{number}", value)}</row>'
        for number, (key, value) in enumerate(settings.items(), start=1)
    )
    return f"<sheetData>{''.join(rows)}</sheetData>"


def _ribbon(lang: Language) -> str:
    source = (resource_folder("addin") / "ribbon.xml.j2").read_text(encoding="utf-8")
    template = Environment(autoescape=True, undefined=StrictUndefined).from_string(source)
    return template.render(words=lambda code: say(f"excel.ribbon.{code}", lang))
