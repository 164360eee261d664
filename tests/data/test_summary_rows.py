"""Summary rows in any language and place, and rows of data that only resemble them."""

import numpy as np
import pandas as pd
import pytest

from tests.data.tables import live, notes, read, refused, values

HEADER = ["plot", "height", "mass", "acidity", "y"]
STATISTICS = {
    "sum": lambda x: x.sum(axis=0),
    "mean": lambda x: x.mean(axis=0),
    "median": lambda x: np.median(x, axis=0),
    "sd": lambda x: x.std(axis=0, ddof=1),
    "se": lambda x: x.std(axis=0, ddof=1) / np.sqrt(len(x)),
    "cv": lambda x: 100 * x.std(axis=0, ddof=1) / x.mean(axis=0),
    "min": lambda x: x.min(axis=0),
    "max": lambda x: x.max(axis=0),
    "q1": lambda x: np.quantile(x, 0.25, axis=0),
    "range": lambda x: np.ptp(x, axis=0),
    "n": lambda x: np.full(x.shape[1], len(x)),
    # Neither is known to the reader.
    "skew": lambda x: (((x - x.mean(axis=0)) / x.std(axis=0)) ** 3).mean(axis=0),
    "geometric": lambda x: np.exp(np.log(x).mean(axis=0)),
}


def measured(size, seed=0):
    return (
        np.random.default_rng(seed).normal([140, 32, 6.5, 71], [15, 4, 0.6, 9], (size, 4)).round(2)
    )


def data_rows(numbers, prefix="P"):
    return [[f"{prefix}{at}", *row] for at, row in enumerate(numbers.tolist())]


def summary_rows(numbers, labels):
    return [[label, *STATISTICS[name](numbers).round(2).tolist()] for name, label in labels.items()]


RUNS = [
    {"mean": "Mittelwert", "sd": "Streuung"},
    {"mean": "moyenne", "se": "erreur type", "cv": "variation", "n": "effectif"},
    {"n": "число", "min": "мин", "q1": "Q1", "median": "медиана", "max": "макс", "range": "размах"},
    {"mean": None, "sd": None},
    {"sum": "suma"},
    {"median": "mediana"},
    {"mean": "Mean", "skew": "Skewness", "sd": "SD"},
    {"skew": "Schiefe", "mean": "Mittel"},
    {"mean": "平均値", "sd": "標準偏差", "skew": "歪度"},
    {"mean": "Mean", "geometric": "Geometric"},
]


@pytest.mark.parametrize("labels", RUNS)
@pytest.mark.parametrize("size", [12, 300])
def test_a_footer(save, labels, size):
    numbers = measured(size)
    table = read(save([HEADER, *data_rows(numbers), *summary_rows(numbers, labels)]))
    assert values(table)["y"] == numbers[:, 3].tolist()
    assert notes(table)["totals"]["rows"] == list(range(size + 2, size + 2 + len(labels)))
    assert not table.columns[0].problems


@pytest.mark.parametrize("labels", RUNS[:9])
@pytest.mark.parametrize("sizes", [[4] * 8, [5, 9, 3, 70, 6]])
def test_summaries_after_each_block(labels, sizes):
    blocks = [measured(size, seed) for seed, size in enumerate(sizes)]
    rows = [row for b in blocks for row in (*data_rows(b), *summary_rows(b, labels))]
    whole = np.concatenate(blocks)
    table = read(live([HEADER, *rows, *summary_rows(whole, {"mean": "insgesamt"})]))
    assert values(table)["y"] == whole[:, 3].tolist()
    assert not table.columns[0].problems


@pytest.mark.parametrize("source", [live, lambda rows: pd.DataFrame(rows[1:], columns=rows[0])])
def test_blocks_without_a_column_of_labels(source):
    blocks = [measured(5, seed) for seed in range(6)]
    rows = [row for b in blocks for row in (*data_rows(b), *summary_rows(b, RUNS[3]))]
    table = read(source([row[1:] for row in [HEADER, *rows]]))
    assert values(table)["y"] == np.concatenate(blocks)[:, 3].tolist()


def test_replicates_and_their_mean_beside_a_group():
    rows, blocks = [["dose", "run", "x", "y"]], [measured(3, seed)[:, :2] for seed in range(10)]
    for dose, block in enumerate(blocks):
        rows += [[dose, run, *row] for run, row in zip("ABC", block.tolist(), strict=True)]
        rows.append([dose, "media", *block.mean(axis=0).round(1).tolist()])
    assert values(read(live(rows)))["run"] == list("ABC") * 10


def test_subtotals_above_their_rows():
    blocks = [measured(6, seed) for seed in range(4)]
    rows = [row for b in blocks for row in (*summary_rows(b, {"sum": "Farm"}), *data_rows(b))]
    assert len(read(live([HEADER, *rows])).rows) == 24


def test_a_mean_with_its_spread_in_one_cell(save):
    numbers = measured(20)
    last = ["x̄ ± s", *(f"{x.mean():.1f} ± {x.std(ddof=1):.1f}" for x in numbers.T)]
    assert len(read(save([HEADER, *data_rows(numbers), last])).rows) == 20


@pytest.mark.parametrize("labels", [RUNS[0], RUNS[3], RUNS[4], {"mean": "Average"}])
@pytest.mark.parametrize("source", [live, lambda rows: pd.DataFrame(rows[1:], columns=rows[0])])
def test_stale_summaries_are_asked_about(source, labels):
    numbers = measured(50)
    table = source([HEADER, *data_rows(numbers), *summary_rows(numbers[:42], labels)])
    [answer] = refused(table)["stale"].answers
    assert answer == {"range": "A1:E51"}
    assert values(read(table, **answer))["y"] == numbers[:, 3].tolist()


@pytest.mark.parametrize("labels", [RUNS[0], RUNS[3], {"mean": "Mean", "sd": "SD"}])
@pytest.mark.parametrize("edited", [0, 2])
def test_one_stale_block_is_asked_about(labels, edited):
    rows = []
    for seed in range(5):
        basis = measured(4, seed + 10 * (seed == edited))
        rows += [*data_rows(measured(4, seed)), *summary_rows(basis, labels)]
    assert refused(live([HEADER, *rows]))["stale_inside"].cell[1] == f"A{6 + 6 * edited}"


def assert_all_data(rows):
    table = read(live(rows))
    assert len(table.rows) == len(rows) - 1
    assert not any(column.problems for column in table.columns)


@pytest.mark.parametrize("seed", range(10))
def test_a_respondent_who_ticks_one_box_throughout(seed):
    ratings = np.random.default_rng(seed).integers(1, 6, (80, 30)).tolist()
    header = [*(f"q{at}" for at in range(29)), "y"]
    assert_all_data([header, *ratings, [3] * 30, [5] * 30])


def test_the_centre_point_of_a_design():
    corners = [[10 + 10 * (n >> bit & 1) for bit in range(4)] for n in range(16)]
    rows = [[*row, 40 + at % 5 * 3] for at, row in enumerate(corners)]
    assert_all_data([[*"abcd", "y"], *rows, [15, 15, 15, 15, 46]])


@pytest.mark.parametrize("seed", range(10))
def test_categories_called_like_statistics(seed):
    rng = np.random.default_rng(seed)
    labels = rng.choice(["N", "Y", "Max", "Average"], 300).tolist()
    counts = rng.integers(0, 4, (300, 3)).tolist()
    rows = [[label, *row] for label, row in zip(labels, counts, strict=True)]
    assert_all_data([["kind", "a", "b", "y"], *rows])


def test_a_balance_is_no_range():
    rows = [["item", "y"]]
    for bought, sold in np.sort(measured(20)[:, :2]).tolist():
        rows += [["bought", bought], ["sold", sold], ["balance", round(sold - bought, 2)]]
    assert_all_data(rows)


@pytest.mark.parametrize("seed", range(10))
def test_an_ordinary_last_row_with_an_odd_name(seed):
    rows = data_rows(measured(30, seed))
    assert_all_data([HEADER, *rows[:-1], ["control", *rows[-1][1:]]])
