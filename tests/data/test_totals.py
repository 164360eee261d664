import numpy as np
import pandas as pd
import pytest

from tests.data.tables import CLEAN, HEADER, ROWS, grid, notes, read, refused, values

NUMBERS = np.array([row[1:] for row in ROWS])
SUMS, MEANS = NUMBERS.sum(axis=0).tolist(), NUMBERS.mean(axis=0).tolist()


@pytest.mark.parametrize(
    "summaries",
    [
        [["Total", *SUMS]],
        [["合 计", None, "-", SUMS[2]]],
        [["Grand total:", *np.round(SUMS).tolist()]],
        [["Mean", *np.round(MEANS, 1).tolist()]],
        [["平均", *MEANS], ["总计", *SUMS]],
        [
            [],
            ["Mean", *MEANS],
            ["SD", *NUMBERS.std(axis=0, ddof=1).round(2).tolist()],
            ["n", 8, 8, 8],
        ],
        [[None, *SUMS]],
        [["all", *MEANS]],
    ],
)
def test_summary_rows_are_left_out(save, summaries):
    table = read(save([HEADER, *ROWS, *summaries]))
    assert values(table) == CLEAN
    assert notes(table) == {
        "totals": {"rows": [10 + at for at, row in enumerate(summaries) if row]}
    }


def test_a_label_in_a_column_of_numbers(save):
    table = read(save([HEADER[1:], *(row[1:] for row in ROWS), ["Total", *SUMS[1:]]]))
    assert values(table) == {name: CLEAN[name] for name in HEADER[1:]}
    assert not table.columns[0].problems


def test_subtotals_and_a_total_on_top(save):
    first, second = (
        ["Subtotal", *part.sum(axis=0).tolist()] for part in (NUMBERS[:4], NUMBERS[4:])
    )
    assert (
        values(read(save([HEADER, *ROWS[:4], first, *ROWS[4:], second, ["Total", *SUMS]]))) == CLEAN
    )
    assert values(read(save([HEADER, ["Total", *SUMS], *ROWS]))) == CLEAN


def test_a_frame_s_total():
    assert values(read(pd.DataFrame([*ROWS, ["Total", *SUMS]], columns=HEADER))) == CLEAN


def test_a_label_alone_is_a_category(save):
    rows = [*ROWS, ["Total", 60.0, 31, 4.75]]
    assert values(read(save([HEADER, *rows])))["y"] == [row[3] for row in rows]


@pytest.mark.parametrize("seed", range(20))
def test_average_ratings_are_data(seed):
    rng = np.random.default_rng(seed)
    rating = [*rng.choice(["Poor", "Average", "Good"], 39).tolist(), "Average"]
    source = grid(
        rating=rating,
        q=[*rng.integers(2, 5, 39).tolist(), 3],
        y=[*rng.integers(2, 5, 39).tolist(), 3],
    )
    assert len(read(source).rows) == 40


@pytest.mark.parametrize("seed", range(20))
def test_a_recurring_label_beside_one_column_of_ratings_is_data(seed):
    ratings = np.random.default_rng(seed).choice([2, 3, 4], 40, p=[0.15, 0.7, 0.15])
    assert len(read(grid(smoker=["Y", "Y", "Y", "N"] * 10, y=ratings)).rows) == 40


def test_a_total_that_no_longer_adds_up_is_refused(save):
    stale = ["Total", *(NUMBERS[:-1].sum(axis=0).tolist())]
    assert refused(save([HEADER, *ROWS, stale]))["stale"].cell[1] == "A10"
