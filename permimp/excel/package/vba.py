"""The add-in's VBA: ours from `addin/`, and xlwings' own, patched, from the installed package."""

import re
from importlib.metadata import distribution
from pathlib import Path

from permimp.resources import resource_folder

APPLESCRIPT = "permimp.applescript"
STANDARD_MODULES = ("PermimpRibbon", "PermimpFunctions")

_FILES = 'CreateObject("Scripting.FileSystemObject")'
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
    # The server is started without cmd.exe, whose /K outlives a Python that failed: the DLL would
    # wait for two minutes. See PythonServer in addin/PermimpFunctions.bas for the folder.
    "XLPyCommand = PYTHON_WIN & tail & Chr(34)": 'XLPyCommand = GetConfig("SERVER_COMMAND")',
    # VBA's own file statements, Environ and LoadLibraryA know only the system's code page, which
    # need not have the letters of the user's name.
    "Attr = GetAttr(FileSpec)": f"Attr = {_FILES}.GetFile(FileSpec).Attributes",
    'Environ("Temp")': '"%TEMP%"',
    "Call ShowError(LOG_FILE)\n        ExecuteWindows": (
        'ShowError "", "Python: " & ExitCode & vbCrLf & LogText(LOG_FILE)\n        ExecuteWindows'
    ),
    "Kill LOG_FILE\n    On Error GoTo 0\nEnd Function\n": (
        f"{_FILES}.DeleteFile LOG_FILE\n    On Error GoTo 0\nEnd Function\n\n"
        "Private Function LogText(ByVal FileName As String) As String\n"
        "    On Error Resume Next\n"
        f"    LogText = {_FILES}.OpenTextFile(FileName).ReadAll\n"
        "End Function\n"
    ),
    'PtrSafe Function LoadLibrary Lib "KERNEL32" Alias "LoadLibraryA" '
    "(ByVal lpLibFileName As String) As Long": (
        'PtrSafe Function LoadLibraryW Lib "KERNEL32" (ByVal FileName As LongPtr) As LongPtr'
    ),
    "Private Sub XLPyLoadDLL()": (
        "Private Function IsLoaded(ByVal FileName As String) As Boolean\n"
        "    IsLoaded = LoadLibraryW(StrPtr(FileName)) <> 0\n"
        "End Function\n\nPrivate Sub XLPyLoadDLL()"
    ),
    "If LoadLibrary(": "If IsLoaded(",
    "XLPyDLLName) = 0 Then": "XLPyDLLName) = False Then",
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
