from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest

from tests.data.tables import checks, dataset, grid, reasons

N = 120
RNG = np.random.default_rng(1)
A, B, C, NOISE = RNG.normal(size=(4, N)).round(2)
Y = (50 + 8 * A + 5 * NOISE).round(1)
ROW = np.arange(1, N + 1)
DAYS = [date(2024, 1, 1) + timedelta(days=n) for n in range(N)]


def with_first(name, cells, y=Y, **given):
    return dataset(grid(**{name: cells, "b": B[: len(y)], "y": y}), **given)


@pytest.mark.parametrize(
    ("name", "cells", "reason"),
    [
        ("instant", ROW, "identifier"),
        ("entry", np.delete(np.arange(1001, 1004 + N), [4, 9, 30]), "identifier"),
        ("Unnamed: 0", RNG.permutation(N), "identifier"),
        (" ", RNG.permutation(N) * 3, "identifier"),
        ("patientID", RNG.permutation(N) * 37, "identifier"),
        ("Sample No.", RNG.permutation(N) * 37, "identifier"),
        ("学号", RNG.permutation(N) * 37, "identifier"),
        ("tag", [f"K{n}" for n in ROW], "identifier"),
        ("remark", [f"seen on round {n} today" for n in ROW], "text"),
        ("day", DAYS, "date"),
        ("site", ["north"] * N, "constant"),
        ("lab", [a if n < 59 else None for n, a in enumerate(A.tolist())], "mostly_blank"),
        ("spare", [None] * N, "mostly_blank"),
        ("same", Y, "target_copy"),
        ("pounds", (Y * 2.20462).round(1), "target_copy"),
        ("z", (Y - Y.mean()) / Y.std(), "target_copy"),
        ("log", np.log10(Y).round(3), "target_copy"),
        ("ln", np.log(Y).round(1), "target_copy"),
        ("class rank", pd.Series(Y).rank(method="min", ascending=False).to_numpy(), "target_copy"),
        ("whole", Y.round(), "target_copy"),
        ("grade", np.array(["C", "A", "B"])[np.digitize(Y, [45, 55])], "target_copy"),
        ("passed", (Y >= 48) * 1, "target_copy"),
    ],
)
def test_columns_that_are_left_out(name, cells, reason):
    built = with_first(name, cells)
    assert list(reasons(built).values()) == [reason]
    flagged = {
        "identifier": ("identifier", "left_out"),
        "constant": ("constant", "left_out"),
        "target_copy": ("leakage", "copy_left_out"),
    }
    assert list(checks(built)) == ([flagged[reason]] if reason in flagged else [])


def test_a_recoding_of_classes():
    classes = RNG.integers(3, size=N)
    built = with_first("code", np.array([7, 2, 5])[classes], np.array(["p", "q", "r"])[classes])
    assert reasons(built) == {"code": "target_copy"}


@pytest.mark.parametrize(
    ("name", "cells", "y"),
    [
        ("dose", ROW, 2 * ROW + NOISE / 5),
        ("conc", ROW[:10] / 2, (0.0123 * ROW[:10] + NOISE[:10] / 500).round(3)),
        ("Amount (mg)", ROW, Y),
        ("浓度", ROW, Y),
        ("level of salt", ROW * 5, 3 * ROW + NOISE),
        ("season", ROW + 1899, Y),
        ("age", np.sort(RNG.integers(18, 80, N)), Y),
        *(
            (name, RNG.integers(20, 90, N), Y)
            for name in (
                "width",
                "humid",
                "uric acid",
                "NO",
                "valid",
                "number of visits",
                "body mass index",
            )
        ),
        ("ID", A, Y),
        ("patient", RNG.integers(2, size=N), Y),
        ("subject", RNG.choice(["art", "law", "maths", "music", "physics", "history"], N), Y),
        ("strong", (Y + NOISE / 10).round(2), Y),
        ("species", ROW % 2, (ROW % 2 * 12 + NOISE).round(2)),
        ("marker", A, (A > 0) * 1),
    ],
)
def test_sound_columns_raise_nothing(name, cells, y):
    built = with_first(name, cells, y)
    assert (reasons(built), built.checks) == ({}, ())


@pytest.mark.parametrize("seed", range(10))
def test_likert_items_raise_nothing(seed):
    rng = np.random.default_rng(seed)
    items = np.clip(np.rint(3 + rng.normal(size=(30, 1)) + 0.6 * rng.normal(size=(30, 41))), 1, 5)
    built = dataset(pd.DataFrame(items).rename(columns={40: "y"}), task="regression")
    assert (reasons(built), built.checks) == ({}, ())


@pytest.mark.parametrize("option", ["features", "include"])
def test_named_columns_are_kept_and_flagged(option):
    built = dataset(grid(id=ROW, one=[1] * N, copy=Y * 2, b=B, y=Y), **{option: "id,one,copy,b"})
    assert len(built.features) == 4
    assert checks(built) == {
        ("leakage", "copy_kept"): ("copy",),
        ("identifier", "kept"): ("id",),
        ("constant", "kept"): ("one",),
    }


@pytest.mark.parametrize(
    ("y", "parts"), [(A + B, "ab"), (B - C, "bc"), (A - B + C, "abc"), (A + B + NOISE / 20, "")]
)
def test_sums(y, parts):
    source = grid(a=A, b=B, c=C, d=(A * B).round(2), y=y.round(2))
    assert checks(dataset(source)) == ({("leakage", "sum_left_out"): tuple(parts)} if parts else {})
    assert checks(dataset(source, features="a,b,c")) == (
        {("leakage", "sum_kept"): tuple(parts)} if parts else {}
    )


def test_an_excluded_column_keeps_the_reason_that_it_would_have_had():
    source = grid(a=A, b=B, c=C, same=[1] * len(A), y=(A + B).round(2))
    automatic, excluding = dataset(source), dataset(source, exclude="same")
    assert (excluding.columns, excluding.checks) == (automatic.columns, automatic.checks)
    assert len(excluding.checks) == 2


def test_one_part_alone_is_no_leak():
    assert dataset(grid(a=A, b=B, y=A + B), exclude="a").checks == ()


@pytest.mark.parametrize("blank_share", [0, 0.02])
def test_a_rounded_sum_among_a_thousand_columns(blank_share):
    rng = np.random.default_rng(2)
    X = rng.normal(size=(400, 1000))
    y = X[:, 17] - X[:, 500] + X[:, 999]
    X[rng.random(X.shape) < blank_share] = np.nan
    built = dataset(pd.DataFrame(X).assign(y=y).round(2), missing="impute")
    assert checks(built) == {("leakage", "sum_left_out"): ("17", "500", "999")}


@pytest.mark.parametrize("cells", [[f"S_{n}" for n in ROW], ROW % 4, np.minimum(ROW, N - 2)])
def test_few_repeats_are_no_subjects(cells):
    assert list(checks(with_first("id", cells))) == [("identifier", "left_out")]


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("ID (cm)", RNG.choice([8, 12, 16, 21, 32, 44], N)),
        ("pipe ID", np.digitize(A, [-1, -0.5, 0, 0.5, 1]) * 4 + 6),
        ("Patient number", RNG.poisson(40, N)),
        ("Case No", (5000 + 900 * A + RNG.integers(99, size=N)).round()),
        ("turnover", (4e9 + 5e8 * A + 3e8 * C).round()),
        ("phone", RNG.integers(9, size=N)),
    ],
)
def test_an_identifiers_name_alone_makes_no_identifier(name, cells):
    built = with_first(name, cells)
    assert (reasons(built), built.subject) == ({}, None)


@pytest.mark.parametrize("name", ["contact", "手机"])
def test_a_phone_number_is_an_identifier(name):
    numbers = 13_000_000_000 + RNG.integers(10**9, size=N)
    assert reasons(with_first(name, numbers)) == {name: "identifier"}


ITEMS = {f"q{n}": RNG.integers(1, 6, N) for n in range(1, 13)}


def mean_of(count):
    return np.mean(list(ITEMS.values())[:count], axis=0)


@pytest.mark.parametrize(
    ("y", "count"),
    [
        (mean_of(12) * 12, 12),
        (mean_of(7).round(2), 7),
        (mean_of(3).round(1), 3),
        ((mean_of(6) - 1) * 25, 6),
        (ITEMS["q1"] * 0.5 + ITEMS["q2"] * 0.3 + (6 - ITEMS["q3"]) * 0.2, 3),
        (np.where(ROW == 7, 99, mean_of(5) * 5), 5),
    ],
    ids=["total", "mean", "rounded mean", "rescaled", "weighted and reversed", "one slip"],
)
def test_the_items_of_a_scale_are_left_out(y, count):
    built = dataset(grid(a=A, **ITEMS, y=y), task="regression", blank_codes="none")
    assert reasons(built) == dict.fromkeys(list(ITEMS)[:count], "target_sum")


def test_items_that_only_predict_well_stay():
    y = (mean_of(5) + 0.05 * NOISE).round(2)
    assert reasons(dataset(grid(**ITEMS, y=y))) == {}


def test_subscales_and_their_items_are_all_left_out():
    first, second = mean_of(3) * 3, mean_of(6) * 6 - mean_of(3) * 3
    built = dataset(grid(a=A, **ITEMS, first=first, second=second, y=first + second))
    assert [feature.name for feature in built.features] == ["a", *list(ITEMS)[6:]]


def test_a_remainder_whose_parts_are_blank_for_none():
    parts = RNG.uniform(1, 15, (4, N)).round(1) * (RNG.random((4, N)) < 0.7)
    cells = {f"p{n}": [value or None for value in part.tolist()] for n, part in enumerate(parts)}
    built = dataset(grid(a=A, **cells, y=(100 - parts.sum(axis=0)).round(1)))
    assert reasons(built) == dict.fromkeys(cells, "target_sum")


def test_a_total_that_contains_the_target_goes_and_the_other_items_stay():
    y = RNG.integers(1, 6, N)
    built = dataset(grid(total=mean_of(12) * 12 + y, **ITEMS, y=y), task="regression")
    assert reasons(built) == {"total": "target_sum"}


BEFORE = (70 + 9 * A).round(1)


@pytest.mark.parametrize(
    ("order", "change"),
    [
        (["delta", "before", "y"], (3 * B).round(1)),
        (["before", "y", "delta"], np.abs(3 * B).round(1)),
    ],
)
@pytest.mark.parametrize("sign", [1, -1])
def test_a_change_goes_and_its_baseline_stays(order, change, sign):
    columns = {"before": BEFORE, "delta": change, "y": (BEFORE + sign * change).round(1)}
    assert reasons(dataset(grid(**{name: columns[name] for name in order}))) == {
        "delta": "target_sum"
    }


def test_the_larger_part_of_a_total_is_no_baseline():
    small = np.abs(9 * B).round(1)
    built = dataset(grid(c=C, small=small, large=BEFORE, y=(BEFORE + small).round(1)))
    assert set(reasons(built)) == {"small", "large"}


def test_a_difference_of_two_alike_columns_in_a_wide_table():
    X = np.random.default_rng(3).normal(size=(40, 300)).round(2)
    X[:, 200] = (X[:, 30] + 0.1 * X[:, 200]).round(2)
    built = dataset(pd.DataFrame(X).assign(y=(X[:, 200] - X[:, 30]).round(2)))
    assert set(reasons(built)) == {"30", "200"}


@pytest.mark.parametrize(("slips", "reason"), [(2, "target_copy"), (12, None)])
def test_a_copy_with_slips(slips, reason):
    y = (A > 0) * 1
    other = np.array(["well", "gone"])[np.where(slips >= ROW, 1 - y, y)]
    assert reasons(with_first("state", other, y)).get("state") == reason


def test_a_numeric_copy_with_a_slip():
    assert reasons(with_first("again", np.where(ROW == 5, 1.5, Y))) == {"again": "target_copy"}


def test_two_rare_events_are_no_copies():
    assert (
        reasons(with_first("other", np.isin(ROW, [3, 9, 20]) * 1, np.isin(ROW, [3, 9]) * 1)) == {}
    )


@pytest.mark.parametrize(("blank", "reason"), [(B > 0.4, "target_blanks"), (C > 0.4, None)])
def test_blanks_that_give_the_class_away(blank, reason):
    lab = [None if it else a for a, it in zip(A.tolist(), blank, strict=True)]
    built = dataset(grid(lab=lab, c=NOISE, y=(B > 0.4) * 1), missing="impute")
    assert reasons(built).get("lab") == reason


def test_a_survey_platforms_columns():
    stamps = [f"2024-05-{1 + n % 28:02} 09:{n % 60:02}:00" for n in RNG.permutation(N)]
    own = {"Progress": RNG.integers(80, 101, N), "Duration (in seconds)": RNG.integers(60, 900, N)}
    built = dataset(grid(StartDate=stamps, **own, age=A, y=Y))
    assert reasons(built) == {"StartDate": "date", **dict.fromkeys(own, "export")}
    assert reasons(dataset(grid(age=A, **own, y=Y))) == {}


def test_repeated_rows_make_no_copies_of_the_target():
    a, b, noise = np.random.default_rng(2).normal(size=(3, 30)).round(4)
    table = pd.DataFrame({"a": a, "b": b, "twice": 2 * (a + noise), "y": a + noise})
    built = dataset(pd.concat([table] * 3))
    assert reasons(built) == {"twice": "target_copy"}
    assert built.identical.surplus == 60
