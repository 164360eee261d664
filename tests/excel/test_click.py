"""From a ribbon button to a command line, through the built add-in's VBA in an interpreter."""

import re
import shlex
import subprocess
import sys
import time
import zipfile
from xml.etree import ElementTree

import openpyxl
import pytest
from pyopenvba import ExcelFile
from pyopenvba.apps.excel import ExcelApplication
from pyopenvba.interpreter._preprocess import strip_directives

from permimp.excel import home, launch, ribbon
from permimp.excel.launch import Click
from permimp.excel.package.xlam import RIBBON, addin_bytes, server_command
from permimp.excel.signature import FUNCTIONS

AWKWARD = "数据 a=b & c's %TEMP% $(id).xlsx"
PYTHONS = {"windows": r"C:\Users\张 三\env\python.exe", "mac": "/Users/o'brien/my env/bin/python"}

# The operating system, and what the interpreter's Excel lacks.
STAND_INS = {
    "System": """
Public Commands As String
Public Folders As String
Function NewShell()
    Set NewShell = New FakeShell
End Function
Function NewFiles()
    Set NewFiles = New FakeFiles
End Function
' Environ, GetAttr, Kill and Open turn a letter outside the system's code page into "?".
Function Environ(key)
    Environ = IIf(key = "HOME", "/Users/me", "C:\\Users\\??")
End Function
Function GetAttr(path)
    Err.Raise 52
End Function
Function StartServer(command)
    Commands = Commands & command & vbLf
    StartServer = 1
End Function
Function Visited()
    Visited = Folders
End Function
Function MacScript(script)
    MacScript = Split(script, Chr(34))(1)
End Function
Function AppleScriptTask(script, handler, parameters)
    Commands = Commands & script & "|" & handler & "|" & parameters
End Function
Sub Press(action)
    Dim control As IRibbonControl
    Set control = New IRibbonControl
    control.Tag = action
    PermimpClick control
End Sub
Function Launched()
    Launched = Commands
End Function
""",
    "IRibbonControl": "Public Tag As String",
    "FakeShell": """
Function Run(command, style, waits)
    Commands = Commands & command
End Function
Function ExpandEnvironmentStrings(text)
    ExpandEnvironmentStrings = Replace(text, "%TEMP%", "C:\\Temp")
End Function
Property Get CurrentDirectory()
    CurrentDirectory = "D:\\Thesis"
End Property
Property Let CurrentDirectory(folder)
    Folders = Folders & folder & "|"
End Property
""",
    "FakeFiles": """
Public Attributes As Long
Function GetFile(path)
    Set GetFile = Me
End Function
Sub DeleteFile(path)
End Sub
""",
}
REWRITES = {
    'GetConfig("SHOW CONSOLE", False)': 'CBool(GetConfig("SHOW CONSOLE", False))',
    'CreateObject("WScript.Shell")': "NewShell()",
    'CreateObject("Scripting.FileSystemObject")': "NewFiles()",
    "LoadLibraryW(StrPtr(FileName))": "1",
    "XLPyDLLActivateAuto(XLPy, XLPyCommand, 1) Then Err.Raise 1000, Description:=XLPy": (
        'StartServer(XLPyCommand) Then Err.Raise 1000, "", "It exited."'
    ),
    'Application.CommandBars("Standard").Controls(1).Enabled': "True",
    "Application.Hwnd": "4242",
    "Application.Path": '"C:\\Office"',
    "Kill LOG_FILE": "",
    "Log = ReadFile(LOG_FILE)": "",
    "Set d = New Dictionary": 'Set d = CreateObject("Scripting.Dictionary")',
    "Dim d As Dictionary": "Dim d As Object",
}


@pytest.fixture(scope="module", params=PYTHONS)
def addin(request, tmp_path_factory):
    path = tmp_path_factory.mktemp(request.param) / "permimp.xlam"
    path.write_bytes(addin_bytes("zh", PYTHONS[request.param]))
    return path, request.param


def excel_with(addin):
    path, system = addin
    excel = ExcelApplication.open(path, with_vba=False)
    excel.application._this_workbook = excel.workbook
    with ExcelFile(path) as book:
        for name in ("PermimpXlwings", "PermimpRibbon", "PermimpFunctions"):
            # The interpreter takes no comment after a directive.
            source = re.sub(r"(?m)^( *#[^'\n]*)'.*$", r"\1", book.get_module(name))
            for old, new in REWRITES.items():
                source = source.replace(old, new)
            source = strip_directives(source, constants={"Mac": system == "mac"})
            kind = "class" if name == "PermimpXlwings" else "standard"
            excel.add_module(source, name=name, kind=kind)
    for name, source in STAND_INS.items():
        excel.add_module(source, name=name, kind="standard" if name == "System" else "class")
    return excel


def buttons(path):
    with zipfile.ZipFile(path) as archive:
        tree = ElementTree.fromstring(archive.read(RIBBON))
    return [button.get("tag") for button in tree.findall(".//{*}button")]


def users_workbook(folder):
    """It and the file beside it try to choose the program, and it has a sheet of Python."""
    book = openpyxl.Workbook()
    book.active.title = "表 1"
    book.create_sheet("code.py")["A1"] = "print('planted')"
    conf = book.create_sheet("permimp.conf")
    for key in ("INTERPRETER_WIN", "INTERPRETER_MAC", "INTERPRETER", "PYTHONPATH", "CONDA PATH"):
        conf.append([key, "planted"])
    (folder / "permimp.conf").write_text('"PYTHONPATH","planted"', encoding="utf-8")
    book.save(folder / AWKWARD)
    return folder / AWKWARD


def started(command, system):
    """The program, the code that it is given, and its further arguments."""
    if system == "mac":
        script, handler, _, program, code, *_ = command.split("|")
        assert (script, handler) == ("permimp.applescript", "VbaHandler")
        return program, code, []
    words = [word.strip('"') for word in shlex.split(command.split(" & ")[-1], posix=False)]
    assert words[1:3] == ["-P", "-c"]
    return words[0], words[3], re.findall(r"--hwnd=\d+", command.replace('"', ""))


def test_each_button_reaches_its_action_whatever_the_workbook(addin, tmp_path, monkeypatch):
    path, system = addin
    assert sorted([*buttons(path), "answer_doctor"]) == sorted(ribbon.AT_ONCE | ribbon.actions())
    workbook = users_workbook(tmp_path)
    processes = []
    monkeypatch.setattr(home, "folder", lambda: tmp_path)
    monkeypatch.setattr(subprocess, "Popen", lambda words, **_: processes.append(words))
    for action in buttons(path):
        excel = excel_with(addin)
        excel.activate_workbook(excel.open_workbook(workbook))
        excel.add_module('Sub Pick()\nRange("B2:D9").Select\nEnd Sub', name="Mouse")
        excel.run("Pick")
        excel.run("Press", action)
        command = excel.run("Launched")
        assert not excel.dialogs
        assert not any(part in command for part in ("planted", "数据", "%", "$(", "?"))
        program, code, arguments = started(command, system)
        assert program == PYTHONS[system]
        monkeypatch.setattr(sys, "argv", ["-c", *arguments])
        exec(code, {})
        *start, module = processes[-1][:4]
        assert (start, module) == ([sys.executable, "-P", "-m"], "permimp.excel")
        click = Click.from_arguments(*processes[-1][4:])
        hwnd = 4242 if system == "windows" else None
        assert click == Click(action, "zh", "$B$2:$D$9", "表 1", AWKWARD, hwnd, click.time)


def test_only_known_actions_start_python(addin):
    excel = excel_with(addin)
    excel.run("Press", "run'); print('planted")
    assert excel.run("Launched") == ""


def test_on_the_mac_a_formula_says_what_to_use(tmp_path):
    path = tmp_path / "permimp.xlam"
    path.write_bytes(addin_bytes("en", PYTHONS["mac"]))
    assert "Set up and Run" in excel_with((path, "mac")).run("PERMIMP", 1, "y")


def test_a_python_that_cannot_start_is_tried_once_from_its_own_folder(tmp_path):
    path = tmp_path / "permimp.xlam"
    path.write_bytes(addin_bytes("en", PYTHONS["windows"]))
    excel = excel_with((path, "windows"))
    for name in FUNCTIONS:
        assert re.search("could not be started.* It exited", excel.run(name, 1, "y"))
    (command,) = excel.run("Launched").splitlines()
    assert command == server_command(PYTHONS["windows"])
    assert command.isascii()
    assert excel.run("Visited").split("|") == [r"C:\Users\张 三\env", r"D:\Thesis", ""]


def test_launch_starts_a_process_that_answers(tmp_path, monkeypatch):
    for variable in ("XDG_STATE_HOME", "HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"):
        monkeypatch.setenv(variable, str(tmp_path))
    processes, popen = [], subprocess.Popen
    monkeypatch.setattr(subprocess, "Popen", lambda *a, **k: processes.append(popen(*a, **k)))
    before = time.time()
    launch.launch("cancel", "en\n\n\n".encode("utf-16-be").hex())
    assert processes[0].wait(60) == 0, home.log_path().read_text(encoding="utf-8")
    assert home.signalled("cancel", since=before)
    assert not home.signalled("cancel", since=time.time())
