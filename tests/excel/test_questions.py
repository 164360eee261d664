"""A table's questions in the add-in: none is a dead end, and a click answers each."""

import re
import shutil
import zipfile

import numpy as np
import pytest

from permimp.data.sources.workbooks import read_sheet
from permimp.excel import functions
from permimp.excel.live import read_grid, sheet_names
from permimp.output.names import REPORT
from permimp.output.workbook.reading import read_results
from permimp.setup_sheet import SETUP_SHEET
from permimp.setup_sheet.form import write_form
from permimp.setup_sheet.rows import ColumnRow, OptionRow, Setup
from permimp.setup_sheet.words import as_text
from permimp.workflow.settings import options_for
from tests.excel.books import save_book
from tests.excel.test_functions import formula, text_of
from tests.excel.test_ribbon import excel_table, prepared, results_in
from tests.samples import ROOT


def filtered_with_a_blank(sheet):
    for number in range(30, 40):
        sheet.row_dimensions[number].hidden = True
    sheet["B5"] = None


@pytest.fixture
def path(tmp_path):
    return save_book(tmp_path / "data.xlsx", filtered_with_a_blank)


def rows_used(folder):
    return len(read_sheet(results_in(folder)[-1], "ProcessedData").rows) - 1


def test_a_click_writes_the_answer_on_the_sheet_and_goes_on(user, path, tmp_path):
    book = prepared(user, path)
    assert user.setup(book).option("hidden").value is None
    user.click("run", book, answers=["leave them out", None])
    assert user.place[1:] == ("Data", "B5")
    assert user.setup(book).option("hidden").value == "leave them out"
    assert not results_in(tmp_path)
    user.click("run", book, answers=["drop their rows"])
    assert rows_used(tmp_path) == 49
    assert sheet_names(book) == ["Data", SETUP_SHEET]

    user.fill_in(book, hidden="use them")
    for sheet in ("Data", SETUP_SHEET):
        user.click("set_up", book, sheet)
    user.click("run", book)
    assert rows_used(tmp_path) == 59


def messy_survey(sheet):
    """Each person has three rows; one cell is blank, and three hold a code."""
    rng = np.random.default_rng(1)
    for number, level in enumerate(np.repeat(rng.normal(size=20) * 9, 3).tolist(), start=2):
        sheet[f"A{number}"] = f"P{(number - 2) // 3}"
        sheet[f"F{number}"] = sheet[f"F{number}"].value + level
    sheet["B5"] = None
    sheet["C7"] = sheet["C19"] = sheet["C33"] = 999


@pytest.mark.parametrize(
    ("lang", "model", "answers"),
    [("en", "linear model", ["=999", "fill them in"]), ("zh", "线性模型", ["=999", "填补"])],
)
def test_a_messy_sheet_becomes_a_word_report_without_a_flag(user, tmp_path, lang, model, answers):
    book = user.app.books.open(save_book(tmp_path / "data.xlsx", messy_survey))
    user.click("set_up", book, lang=lang)
    user.fill_in(book, target="y", model=model, format="Word", cv_repeats=1)
    user.click("run", book, lang=lang, answers=answers)
    (workbook,) = results_in(tmp_path)
    results = read_results(workbook)
    assert (results.run.subject, results.options.blank_codes) == ("ID", ("体重=999",))
    assert (results.options.missing, results.options.lang) == ("impute", lang)
    with zipfile.ZipFile(workbook.with_name(f"{REPORT}.docx")) as report:
        seen = re.sub("<[^>]+>", " ", report.read("word/document.xml").decode()).split()
    seen += [cell for row in read_grid(book.sheets[SETUP_SHEET]).rows for cell in row]
    for sheet in ("Summary", "Checks"):
        seen += [cell for row in read_sheet(workbook, sheet).rows for cell in row]
    assert [text for text in map(str, seen) if re.search(r"--[a-z]+", text)] == []


@pytest.mark.parametrize(("answer", "is_used"), [("use them", True), ("leave them out", False)])
def test_a_hidden_column_is_used_only_on_request(user, tmp_path, answer, is_used):
    def hide(sheet):
        sheet.column_dimensions["A"].hidden = sheet.column_dimensions["E"].hidden = True

    book = prepared(user, save_book(tmp_path / "data.xlsx", hide))
    user.click("run", book, answers=[answer])
    header = read_sheet(results_in(tmp_path)[0], "ProcessedData").rows[0]
    assert ("noise" in header) == is_used


@pytest.mark.parametrize(("answer", "rows"), [("A1:F62", 60), ("A1:F41", 40)])
def test_a_click_in_an_excel_table_does_not_drop_the_rows_below_a_gap(user, tmp_path, answer, rows):
    def gap(sheet):
        sheet.insert_rows(42)
        excel_table(sheet)

    book = prepared(user, save_book(tmp_path / "data.xlsx", gap))
    user.click("run", book, answers=[answer])
    assert rows_used(tmp_path) == rows


def test_several_answers_to_one_option_share_its_cell(user, tmp_path):
    def codes(sheet):
        for number in (5, 17, 29):
            sheet[f"B{number}"], sheet[f"C{number + 1}"] = 999, -99

    book = prepared(user, save_book(tmp_path / "data.xlsx", codes), missing="drop")
    user.click("run", book, answers=["dose=999", "are real"])
    assert user.setup(book).option("blank_codes").value == "dose=999; 体重=all values are real"
    assert rows_used(tmp_path) == 57


def test_what_no_answer_mends_comes_before_any_question(user, path):
    book = prepared(user, path, param="depth=3", missing="drop", hidden="use")
    assert re.match("“Fixed hyperparameters.* depth", user.attempt("run", book))
    assert not user.asked


def test_a_sheet_of_version_1_takes_an_answer_and_keeps_its_choices(user, tmp_path):
    path = shutil.copy(ROOT / "tests/formats/v1/data.xlsx", tmp_path / "data.xlsx")
    before = options_for(path, {})
    book = user.app.books.open(path)
    user.fill_in(book, missing="refuse", compare="no", format="none")
    user.click("run", book, answers=["drop their rows"])
    user.fill_in(book, compare="yes", format=as_text(before.format) or "none")
    book.save()
    assert options_for(path, {}) == before


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_a_formula_asks_everything_and_ends_with_the_text_to_add(user, path, monkeypatch, lang):
    monkeypatch.setattr(functions, "_fits", {})
    cells = user.app.books.open(path).sheets["Data"].range("A:F")
    asked = formula("PERMIMP", cells, lang)
    assert "B5" in text_of(asked)
    assert "missing=impute" in text_of(asked)
    assert "--" not in text_of(asked)
    added = re.search(r'"(.+)"$', asked[-1][0])[1]
    assert re.findall(r"(\w+)=", added) == ["hidden", "missing"]
    assert formula("PERMIMP", cells, lang, options=added)[1][0] == "dose"


def test_libreoffice_shows_the_section_that_holds_an_answer(app, tmp_path):
    setup = Setup((ColumnRow("y", "target", "feature"),), (OptionRow("missing", "drop"),))
    write_form(tmp_path / "form.xlsx", setup, "en")
    grid = read_grid(app.books.open(tmp_path / "form.xlsx").sheets[SETUP_SHEET])
    hidden = {grid.rows[number - grid.first_row][0] for number in grid.hidden_rows}
    assert hidden & {"Blank cells", "Random seed"} == {"Random seed"}
