"""A table's questions in the add-in: none is a dead end, and following the message answers all."""

import re

import pytest

from permimp.data.sources.workbooks import read_sheet
from permimp.excel import functions, run
from permimp.excel.live import sheet_names
from permimp.messages import InputError, Message
from permimp.setup_sheet import SETUP_SHEET
from tests.excel.books import save_book
from tests.excel.test_functions import formula, text_of
from tests.excel.test_ribbon import excel_table, prepared, results_in


def filtered_with_a_blank(sheet):
    for number in range(30, 40):
        sheet.row_dimensions[number].hidden = True
    sheet["B5"] = None


@pytest.fixture
def path(tmp_path):
    return save_book(tmp_path / "data.xlsx", filtered_with_a_blank)


def rows_used(folder):
    return len(read_sheet(results_in(folder)[-1], "ProcessedData").rows) - 1


def test_set_up_leaves_the_answers_to_the_user_and_run_names_their_rows(user, path, tmp_path):
    book = prepared(user, path)
    assert "--hidden" in user.told[-1]
    assert user.setup(book).option("hidden").value is None
    choices = re.findall(r"In the row --(\w+), enter: (\w+)", user.attempt("run", book))
    assert [name for name, _ in choices] == ["hidden", "missing"]
    assert not results_in(tmp_path)
    user.fill_in(book, **dict(choices))
    user.click("run", book)

    for hidden, rows in {"use": 59, "skip": 49}.items():
        user.fill_in(book, hidden=hidden, missing="drop")
        for sheet in ("Data", SETUP_SHEET):
            user.told.clear()
            user.click("set_up", book, sheet)
            assert "Before you click Run" not in "".join(user.told)
        user.click("run", book)
        assert rows_used(tmp_path) == rows


@pytest.mark.parametrize("hidden", ["use", "skip"])
def test_a_hidden_column_is_used_only_on_request(user, tmp_path, hidden):
    def hide(sheet):
        sheet.column_dimensions["A"].hidden = sheet.column_dimensions["E"].hidden = True

    book = prepared(user, save_book(tmp_path / "data.xlsx", hide))
    assert "--hidden" in user.attempt("run", book)
    user.fill_in(book, hidden=hidden)
    user.click("run", book)
    header = read_sheet(results_in(tmp_path)[0], "ProcessedData").rows[0]
    assert ("noise" in header) == (hidden == "use")


def test_a_click_in_an_excel_table_does_not_drop_the_rows_below_a_gap(user, tmp_path):
    def gap(sheet):
        sheet.insert_rows(42)
        excel_table(sheet)

    book = prepared(user, save_book(tmp_path / "data.xlsx", gap))
    assert "In the row --range, enter: A1:F62" in user.attempt("run", book)
    user.fill_in(book, range="A1:F62")
    user.click("run", book)
    assert rows_used(tmp_path) == 60


def test_several_values_of_one_option_go_in_one_cell(user, tmp_path):
    def codes(sheet):
        for number in (5, 17, 29):
            sheet[f"B{number}"], sheet[f"C{number + 1}"] = 999, -99

    book = prepared(user, save_book(tmp_path / "data.xlsx", codes), missing="drop")
    (value,) = re.findall("In the row --blank-codes, enter: (.+)", user.attempt("run", book))
    user.fill_in(book, blank_codes=value)
    user.click("run", book)
    assert rows_used(tmp_path) == 54


def test_answers_that_name_columns_are_roles(user, tmp_path, monkeypatch):
    answer = {"subject": "site", "exclude": ("noise",), "categorical": ("dose",), "compare": True}

    def ask(*_):
        raise InputError(Message("excel.no_setup", answers=(answer,)))

    book = prepared(user, save_book(tmp_path / "data.xlsx"))
    # As on a sheet that an earlier version wrote.
    row = user.setup(book).option("compare").cell[1:]
    book.sheets[SETUP_SHEET].range(f"A{row}").raw_value = [["", ""]]
    monkeypatch.setattr(run, "analyze_table", ask)
    assert user.attempt("run", book).splitlines()[-4:] == [
        "• Give the column “site” the role “subject”.",
        "• Give the column “noise” the role “ignore”.",
        "• Give the column “dose” the role “category”.",
        "• Click Set up to get the row --compare, and enter there: yes",
    ]
    assert "把“site”列的角色选为“subject”" in user.attempt("run", book, lang="zh")
    assert sheet_names(book) == ["Data", SETUP_SHEET]


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_a_formula_asks_everything_and_ends_with_the_text_to_add(user, path, monkeypatch, lang):
    monkeypatch.setattr(functions, "_fits", {})
    cells = user.app.books.open(path).sheets["Data"].range("A:F")
    asked = formula("PERMIMP", cells, lang)
    assert "B5" in text_of(asked)
    added = re.search(r'"(.+)"$', asked[-1][0])[1]
    assert re.findall(r"(\w+)=", added) == ["hidden", "missing"]
    assert formula("PERMIMP", cells, lang, options=added)[1][0] == "dose"
