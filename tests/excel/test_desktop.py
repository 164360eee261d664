"""What Excel does on Windows or on the Mac, and LibreOffice does not."""

import datetime as dt
import inspect
import itertools
import re
import subprocess
import sys
import types
from pathlib import Path
from types import SimpleNamespace

import pytest
import xlwings
from xlwings import mac_dict
from xlwings.utils import fullname_url_to_local_path

from permimp.data.records import CellError
from permimp.excel import commands, desktop, dialogs, functions, ribbon
from permimp.excel.launch import Click
from permimp.excel.live import Area, as_cell, as_rows, read_grid
from permimp.excel.package import doctor, install
from tests.excel import calc
from tests.excel.books import data_rows, save_book


@pytest.mark.parametrize(
    ("given", "cell"),
    [
        (-2146826246, CellError("#N/A")),
        (-2146826243, CellError("#SPILL!")),
        (-2146826238, CellError("#CALC!")),
        (-2146826245, CellError("#VALUE!")),
        (-2146826246.0, -2146826246.0),
        ("#N/A", "#N/A"),
        ("", None),
        (True, True),
        (dt.datetime(2020, 5, 1, tzinfo=dt.UTC), dt.date(2020, 5, 1)),
        (dt.datetime(2020, 5, 1, 8, 30, tzinfo=dt.UTC), dt.datetime(2020, 5, 1, 8, 30)),
    ],
)
def test_values_as_com_gives_them(given, cell):
    assert as_cell(given) == cell
    assert type(as_cell(given)) is type(cell)


def test_shapes_as_the_mac_gives_them():
    assert [as_rows(v) for v in (1.0, [1, 2], [[1], [2]])] == [[[1.0]], [[1, 2]], [[1], [2]]]


def test_a_sheet_is_read_in_pieces_and_by_the_macs_route(app, tmp_path, monkeypatch):
    def change(sheet):
        sheet["B2"].number_format = "[$$-409]#,##0.00"
        sheet.merge_cells("D20:D23")
        sheet.merge_cells("A60:B61")

    sheet = app.books.open(save_book(tmp_path / "data.xlsx", change)).sheets[0]
    whole = read_grid(sheet)
    assert set(whole.merged) == {(20, 4, 23, 4), (60, 1, 61, 2)}
    monkeypatch.setattr("permimp.excel.live._CELLS_PER_CALL", 40)
    calc.answer_as_a_mac(monkeypatch)
    assert read_grid(sheet) == whole


@pytest.mark.parametrize("errors", ["missing value", "left out", "their rows"])
def test_error_cells_shift_nothing_on_the_mac(app, tmp_path, monkeypatch, errors):
    def change(sheet):
        column = [f"E{number}" for number in range(2, 62)]
        for cell in ["A2", "C7", "F30", *column, *(f"{letter}61" for letter in "ABCDF")]:
            sheet[cell] = "=1/0"
        sheet["B7"] = None

    def cells(address):
        rows = read_grid(sheet, Area.parse(address)).rows
        return [[CellError if type(cell) is CellError else cell for cell in row] for row in rows]

    sheet = app.books.open(save_book(tmp_path / "data.xlsx", change)).sheets[0]
    addresses = ["A:F", "A7:F7", "C6:C8", "C7", "B7", "A60:F61", "E2:E61"]
    on_windows = list(map(cells, addresses))
    assert on_windows[1][0][1:3] == [None, CellError]
    calc.answer_as_a_mac(monkeypatch, errors)
    assert list(map(cells, addresses)) == on_windows


@pytest.mark.parametrize("excel", ["Windows", "Mac", "one that cannot evaluate"])
def test_hidden_rows_and_columns_are_found(app, tmp_path, monkeypatch, excel):
    def change(sheet):
        for number in (5, 6, 40, 63):
            sheet.row_dimensions[number].hidden = True
        sheet.column_dimensions["D"].hidden = True
        # Neither a blank row nor a total is hidden.
        sheet["G65"] = "=SUBTOTAL(109,G4:G63)"

    sheet = app.books.open(save_book(tmp_path / "data.xlsx", change, top=3, left=2)).sheets[0]
    calls, find = [], calc.Sheet.range
    monkeypatch.setattr(calc.Sheet, "range", lambda *at: calls.append(at) or find(*at))
    if excel == "Mac":
        calc.answer_as_a_mac(monkeypatch)
    elif excel != "Windows":
        monkeypatch.setattr(calc.Sheet, "Evaluate", lambda *_: calc.COM_VALUE_ERROR)
    grid = read_grid(sheet)
    assert (grid.hidden_rows, grid.hidden_columns) == ([5, 6, 40, 63], [4])
    assert len(calls) < 20 or "cannot" in excel
    part = read_grid(sheet, Area.parse("E7:G39"))
    assert (part.hidden_rows, part.hidden_columns) == ([], [])


def test_the_applescript_terms_are_in_excels_dictionary():
    used = set(re.findall(r"\.api\.([a-z_0-9]+)\b", inspect.getsource(desktop)))
    assert len(used) >= 4
    assert used <= {term[0] for term in (*mac_dict.properties, *mac_dict.commands)}


@pytest.mark.parametrize("engine", ["_xlwindows", "_xlmac"])
def test_xlwings_exit_handler_and_settings_sheet_are_turned_off(engine):
    source = Path(xlwings.__file__).with_name(f"{engine}.py").read_text(encoding="utf-8")
    assert re.findall(r"@atexit.register\ndef (\w+)", source) == ["cleanup"]
    assert "config = read_config_sheet(" in source
    script = f"""
import atexit, sys, types
from unittest.mock import MagicMock
sys.modules["xlwings"] = types.ModuleType("xlwings")
cleanup = atexit.register(lambda: print("cleaned up"))
engine = sys.modules["xlwings.{engine}"] = MagicMock(cleanup=cleanup)
engine.COMRetryObjectWrapper = type("Books", (list,), {{}})
atexit.register(print, "kept")
import permimp.excel.desktop
assert engine.read_config_sheet("a workbook that names a folder") == {{}}
"""
    assert subprocess.check_output([sys.executable, "-c", script], encoding="utf-8") == "kept\n"


@pytest.mark.parametrize("place", ["d.docs.live.net/0a1b", "example.org/sites/Lab/Documents"])
def test_a_workbook_that_is_only_online_has_no_local_path(place, monkeypatch):
    class Online:
        fullname = property(lambda _: fullname_url_to_local_path(f"https://{place}/a.xlsx"))

    monkeypatch.delenv("OneDriveCommercial", raising=False)
    assert desktop.local_path(Online()) is None
    assert desktop.local_path(SimpleNamespace(fullname="https://example.org/a.xlsx")) is None


def test_mac_dialogs_pass_text_as_arguments(monkeypatch):
    calls, replies = [], [(0, "", ""), (1, "", "User canceled. (-128)"), (0, "/a b/数.xlsx\n", "")]

    def osascript(command, **_):
        calls.append(command)
        return subprocess.CompletedProcess(command, *replies.pop(0))

    monkeypatch.setattr(dialogs, "sys", SimpleNamespace(platform="darwin"))
    monkeypatch.setattr(subprocess, "run", osascript)
    text = 'column "a" & \\'
    assert [dialogs.ask(text, "zh"), dialogs.ask(text, "zh")] == [True, False]
    assert calls[0][3:] == ["permimp", text, "否", "是"]
    assert text not in calls[0][2]
    assert dialogs.choose_file(None, Path("/x/y.xlsx")) == "/a b/数.xlsx"
    replies += [(0, "2. 同上\n", ""), (1, "", "(-128)")]
    assert [dialogs.choose(text, ["同上", "同上"], "zh") for _ in range(2)] == [1, None]
    assert calls[-1][3:] == ["permimp", text, "继续", "取消", "1. 同上", "2. 同上"]


def test_doctor_tells_what_works_and_what_does_not(user, tmp_path, monkeypatch):
    """Calc runs no add-in: the macro is stood in for, and the formula really fails."""
    monkeypatch.setattr(install, "_locations", lambda: [tmp_path / "permimp.xlam"])
    lines, is_sound = commands.doctor("en")
    assert (is_sound, lines[0][:6]) == (False, "FAILED")

    for path, content in install.installed_files("zh").items():
        install.write_whole(path, content)
    macros = {"permimp.xlam!PermimpCheck": lambda: ribbon.respond(Click("answer_doctor", "en"))}
    monkeypatch.setattr(calc.App, "run", lambda _, name, __: macros[name](), raising=False)
    lines, is_sound = commands.doctor("en")
    assert [line.split()[0] for line in lines[:5]] == ["ok"] * 4 + ["FAILED"]
    assert "#NAME?" in lines[5]
    assert (is_sound, len(user.app.books)) == (False, 0)

    macros["permimp.xlam!PermimpCheck"] = lambda: None
    monkeypatch.setattr(doctor, "_PATIENCE_SECONDS", 0)
    assert commands.doctor("en")[0][2].startswith("FAILED  The add-in is loaded")


def test_the_doctors_sample_has_a_signal_to_find(user, monkeypatch):
    def calculate(cell, formula):
        """As Excel would, with the add-in's own function."""
        row = int(re.fullmatch(r'=INDEX\(PERMIMP\(A1:C41,"y",,"linear"\),(\d),1\)', formula)[1])
        table = book.sheets[0].range("A1:C41")
        spill = functions.call("PERMIMP", "zh", table, "y", None, "linear", *[None] * 5)
        cell.raw_value = spill[row - 1][0]

    monkeypatch.setattr(calc.Range, "formula", property(fset=calculate))
    with doctor._sample_book(user.app) as book:
        doctor._check_function(book)
        book.sheets[0].range("A1").raw_value = [["噪声", "signal"]]
        with pytest.raises(Exception, match="噪声"):
            doctor._check_function(book)


def test_a_number_that_is_no_date_in_a_dates_format_is_read_as_the_number(app, tmp_path):
    def change(sheet):
        for number in range(2, 62):
            sheet[f"E{number}"] = dt.date(2020, 1, 1) + dt.timedelta(number)
        sheet["E7"] = 20200107

    sheet = app.books.open(save_book(tmp_path / "data.xlsx", change)).sheets[0]
    with pytest.raises(OverflowError):
        _ = sheet.range("A1:F61").raw_value
    rows = read_grid(sheet).rows
    assert [row[4] for row in rows[5:8]] == [dt.date(2020, 1, 7), 20200107, dt.date(2020, 1, 9)]
    assert [row[5] for row in rows[1:]] == [row[5] for row in data_rows()]


def test_a_busy_excel_is_waited_for():
    """xlwings' own wrappers, over a collection that rejects every other call."""

    class Rejected(Exception):
        hresult = -2147418111

    class Workbooks:
        calls = itertools.count()

        def __call__(self, name):
            if next(self.calls) % 2 == 0:
                raise Rejected
            return name

        def __iter__(self):
            return iter([self("a.xlsx")])

    source = Path(xlwings.__file__).with_name("_xlwindows.py").read_text(encoding="utf-8")
    engine = types.ModuleType("engine")
    vars(engine).update(
        dict.fromkeys(["CDispatch", "CoClassBaseClass", "DispatchBaseClass"], Workbooks),
        types=types,
        pywintypes=SimpleNamespace(com_error=Rejected),
        N_COM_ATTEMPTS=int(re.search(r"N_COM_ATTEMPTS = (\d+)", source)[1]),
    )
    exec(re.search(r"(?s)class COMRetryMethodWrapper.*?\n# Constants", source)[0], vars(engine))
    books = engine.COMRetryObjectWrapper(Workbooks())
    assert [books("a.xlsx"), books("a.xlsx")] == [None, "a.xlsx"]
    desktop.wait_while_busy(engine)
    assert [books("a.xlsx"), *books] == ["a.xlsx", "a.xlsx"]
