"""Multi-layer perceptrons: equal to scikit-learn, and on the kernel."""

import numpy as np
import pytest
from sklearn.compose import TransformedTargetRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from benchmarks import tables
from permimp.engine.families import networks
from permimp.engine.kernels import loading
from tests.engine.reference import (
    CLASSIFICATION,
    REGRESSION,
    assert_close,
    assert_drop_in_exact,
    assert_exact,
    assert_shortcut,
    expected,
    make_case,
    make_model,
    measure,
)

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


@pytest.mark.parametrize("layers", [(9,), (7, 12, 5)])
@pytest.mark.parametrize("classes", [0, 2, 4])
def test_every_scorer(work, classes, layers):
    scorings = CLASSIFICATION if classes else REGRESSION
    table = tables.continuous(260, 3, classes)
    network = make_model("mlp", scorings[0], hidden_layer_sizes=layers)
    model = make_pipeline(StandardScaler(), network).fit(table.features, table.target)
    assert_drop_in_exact(model, table.features[:99], table.target[:99], scorings)
    assert_shortcut(work)


@pytest.mark.parametrize(
    ("scaler", "fast"),
    [(StandardScaler(), True), (StandardScaler(with_mean=False), True), (MinMaxScaler(), False)],
)
def test_a_scaled_target_and_groups(work, scaler, fast):
    model = TransformedTargetRegressor(make_model("mlp", "r2"), transformer=scaler)
    X, y, blocks = make_case(model, "categorical", "r2")
    case = model, X, y, [blocks[0], blocks[0] + blocks[4]], "r2"
    assert_close(measure(*case, 33).values, expected(*case, 33)[1])
    assert (work["lines"] == 0) == fast


@pytest.mark.parametrize("copies", [6, 203])
@pytest.mark.parametrize(("scoring", "positive"), [("roc_auc", None), ("average_precision", 0)])
def test_copies_of_a_row(use_kernels, scoring, positive, copies):
    generator = np.random.default_rng(0)
    X, y = generator.integers(1, 6, (203, 9)) / 0.7, np.arange(203) % 2
    X[-copies:] = X[generator.integers(2, size=copies)]
    model = make_model("mlp", scoring).fit(X, y)
    assert_exact(use_kernels, model, X, y, [[0], [1]], scoring, positive=positive)


@pytest.mark.parametrize(
    "settings", [{"activation": "tanh"}, {"hidden_layer_sizes": ()}, {"loss": "poisson"}], ids=str
)
def test_other_networks(use_kernels, settings):
    model = make_model("mlp", "r2", **settings)
    assert_exact(use_kernels, model, *make_case(model, "continuous", "accuracy"), "r2")


def test_a_long_run_asks_for_the_kernel_by_itself(work, monkeypatch):
    monkeypatch.setattr(networks, "LOAD_SECONDS", loading.LOAD_SECONDS)
    model = make_model("mlp", "r2")
    X, y, blocks = make_case(model, "continuous", "r2")
    X[:, 1] = 0.3
    assert not measure(model, X, y, blocks, "r2", 30, expected_calls=16).values[1].any()
    assert_shortcut(work)
