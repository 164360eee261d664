"""The ribbon's buttons against LibreOffice, compared with the command line on the saved file."""

import datetime as dt
import os
import threading
import time
from pathlib import Path

import pytest
from click.testing import CliRunner
from filelock import FileLock
from openpyxl.worksheet.table import Table

from permimp.cli.commands import build_commands
from permimp.data.dataset import build
from permimp.data.sources.workbooks import read_sheet
from permimp.data.sources.workbooks import sheet_names as saved_names
from permimp.excel import home, ribbon, run
from permimp.excel.launch import Click
from permimp.excel.live import read_grid, sheet_names
from permimp.excel.wording import as_setup_row, naming
from permimp.output.names import REPORT, WORKBOOK
from permimp.setup_sheet import SETUP_SHEET
from tests.excel import calc
from tests.excel.books import HEADER, QUICK, data_rows, numbers, save_book


def command_line(*arguments):
    # So that a report's advice names the same Setup rows as the ribbon's.
    with naming(as_setup_row):
        words = list(map(str, arguments))
        done = CliRunner().invoke(build_commands("en"), words, catch_exceptions=False)
    assert done.exit_code == 0, done.output


def on_command_line(workbook, *flags):
    out = workbook.parent / f"command line {time.monotonic_ns()}"
    command_line("run", workbook, "--out", out, "--lang=en", *flags)
    return numbers(out / WORKBOOK)


def results_in(folder):
    return sorted(folder.glob(f"results/*/{WORKBOOK}"))


def prepared(user, path, selection="$B$3", **options):
    book = user.app.books.open(path)
    user.click("set_up", book, selection=selection)
    user.fill_in(book, target="y", **QUICK | options)
    return book


@pytest.fixture
def book(user, tmp_path):
    return prepared(user, save_book(tmp_path / "数据 a=b & c's.xlsx"))


def test_from_selection_to_report_and_save_as(user, tmp_path):
    path = save_book(tmp_path / "数据 a=b & c's.xlsx", top=5, left=3)
    book = user.app.books.open(path)
    cells = read_grid(book.sheets["Data"]).rows
    user.click("set_up", book, selection="$D$9")
    assert user.place == (path.name, SETUP_SHEET, "B4")
    roles = {row.name: row.role for row in user.setup(book).columns}
    assert roles == dict.fromkeys(HEADER, "feature") | {"ID": "ignore"}
    assert "Choose the column to predict" in user.attempt("run", book)

    user.fill_in(book, {"y": "target", "noise": "ignore"}, **QUICK)
    user.click("run", book)
    (results,) = results_in(tmp_path)
    assert user.place[:2] == (WORKBOOK, "Summary")
    assert str(results.parent) in user.told[-1]
    assert any("%" in str(status) for status in user.app.impl.statuses)
    assert read_grid(book.sheets["Data"]).rows == cells
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in QUICK.items()]
    assert numbers(results) == on_command_line(path, "--target=y", "--exclude=noise", *flags)
    book.save()
    assert numbers(results) == pytest.approx(on_command_line(path))

    user.fill_in(book, labels={"dose": "Daily dose"}, format="md")
    user.click("report", book)
    command_line(
        "report", results, "--format=md", "--label=dose=Daily dose", "--out", tmp_path / "r"
    )
    text = user.shown[-1].read_text(encoding="utf-8")
    assert text == (tmp_path / "r" / f"{REPORT}.md").read_text(encoding="utf-8")
    assert "Daily dose" in text

    user.file = tmp_path / "chapter 4"
    user.click("save_as", book)
    assert numbers(tmp_path / "chapter 4.xlsx") == numbers(results)
    assert list((tmp_path / "chapter 4_plots").glob("*.png"))
    user.click("open_folder", book)
    assert user.shown[-1] == results.parent


def second_table(sheet):
    for number, row in enumerate([["other", "table", "here"], *[[1.5, 2, "a"]] * 8], start=70):
        for at, value in enumerate(row, start=1):
            sheet.cell(number, at, value)


def excel_table(sheet):
    sheet.add_table(Table(displayName="Trial", ref="A1:F41"))


@pytest.mark.parametrize(
    ("selection", "change", "expected_range", "ignored"),
    [
        ("$A:$F", None, None, []),
        ("$1:$1048576", None, None, []),
        ("$A$2:$F$61", None, None, []),
        ("$K$90", None, None, []),
        ("", None, None, []),
        ("$B:$C,$F:$F", None, None, ["site", "noise"]),
        ("$A$1:$F$41", None, "A1:F41", []),
        ("$B$1:$B$41,$D$1:$F$41", None, "B1:F41", ["体重"]),
        ("$B$3", second_table, "A1:F61", []),
        ("$B$3", excel_table, "A1:F41", []),
    ],
)
def test_what_a_selection_means(user, tmp_path, selection, change, expected_range, ignored):
    book = user.app.books.open(save_book(tmp_path / "data.xlsx", *filter(None, [change])))
    user.click("set_up", book, selection=selection)
    setup = user.setup(book)
    assert setup.option("range").value == expected_range
    assert [row.name for row in setup.columns if row.role != row.proposed] == ignored


def test_areas_of_different_rows_are_refused(user, tmp_path):
    book = user.app.books.open(save_book(tmp_path / "data.xlsx"))
    assert "one table" in user.attempt("set_up", book, selection="$A$1:$B$20,$F$1:$F$61")
    assert sheet_names(book) == ["Data"]


def awkward_cells(sheet):
    sheet["B4"], sheet["C9"], sheet["E12"] = "=1/0", "=NA()", "=E11*2"
    for number in range(2, 62):
        sheet[f"B{number}"].number_format = "[$¥-804]#,##0.00"
        sheet[f"G{number}"] = dt.date(2020, 1, 1) + dt.timedelta(number * 37 % 61)
        sheet[f"H{number}"] = dt.time(number % 24, number % 7)
        sheet[f"I{number}"] = number % 3 == 0
    sheet["G1"], sheet["H1"], sheet["I1"] = "day", "hour", "treated"
    sheet.merge_cells("D20:D23")


def test_errors_currency_dates_and_merged_cells(user, tmp_path):
    book = prepared(user, save_book(tmp_path / "data.xlsx", awkward_cells))
    user.click("run", book, answers=[None])
    assert "Blank cells: drop their rows" in user.asked[0]
    assert user.place == ("data.xlsx", "Data", "B4")
    assert not results_in(tmp_path)

    user.fill_in(book, missing="drop")
    user.click("run", book)
    book.save()
    (results,) = results_in(tmp_path)
    assert len(read_sheet(results, "ProcessedData").rows) == 1 + 58
    assert numbers(results) == pytest.approx(on_command_line(tmp_path / "data.xlsx"))


def test_an_unsaved_workbook(user, tmp_path):
    book = user.app.books.add()
    book.sheets[0].range("A1").raw_value = [HEADER, *data_rows()]
    user.click("set_up", book, lang="zh")
    user.fill_in(book, {"y": "目标"}, **QUICK)
    user.click("run", book, lang="zh")
    (results,) = results_in(tmp_path / "Documents")
    assert read_sheet(results, "Importance").rows[0][0] == "特征"
    book.save(tmp_path / "saved.xlsx")
    assert numbers(results) == pytest.approx(on_command_line(tmp_path / "saved.xlsx", "--lang=zh"))
    user.click("open_folder", book)
    assert user.shown == [results.parent]


def test_a_second_run_replaces_the_open_results_unless_they_were_edited(user, book, tmp_path):
    user.click("run", book)
    user.fill_in(book, seed=1)
    user.click("run", book)
    first, second = results_in(tmp_path)
    assert numbers(first) != numbers(second)
    assert [Path(other.fullname) for other in user.app.books][1:] == [second]

    edited = user.app.books[WORKBOOK]
    edited.sheets["Metrics"].range("E1").raw_value = "my remark"
    user.fill_in(book, seed=2, format="md")
    user.click("run", book)
    assert len(user.app.books) == 3
    assert user.place[:2] == (WORKBOOK.replace(".", " (2)."), "Summary")

    user.click("report", edited, answers=[True, False])
    assert ["later run" in user.asked[0], "not saved" in user.asked[1]] == [True, True]
    assert not user.shown
    user.click("report", edited, answers=[True, True])
    assert user.shown[0].parent.parent == second.parent


def own_raw_data(sheet):
    sheet.title = "RawData"
    sheet.parent.create_sheet("metrics")["A1"] = "mine"


def test_results_in_the_users_own_workbook(user, tmp_path, monkeypatch):
    path = save_book(tmp_path / "data.xlsx", own_raw_data)
    book = prepared(user, path, results_in="this_workbook")
    cells = read_grid(book.sheets["RawData"]).rows
    user.click("run", book)
    assert user.place == ("data.xlsx", "Summary", "A1")
    assert "Stability" in sheet_names(book)
    assert {"012", "1/2"} <= {row[3] for row in read_grid(book.sheets["permimp RawData"]).rows}

    # A sheet of the user's that takes the name of a deleted one is still the user's.
    book.sheets["Predictions"].delete()
    book.sheets.add("Predictions").range("A1").raw_value = "mine"
    book.sheets["Folds"].name = "Kept"
    user.fill_in(book, cv_repeats=0)
    user.click("run", book)
    assert [other.name for other in user.app.books] == ["data.xlsx"]
    mine = ["RawData", SETUP_SHEET, "metrics", "Kept", "Predictions"]
    taken = ("RawData", "Metrics", "Predictions")
    new = [f"permimp {it}" if it in taken else it for it in saved_names(results_in(tmp_path)[1])]
    assert [name for name in sheet_names(book) if not name.endswith(" (run 1)")] == mine + new
    assert read_grid(book.sheets["RawData"]).rows == cells
    for name in ("metrics", "Predictions"):
        assert read_grid(book.sheets[name]).rows == [["mine"]]
    assert (tmp_path / book.sheets["Charts"].range("B2").raw_value).is_file()

    book.save()
    command_line("report", path, "--format=md", "--out", tmp_path / "r")
    user.fill_in(book, format="md")
    user.click("report", book)
    assert user.shown[0].read_bytes() == (tmp_path / "r" / f"{REPORT}.md").read_bytes()

    # As for someone who gets the workbook by mail.
    (home.folder() / "runs.json").unlink()
    book.save()
    # Calc counts drawing a chart again as a change.
    monkeypatch.setattr(calc.Book, "Saved", True)
    user.click("report", book, answers=[True])
    assert "may not match" in user.asked[-1]
    assert user.shown[1].parent.parent == tmp_path


def test_a_further_run_breaks_no_formula_that_points_at_results(user, book):
    user.fill_in(book, results_in="this_workbook")
    user.click("run", book)
    assert "kept" not in user.told[-1]
    cell = book.sheets.add("Thesis").range("A1")
    cell.formula = "=$Importance.B2"
    first = cell.raw_value
    for seed in (1, 2):
        user.fill_in(book, seed=seed)
        user.click("run", book)
        assert f"(run {seed})”. Formulas and charts that pointed" in user.told[-1]
    assert cell.raw_value == first
    sheets = ("Importance (run 1)", "Importance (run 2)", "Importance")
    means = [book.sheets[name].range("B2").raw_value for name in sheets]
    assert (means[0], len(set(means))) == (first, 3)


def test_a_cancelled_run_writes_nothing(user, book, tmp_path, monkeypatch):
    analyze, first_time = run.analyze_dataset, threading.Lock()

    def cancelled_midway(dataset, options, progress):
        def watched(stage, done):
            # Once only: a thread that is slow to stop would otherwise cancel the next run too.
            if stage == "folds" and first_time.acquire(blocking=False):
                ribbon.respond(Click("cancel", "en"))
                time.sleep(0.1)
            progress(stage, done)

        return analyze(dataset, options, watched)

    before = set(tmp_path.iterdir())
    with monkeypatch.context() as patch:
        patch.setattr(run, "analyze_dataset", cancelled_midway)
        user.click("run", book)
    assert set(tmp_path.iterdir()) == before
    assert len(user.app.books) == 1
    user.click("run", book)
    assert len(results_in(tmp_path)) == 1


def test_stale_results_are_used_only_on_request(user, book, tmp_path):
    assert "no results yet" in user.attempt("report", book)
    user.click("run", book)
    book.sheets["Data"].range("B2").raw_value = 0.5
    user.file = tmp_path / "copy.xlsx"
    user.click("save_as", book, answers=[False])
    assert "have changed since the last run" in user.asked[0]
    assert not user.file.exists()
    user.click("save_as", book, answers=[True])
    assert numbers(user.file) == numbers(results_in(tmp_path)[0])


def test_save_as_replaces_nothing_unasked_and_nothing_open(user, book, tmp_path):
    user.click("run", book)
    user.file = Path(book.fullname)
    assert "is open in Excel" in user.attempt("save_as", book)
    user.file = save_book(tmp_path / "other.xlsx")
    before = user.file.read_bytes()
    assert "only what it wrote" in user.attempt("save_as", book)
    assert (user.file.read_bytes(), user.asked) == (before, [])

    user.file = tmp_path / "copy.xlsx"
    user.click("save_as", book)
    before = user.file.read_bytes()
    user.fill_in(book, seed=1)
    user.click("run", book)
    user.click("save_as", user.app.books[WORKBOOK], answers=[False])
    assert user.file.read_bytes() == before
    user.click("save_as", user.app.books[WORKBOOK], answers=[True])
    assert numbers(user.file) == numbers(results_in(tmp_path)[1])

    opened = user.app.books.open(user.file)
    opened.sheets["Metrics"].range("E1").raw_value = "my remark"
    opened.save()
    opened.close()
    assert "only what it wrote" in user.attempt("save_as", book)


def test_a_table_that_grows_or_is_renamed(user, book, tmp_path):
    data = book.sheets["Data"]
    data.range("A62").raw_value = data_rows(70)[60:]
    data.range("G1").raw_value = [["extra"], *([n * 7 % 11 / 3] for n in range(70))]
    assert "“extra” would be used" in user.attempt("run", book)
    user.click("set_up", book, SETUP_SHEET)
    data.name = "Trial"
    assert "Correct “Sheet with the table”" in user.attempt("run", book)
    assert user.place[1:] == (SETUP_SHEET, user.setup(book).option("sheet").cell)
    user.fill_in(book, sheet="")
    user.click("set_up", book, SETUP_SHEET)
    assert user.setup(book).option("sheet").value == "Trial"
    user.click("run", book)
    processed = read_sheet(results_in(tmp_path)[0], "ProcessedData").rows
    assert (len(processed), list(processed[0])) == (71, [*HEADER[1:-1], "extra", "y"])
    assert sheet_names(book) == ["Trial", SETUP_SHEET]


def test_setting_up_again_settles_a_column_that_depends_on_the_target(user, tmp_path):
    def change(sheet):
        sheet["G1"], sheet["H1"] = "late", "twice"
        for number in range(2, 27):
            sheet[f"G{number}"] = number * 7 % 11 / 3
            sheet[f"H{number}"] = sheet[f"F{number}"].value * 2
        for number in range(27, 62):
            sheet[f"F{number}"], sheet[f"H{number}"] = None, number * 5 % 13 / 7

    book = prepared(user, save_book(tmp_path / "data.xlsx", change), missing="drop")
    user.click("run", book)
    user.click("set_up", book, SETUP_SHEET)
    user.click("run", book)
    assert "leakage" in [row[0] for row in read_sheet(results_in(tmp_path)[1], "Checks").rows]
    headers = [read_sheet(path, "ProcessedData").rows[0] for path in results_in(tmp_path)]
    assert ["late" in header for header in headers] == [False, True]


def test_part_of_a_table_is_analysed_only_on_request(user, tmp_path):
    book = prepared(user, save_book(tmp_path / "data.xlsx"), "$A$1:$F$41")
    user.click("run", book, answers=[False])
    assert not results_in(tmp_path)
    user.click("run", book, answers=[True])
    assert len(read_sheet(results_in(tmp_path)[0], "ProcessedData").rows) == 41


def test_a_table_without_a_header(user, tmp_path):
    book = user.app.books.open(save_book(tmp_path / "data.xlsx", lambda s: s.delete_rows(1)))
    user.click("set_up", book, answers=[True])
    assert [row.name for row in user.setup(book).columns] == list("ABCDEF")
    assert user.setup(book).option("no_header").value == "yes"


def test_a_wrong_option_is_selected(user, book):
    user.fill_in(book, test_size=20)
    assert "“Share of test rows” cannot be" in user.attempt("run", book)
    cell = user.setup(book).option("test_size").cell
    assert user.place[1:] == (SETUP_SHEET, cell)
    assert int(cell[1:]) not in read_grid(book.sheets[SETUP_SHEET]).hidden_rows


def test_a_text_file_or_a_protected_workbook_gets_no_sheet(user, book, monkeypatch):
    book.impl.document.protect("")
    assert "is protected" in user.attempt("set_up", book)
    monkeypatch.setattr(calc.Book, "name", "data.CSV")
    assert "Save As" in user.attempt("set_up", book)


def test_one_job_at_a_time(user, book):
    with FileLock(home.folder() / "busy.lock"):
        assert "still working" in user.attempt("run", book)


def test_a_folder_that_cannot_take_results(user, book, tmp_path):
    (tmp_path / "results").touch()
    user.click("run", book)
    assert results_in(tmp_path / "Documents")


def test_a_fault_goes_to_the_log_and_leaves_the_workbook_as_it_was(
    user, book, tmp_path, monkeypatch
):
    user.fill_in(book, results_in="this_workbook")
    user.click("run", book)
    before, copy = sheet_names(book), calc.Sheet.copy

    def failing(sheet, before, after):
        if sheet.name.startswith(("Metrics", SETUP_SHEET)):
            raise RuntimeError("Copy method of Worksheet class failed")
        copy(sheet, before, after)

    monkeypatch.setattr(calc.Sheet, "copy", failing)
    problem = user.attempt("set_up", book)
    assert os.fspath(home.log_path()) in problem
    assert "Traceback" not in problem
    assert "Traceback" in home.log_path().read_text(encoding="utf-8")
    assert not user.attempt("run", book)
    assert "The results are saved, but" in user.told[-1]
    assert len(results_in(tmp_path)) == 2
    assert (sheet_names(book), len(user.app.books)) == (before, 1)


def test_example_and_help(user, tmp_path):
    blank = user.app.books.add()
    user.click("help", blank, lang="zh")
    assert "置换重要度" in user.shown[0].read_text(encoding="utf-8")
    user.click("example", blank)
    example = user.app.books[user.place[0]]
    user.fill_in(example, **QUICK)
    user.click("run", example)
    assert results_in(tmp_path / "Documents")


def test_save_as_to_an_online_folder_offers_documents(user, book, tmp_path):
    user.click("run", book)
    user.file = "https://example.org/sites/Lab/Documents/chapter%204.xlsx"
    user.click("save_as", book, answers=[False])
    assert not (tmp_path / "Documents").exists()
    user.click("save_as", book, answers=[True])
    assert numbers(tmp_path / "Documents/chapter 4.xlsx") == numbers(results_in(tmp_path)[0])


@pytest.mark.parametrize(("room", "run_fits"), [(120, False), (150, True)])
def test_no_path_outgrows_windows_limit(user, tmp_path, monkeypatch, room, run_fits):
    deep = tmp_path / ("deep " * 20).strip()
    deep.mkdir()
    limit = len(str(deep)) + room
    monkeypatch.setattr("permimp.workflow.path_limit.longest_path", lambda: limit)
    book = prepared(user, save_book(deep / "data.xlsx"), format="md")
    user.click("run", book)
    user.click("report", book)
    assert bool(results_in(deep)) == run_fits
    assert user.shown[-1].is_relative_to(tmp_path / "Documents")
    assert max(len(str(path)) for path in tmp_path.rglob("*")) <= limit


def test_a_test_set_on_a_second_sheet(user, tmp_path):
    def second_sheet(sheet):
        external = sheet.parent.create_sheet("外部 cohort")
        for row in [HEADER, *data_rows(90)[60:]]:
            external.append(row[::-1])

    path = save_book(tmp_path / "data.xlsx", second_sheet)
    book = prepared(user, path, test_sheet="External")
    assert "Correct “Sheet with test rows”" in user.attempt("run", book)
    user.fill_in(book, test_sheet="外部 Cohort")
    user.click("set_up", book, SETUP_SHEET)
    user.click("run", book)
    (results,) = results_in(tmp_path)
    assert len(read_sheet(results, "Predictions").rows) == 1 + 30
    book.save()
    assert numbers(results) == pytest.approx(on_command_line(path))
    book.sheets["外部 cohort"].range("A2").raw_value = 0.5
    user.click("report", book, answers=[False])
    assert "have changed since the last run" in user.asked[-1]


def test_a_run_chooses_the_features_once(user, book, monkeypatch):
    calls, decide = [], build.decide_usage
    monkeypatch.setattr(build, "decide_usage", lambda *given: calls.append(1) or decide(*given))
    user.click("run", book)
    assert len(calls) == 1
