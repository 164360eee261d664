import subprocess
import sys
from dataclasses import replace
from datetime import date, timedelta
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from permimp.data.dataset.build import build_dataset, propose
from permimp.data.records import Column, Table
from tests.data.tables import (
    HEADER,
    ROWS,
    checks,
    dataset,
    grid,
    notes,
    options,
    read,
    reasons,
    refused,
    values,
    write_text,
)

RNG = np.random.default_rng(0)
A, B, Y = RNG.normal(size=(3, 60)).round(3)
DAYS = [date(2024, 1, 1) + timedelta(days=n) for n in range(60)]


def names(built):
    return [feature.name for feature in built.features]


def with_blanks(cells, *positions):
    return [None if at in positions else cell for at, cell in enumerate(np.array(cells).tolist())]


@pytest.mark.parametrize("typed", ["Body mass\n(kg)", " body MASS (kg) ", "Body mass（ｋｇ）"])
def test_names_match_loosely_and_show_as_on_the_sheet(typed):
    assert (
        dataset(grid(**{"a": A, "Body mass\n(kg)": Y}), target=typed).target.name
        == "Body mass\n(kg)"
    )


def test_an_exact_name_wins_and_a_loose_one_must_be_unique():
    source = grid(Age=A, age=B, y=Y)
    assert names(dataset(source, features="age")) == ["age"]
    assert refused(source, features="AGE")["ambiguous_name"].facts["nearest"] == ["Age", "age"]


def test_lists_of_names():
    source = grid(**{"Weight, kg": A, "b": B, "c": A * B, "y": Y})
    assert names(dataset(source, features="Weight, kg")) == ["Weight, kg"]
    assert names(dataset(source, features=["c，Weight, kg, b", "c"])) == ["c", "Weight, kg", "b"]
    assert reasons(dataset(source, features="b", exclude="c")) == {
        "Weight, kg": "not_chosen",
        "c": "excluded",
    }


def test_labels_units_and_groups():
    source = grid(**{"sex (1=m)": A, "b": B, "y": Y})
    built = dataset(
        source, label=["sex (1=m)=Sex", "b=x=1"], unit=["Y=kg"], group=["both=B,sex (1=m)"]
    )
    assert [(c.display_name, c.unit) for c in built.columns] == [
        ("Sex", ""),
        ("x=1", ""),
        ("y", "kg"),
    ]
    assert built.groups == {"both": ("b", "sex (1=m)")}
    assert refused(source, exclude="b", group=["g=b"])["group_members"].facts["names"] == ["b"]


def test_all_problems_come_at_once():
    source = grid(
        a=[">1", *A[1:].tolist()], b=with_blanks(B, 3), c=[np.inf, *A[1:].tolist()], day=DAYS, y=Y
    )
    problems = refused(source, features="a,b,c,day,y,bb")
    expected = {
        "stray.number",
        "blanks",
        "infinity",
        "date_feature",
        "target_is_feature",
        "unknown_name",
    }
    assert set(problems) == expected
    assert problems["unknown_name"].facts["nearest"][0] == "b"
    assert problems["infinity"].cell == ("Data", "C2")
    assert [it.facts["name"] for it in problems["blanks"].facts["columns"]] == ["b"]
    assert "--time" in problems["date_feature"].words("en")


@pytest.mark.parametrize(
    ("columns", "given", "code"),
    [
        ({"a": A, "y": Y}, {"target": None}, "no_target"),
        ({"y": Y}, {}, "no_features"),
        ({"a": [1] * 60, "y": Y}, {}, "no_features"),
        ({"a": A, "y": [1] * 60}, {}, "constant_target"),
        ({"a": with_blanks(A, 0), "y": [0] + [1] * 59}, {"missing": "drop"}, "constant_target"),
        ({"a": A, "y": [None] * 60}, {}, "empty_column"),
        (
            {"a": A, "b": [None] * 60, "y": Y},
            {"features": "a,b", "missing": "impute"},
            "empty_column",
        ),
        ({"a": A, "y": DAYS}, {}, "date_target"),
        ({"a": A, "y": ["p", "q"] * 30}, {"scoring": "r2"}, "text_target"),
        ({"a": A, "y": [1, 2, 3, 4] * 15}, {}, "which_task"),
        ({"a": [f"p{n}" for n in range(60)], "y": Y}, {"features": "a"}, "no_category"),
        ({"a": A, "b": B, "y": Y}, {"features": "a,b", "exclude": "a"}, "named_and_excluded"),
        ({"a": A, "y": Y}, {"time": "y"}, "target_splits"),
        ({"a": A, "s": range(60), "y": Y}, {"subject": "s"}, "distinct_subjects"),
        (
            {"a": A, "s": range(60), "y": Y},
            {"subject": "s", "subject_prefix": True},
            "distinct_prefixes",
        ),
        ({"a": A, "s": ["p"] * 60, "y": Y}, {"subject": "s"}, "one_subject"),
        ({"a": A, "t": ["spring", "autumn"] * 30, "y": Y}, {"time": "t"}, "text_time"),
        ({"a": A, "t": [2024] * 60, "y": Y}, {"time": "t"}, "one_time"),
        ({"a": A, "t": [*DAYS[1:], "soon"], "y": Y}, {"time": "t"}, "stray.date"),
        ({"a": A, "y": Y}, {"group": {"g": ""}}, "empty_group"),
        (
            {"a": [1.5, None, 2, None] * 15, "b": [None, 3, None, 1] * 15, "y": Y},
            {"missing": "drop"},
            "no_complete_rows",
        ),
    ],
)
def test_refusals(columns, given, code):
    assert list(refused(grid(**columns), **given)) == [code]


@pytest.mark.parametrize(
    ("y", "given", "task"),
    [
        (["p", "q", "r"] * 20, {}, "classification"),
        ([0.5, 1.5] * 30, {}, "classification"),
        ([1, 2, 3] * 20, {}, "classification"),
        ([1, 2, 3, 4] * 15, {"categorical": "y"}, "classification"),
        ([1, 2, 3, 4] * 15, {"scoring": "accuracy"}, "classification"),
        ([1, 2, 3] * 20, {"scoring": "r2"}, "regression"),
        ([1, 2, 3.5] * 20, {}, "regression"),
        (list(range(12)) * 5, {}, "regression"),
    ],
)
def test_the_task(y, given, task):
    built = dataset(grid(a=A, y=y), **given)
    assert (built.task, built.target.levels is None) == (task, task == "regression")


def test_dropping_and_imputing():
    source = grid(
        a=with_blanks(A, 1), g=with_blanks(["rare", *"pq" * 29, "p"], 2), y=with_blanks(Y, 0)
    )
    assert refused(source)["blanks"].facts["complete"] == 57
    dropped = dataset(source, missing="drop")
    assert dropped.rows.tolist() == list(range(5, 62))
    assert dropped.features[0].values.tolist() == A[3:].tolist()
    assert dropped.features[1].levels == ("p", "q")
    assert notes(dropped) == {"dropped": {"count": 3, "rows": 60, "columns": ["a", "g", "y"]}}
    imputed = dataset(source, missing="impute")
    assert imputed.target.values.tolist() == Y[1:].tolist()
    assert [np.flatnonzero(np.isnan(f.values)).tolist() for f in imputed.features] == [[0], [1]]
    assert notes(imputed)["imputed"] == {"count": 2, "columns": ["a", "g"]}


def test_categories():
    codes = [3, 10, "other", "?"] * 15
    source = grid(
        code=codes,
        twenty=[f"k{n % 20}" for n in range(60)],
        more=[f"k {n % 21}" for n in range(60)],
        y=Y,
    )
    built = dataset(source, categorical="code", missing="impute")
    assert reasons(built) == {"more": "text"}
    assert built.features[0].levels == (10, 3, "other")
    assert built.columns[0].levels == ((10, 15), (3, 15), ("other", 15))
    assert len(dataset(source, exclude="code", include="more").features[1].levels) == 21
    assert dataset(grid(a=[10, 3] * 30, y=Y), categorical="a").features[0].levels == (3, 10)


def test_subjects_and_times():
    visits = [f"S-{n // 3:02}_{n % 3}" for n in range(60)]
    source = grid(visit=with_blanks(visits, 0), day=DAYS[::-1], a=A, y=Y)
    assert "blanks" in refused(source, subject="visit", subject_prefix=True)
    built = dataset(source, subject="visit", subject_prefix=True, missing="impute")
    assert built.subject.values.tolist() == [n // 3 for n in range(1, 60)]
    assert (built.columns[0].role, built.columns[0].distinct, built.columns[0].levels) == (
        "subject",
        20,
        (),
    )
    built = dataset(source, time="day")
    assert np.all(np.diff(built.time.values) < 0)
    assert names(built) == ["a"]


def test_long_identifiers_stay_apart(save):
    rows = [
        [f"1101011990030712{n // 3:02}", a, y]
        for n, (a, y) in enumerate(zip(A.tolist(), Y.tolist(), strict=True))
    ]
    assert len(dataset(save([["card", "a", "y"], *rows]), subject="card").subject.levels) == 20


def test_statistics_cover_the_rows_used():
    summary = dataset(grid(a=with_blanks(A, 5), y=with_blanks(Y, 0)), missing="impute").columns[0]
    used = pd.Series(A).drop([0, 5])
    assert (summary.blanks, summary.count, summary.distinct) == (1, 58, used.nunique())
    found = [summary.mean, summary.std, summary.minimum, summary.median, summary.maximum]
    assert found == pytest.approx(used.agg(["mean", "std", "min", "median", "max"]).tolist())


def test_a_proposal_needs_no_target_and_refuses_nothing():
    table = read(
        grid(id=range(60), a=[">1", None, *A[2:].tolist()], g=["p", "q"] * 30, day=DAYS, y=Y)
    )
    proposal = propose(table, options(target=None))
    assert [(c.type, c.role, c.reason, c.blanks) for c in proposal.columns] == [
        ("number", "ignore", "identifier", 0),
        ("number", "feature", None, 1),
        ("category", "feature", None, 0),
        ("date", "ignore", "date", 0),
        ("number", "feature", None, 0),
    ]
    assert proposal.task is None
    assert [problem.code for problem in proposal.problems] == ["data.stray.number", "data.blanks"]
    assert propose(table, options()).task == "regression"


def test_values_alone_give_the_same_dataset():
    given = {"categorical": "code", "missing": "impute", "exclude": "bad"}
    source = grid(
        id=range(60),
        code=["01", "1", "?"] * 20,
        bad=["x", *B[1:].tolist()],
        day=DAYS,
        a=with_blanks(A, 2),
        y=Y,
    )
    first = dataset(source, **given)
    columns = tuple(
        Column(c.name, c.letter, c.kind, c.values, c.values, c.unit) for c in first.table.columns
    )
    again = build_dataset(
        Table(columns, first.table.rows, notes=first.table.notes), options(**given)
    )
    assert repr(replace(again, table=None)) == repr(replace(first, table=None))
    assert checks(first) == {("identifier", "left_out"): ("id",)}


def test_a_frame_s_types():
    frame = pd.DataFrame(
        {
            0: pd.array([1, None, 3], dtype="Int64"),
            1.5: pd.array([True, None, False], dtype="boolean"),
            ("a", "b"): pd.Categorical([10, 2, None]),
            "text": pd.array(["p", None, "q "], dtype="string"),
            "when": pd.to_datetime(["2024-01-01 08:00", None, "2024-01-02 08:00"]).tz_localize(
                "Etc/GMT-8"
            ),
            "mixed": [np.int32(1), Decimal("2.5"), "3"],
            "card": [110101199003071234, 110101199003071235, 110101199003071236],
            "y": np.float32([0.5, 1.5, np.nan]),
        }
    ).set_axis(pd.Index(["r", "s", "t"], name="who"))
    before = frame.copy()
    table = read(frame, subject="who")
    assert {name: [str(v) for v in cells] for name, cells in values(table).items()} == {
        "0": ["1.0", "None", "3.0"],
        "1.5": ["True", "None", "False"],
        "a b": ["10", "2", "None"],
        "text": ["p", "None", "q"],
        "when": ["2024-01-01 00:00:00", "None", "2024-01-02 00:00:00"],
        "mixed": ["1.0", "2.5", "3.0"],
        "card": [str(number) for number in frame["card"]],
        "y": ["0.5", "1.5", "None"],
        "who": ["r", "s", "t"],
    }
    assert (table.rows.tolist(), table.range) == ([2, 3, 4], "A1:I4")
    pd.testing.assert_frame_equal(frame, before)
    assert "no_data" in refused(pd.DataFrame())
    assert "unknown_source" in refused([[1, 2]])


def test_a_table_shares_no_memory_with_its_frame():
    frame = pd.DataFrame({"a": A, "y": Y})
    table = read(frame)
    frame.loc[0, "a"] = 99
    assert values(table)["a"] == A.tolist()


def test_reading_a_file_needs_no_heavy_library(tmp_path):
    script = (
        "import sys, pathlib; from permimp.options import Options;"
        "from permimp.data import load; from permimp.data.dataset import build;"
        "o = Options(target='y');"
        "build.build_dataset(load.load_table(pathlib.Path(sys.argv[1]), o), o);"
        "assert not {'pandas', 'sklearn', 'scipy', 'openpyxl'} & set(sys.modules)"
    )
    subprocess.run(
        [sys.executable, "-c", script, write_text(tmp_path, [HEADER, *ROWS])], check=True
    )
