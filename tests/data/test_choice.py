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


@pytest.mark.parametrize(
    ("name", "cells", "kind", "flags"),
    [
        ("Patient ID", (ROW - 1) // 4, "column", '--subject "Patient ID"'),
        ("姓名", [f"张{chr(0x4E00 + n % 30)}" for n in ROW], "column", "--subject 姓名"),
        (
            "$rec",
            [f"S{(n - 1) // 4}_{n % 4}" for n in ROW],
            "prefix",
            "--subject '$rec' --subject-prefix",
        ),
    ],
)
def test_repeated_subjects(name, cells, kind, flags):
    check = with_first(name, cells).checks[0]
    assert (check.code, check.kind, check.facts) == (
        "repeated_subjects",
        kind,
        {"subjects": 30, "flags": flags},
    )
    assert with_first(name, cells, subject=name, subject_prefix=kind == "prefix").checks == ()


@pytest.mark.parametrize("cells", [[f"S_{n}" for n in ROW], ROW % 4, np.minimum(ROW, N - 2)])
def test_few_repeats_are_no_subjects(cells):
    assert list(checks(with_first("id", cells))) == [("identifier", "left_out")]


def test_time_order():
    walk = np.cumsum(NOISE)
    order = RNG.permutation(N)
    source = grid(day=[DAYS[at] for at in order], b=B, y=walk[order])
    (check,) = dataset(source).checks
    centred = walk - walk.mean()
    expected = np.correlate(centred, centred, "full")[N] / (N * walk.var())
    assert check.facts == {"autocorrelation": pytest.approx(expected), "flags": "--time day"}
    assert dataset(source, time="day").checks == ()
    assert list(checks(with_first("day", DAYS, np.repeat(list("qpr"), N // 3)))) == [
        ("time_order", "autocorrelated")
    ]


def test_rows_sorted_by_target_within_a_date_are_no_time_order():
    assert with_first("day", [DAYS[n % 6] for n in ROW], np.sort(Y)).checks == ()
