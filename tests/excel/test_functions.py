"""The worksheet functions' Python, on ranges of LibreOffice."""

import importlib
import sys
from types import SimpleNamespace
from unittest.mock import MagicMock

import pytest
import xlwings

from permimp.data.sources.workbooks import read_sheet
from permimp.excel import functions
from permimp.excel.signature import ARGUMENTS, FUNCTIONS
from permimp.options import Options
from permimp.report.summary import summary_paragraph
from permimp.workflow.run import run
from tests.excel.books import HEADER, QUICK, data_rows, save_book
from tests.excel.calc import COM_ERRORS

COM_MISSING = -2147352572


@pytest.fixture
def sheet(user, tmp_path, monkeypatch):
    monkeypatch.setattr(functions, "_fits", {})
    return user.app.books.open(save_book(tmp_path / "data.xlsx", top=3)).sheets["Data"]


@pytest.fixture
def fits(monkeypatch):
    made, analyze = [], functions.analyze_dataset
    monkeypatch.setattr(functions, "analyze_dataset", lambda *a: made.append(a[1]) or analyze(*a))
    return made


def formula(name, data, lang="en", **arguments):
    arguments = {"target": "y", "model": "linear", "repeats": 3.0, **arguments}
    return functions.call(name, lang, data, *map(arguments.get, list(ARGUMENTS)[1:]))


def text_of(spill):
    texts = [cell for row in spill for cell in row if isinstance(cell, str)]
    assert max(len(text.encode("utf-16-le")) for text in texts) <= 2 * 255
    assert len(set(map(len, spill))) == 1
    return " ".join(filter(None, texts))


def test_the_numbers_are_a_runs_and_come_from_one_fit(sheet, fits, tmp_path):
    options = Options(target="y", **QUICK, lang="en", out=tmp_path / "out")
    outcome = run(tmp_path / "data.xlsx", options)
    importance, metrics, summary, stability = (
        formula(name, sheet.range(address), options="cv_repeats=1")
        for name, address in zip(FUNCTIONS, ["A3:F63", "A:F", "A3:F500", "A:F"], strict=True)
    )
    tables = {"Importance": importance, "Metrics": metrics, "Stability": stability}
    for name, (*rows, footnote) in tables.items():
        assert rows == list(map(list, read_sheet(outcome.workbook, name).rows))
        assert footnote[0] == "permimp: Left out (identifier): “ID”."
    assert summary == [[summary_paragraph(outcome.results)]]
    assert len(fits) == 1
    sheet.range("B9").raw_value = 0.25
    assert formula("PERMIMP", sheet.range("A:F"), options="cv_repeats=1") != importance


def test_arguments_as_text_as_cells_and_as_arrays(sheet):
    sheet.range("H1").raw_value = [["--cv-repeats", 0], ["exclude", "noise"], ["exclude", "site"]]
    table = sheet.range("A3:F63")
    expected = formula("PERMIMP", table, features="dose,体重", options="cv_repeats=0")
    assert [row[0] for row in expected[1:]] == ["dose", "体重"]
    assert (
        expected
        == formula("PERMIMP", table, target=sheet.range("F3"), options=sheet.range("H1:I3"))[:-1]
    )
    array = tuple(map(tuple, [HEADER, *data_rows()]))
    assert expected == formula(
        "PERMIMP", array, features=("dose", "体重"), options=("cv_repeats", 0.0)
    )
    assert expected == formula(
        "PERMIMP", table, features=sheet.range("B3:C3"), options="cv_repeats=0"
    )


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"target": "yy"}, "“yy”"),
        ({"target": None}, "second argument"),
        ({"target": COM_ERRORS["#NAME?"]}, "the error #NAME?"),
        ({"model": "forest"}, "random_forest"),
        ({"model": ("svm", "knn")}, "more than one value"),
        ({"options": "drop"}, "NAME=VALUE"),
        ({"options": "mising=drop"}, "missing"),
        ({"options": "test_file=C:/mine.csv"}, "no meaning in a formula"),
        ({"options": "test_sheet=Other"}, "takes no “test_sheet”"),
        ({"options": "templates=C:/mine"}, "no meaning in a formula"),
        ({"model": "random_forest", "options": "param=n_estimators=1000000"}, "Set up and Run"),
    ],
)
def test_a_mistake_gives_one_sentence(sheet, fits, arguments, words):
    ((english,),) = formula("PERMIMP", sheet.range("A3:F63"), **arguments)
    ((chinese,),) = formula("PERMIMP", sheet.range("A3:F63"), "zh", **arguments)
    assert words in english
    assert "\n" not in english
    assert chinese != english
    assert not fits


def test_a_grave_check_follows_the_table(sheet):
    sheet.range("E4").raw_value = [[row[-1] * 2] for row in data_rows()]
    for name in ("PERMIMP", "PERMIMP_METRICS"):
        header, *_, (warning, *rest) = formula(name, sheet.range("B3:F63"))
        assert warning.startswith("permimp: ")
        assert "“noise”" in warning
        assert rest == [""] * (len(header) - 1)


@pytest.mark.parametrize("name", ["PERMIMP", "PERMIMP_METRICS"])
def test_all_that_was_left_out_or_decided_follows_the_table_in_full(user, name):
    fixed = [f"Question {number}, which everybody answered alike 😀" for number in range(15)]
    header = ["ID", "How large " * 40, *HEADER[2:], *fixed]
    rows = [[*row, *[1.0] * len(fixed)] for row in data_rows()]
    rows[4][2] = None
    text = text_of(formula(name, [header, *rows], options="missing=drop; cv_repeats=0"))
    assert [column for column in ["ID", *fixed] if f"“{column}”" not in text] == []
    assert "1 of 60 rows were left out" in text


def test_nothing_follows_a_table_that_was_used_as_it_is(sheet):
    assert len(formula("PERMIMP", sheet.range("B3:F63"), options="exclude=noise")) == 1 + 3


def test_an_error_cell_or_no_table_is_named(sheet):
    sheet.range("B9").formula = "=1/0"
    assert "B9" in text_of(formula("PERMIMP", sheet.range("A3:F63")))
    for nothing in (sheet.range("X1:Z9"), sheet.range("B4"), "text"):
        assert formula("PERMIMP", nothing)[0][0].startswith("permimp: ")
    assert not functions.home.log_path().exists()


def test_a_table_too_large_for_folds_still_gets_its_ranking(sheet, fits):
    many = {"options": "cv_repeats=100; compare=yes"}
    assert formula("PERMIMP", sheet.range("A3:F63"), **many)[1][0] == "dose"
    assert fits[0].cv_repeats == 0
    assert "too long" in formula("PERMIMP_SUMMARY", sheet.range("A3:F63"), **many)[0][0]


def test_stability_needs_folds_and_shows_no_p_value_as_zero(sheet):
    table = sheet.range("B3:F63")
    assert "needs cross" in text_of(formula("PERMIMP_STABILITY", table, options="cv_repeats=0"))
    header, first, *_ = formula("PERMIMP_STABILITY", table, options="time=noise")
    assert (first[0], first[header.index("p")]) == ("dose", "")


def test_through_xlwings_own_decorators_and_call_udf(sheet, monkeypatch):
    """On Linux they are no-ops, and the real ones import pywin32."""
    for name in ("pythoncom", "pywintypes", "win32com", "win32com.client", "xlwings.com_server"):
        monkeypatch.setitem(sys.modules, name, MagicMock())
    cells = sheet.range("A3:F63").impl
    windows = SimpleNamespace(Range=lambda xl: xl or cells, is_range_instance=lambda x: x is cells)
    monkeypatch.setattr(xlwings, "_xlwindows", windows, raising=False)
    monkeypatch.setattr(xlwings, "engines", {"excel": None})
    udfs = importlib.import_module("xlwings.udfs")
    for name, decorator in {"func": udfs.xlfunc, "arg": udfs.xlarg, "ret": udfs.xlret}.items():
        monkeypatch.setattr(xlwings, name, decorator)
    importlib.reload(functions)
    given = ("y", COM_MISSING, "linear", COM_MISSING, 3.0, *[COM_MISSING] * 3)
    answer = udfs.call_udf(functions.__name__, "call", ("PERMIMP", "en", cells, *given))
    assert answer[1][0] == "dose"
    assert answer == formula("PERMIMP", sheet.range("A3:F63"))
