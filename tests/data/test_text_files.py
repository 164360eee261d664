import csv
import io

import numpy as np
import pytest

from permimp.data import cells
from permimp.data.sources import encodings, fields
from permimp.messages import InputError
from tests.data.tables import CLEAN, HEADER, ROWS, as_text, notes, read, refused, values, write_text

TABLE = [HEADER, *ROWS]
COMMAS = [[str(cell).replace(".", ",") for cell in row] for row in TABLE]


@pytest.mark.parametrize(
    "text",
    [
        *(as_text(TABLE, separator) for separator in ",;\t| ，"),
        *(as_text(TABLE, end=end) for end in ("\r\n", "\r", ",\n", ",,\r\n", "\n\n")),
        as_text([HEADER]) + as_text(ROWS, end=",\n"),
        as_text(TABLE).replace(",", ", "),
        as_text(TABLE, end=" \n", quoting=csv.QUOTE_ALL),
        "sep=;\n" + as_text(TABLE, ";"),
        as_text(COMMAS, ";"),
        as_text(COMMAS, ","),
        "Results, 2024\n" + as_text(COMMAS, "\t") + "Weighed twice, by hand, at noon\n",
    ],
)
def test_separators_and_line_ends(tmp_path, text):
    assert values(read(write_text(tmp_path, text))) == CLEAN


def test_commas_in_names_and_numbers_do_not_separate(tmp_path):
    path = write_text(tmp_path, "Weight, kg;Height, m;y\n61,5;1,7;3\n72,5;1,8;4\n80,5;1,6;5\n")
    expected = {"Weight, kg": [61.5, 72.5, 80.5], "Height, m": [1.7, 1.8, 1.6], "y": [3, 4, 5]}
    assert values(read(path)) == expected


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        *(
            (e, ["组别", "体重", "年龄"])
            for e in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "gbk")
        ),
        ("cp1252", ["catégorie", "âge", "température °C"]),
    ],
)
def test_encodings(tmp_path, monkeypatch, encoding, names):
    monkeypatch.setattr(encodings, "_own_code_page", lambda: "cp1252")
    table = read(write_text(tmp_path, [[*names, "y"], *ROWS], encoding))
    assert values(table) == dict(zip([*names, "y"], CLEAN.values(), strict=True))
    assert ("encoding" in notes(table)) == (not encoding.startswith("utf"))


@pytest.mark.parametrize("name", ["Größe", "ação", "T °C", "µm", "päivää_ö"])
def test_a_few_accents_on_a_western_computer(tmp_path, monkeypatch, name):
    monkeypatch.setattr(encodings, "_own_code_page", lambda: "cp1252")
    assert (
        read(write_text(tmp_path, [[name, *HEADER[1:]], *ROWS], "cp1252")).columns[0].name == name
    )


@pytest.mark.parametrize("lang", ["zh", "en"])
def test_two_chinese_labels_in_gbk(tmp_path, monkeypatch, lang):
    monkeypatch.setattr(encodings, "_own_code_page", lambda: "cp936")
    rows = [HEADER, *(["男女"[at % 2], *row[1:]] for at, row in enumerate(ROWS))]
    assert values(read(write_text(tmp_path, rows, "gbk"), lang=lang))["group"] == list("男女" * 4)


def test_a_western_file_on_a_chinese_computer(tmp_path, monkeypatch):
    monkeypatch.setattr(encodings, "_own_code_page", lambda: "gb18030")
    path = write_text(tmp_path, [["variété", *HEADER[1:]], *ROWS], "cp1252")
    assert read(path, **refused(path)["wrong_encoding"].answers[0]).columns[0].name == "variété"


def test_empty_lines_and_a_far_stray_cell(tmp_path):
    text = as_text(TABLE, end="," * 96 + "\n") + "\n" * 50_000
    assert values(read(write_text(tmp_path, text))) == CLEAN
    assert refused(write_text(tmp_path, text + ",,x\n"))["far_cells"].cell[1] == "C50010"


def test_a_very_long_cell(tmp_path):
    essay = "so, " * 50_000 + "on"
    table = read(write_text(tmp_path, [*TABLE, [essay, 1, 2, 3]]))
    assert values(table)["group"][-1] == essay


def test_the_first_accent_may_come_late(tmp_path):
    table = read(write_text(tmp_path, [HEADER, *ROWS * 2000, ["é", 1, 2, 3]]))
    assert values(table)["group"][-1] == "é"


def test_a_given_encoding(tmp_path):
    path = write_text(tmp_path, [["группа", *HEADER[1:]], *ROWS], "cp1251")
    assert read(path, encoding="cp1251").columns[0].name == "группа"
    assert "wrong_encoding" in refused(path, encoding="utf-8")
    assert "unknown_encoding" in refused(path, encoding="klingon")


@pytest.mark.parametrize("line", ["a,1,2", "a,1,2,3,4"])
def test_ragged_lines_are_refused(tmp_path, line):
    text = as_text([HEADER, ["two\nlines", 1, 2, 3], *ROWS[:2]]) + line + "\n" + as_text(ROWS)
    assert refused(write_text(tmp_path, text))["ragged"].facts["line"] == 6


@pytest.mark.parametrize("later", ["", '"b",1,2,3\n'])
def test_an_unclosed_quote_is_refused(tmp_path, later):
    text = as_text(TABLE[:3]) + '"a,1,2,3\n' + as_text(ROWS) + later
    assert refused(write_text(tmp_path, text))["open_quote"].facts["line"] == 4


def test_cells_keep_their_types_and_digits(tmp_path):
    text = "code,card,dose,y\n007,110101199003071234,?,1.5\n012,110101199003071235,2,2.5\n"
    found = [column.cells.tolist() for column in read(write_text(tmp_path, text)).columns]
    assert found == [
        ["007", "012"],
        ["110101199003071234", "110101199003071235"],
        ["?", 2],
        [1.5, 2.5],
    ]


def test_error_values_are_blank_among_labels_too(tmp_path):
    table = read(write_text(tmp_path, [*TABLE, ["#N/A", 1, 2, 3]]))
    assert values(table)["group"][-1] is None


@pytest.mark.parametrize(
    "text",
    [
        "y\n" + "1\n" * (cells.MOST_ROWS + 1),
        "y" + ",x" * cells.MOST_COLUMNS + "\n1\n",
        "y" + ",x" * 9_999 + "\n1" * 5_001,
    ],
    ids=["rows", "columns", "cells"],
)
def test_size_limits(tmp_path, text):
    assert "1,048,575" in refused(write_text(tmp_path, text))["too_large"].words("en")


ODD_FIELDS = [
    *("", " ", " a", "a ", '"a,b"', '"a, b"', ' "a,b"', '"a" ', '"a""b"', '""', 'a"b', '"a"b'),
    *('"two\nlines"', '"open', "é", "#", "x" * 15, "y" * 90, "a\0", "\x1a", "1,2", "\n"),
]


@pytest.mark.parametrize("field", ODD_FIELDS)
@pytest.mark.parametrize("line", ["{},1,2", "1,{},2", "1,2,{}"])
@pytest.mark.parametrize("before", [1, 4])
def test_lines_are_split_as_by_the_csv_module(field, line, before):
    text = "a,1,2.5\n" * before + line.format(field) + "\n" + "b,3,4\n" * 6
    lines = list(io.StringIO(text))
    try:
        expected = list(csv.reader(map(fields.trimmed, lines), skipinitialspace=True, strict=True))
    except csv.Error:
        with pytest.raises(InputError):
            list(fields.split_lines(iter(lines), ",", 5))
        return
    assert expected == [
        row[:length]
        for block, lengths in fields.split_lines(iter(lines), ",", 5)
        for row, length in zip(block.astype("T").tolist(), lengths, strict=True)
    ]


@pytest.mark.parametrize(
    ("late", "value", "cell"),
    [
        ("NA", None, "NA"),
        ("", None, ""),
        ("1_0", None, "1_0"),
        ("007", 7, "007"),
        ("１２", 12, 12),
        ("0.000000000000000000000000000000000000000025", 2.5e-41, 2.5e-41),
        ("1,234.5", 1234.5, "1,234.5"),
    ],
)
def test_one_odd_cell_far_down_a_column_of_numbers(tmp_path, late, value, cell):
    numbers = [at / 4 for at in range(4_500)]
    rows = [["x", "y"], *([number, at % 7] for at, number in enumerate([*numbers, late, 3.5]))]
    table = read(write_text(tmp_path, rows))
    assert values(table)["x"] == [*numbers, value, 3.5]
    assert cells.cell_text(table.columns[0].cells[-2]) == str(cell)


def test_rows_that_grow_shorter_are_all_kept(tmp_path):
    """The room for the cells is judged by the first lines."""
    numbers = np.random.default_rng(0).normal(size=(30_000, 2))
    numbers[300:] = numbers[300:].round(1)
    table = read(write_text(tmp_path, [["x", "y"], *numbers.tolist()]))
    assert values(table) == {"x": numbers[:, 0].tolist(), "y": numbers[:, 1].tolist()}
