"""Cells that do not mean what they show, and their near misses."""

from datetime import datetime, time, timedelta

import numpy as np
import pandas as pd
import pytest

from tests.data.tables import (
    as_text,
    column,
    dataset,
    grid,
    notes,
    read,
    refused,
    values,
    write_text,
)

RNG = np.random.default_rng(5)
Y = RNG.normal(20, 3, 120).round(2).tolist()
RATINGS = RNG.integers(1, 6, 120).tolist()
AGES = RNG.integers(18, 71, 120).tolist()
LEVELS = RNG.lognormal(0, 0.5, 120).round(2).tolist()


def table(x, y=Y):
    return [["x", "y"], *map(list, zip(x, y, strict=False))]


@pytest.mark.parametrize(
    ("real", "codes"),
    [
        *((RATINGS, [code] * 5) for code in (9, 88, 99, 9999, -1, -3, -99)),
        (RATINGS, [-9, -9, -8, -8, 97, 98, 99, 99]),
        (AGES, [99] * 6),
        (AGES, [999]),
        (AGES, [-1] * 3),
        (AGES, [555] * 3),
        (LEVELS, [999.9] * 2),
        (LEVELS, [-1] * 4),
    ],
)
def test_codes_far_from_the_other_values(save, real, codes):
    x = [*codes, *real[len(codes) :]]
    source = save(table(x))
    blank, keep = refused(source)["blank_code"].answers
    found = read(source, **blank)
    assert values(found)["x"] == [None] * len(codes) + real[len(codes) :]
    assert found.columns[0].cells.tolist() == x
    assert "blank_codes" in notes(found)
    assert not found.columns[0].problems
    assert dataset(source, **keep).features[0].values.tolist() == x


@pytest.mark.parametrize(
    "x",
    [
        [*range(40, 100), 99, 99],
        [0, 1, 10, 100, 1000] * 12,
        [-1, 0, 1] * 20,
        [-3, -1, 1, 3] * 15,
        [*range(-3, 27)] * 2,
        [0] * 30 + AGES[:30],
        [0] * 30 + [1] * 15 + [2] * 8 + [3, 3, 3, 4, 6, 9, 9],
        [*AGES[:59], 99],
        [66, 77, 88, 99] * 15,
    ],
)
def test_ordinary_extremes_are_not_codes(x):
    assert not column(x).problems


def test_one_question_for_the_columns_that_share_a_code():
    a, b = ([99] * 4 + RATINGS[start : start + 116] for start in (0, 4))
    source = grid(a=a, b=b, y=Y)
    assert refused(source)["blank_codes"].answers[0] == {"blank_codes": ("99",)}
    source = grid(a=a, b=b, score=[*range(120)], y=Y)
    assert refused(source)["blank_codes"].answers[0] == {"blank_codes": ("a=99", "b=99")}


@pytest.mark.parametrize(
    ("items", "a", "b"),
    [
        ("9,-3", [None, None, 99], [None, None, 99]),
        ("a=9,99; b=x=-3", [None, -3, None], [9, None, 99]),
        (["none", "A = 99.0"], [9, -3, None], [9, -3, 99]),
        (["9", "a=none"], [9, -3, 99], [None, -3, 99]),
    ],
)
def test_ways_to_give_codes(items, a, b):
    source = grid(**{"a": [9, -3, 99], "b=x": [9, -3, 99], "y": Y[:3]})
    assert values(read(source, blank_codes=items)) == {"a": a, "b=x": b, "y": Y[:3]}


def test_codes_for_an_unknown_column():
    assert "unknown_name" in refused(grid(x=AGES, y=Y), blank_codes="z=9")


@pytest.mark.parametrize("mark", ["NA", "n/a", "?", "None", 99])
def test_a_blank_among_classes(save, mark):
    source = save(table(Y, ["yes", "no", "no", mark] * 30))
    blank, keep = refused(source)["blank_class"].answers
    assert dataset(source, missing="drop", **blank).target.levels == ("no", "yes")
    assert len(dataset(source, **keep).target.levels) == 3


def test_a_negative_test_is_a_class():
    assert dataset(grid(x=Y, y=["+", "-"] * 60)).target.levels == ("+", "-")


@pytest.mark.parametrize("count", [2, 90])
@pytest.mark.parametrize(
    "text", ["ND", "n.d.", "<LOD", "< LOQ", "BDL", "未检出", "<0.1", "ND (<0.1)"]
)
def test_results_below_the_limit(save, text, count):
    source, rest = save(table([text] * count + LEVELS[count:])), LEVELS[count:]
    problems = refused(source)
    assert list(problems) == ["below_limit"]
    half, zero = (read(source, **it).columns[0] for it in problems["below_limit"].answers)
    assert half.values.tolist() == [0.05 if "0.1" in text else min(rest) / 2] * count + rest
    assert zero.values.tolist() == [0] * count + rest
    assert half.cells[0] == text


def test_a_remark_among_results_below_the_limit():
    x = ["ND"] * 30 + ["vial broke", 0.4, 1.25, 0.75]
    assert set(refused(grid(x=x, y=Y[:34]))) == {"below_limit", "stray.number"}


def test_a_limit_with_a_decimal_comma():
    assert column(["<0,5", "1,25", "3"], below_limit="half").values.tolist() == [0.25, 1.25, 3]


@pytest.mark.parametrize("labels", [["<18", "18-65", ">65"], ["ND", "SD", "MN"]])
def test_labels_like_limits(labels):
    assert column(labels * 9).values.tolist() == labels * 9


def test_an_unknown_word_in_most_cells_is_not_free_text():
    source = pd.DataFrame({"x": ["sin dato"] * 80 + LEVELS[80:], "y": Y})
    answer = refused(source)["stray.number"].answers[0]
    assert values(read(source, **answer))["x"] == [None] * 80 + LEVELS[80:]


@pytest.mark.parametrize("separator", [";", "\t"])
def test_points_that_may_separate_thousands(tmp_path, separator):
    path = write_text(tmp_path, as_text(table(["1.250", "870", "3.015", "640"], AGES), separator))
    readings = [
        values(read(path, **it))["x"] for it in refused(path)["two_readings.number"].answers
    ]
    assert readings == [[1250, 870, 3015, 640], [1.25, 870, 3.015, 640]]


def test_points_that_are_plainly_decimal(tmp_path):
    for x, y, separator in ((["1.250", "2", "3.015"], AGES, ","), (["1.250", "870"], Y, ";")):
        found = read(write_text(tmp_path, as_text(table(x, y), separator))).columns[0]
        assert (found.values[0], found.problems) == (1.25, ())


@pytest.mark.parametrize(
    ("cells", "seconds"),
    [
        (["48:05", "1:02:30", "59:59"], [2885, 3750, 3599]),
        (["48:05:00", "1:02:30", "1:10:07"], [2885, 3750, 4207]),
        ([timedelta(hours=48, minutes=5), time(1, 2, 30), time(1, 10, 7)], [2885, 3750, 4207]),
        (["2:05.5", "1:59.25", "2:10"], [125.5, 119.25, 130]),
        (["8:30", "9:15:20", "17:00"], [30600, 33320, 61200]),
        (["1:05", "0:58:20", "1:20:10"], [3900, 3500, 4810]),
    ],
)
def test_durations(cells, seconds):
    assert column(cells).values * 86_400 == pytest.approx(seconds)


def test_ticked_boxes(save):
    ticks = ["1,3", 2, "2,4", 1, "1,2", 4] * 20
    source = save(table(ticks))
    labels, decimals = refused(source)["choices"].answers
    assert values(read(source, **labels))["x"] == ticks
    assert values(read(source, **decimals))["x"][:2] == [1.3, 2]
    assert values(read(save(table([*ticks[:6], "1,2,4"]))))["x"] == [*ticks[:6], "1,2,4"]


@pytest.mark.parametrize("cells", [["1,5", "2", "3,5"], ["1,3", "2,7", "3,3"], ["1,2", "0,4", "2"]])
def test_decimal_commas_are_no_boxes(cells):
    found = column(cells * 9, target="x")
    assert (found.kind, found.problems) == ("number", ())


@pytest.mark.parametrize(
    ("cells", "labels"),
    [
        ([0, datetime(2026, 1, 2), datetime(2026, 3, 4), "5+"], [0, "1-2", "3-4", "5+"]),
        ([datetime(2026, 3, 1), datetime(2026, 6, 4), 0, 0, 0], ["1-3", "4-6", 0, 0, 0]),
        ([datetime(2026, 6, 10), datetime(1950, 11, 1), ">50"], ["6-10", "11-50", ">50"]),
    ],
)
def test_ranges_that_became_dates(save, cells, labels):
    found = read(save(table(cells * 8)))
    assert values(found)["x"] == labels * 8
    assert "ranges_as_dates" in notes(found)


@pytest.mark.parametrize("days", [[(3, 1), (4, 1), (5, 1)], [(2, 14), (6, 20)], [(1, 2)]])
def test_a_few_real_dates_stay_dates(days):
    assert column([datetime(2026, *day) for day in days] * 9).kind == "date"


@pytest.mark.parametrize(
    ("name", "x"),
    [("Paid to date", [44_100, 45_300, 44_750]), ("Date cost", [21_000, 48_000, 33_500])],
)
def test_a_name_alone_makes_no_date(name, x):
    assert values(read(grid(**{name: x, "y": Y[:3]})))[name] == x
