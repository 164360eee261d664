from datetime import date, datetime

import numpy as np
import pytest

from permimp.data.records import CellError
from tests.data.tables import column, dataset, grid, notes, read, refused, values

Y = [1.5, 0.25, 3.5, 2.75, 9.5, 4.25]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1,234.5", "12,000", "7"], [1234.5, 12000, 7]),
        (["1.234,5", "12.000", "7"], [1234.5, 12000, 7]),
        (["1\xa0234,5", "1 000", "7"], [1234.5, 1000, 7]),
        (["1,234,567", "1,234", "7"], [1234567, 1234, 7]),
        (["1,5", "1,234", 2.5], [1.5, 1.234, 2.5]),
        (["0,125", "1,234", "3"], [0.125, 1.234, 3]),
        (["12%", "0.7 %", 0.5], [0.12, 0.007, 0.5]),
        (["(5)", "−3", "4.5-"], [-5, -3, -4.5]),
        (["１２", "３．５", "－１"], [12, 3.5, -1]),
        (["¥1,200", "￥35", "-¥2"], [1200, 35, -2]),
        (["1.5\xa0", " 2 ", "\u200b3"], [1.5, 2, 3]),
        (["1e3", "1.5E-2", "+.5"], [1000, 0.015, 0.5]),
        (["12 kg", "7.5 kg", "3kg"], [12, 7.5, 3]),
        (["6:00", "12:00:00", "6:00 PM"], [0.25, 0.5, 0.75]),
    ],
)
def test_numbers_stored_as_text(cells, expected):
    found = column(cells)
    assert (found.kind, found.values.tolist(), found.problems) == ("number", expected, ())
    assert found.cells.tolist() == cells


@pytest.mark.parametrize(
    "stray", [">100", "12 kg", "1_000", "1,5", "10²", "12%", "1.2.3", True, date(2024, 1, 31)]
)
def test_stray_cells_among_numbers_are_refused(stray):
    problems = refused(grid(x=["1.5", "2.25", stray, 4.5, "7.5", 3], y=Y), missing="drop")
    assert list(problems) == ["stray.number"]
    assert problems["stray.number"].cell == ("Data", "A4")


def test_mixed_units_are_refused():
    x = [f"{at + 1} {'kg' if at % 2 else 'g'}" for at in range(40)]
    assert "stray.number" in refused(grid(x=x, y=np.arange(40) % 7 + 0.5))


@pytest.mark.parametrize(
    "blank", [None, "", " ", "NA", "n/a", "nan", "?", "-", "/", "#N/A", CellError("#DIV/0!")]
)
def test_blanks_among_numbers_are_refused(blank):
    problem = refused(grid(x=[1, 2, blank, 7, 5, 3], y=Y))["blanks"]
    assert (problem.cell, problem.facts["complete"]) == (("Data", "A4"), 5)
    assert all(part in problem.words("en") for part in ("A4", "--missing drop", "impute"))


def test_numbers_that_read_two_ways():
    x = ["1,234", "2,500", "950", "1,001", "3,250", "7,125"]
    facts = refused(grid(x=x, y=Y))["two_readings.number"].facts
    assert (facts["name"], facts["first"], facts["second"]) == ("x", "1234", "1.234")
    points, commas = [str(y) for y in Y], [str(y).replace(".", ",") for y in Y]
    assert values(read(grid(x=x, y=points)))["x"] == [1234, 2500, 950, 1001, 3250, 7125]
    assert values(read(grid(x=x, y=commas)))["x"] == [1.234, 2.5, 950, 1.001, 3.25, 7.125]
    assert values(read(grid(x=["1.234", "950"] * 3, y=commas)))["x"] == [1234, 950] * 3
    assert column(["1.234", "950"]).values.tolist() == [1.234, 950]


@pytest.mark.parametrize(
    ("labels", "levels", "codes"),
    [
        ([1, "1", 1.0, "1.0", 2, "2 "], (1, 2), [0, 0, 0, 0, 1, 1]),
        (["A", "A ", "\xa0A", "Ａ", "B", "B"], ("A", "B"), [0, 0, 0, 0, 1, 1]),
        (["é", "e\u0301", "é", "it's", "it’s", "it's"], ("it's", "é"), [1, 1, 1, 0, 0, 0]),
        (["Mild", "None", "Severe"] * 2, ("Mild", "None", "Severe"), [0, 1, 2] * 2),
        (["01", "1", "2"] * 2, ("01", "1", "2"), [0, 1, 2] * 2),
        (["1.1", "1.10", "1.2"] * 2, ("1.1", "1.10", "1.2"), [0, 1, 2] * 2),
        ([True, "TRUE", "true", False, "False", False], (False, True), [1, 1, 1, 0, 0, 0]),
        ([10, 9, 9, 10, 9, 10], (9, 10), [1, 0, 0, 1, 0, 1]),
        (["b", "B2", "a", 10, "b", "a"], (10, "B2", "a", "b"), [3, 1, 2, 0, 3, 2]),
    ],
)
def test_class_labels(save, labels, levels, codes):
    target = dataset(save([["x", "y"], *zip(Y, labels, strict=True)])).target
    assert [(label, type(label)) for label in target.levels] == [(v, type(v)) for v in levels]
    assert target.values.tolist() == codes


def test_a_regression_reads_codes_by_value():
    built = dataset(grid(x=Y, y=["01", "1", "1.1", "1.10", "5", "2"]), task="regression")
    assert built.target.values.tolist() == [1, 1, 1.1, 1.1, 5, 2]


def test_a_mark_for_blanks_carries_over_to_labels():
    labels = ["NA", "EU", "None", "NA", "EU", "None"]
    table = read(grid(x=labels, y=Y))
    assert values(table)["x"] == labels
    assert notes(table) == {"kept_marks": {"columns": ["x"], "marks": ["NA", "None"]}}
    table = read(grid(x=labels, y=["NA", *Y[1:]]))
    assert values(table)["x"] == [None, "EU", "None"] * 2
    assert notes(table)["blank_marks"] == {"columns": ["x", "y"], "marks": ["NA"]}


def test_a_minus_beside_a_plus_is_a_label():
    labels = ["+", "-", "++"] * 2
    assert values(read(grid(x=labels, y=["-", *Y[1:]])))["x"] == labels


@pytest.mark.parametrize("typed", ["Yes.", "Yes,", "Yes。"])
def test_a_stray_stop_makes_no_class(typed):
    problem = refused(grid(x=Y, y=["Yes", "Yes", typed, "No", "No", "No"]))["letter_case"]
    assert problem.cell == ("Data", "B4")


def test_labels_that_differ_in_case_are_refused():
    problem = refused(grid(x=Y, y=["Yes", "Yes", "yes", "No", "No", "No"]))["letter_case"]
    assert "“Yes” (2 rows), “yes” (1 row)" in problem.words("en")
    assert problem.cell == ("Data", "B4")


@pytest.mark.parametrize(
    "cells",
    [["1:10", "1:20", "1:40"], ["1A", "2A", "3A"], ["24h", "7d", "24h"], ["1_1", "1_2", "11"]],
)
def test_codes_are_not_numbers(cells):
    assert [str(label) for label in column(cells).values] == cells


@pytest.mark.parametrize(
    "form",
    [
        "%Y-%m-%d",
        "%Y/%m/%d",
        "%Y年%m月%d日",
        "%d.%m.%Y",
        "%d/%m/%Y",
        "%m/%d/%Y",
        "%d-%b-%y",
        "%B %d, %Y",
    ],
)
def test_dates_stored_as_text(form):
    days = [datetime(2024, 1, 31), datetime(2023, 2, 1), datetime(2024, 12, 5)]
    found = column([day.strftime(form) for day in days])
    assert (found.kind, found.values.tolist(), found.problems) == ("date", days, ())


def test_times_and_zones():
    found = column(["2024-03-01T10:30:00+08:00", "2024/3/1 2:30 PM", datetime(2024, 3, 1, 9), "NA"])
    hours = [(2, 30), (14, 30), (9, 0)]
    assert found.values.tolist() == [*(datetime(2024, 3, 1, *hour) for hour in hours), None]


@pytest.mark.parametrize("numbers", [[45322, 45323, None], [20240131, 20240201, None]])
def test_a_date_column_that_lost_its_format(numbers):
    source = grid(**{"Visit date": numbers, "y": Y[:3]})
    assert values(read(source))["Visit date"] == [datetime(2024, 1, 31), datetime(2024, 2, 1), None]
    assert values(read(source, features="visit date"))["Visit date"] == numbers


def test_day_or_month_matters_only_for_time():
    source = grid(day=[f"0{n}/0{7 - n}/2024" for n in range(1, 7)], x=Y[::-1], y=Y)
    assert [feature.name for feature in dataset(source).features] == ["x"]
    facts = refused(source, time="day")["two_readings.date"].facts
    assert {facts["first"], facts["second"]} == {"2024-01-06", "2024-06-01"}
