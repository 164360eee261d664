"""The add-in's VBA: ours from `addin/`, and xlwings' own, patched, from the installed package."""

import re
from importlib.metadata import distribution
from pathlib import Path

from permimp.resources import resource_folder

APPLESCRIPT = "permimp.applescript"
STANDARD_MODULES = ("PermimpRibbon", "PermimpFunctions")

_PATCHES = {
    'Attribute VB_Name = "xlwings"\n': "",
    'PROJECT_NAME As String = "myaddin"': 'PROJECT_NAME As String = "permimp"',
    # As shipped, the active workbook's name goes on the command line, its permimp.conf sheet
    # chooses the program, and its sheets named *.py are run.
    "ActiveWorkbook": "ThisWorkbook",
    'If source = "" Or source = "directory" Then': "If False Then",
    'If source = "" Or source = "user" Then': "If False Then",
    # Unqualified, this needs an active worksheet.
    'In Range(sht.Range("A1"), lastCell)': 'In sht.Range(sht.Range("A1"), lastCell)',
    # Excel waits for this command, so it must not import xlwings. -P keeps the current folder,
    # which may be a workbook's, off Python's path.
    r' -B -c ""import xlwings.utils;xlwings.utils.prepare_sys_path(\""" & PYTHONPATH & "\""); "': (
        ' -P -c """'
    ),
    '" -B -c ""import sys, os;"': '" -P -c ""import sys, os;"',
    # xlwings' script leaves Python's path unquoted, and is not ours to uninstall.
    '"xlwings-" & XLWINGS_VERSION & ".applescript", "VbaHandler", ParameterString)': (
        f'"{APPLESCRIPT}", "VbaHandler", ParameterString)\n'
        '        If ExitCode <> "" Then MsgBox ExitCode, vbCritical'
    ),
    'MsgBox "Could not find Interpreter!", vbCritical': (
        'MsgBox GetConfig("NO_PYTHON"), vbCritical\n            ExecuteWindows = -1'
    ),
    "xlwings runpython install": "permimp addin install",
    "/xlwings.log": "/permimp.log",
    # A class has no public constants.
    "Public Const ": "Private Const ",
}


def own_source(file: str) -> str:
    return (resource_folder("addin") / file).read_text(encoding="ascii")


def class_modules() -> dict[str, str]:
    """xlwings' module becomes a class, which no formula or shape in a workbook can call."""
    return {
        "PermimpXlwings": patched(_xlwings_source("xlwings_custom_addin.bas")),
        # The Mac has no Scripting.Dictionary.
        "Dictionary": _xlwings_source("addin/Dictionary.cls"),
    }


def patched(source: str) -> str:
    for old, new in _PATCHES.items():
        if old not in source:
            raise RuntimeError(f"xlwings' VBA has changed, and no longer contains {old!r}")
        source = source.replace(old, new)
    return re.sub(r"(?m)^( *)Declare ", r"\1Private Declare ", source)


def _xlwings_source(file: str) -> str:
    # Found without importing xlwings, which would talk to Excel when Python exits.
    path = Path(str(distribution("xlwings").locate_file(f"xlwings/{file}")))
    return path.read_text(encoding="ascii")
