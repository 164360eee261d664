import shutil
import subprocess

import numpy as np
import openpyxl
import pytest

from permimp import InputError
from permimp.output.workbook import saved_book
from permimp.output.workbook.reading import holds_results, read_results
from permimp.workflow.saved import report_saved
from tests.samples import analyze, make_frame


def edited(workbook, folder, edit):
    book = openpyxl.load_workbook(workbook)
    edit(book)
    book.save(folder / "edited.xlsx")
    return folder / "edited.xlsx"


def report_text(workbook):
    return report_saved(workbook, {"format": "md"}).reports[0].read_text(encoding="utf-8")


def set_parameter(book, key, value):
    next(row for row in book["Parameters"].iter_rows() if row[0].value == key)[1].value = value


def test_everything_comes_back(rich):
    back, original = read_results(rich.workbook, all_rows=True), rich.results
    for field in ("columns", "importance", "metrics", "stability", "groups", "checks", "models"):
        assert getattr(back, field) == getattr(original, field)
    assert repr(back.run.hyperparameters) == repr(original.run.hyperparameters)
    assert back.run == original.run
    assert back.options == original.options.model_copy(update={"out": None})
    np.testing.assert_equal(vars(back.folds), vars(original.folds))
    for field in ("raw", "processed", "predictions"):
        np.testing.assert_equal(vars(getattr(back, field)), vars(getattr(original, field)))


def test_a_workbook_copied_alone_gives_the_same_report(rich, tmp_path, monkeypatch):
    alone = tmp_path / "邮件 附件.XLSX"
    shutil.copy(rich.workbook, alone)
    assert report_text(alone) == rich.reports[0].read_text(encoding="utf-8")
    monkeypatch.setattr(saved_book, "_LARGE_FILE_BYTES", 0)
    assert report_text(alone) == rich.reports[0].read_text(encoding="utf-8")


def test_a_workbook_saved_again_by_libreoffice_gives_the_same_report(rich, tmp_path, require):
    office = require(shutil.which("soffice"), "LibreOffice")
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    convert = ["--headless", "--convert-to", "xlsx", "--outdir", tmp_path, rich.workbook]
    subprocess.run([office, profile, *convert], check=True, capture_output=True)
    assert report_text(tmp_path / rich.workbook.name) == rich.reports[0].read_text(encoding="utf-8")


def test_sorted_rows_added_columns_and_the_users_own_sheets_change_nothing(rich, tmp_path):
    def rearrange(book):
        for name in ("Importance", "Stability", "Groups", "Folds", "Metrics"):
            rows = list(book[name].values)[1:]
            book[name].delete_rows(2, len(rows))
            for row in reversed(rows):
                book[name].append(row)
        book["Importance"].insert_cols(2)
        book["Importance"]["B1"] = "my remarks"
        book["RawData"].title = "permimp RawData"
        book.create_sheet("RawData")["A1"] = "mine"

    workbook = edited(rich.workbook, tmp_path, rearrange)
    assert report_text(workbook) == rich.reports[0].read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (lambda book: book.remove(book["Metrics"]), "lacks the result sheets Metrics"),
        (lambda book: book.remove(book["Checks"]), "lacks the result sheets Checks"),
        (lambda book: book.remove(book["Parameters"]), "lacks the result sheets Parameters"),
        (lambda book: book["Importance"].delete_rows(3), "the sheet Importance"),
        (lambda book: book["Stability"].delete_cols(3), "the sheet Stability"),
        (lambda book: book["Folds"].delete_rows(2), "the sheet Folds"),
        (lambda book: book["Checks"].delete_rows(2), "the sheet Checks"),
        (lambda book: book["Importance"].cell(2, 2, "high"), "the sheet Importance"),
        (lambda book: set_parameter(book, "scoring", "luck"), "the sheet Parameters"),
        (lambda book: set_parameter(book, "format_version", 99), "format version 99"),
    ],
)
def test_an_incomplete_or_newer_workbook_is_refused_by_name(rich, tmp_path, edit, words):
    with pytest.raises(InputError, match=words):
        report_saved(edited(rich.workbook, tmp_path, edit), {})


def test_a_workbook_cannot_choose_where_to_write_or_which_templates_run(rich, tmp_path):
    def plant(book):
        for key in ("out", "templates", "overwrite"):
            book["Parameters"].append([key, str(tmp_path)])

    options = read_results(edited(rich.workbook, tmp_path, plant)).options
    assert (options.out, options.templates, options.overwrite) == (None, None, False)


def test_a_data_sheet_called_parameters_is_no_result(tmp_path):
    make_frame().to_excel(tmp_path / "data.xlsx", sheet_name="Parameters", engine="openpyxl")
    assert not holds_results(tmp_path / "data.xlsx")


def test_a_list_of_names_longer_than_a_cell_comes_back(tmp_path):
    frame = make_frame(rows=40, features=200)
    frame.columns = [*(f'{j}, "{"问" * 200}"' for j in range(200)), "y"]
    workbook = analyze(frame).save(tmp_path, format="none").workbook
    assert read_results(workbook).run.features == tuple(frame.columns[:-1])
