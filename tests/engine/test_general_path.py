"""Scorers and models that the engine knows nothing about."""

import numpy as np
import pandas as pd
import pytest
from sklearn import cluster, ensemble, inspection, linear_model, neural_network
from sklearn.metrics import get_scorer, get_scorer_names
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from tests.engine.reference import (
    FAMILIES,
    assert_close,
    assert_exact,
    expected,
    make_case,
    make_model,
    measure,
)

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


def assert_equal_to_scikit_learn(model, X, y, blocks, scoring, n_repeats=2, **options):
    baseline, values = expected(model, X, y, blocks, scoring, n_repeats)
    found = measure(model, X, y, blocks, scoring, n_repeats, **options)
    assert_close(found.baseline, baseline)
    assert_close(found.values, values)


@pytest.fixture(scope="module")
def both_tasks():
    generator = np.random.default_rng(0)
    X = generator.normal(size=(120, 3))
    values = 20 + X[:, 0] + X[:, 1] + generator.normal(size=120)
    labels = (values > 20).astype(int)
    return [
        (linear_model.Ridge().fit(X[:60], values[:60]), X[60:], values[60:]),
        (linear_model.LogisticRegression().fit(X[:60], labels[:60]), X[60:], labels[60:]),
    ]


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("scoring", get_scorer_names())
def test_every_scorer_gives_scikit_learns_numbers_or_its_refusal(both_tasks, scoring):
    for case in both_tasks:
        try:
            get_scorer(scoring)(*case)
        except (ValueError, AttributeError) as error:
            with pytest.raises(type(error)):
                measure(*case, [[0]], scoring)
        else:
            assert_equal_to_scikit_learn(*case, [[0], [], [1, 2]], scoring)


@pytest.mark.parametrize("family", FAMILIES)
def test_another_scorer_on_threads_and_in_two_batches(family):
    model = make_model(family, "r2")
    X, y, blocks = make_case(model, "likert", "r2", features=17)
    assert_equal_to_scikit_learn(model, X, y, blocks[:2], "neg_max_error", 33, jobs=2)


class Abstaining(linear_model.LogisticRegression):
    """Gives a label that is not among its classes, and only for some shuffled rows."""

    def predict(self, X):
        return np.where(X[:, 0] == X[:, 1], super().predict(X), -1)


class Reversed(linear_model.LogisticRegression):
    def fit(self, X, y):
        self.classes_ = super().fit(X, y).classes_[::-1]
        return self


class Rounding(linear_model.Ridge):
    def predict(self, X):
        return super().predict(X).astype(np.float32)


@pytest.mark.parametrize(
    ("model", "scoring"),
    [
        (neural_network.MLPClassifier(5, max_iter=5, random_state=0), "neg_log_loss"),
        (neural_network.MLPRegressor(hidden_layer_sizes=5, max_iter=5, random_state=0), "r2"),
        (ensemble.ExtraTreesClassifier(5, random_state=0), "matthews_corrcoef"),
        (make_pipeline(StandardScaler(), linear_model.LogisticRegression()), "roc_auc_ovr"),
        (cluster.KMeans(3, random_state=0), "adjusted_rand_score"),
        (cluster.KMeans(3, random_state=0), "accuracy"),
        (Abstaining(), "accuracy"),
        (Abstaining(), "f1_macro"),
        (Reversed(), "f1_macro"),
        (Reversed(), "roc_auc_ovr"),
        (Rounding(), "neg_mean_squared_error"),
    ],
    ids=lambda value: value if isinstance(value, str) else type(value).__name__,
)
def test_other_estimators(use_kernels, model, scoring):
    X, y, _ = make_case(model, "likert", "accuracy", features=3)
    X[:, 1] = X[:, 0]
    assert_exact(use_kernels, model, X, y, [[0], [1, 2]], scoring, 2)


def test_a_model_fitted_on_a_frame_with_text_labels(both_tasks):
    _, X, y = both_tasks[1]
    frame, labels = pd.DataFrame(X, columns=list("abc")), np.array(["no", "yes"])[y]
    model = linear_model.LogisticRegression().fit(frame, labels)
    wanted = inspection.permutation_importance(
        model, frame, labels, scoring="neg_log_loss", n_repeats=3, random_state=3
    )
    found = measure(model, X, labels, [[0], [1], [2]], "neg_log_loss")
    assert_close(found.values, wanted.importances)
