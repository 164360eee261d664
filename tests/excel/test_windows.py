"""What only a Windows Python can show. `.ci/run windows` runs these in Wine."""

import ctypes
import os
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pytest
from threadpoolctl import ThreadpoolController

from permimp.engine.workers import one_thread
from permimp.excel import dialogs, functions, home, server, task_dialog
from permimp.excel.package.xlam import addin_bytes, server_command
from permimp.excel.signature import FUNCTIONS
from tests.excel.books import HEADER, data_rows
from tests.excel.test_click import excel_with, users_workbook

pytestmark = pytest.mark.skipif(sys.platform != "win32", reason="this is not Windows")


@pytest.fixture(autouse=True)
def own_state(tmp_path, monkeypatch):
    monkeypatch.setenv("WIN_PD_OVERRIDE_LOCAL_APPDATA", str(tmp_path))


def eventually(condition):
    for _ in range(1200):
        if found := condition():
            return found
        time.sleep(0.1)
    raise AssertionError("it did not happen")


def test_the_ribbons_command_line_gets_through_cmd(tmp_path):
    (tmp_path / "permimp.xlam").write_bytes(addin_bytes("zh", sys.executable))
    excel = excel_with((tmp_path / "permimp.xlam", "windows"))
    excel.activate_workbook(excel.open_workbook(users_workbook(tmp_path)))
    excel.run("Press", "cancel")
    before = time.time()
    command = excel.run("Launched").replace("C:\\Temp", str(tmp_path))
    assert command.startswith("cmd.exe /C ")
    assert subprocess.run(command, input=b"", capture_output=True).returncode == 0
    eventually(lambda: home.signalled("cancel", since=before))


class Variant(ctypes.Structure):
    _fields_ = (("type", ctypes.c_uint64), ("pointer", ctypes.c_void_p), ("rest", ctypes.c_void_p))


@pytest.fixture
def activate(monkeypatch):
    """As the VBA does it: the DLL by its Unicode path, and the command from Python's folder."""
    import pythoncom

    dll = ctypes.WinDLL(str(Path(sys.prefix, f"xlwings64-{version('xlwings')}.dll")))
    monkeypatch.chdir(Path(sys.executable).parent)
    pythoncom.CoInitialize()
    started = []

    def call(command, mode=1):
        started.append(command)
        result = Variant()
        failed = dll.XLPyDLLActivateAuto(ctypes.byref(result), command.encode("ascii"), mode)
        if failed or mode != 1:
            return ctypes.wstring_at(result.pointer) if failed else None
        return pythoncom.ObjectFromAddress(result.pointer, pythoncom.IID_IDispatch)

    yield call
    for command in set(started):
        call(command, mode=-1)


def test_every_function_answers_through_xlwings_dll_and_com_server(activate):
    import pythoncom

    python = activate(server_command(sys.executable))
    assert not isinstance(python, str), python
    data = tuple(map(tuple, [HEADER, *data_rows()]))
    given = (data, "y", None, "linear", None, 3.0, None, None, "cv_repeats=1")
    call = (python.GetIDsOfNames("CallUDF"), 0, pythoncom.DISPATCH_METHOD, True)
    for name in FUNCTIONS:
        answer = python.Invoke(*call, functions.__name__, "call", (name, "zh", *given))
        rows = [[answer]] if isinstance(answer, str) else list(map(list, answer))
        assert rows == functions.call(name, "zh", *given)
        assert not rows[0][0].startswith("permimp:")


def test_the_dll_learns_at_once_that_python_failed(activate):
    """Behind cmd /K it would wait for two minutes, and then give another message."""
    broken = server_command(sys.executable).replace("excel.server", "excel.gone")
    assert "exited before" in activate(broken)


def test_variables_that_the_dll_garbled_are_restored(monkeypatch):
    profile = os.environ["USERPROFILE"]
    monkeypatch.setattr(os, "environ", {**os.environ, "USERPROFILE": "C:\\Users\\? ?"})
    server.restore_environment()
    assert os.environ["USERPROFILE"] == profile


@pytest.mark.parametrize(("button", "answer"), [(task_dialog.FIRST_BUTTON + 1, 1), (2, None)])
def test_a_question_has_a_button_for_each_answer(button, answer):
    import win32gui

    click_button = 0x400 + 102
    with ThreadPoolExecutor(1) as thread:
        asking = thread.submit(dialogs.choose, "“体重”里的 999？", ["R&D=999", "均为真实值"], "zh")
        window = eventually(lambda: asking.done() or win32gui.FindWindow(None, "permimp"))
        assert not asking.done(), asking.result()
        eventually(lambda: win32gui.IsWindowVisible(window))
        texts = []
        win32gui.EnumChildWindows(window, lambda it, _: texts.append(win32gui.GetWindowText(it)), 0)
        win32gui.PostMessage(window, click_button, button, 0)
        assert asking.result(60) == answer
    assert {"“体重”里的 999？", "R&&D=999", "均为真实值"} <= set(texts)


def test_the_first_caller_to_leave_does_not_lift_microsofts_openmp_limit():
    from sklearn.neighbors import NearestNeighbors

    NearestNeighbors().fit(np.eye(6)).kneighbors()
    openmp = ThreadpoolController().select(prefix="vcomp")
    assert openmp.info()
    second_is_in, first_is_out = threading.Event(), threading.Event()

    def limits():
        return {pool["num_threads"] for pool in openmp.info()}

    def second():
        with one_thread():
            second_is_in.set()
            first_is_out.wait(60)
            return limits()

    with openmp.limit(limits=2), ThreadPoolExecutor(1) as thread:
        with one_thread():
            inside = thread.submit(second)
            second_is_in.wait(60)
        first_is_out.set()
        assert (inside.result(), limits()) == ({1}, {2})
