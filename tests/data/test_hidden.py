import shutil
import subprocess
from dataclasses import replace

import pytest

from permimp.data.sources.workbooks import read_sheet
from tests.data.tables import CLEAN, HEADER, ROWS, dataset, live, notes, refused, write_book

TABLE = [HEADER, *ROWS]


def hide(book):
    book["Data"].row_dimensions.group(3, 5, hidden=True)
    book["Data"].column_dimensions.group("B", "C", hidden=True)


def features(source, **given):
    return [feature.name for feature in dataset(source, **given).features]


def test_hidden_rows_and_columns_are_asked_about(tmp_path):
    path = write_book(tmp_path, TABLE, hide)
    problems = refused(path)
    assert problems["hidden_rows"].cell == ("Data", "A3")
    assert problems["hidden_columns"].facts["names"] == ["weight", "age"]
    skipped = dataset(path, hidden="skip", include="age")
    assert skipped.rows.tolist() == [2, 6, 7, 8, 9]
    assert notes(skipped)["hidden_rows.skip"] == {"count": 3, "rows": 8}
    assert notes(skipped)["hidden_columns.skip"] == {"columns": ["weight"]}
    assert features(path, hidden="use") == HEADER[:3]
    assert dataset(path, hidden="use").target.values.tolist() == CLEAN["y"]


def test_an_open_document_sheet_tells_what_is_hidden(tmp_path, require):
    office = require(shutil.which("soffice"), "LibreOffice")
    path = write_book(tmp_path, {"First": TABLE, "Data": TABLE}, hide)
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = [office, profile, "--headless", "--convert-to", "ods", "--outdir", tmp_path, path]
    subprocess.run(command, check=True, capture_output=True)
    first, data = (read_sheet(path.with_suffix(".ods"), name) for name in ("First", "Data"))
    assert (first.hidden_rows, first.hidden_columns) == ([], [])
    assert (data.hidden_rows, data.hidden_columns) == ([3, 4, 5], [2, 3])


def test_what_is_empty_outside_or_a_total_needs_no_question():
    total = ["Total", *(sum(CLEAN[name]) for name in HEADER[1:])]
    rows = [["Title"], HEADER, *ROWS[:4], [], *ROWS[4:], total]
    source = replace(live(rows), hidden_rows=[1, 7, 12, 40], hidden_columns=[5, 6])
    assert dataset(source).target.values.tolist() == CLEAN["y"]


@pytest.mark.parametrize(
    ("given", "used"),
    [({"exclude": "age"}, False), ({"features": "weight"}, False), ({"include": "age"}, True)],
)
@pytest.mark.parametrize("hidden", [None, "skip"])
def test_an_option_decides_about_a_hidden_column(given, used, hidden):
    source = replace(live(TABLE), hidden_columns=[3, 4])
    assert ("age" in features(source, hidden=hidden, **given)) == used


@pytest.mark.parametrize(("hidden", "count"), [("skip", 6), ("use", 8)])
def test_a_total_of_the_visible_rows(hidden, count):
    total = ["Total", *(sum(CLEAN[name][2:]) for name in HEADER[1:])]
    source = replace(live([*TABLE, total]), hidden_rows=[2, 3])
    assert len(dataset(source, hidden=hidden).rows) == count


def test_all_rows_hidden():
    source = replace(live(TABLE), hidden_rows=range(2, 10))
    assert refused(source, hidden="skip")["all_hidden"].answers == ({"hidden": "use"},)
