"""Threads, progress, cancelling, memory and bad arguments."""

import tracemalloc
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.naive_bayes import GaussianNB
from threadpoolctl import threadpool_info

from permimp.engine import predictor, schedule, workers
from permimp.engine.families import linear
from permimp.engine.importance import block_importances
from tests.engine.reference import FAMILIES, assert_exact, make_case, make_model, measure

AUC = "roc_auc_ovr"


@pytest.mark.parametrize("kernels", [True, False])
@pytest.mark.parametrize("scoring", ["r2", AUC])
@pytest.mark.parametrize("family", FAMILIES)
def test_jobs_change_no_bit(use_kernels, family, scoring, kernels):
    use_kernels(kernels)
    model = make_model(family, scoring)
    X, y, blocks = make_case(model, "likert", scoring, features=17, classes=2, test_rows=601)
    alone = measure(model, X, y, blocks, scoring, 12)
    together = measure(model, X, y, blocks, scoring, 12, jobs=3)
    assert together.baseline == alone.baseline
    assert_array_equal(together.values, alone.values)


@pytest.mark.parametrize(
    ("family", "scoring"),
    [
        *((family, AUC) for family in ("forest", "boosting", "knn")),
        *((family, "neg_log_loss") for family in ("forest", "boosting", "knn")),
        ("histogram", "neg_brier_score"),
        ("xgboost", "r2"),
        ("forest", "r2"),
        ("boosting", "r2"),
    ],
)
def test_loading_a_kernel_changes_no_bit(use_kernels, family, scoring):
    model = make_model(family, scoring)
    X, y, blocks = make_case(model, "categorical", scoring, test_rows=901)
    use_kernels(False)
    without = measure(model, X, y, blocks, scoring, 30)
    use_kernels(True)
    assert_array_equal(measure(model, X, y, blocks, scoring, 30).values, without.values)


@pytest.mark.parametrize("family", FAMILIES)
def test_small_pieces_give_the_same_answer(use_kernels, monkeypatch, family):
    monkeypatch.setattr(schedule, "HELD_RESPONSES", 1)
    monkeypatch.setattr(schedule, "SCORED_AT_ONCE", 1)
    monkeypatch.setattr(predictor, "STACK_VALUES", 100)
    model = make_model(family, AUC)
    X, y, blocks = make_case(model, "likert", AUC, features=3)
    assert_exact(use_kernels, model, X, y, blocks, AUC, 2)


@pytest.mark.parametrize("scoring", ["neg_mean_absolute_error", "f1_macro", AUC])
def test_a_linear_model_in_many_tiles(use_kernels, monkeypatch, scoring):
    monkeypatch.setattr(linear, "TILE_VALUES", 3000)
    monkeypatch.setattr(linear, "HELD_SHARES", 3000)
    model = make_model("linear", scoring)
    X, y, blocks = make_case(model, "categorical", scoring, test_rows=1001)
    assert_exact(use_kernels, model, X, y, blocks, scoring)
    alone, together = (measure(model, X, y, blocks, scoring, jobs=jobs) for jobs in (1, 3))
    assert_array_equal(together.values, alone.values)


def test_concurrent_calls_agree_and_leave_the_process_as_it_was(use_kernels):
    use_kernels(True)
    cases = []
    for family in FAMILIES:
        model = make_model(family, AUC)
        cases.append((model, *make_case(model, "likert", AUC, features=17), AUC))
    alone = [measure(*case).values for case in cases]
    pools = threadpool_info()
    with warnings.catch_warnings(), ThreadPoolExecutor(4) as pool:
        together = list(pool.map(lambda case: measure(*case).values, cases * 3))
    assert_array_equal(together, alone * 3)
    assert threadpool_info() == pools


@pytest.mark.parametrize("scoring", ["accuracy", AUC, "jaccard_macro"])
@pytest.mark.parametrize("model", [make_model("forest", AUC), GaussianNB()], ids=["tiles", "lines"])
def test_progress_rises_to_one(monkeypatch, model, scoring):
    monkeypatch.setattr(workers, "REPORT_SECONDS", 0)
    seen = []
    case = make_case(model, "continuous", scoring, test_rows=600)
    measure(model, *case, scoring, 40, jobs=2, on_progress=seen.append)
    assert seen == sorted(seen)
    assert (seen[0], seen[-1]) == (0, 1)
    assert seen[-2] == pytest.approx(1)
    assert len(set(seen)) > 4


@pytest.mark.parametrize("jobs", [1, 3])
@pytest.mark.parametrize("stop", [KeyboardInterrupt, LookupError])
@pytest.mark.parametrize(
    ("family", "scoring"), [*((family, "r2") for family in FAMILIES), ("linear", "neg_max_error")]
)
def test_a_raising_callback_cancels_at_once(monkeypatch, family, scoring, stop, jobs):
    monkeypatch.setattr(workers, "REPORT_SECONDS", 0)
    model = make_model(family, "r2")
    case = make_case(model, "continuous", "r2", test_rows=1500)
    started = []

    def cancel(fraction):
        if fraction > 0:
            started.append(fraction)
            raise stop

    with pytest.raises(stop):
        measure(model, *case, scoring, 10**6, jobs=jobs, on_progress=cancel)
    assert len(started) == 1


@pytest.mark.parametrize("family", FAMILIES)
def test_memory_stays_below_one_value_per_cell(use_kernels, family):
    use_kernels(True)
    model = make_model(family, "r2")
    X, y, blocks = make_case(model, "continuous", "r2", features=20, test_rows=6000)
    measure(model, X[:9], y[:9], blocks, "r2")
    tracemalloc.start()
    try:
        measure(model, X, y, blocks, "r2", 93)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < X.nbytes * 93 / 4


@pytest.mark.parametrize("family", ["forest", "linear"])
def test_ten_times_the_columns_cost_at_most_twelve_times_the_memory(use_kernels, family):
    use_kernels(True)
    peaks = []
    for width in (500, 5000):
        X = np.random.default_rng(0).normal(size=(8, width))
        case = make_model(family, "r2").fit(X, X[:, 0]), X, X[:, 0], np.arange(width)[:, None], "r2"
        measure(*case, 1)
        tracemalloc.start()
        try:
            measure(*case, 1)
            peaks.append(tracemalloc.get_traced_memory()[1])
        finally:
            tracemalloc.stop()
    assert peaks[1] <= 12 * peaks[0]


X, LABELS = np.arange(12.0).reshape(6, 2), np.array([0, 1, 0, 1, 1, 0])


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"scoring": "f2"}, "not a valid scoring value"),
        ({"scoring": "accuracy"}, "continuous"),
        ({"y": LABELS[:5]}, "each with a target"),
        ({"X": X[:, :1]}, "has 2 columns"),
        ({"X": X * np.nan}, "NaN"),
        ({"blocks": [[]]}, "column to shuffle"),
        ({"n_repeats": 0}, "Need a repeat"),
        ({"model": LogisticRegression().fit(X, LABELS), "y": LABELS * 0, "scoring": AUC}, "AUC"),
    ],
)
def test_bad_arguments_are_refused(changes, message):
    arguments = {"model": Ridge().fit(X, LABELS), "X": X, "y": LABELS, "blocks": [[0]]}
    arguments |= {"scoring": "r2", "n_repeats": 2, "random_state": 0}
    with pytest.raises(ValueError, match=message):
        block_importances(**arguments | changes)
