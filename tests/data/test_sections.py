"""Section labels, repeated headers, and layouts in which the target is not one column."""

import pytest
from openpyxl.worksheet.table import Table

from tests.data.tables import CLEAN, HEADER, ROWS, dataset, notes, read, refused, values, write_book

NAMED = [[f"S{at}", *row[1:]] for at, row in enumerate(ROWS)]


@pytest.mark.parametrize(
    "between",
    [[HEADER], [[], HEADER], [["Week two"]], [[], ["第二批"], HEADER], [["Spring", *HEADER[1:]]]],
)
def test_sections_and_repeated_headers_are_skipped(save, between):
    table = read(save([HEADER, *NAMED[:4], *between, *NAMED[4:]]))
    assert values(table)["y"] == CLEAN["y"]
    skipped = [row for facts in notes(table).values() for row in facts["rows"]]
    assert sorted(skipped) == [6 + at for at, row in enumerate(between) if row]


def test_sections_among_categories_and_among_numbers(save):
    for start in (0, 1):
        header, *rows = (row[start:] for row in [HEADER, *ROWS])
        table = read(save([header, ["North"], *rows[:4], ["South"], *rows[4:]]))
        assert values(table) == {name: CLEAN[name] for name in header}


@pytest.mark.parametrize(("rows", "name"), [(NAMED, "S17"), (ROWS, "a")])
def test_a_sample_without_measurements_is_no_section(save, rows, name):
    assert "blanks" in refused(save([HEADER, *rows[:4], [name, None, None, None], *rows[4:]]))


@pytest.mark.parametrize("counters", [[1, 2, 1, 2], ["left", "right"] * 2])
def test_a_target_over_several_replicates(save, counters):
    rows = [[name, w, w + a % 3, y, y + a % 2] for name, w, a, y in NAMED]
    source = save([["leaf", "mass", None, "y", None], [None, *counters], *rows])
    [answer] = refused(source)["replicates"].answers
    built = dataset(source, **answer)
    assert built.target.values.tolist() == CLEAN["y"]
    assert {it.name for it in built.features} <= {f"mass {counter}" for counter in counters}


@pytest.mark.parametrize(("target", "cell"), [("group", "A2"), ("y", "A5")])
def test_a_transposed_table(save, target, cell):
    turned = zip(*[HEADER, *ROWS], strict=True)
    source = save([["name", *(row[0] for row in NAMED)], *map(list, turned)])
    assert refused(source, target=target)["transposed"].cell[1] == cell


def test_a_column_s_number_without_a_header(save):
    source = save(ROWS)
    [answer] = refused(source, target="4")["no_header"].answers
    assert dataset(source, target="4", exclude="1,2", **answer).target.name == "D"
    shifted = save([[None, *row] for row in ROWS])
    assert refused(shifted, target="4", **answer)["ambiguous_name"].facts["nearest"] == ["D", "E"]
    assert "unknown_name" in refused(save([HEADER, *ROWS]), target="4")


def with_table(folder, below):
    table = Table(displayName="Trial", ref="A1:D9")
    return write_book(folder, [HEADER, *ROWS, [], *below], lambda it: it["Data"].add_table(table))


def test_rows_below_an_excel_table_are_asked_about(tmp_path):
    path = with_table(tmp_path, [["a", 60.0, 31, 4.75], ["b", 83.5, 47, 1.25], [], ["checked"]])
    answers = refused(path)["below_table"].answers
    assert [len(dataset(path, **answer).rows) for answer in answers] == [10, 8]


@pytest.mark.parametrize(
    "below",
    [
        [["weighed twice"]],
        [["Summe", *(sum(CLEAN[name]) for name in HEADER[1:])]],
        [["site", "rain", "sun", "wind"], ["a", 700, 1500, 3.5]],
    ],
)
def test_other_things_below_an_excel_table_are_not(tmp_path, below):
    assert dataset(with_table(tmp_path, below)).target.values.tolist() == CLEAN["y"]
