from datetime import date

import pytest

from permimp.data.records import Grid
from tests.data.tables import (
    CLEAN,
    HEADER,
    ROWS,
    dataset,
    notes,
    read,
    refused,
    values,
    write_book,
)

TITLES = [["Trial results"], ["Exported", "2024-01-31"], ["Target", "y"], ["Year", 2024], []]
FOOTNOTES = [[], ["* measured twice"], ["Source:", "ward 3"], ["注：", 12], ["Rows", 8]]


@pytest.mark.parametrize("target", ["y", None])
def test_titles_an_offset_and_footnotes(save, target):
    rows = [[], *([None, None, *row] for row in [*TITLES, HEADER, *ROWS, *FOOTNOTES])]
    table = read(save(rows), target=target)
    assert values(table) == CLEAN
    assert table.range == "C7:F15"
    assert table.rows.tolist() == list(range(8, 16))
    assert notes(table) == {
        "rows_above": {"rows": [2, 3, 4, 5]},
        "footnotes": {"rows": [17, 18, 19, 20]},
    }


def test_a_two_column_table_under_key_value_lines(save):
    rows = [["Year", 2024], ["Operator", "Li"], ["age", "y"], *(row[2:] for row in ROWS)]
    assert values(read(save(rows))) == {"age": CLEAN["age"], "y": CLEAN["y"]}


def test_blank_rows_and_columns(save):
    rows = [[*row[:2], None, *row[2:], None] for row in [HEADER, *ROWS]]
    table = read(save([rows[0], [], *rows[1:4], [" "], [None] * 6, *rows[4:], []]))
    assert values(table) == CLEAN
    assert [column.letter for column in table.columns] == ["A", "B", "D", "E"]
    assert table.rows.tolist() == [3, 4, 5, 8, 9, 10, 11, 12]


@pytest.mark.parametrize(
    "units", [["1", "kg", "years", "mg/dL"], ["-", "(kg)", "[years]", "（mg/dL）"]]
)
def test_a_units_row(save, units):
    table = read(save([HEADER, units, *ROWS]))
    assert values(table) == CLEAN
    assert [column.unit for column in table.columns] == ["", "kg", "years", "mg/dL"]


@pytest.mark.parametrize("target", ["y", None])
@pytest.mark.parametrize(
    "top",
    [
        [["Subject", None, "Measured", None], HEADER],
        [["Subject", "Subject", "Measured", "Measured"], HEADER],
        [["group", "Body", None, "y"], [None, "weight", "age", None]],
        [HEADER, ["组别", "体重", "年龄", "得分"]],
    ],
)
def test_two_header_rows(save, top, target):
    assert values(read(save([*top, *ROWS]), target=target)) == CLEAN


def test_equal_names_take_the_name_above(tmp_path):
    rows = [["group", "Pre", None, "Post", None, "y"], [None, "a", "b", "a", "b", None]]
    rows += [[group, weight, age, weight + 1, age + 2, y] for group, weight, age, y in ROWS]

    def merge(book):
        for span in ("A1:A2", "B1:C1", "D1:E1", "F1:F2"):
            book["Data"].merge_cells(span)

    found = values(read(write_book(tmp_path, rows, merge)))
    assert list(found) == ["group", "Pre a", "Pre b", "Post a", "Post b", "y"]
    assert found["Post b"] == [age + 2 for age in CLEAN["age"]]


@pytest.mark.parametrize("first", [["a", "absent", "absent", 2.25], [None, "<0.1", "<0.2", "<1"]])
def test_a_first_row_of_stray_texts_is_data(save, first):
    problems = refused(save([HEADER, first, *ROWS]))
    assert (problems.get("stray.number") or problems["below_limit"]).cell[1] in ("B2", "C2", "D2")


@pytest.mark.parametrize("target", ["2020", None])
def test_numbers_and_dates_are_names(save, target):
    table = read(save([["Title"], ["group", 2019, date(2020, 1, 31), 2020], *ROWS]), target=target)
    assert values(table) == dict(
        zip(["group", "2019", "2020-01-31", "2020"], CLEAN.values(), strict=True)
    )


@pytest.mark.parametrize("names", [[2018, 2019, 2020], [400, 402, 404]])
def test_a_header_of_numbers_alone(save, names):
    table = read(save([names, *(row[1:] for row in ROWS)]), target=str(names[-1]))
    assert values(table)[str(names[-1])] == CLEAN["y"]


@pytest.mark.parametrize("target", ["y", "D", "2.25"])
def test_a_missing_header_is_refused(save, target):
    assert "--no-header" in refused(save(ROWS), target=target)["no_header"].words("en")


def test_a_label_typed_as_the_target_does_not_move_the_header(save):
    assert "unknown_name" in refused(save([HEADER, *ROWS[:2], ["c", 1, 2, 3], *ROWS]), target="c")


def test_without_a_header_columns_are_letters(save):
    table = read(save(ROWS), target="D", no_header=True)
    assert values(table) == dict(zip("ABCD", CLEAN.values(), strict=True))


def test_a_table_of_words(save):
    rows = [[f"r{at}", "ab"[at % 2], "xyz"[at % 3]] for at in range(12)]
    table = read(save([["Survey"], [None, "colour", "y"], *rows]), target=None)
    assert list(values(table)) == ["(A)", "colour", "y"]
    assert len(table.rows) == 12


def test_merged_cells_give_their_value_to_each_row(tmp_path):
    rows = [
        HEADER,
        *(
            [["a", None, None, None, "b", None, None, None][at], *row[1:]]
            for at, row in enumerate(ROWS)
        ),
    ]
    path = write_book(
        tmp_path, rows, lambda book: [book["Data"].merge_cells(s) for s in ("A2:A5", "A6:A9")]
    )
    for source in (path, Grid(rows, merged=[(2, 1, 5, 1), (6, 1, 9, 1)])):
        table = read(source)
        assert values(table) == CLEAN | {"group": list("aaaabbbb")}
        assert "merged" in notes(table)
    assert rows[2][0] is None


@pytest.mark.parametrize(
    ("between", "start"),
    [([[], ["p", "q", "r", "y"]], "A11"), ([[], ["Second"], ["p", "q", "r", "s"]], "A12")],
)
def test_stacked_tables_are_refused(save, between, start):
    source = save([HEADER, *ROWS, *between, *ROWS])
    problem = refused(source)["stacked"]
    assert (problem.cell[1], problem.facts["range"]) == (start, "A1:D9")
    assert problem.answers == ({"range": "A1:D9"},)
    assert values(read(source, range="$a$1:$d$9")) == CLEAN


def test_ranges(save):
    source = save([[*row, "note"] for row in [HEADER, *ROWS]])
    assert values(read(source, range="A:D")) == CLEAN
    assert values(read(source, range="B1：D5")) == {name: CLEAN[name][:4] for name in HEADER[1:]}
    notes = {box: [n.code for n in read(source, range=box).notes] for box in ("A1:D8", "A1:D9")}
    assert notes == {"A1:D8": ["data.note.below"], "A1:D9": []}
    assert "no_data" in refused(source, range="K20:M30")
    for wrong in ("A1", "table", "A0:B3", ":"):
        assert "bad_range" in refused(source, range=wrong)


def test_duplicate_and_blank_headers_matter_only_when_used(save):
    source = save([["x", "x", None, "age", "y"], *([w, w % 7, w % 5, a, y] for _, w, a, y in ROWS)])
    problems = refused(source)
    assert "A1, B1" in problems["duplicate_header"].words("en")
    assert problems["blank_header"].cell[1] == "C1"
    assert [f.name for f in dataset(source, exclude="x,(C)").features] == ["age"]


def test_no_data(save):
    assert "no_rows" in refused(save([HEADER]))
    assert "no_data" in refused(save([[None, None], [" ", None]]))
