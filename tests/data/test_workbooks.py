import re
import shutil
import subprocess
import zipfile
from datetime import date, datetime, time

import pytest
from openpyxl.worksheet.table import Table

from permimp.data.records import CellError
from permimp.data.sources.workbooks import read_sheet, sheet_names
from tests.data.tables import (
    CLEAN,
    HEADER,
    ROWS,
    as_text,
    dataset,
    live,
    notes,
    read,
    refused,
    values,
    write_book,
    write_text,
)

TABLE = [HEADER, *ROWS]
OTHER = [HEADER, *ROWS[:4]]


def rewrite(path, pattern, replacement):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    sheet = "xl/worksheets/sheet1.xml"
    members[sheet], count = re.subn(pattern, replacement, members[sheet])
    assert count
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


def test_the_one_visible_sheet_with_the_target(tmp_path):
    codebook = [["variable", "meaning"], *([name, f"the {name} of the subject"] for name in HEADER)]
    sheets = {
        "Old": OTHER,
        "Notes": [["Read me"]],
        "Codes": codebook,
        "Blank": [],
        "permimp Setup": OTHER,
        "数据": TABLE,
    }
    path = write_book(tmp_path, sheets, lambda book: setattr(book["Old"], "sheet_state", "hidden"))
    table = read(path)
    assert (table.sheet, values(table)) == ("数据", CLEAN)
    assert read(path, target=None).sheet == "数据"
    assert len(read(path, sheet=" old").rows) == len(read(path, range="'Old'!A1:D9").rows) == 4
    assert refused(path, target="yy")["unknown_name"].facts["nearest"][0] == "y"
    assert (
        refused(path, sheet="New")["unknown_sheet"].facts["names"]
        == sheet_names(path)
        == list(sheets)
    )


def test_several_sheets_with_the_target_are_listed(tmp_path):
    path = write_book(tmp_path, {"One": TABLE, "Two": [["Title"], *OTHER]})
    assert refused(path)["several_sheets"].facts["sheets"] == ["One", "Two"]


def test_a_faulty_sheet_with_the_target_is_not_passed_over(tmp_path):
    path = write_book(tmp_path, {"One": [*TABLE, [], list("pqrs"), *ROWS], "Two": OTHER})
    assert refused(path)["several_sheets"].facts["sheets"] == ["One", "Two"]


def test_an_excel_table_bounds_the_data(tmp_path):
    rows = [[*row, None, "remark", at] for at, row in enumerate([*TABLE, ["Rows", None, None, 99]])]
    table = Table(displayName="Trial", ref="A1:D10", totalsRowCount=1)
    found = read(write_book(tmp_path, rows, lambda book: book["Data"].add_table(table)))
    assert values(found) == CLEAN
    assert notes(found) == {"excel_table": {"range": "A1:D9"}}


def test_what_is_typed_against_a_table_belongs_to_it(tmp_path):
    table = Table(displayName="Trial", ref="A1:C5")
    assert (
        values(read(write_book(tmp_path, TABLE, lambda book: book["Data"].add_table(table))))
        == CLEAN
    )


@pytest.mark.parametrize("size", [b"A1:B2", b"A1:XFD1048576"])
def test_the_declared_size_is_ignored(tmp_path, size):
    path = rewrite(write_book(tmp_path, TABLE), rb"A1:D9", size)
    assert values(read(path)) == CLEAN


@pytest.mark.parametrize("cell", ["AZ1048576", "GJH1000000", "XFD900"])
def test_a_far_stray_cell_is_named(tmp_path, cell):
    path = write_book(tmp_path, TABLE, lambda book: book["Data"].__setitem__(cell, "x"))
    assert refused(path)["far_cells"].cell == ("Data", cell)


def test_a_far_format_or_a_near_remark_does_no_harm(tmp_path):
    def change(book):
        book["Data"]["AZ1048576"].number_format = "0.0"
        book["Data"]["A5000"] = "checked"

    assert values(read(write_book(tmp_path, TABLE, change))) == CLEAN


@pytest.mark.parametrize("name", ["实验 数据 (1).XLSX", "export.xls", "export.csv"])
def test_the_content_decides_the_format(tmp_path, name):
    path = write_book(tmp_path, TABLE, name=name)
    with path.open("r+b"):
        assert values(read(path)) == CLEAN


def test_text_called_xls(tmp_path):
    path = write_text(tmp_path, as_text(TABLE, "\t"), name="export.xls")
    assert (sheet_names(path), values(read(path))) == ([], CLEAN)


def test_other_formats(tmp_path, require):
    office = require(shutil.which("soffice"), "LibreOffice")
    rows = [
        ["Title"],
        HEADER,
        *([None if at % 2 else "ab"[at // 4], *r[1:]] for at, r in enumerate(ROWS)),
    ]
    spans = ("A3:A4", "A5:A6", "A7:A8", "A9:A10")

    def edit(book):
        for span in spans:
            book["Data"].merge_cells(span)
        filtered = book.create_sheet("permimp filtered")
        for row in ROWS:
            filtered.append(row)
        filtered.row_dimensions[3].hidden = filtered.column_dimensions["B"].hidden = True

    path = write_book(tmp_path, rows, edit)
    for extension in ("xls", "ods", "xlsm"):
        profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
        command = [
            office,
            profile,
            "--headless",
            "--convert-to",
            extension,
            "--outdir",
            tmp_path,
            path,
        ]
        subprocess.run(command, check=True, capture_output=True)
        assert values(read(path.with_suffix(f".{extension}"))) == CLEAN | {
            "group": list("aaaabbbb")
        }
        grid = read_sheet(path.with_suffix(f".{extension}"), "permimp filtered")
        assert (list(grid.hidden_rows), list(grid.hidden_columns), grid.notes) == ([3], [2], ())


@pytest.mark.parametrize("stored", [None, b"<v>0</v>"])
@pytest.mark.parametrize("position", [1, 4])
def test_formulas_without_values_are_refused(tmp_path, position, stored):
    rows = [
        [*row[:position], "=1+1" if at else "bmi", *row[position:]] for at, row in enumerate(TABLE)
    ]
    path = write_book(tmp_path, rows)
    if stored:
        rewrite(path, rb"<v></v>|<v ?/>", stored)
    problem = refused(path, missing="impute")["uncomputed"]
    assert (problem.cell, problem.facts["count"]) == (("Data", "ABCDE"[position] + "2"), 8)
    assert len(dataset(path, exclude="bmi").features) == 3


def test_rows_of_nothing_but_formulas_without_values(tmp_path):
    path = write_book(tmp_path, [HEADER, *[["=1"] * 4] * 5])
    assert refused(path)["uncomputed"].facts["count"] == 5


def test_formulas_with_values_are_read(tmp_path):
    path = write_book(tmp_path, [HEADER, ["a", "=60+1.5", *ROWS[0][2:]], *ROWS[1:]])
    assert values(read(rewrite(path, rb"<v></v>|<v ?/>", b"<v>61.5</v>"))) == CLEAN


def test_error_cells_differ_from_text(tmp_path):
    path = write_book(
        tmp_path, [["#N/A", "#N/A"]], lambda book: setattr(book["Data"]["B1"], "data_type", "s")
    )
    assert read_sheet(path, "Data").rows == [[CellError("#N/A"), "#N/A"]]


def test_a_live_range_equals_the_saved_file(tmp_path):
    saved = [["day", "at", "ok", "code", 2020, "y"]]
    saved += [
        [date(2024, 1, n), time(n), n % 2 == 0, [1, "b"][n % 2], n * n, n / 7] for n in range(1, 9)
    ]
    selected = [
        saved[0],
        *([datetime(2024, 1, n), n / 24, *row[2:]] for n, row in enumerate(saved[1:], 1)),
    ]
    found = values(read(write_book(tmp_path, saved), categorical="code"))
    assert found.pop("y") == pytest.approx([n / 7 for n in range(1, 9)], rel=1e-15)
    assert found.items() <= values(read(live(selected), categorical="code")).items()
    assert found["code"] == ["b", 1] * 4


def test_files_that_cannot_be_read(tmp_path):
    whole = write_book(tmp_path, TABLE).read_bytes()
    contents = {
        "empty_file": b"",
        "damaged": whole[: len(whole) // 2],
        "protected": b"\xd0\xcf\x11\xe0" + bytes(600) + "EncryptedPackage".encode("utf-16-le"),
    }
    for code, content in contents.items():
        (tmp_path / "bad.xlsx").write_bytes(content)
        assert code in refused(tmp_path / "bad.xlsx")
    assert "damaged" in refused(rewrite(tmp_path / "data.xlsx", rb"</row>.*", b"<c"))
    assert "no_file" in refused(tmp_path / "absent.xlsx")
    assert "folder" in refused(tmp_path)
    assert "not_a_table" in refused(write_text(tmp_path, "<html><table>", name="page.xls"))
    assert "not_a_table" in refused(
        write_text(tmp_path, "\x89PNG\r\n\x1a\n" + "\0\1\2" * 99, "latin-1")
    )
