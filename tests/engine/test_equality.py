"""Every path against scikit-learn on one thread."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import ensemble, linear_model, naive_bayes, neural_network, svm, tree
from sklearn.calibration import CalibratedClassifierCV

from tests.engine.reference import (
    CLASSIFICATION,
    FAMILIES,
    REGRESSION,
    assert_exact,
    make_case,
    make_model,
    measure,
)

AUC = "roc_auc_ovr"
pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


@pytest.mark.parametrize("scoring", REGRESSION + CLASSIFICATION)
@pytest.mark.parametrize("family", FAMILIES)
@settings(max_examples=6)
@given(
    kind=st.sampled_from(["continuous", "likert", "heavy_tailed", "categorical"]),
    features=st.sampled_from([4, 2, 18]),
    classes=st.sampled_from([3, 2]),
    test_rows=st.integers(60, 70),
    scaled=st.booleans(),
    seed=st.integers(0, 1000),
)
def test_any_table(use_kernels, family, scoring, kind, features, classes, test_rows, scaled, seed):
    model = make_model(family, scoring)
    X, y, blocks = make_case(
        model,
        kind,
        scoring,
        features=features,
        classes=classes,
        test_rows=test_rows,
        scaled=scaled,
        seed=seed,
    )
    assert_exact(use_kernels, model, X, y, blocks[:4], scoring)


@pytest.mark.parametrize("kind", ["continuous", "likert", "heavy_tailed", "categorical"])
@pytest.mark.parametrize("scoring", ["r2", "f1_macro", AUC])
@pytest.mark.parametrize("family", FAMILIES)
def test_overlapping_groups(use_kernels, family, scoring, kind):
    model = make_model(family, scoring)
    X, y, blocks = make_case(model, kind, scoring, classes=2)
    groups = [blocks[0], blocks[0] + blocks[4], blocks[5] + blocks[1] + blocks[4], blocks[1]]
    assert_exact(use_kernels, model, X, y, [*groups, list(range(X.shape[1]))], scoring, 2)


@pytest.mark.parametrize("scoring", ["r2", AUC])
@pytest.mark.parametrize("family", FAMILIES)
def test_more_than_64_features(use_kernels, family, scoring):
    model = make_model(family, scoring)
    X, y, blocks = make_case(model, "wide", scoring, features=70, classes=2)
    assert_exact(use_kernels, model, X, y, blocks, scoring, 1)


@pytest.mark.parametrize("scoring", ["r2", "accuracy"])
@pytest.mark.parametrize("family", FAMILIES)
def test_more_than_64_repeats(use_kernels, family, scoring):
    model = make_model(family, scoring)
    X, y, blocks = make_case(model, "continuous", scoring)
    assert_exact(use_kernels, model, X, y, blocks[:1], scoring, 65)


@pytest.mark.parametrize("scoring", ["f1_macro", AUC])
@pytest.mark.parametrize("family", FAMILIES)
def test_nine_classes(use_kernels, family, scoring):
    model = make_model(family, scoring)
    X, y, blocks = make_case(model, "likert", scoring, features=3, classes=9, test_rows=130)
    assert_exact(use_kernels, model, X, y, blocks, scoring, 2)


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("features", [2, 17])
@pytest.mark.parametrize("scoring", ["r2", "f1_macro", AUC])
@pytest.mark.parametrize("family", FAMILIES)
def test_ties_everywhere(use_kernels, family, scoring, features, order):
    generator = np.random.default_rng(0)
    X = generator.integers(0, 2, (40, features))[generator.integers(40, size=303)] / 0.7 - 0.3
    y = generator.integers(0, 2, len(X))
    model = make_model(family, scoring).fit(X[:200], y[:200])
    assert_exact(use_kernels, model, X[200:].copy(order), y[200:], [[0], [1]], scoring)


@pytest.mark.parametrize("test_rows", [7, 257])
def test_neighbours_whose_ties_break_by_the_rows_position(use_kernels, test_rows):
    generator = np.random.default_rng(0)
    X = generator.integers(0, 2, (300 + test_rows, 17)) / 0.7 - 0.3
    y = generator.normal(size=len(X))
    model = make_model("knn", "r2").fit(X[:300], y[:300])
    assert_exact(use_kernels, model, X[300:], y[300:], [[0], [1], [2, 3, 4]], "r2", 8)


@pytest.mark.parametrize("weights", ["uniform", "distance"])
def test_neighbours_that_tie_at_the_origin(use_kernels, weights):
    generator = np.random.default_rng(0)
    X, y = generator.integers(0, 2, (260, 2)).astype(float), generator.normal(size=260)
    model = make_model("knn", "r2", weights=weights).fit(X[:200], y[:200])
    assert_exact(use_kernels, model, X[200:], y[200:], [[0], [1]], "r2")


@pytest.mark.parametrize("scoring", REGRESSION)
@pytest.mark.parametrize("family", FAMILIES)
def test_targets_near_ten_million(use_kernels, family, scoring):
    generator = np.random.default_rng(0)
    X = generator.normal(size=(300, 4))
    y = 1e7 + 5 * X[:, 0] + 2 * generator.normal(size=300)
    model = make_model(family, scoring).fit(X[:200], y[:200])
    assert_exact(use_kernels, model, X[200:], y[200:], [[0], [1]], scoring)


@pytest.mark.parametrize("family", FAMILIES)
def test_features_near_ten_million(use_kernels, family):
    generator = np.random.default_rng(0)
    X = generator.normal(size=(261, 17)) + 1e7 * (np.arange(17) < 2)
    y = (X[:, 0] + X[:, 2] > 1e7).astype(int)
    model = make_model(family, "accuracy").fit(X[:200], y[:200])
    assert_exact(use_kernels, model, X[200:], y[200:], [[0], [2]], "accuracy")


SETTINGS = [
    ("forest", {"max_depth": 2, "max_features": 1}),
    ("forest", {"min_samples_leaf": 4, "bootstrap": False}),
    ("forest", {"min_samples_leaf": 150}),
    ("boosting", {"max_depth": 1, "init": "zero"}),
    ("boosting", {"max_leaf_nodes": 20, "max_depth": None, "subsample": 0.5}),
    ("boosting", {"learning_rate": 0.9, "n_iter_no_change": 1}),
    ("svm", {"C": 100, "gamma": 0.5}),
    ("svm", {"gamma": 30}),
    ("svm", {"gamma": 1e-4}),
    ("svm", {"kernel": "linear"}),
    ("svm", {"kernel": "poly"}),
    ("knn", {"n_neighbors": 1}),
    ("knn", {"n_neighbors": 40}),
    ("knn", {"n_neighbors": 200}),
    ("knn", {"weights": "distance"}),
    ("knn", {"weights": "distance", "algorithm": "brute"}),
    ("knn", {"p": 1, "n_neighbors": 4}),
    ("knn", {"p": 3}),
    ("linear", {"fit_intercept": False}),
]


@pytest.mark.parametrize(
    ("kind", "scoring"), [("heavy_tailed", "r2"), ("likert", "f1_weighted"), ("likert", AUC)]
)
@pytest.mark.parametrize(("family", "settings"), SETTINGS, ids=str)
def test_hyperparameters(use_kernels, family, settings, kind, scoring):
    model = make_model(family, scoring, **settings)
    X, y, blocks = make_case(model, kind, scoring, features=4)
    assert_exact(use_kernels, model, X, y, blocks[:2], scoring, 2)


class Contrary(linear_model.Ridge):
    def predict(self, X):
        return -super().predict(X) + X[:, 0].cumsum()


@pytest.mark.parametrize(
    ("model", "scoring"),
    [
        (tree.DecisionTreeClassifier(random_state=0), AUC),
        (ensemble.ExtraTreesRegressor(5, random_state=0), "r2"),
        (ensemble.RandomForestClassifier(5, class_weight="balanced", random_state=0), AUC),
        (ensemble.GradientBoostingClassifier(loss="exponential", n_estimators=9), AUC),
        (ensemble.GradientBoostingRegressor(loss="huber", n_estimators=9), "r2"),
        (ensemble.GradientBoostingRegressor(init=linear_model.Ridge(), n_estimators=9), "r2"),
        (ensemble.HistGradientBoostingRegressor(max_iter=5), "neg_mean_squared_error"),
        (svm.NuSVC(), "balanced_accuracy"),
        (svm.SVR(epsilon=1e6), "r2"),
        (svm.LinearSVC(), "accuracy"),
        (CalibratedClassifierCV(svm.SVC(), cv=2, ensemble=False), "f1_macro"),
        (CalibratedClassifierCV(svm.SVC(), cv=2, ensemble=False, method="isotonic"), AUC),
        (CalibratedClassifierCV(svm.SVC(), cv=2), AUC),
        (svm.LinearSVC(penalty="l1", C=1e-9), "f1_macro"),
        (linear_model.RidgeClassifier(), "accuracy"),
        (linear_model.Lasso(0.1), "r2"),
        (naive_bayes.GaussianNB(), AUC),
        (neural_network.MLPClassifier(5, max_iter=5, random_state=0), AUC),
        (Contrary(), "r2"),
    ],
    ids=lambda value: value if isinstance(value, str) else type(value).__name__,
)
def test_other_models(use_kernels, model, scoring):
    X, y, blocks = make_case(model, "likert", "accuracy", features=3, classes=2)
    assert_exact(use_kernels, model, X, y, blocks, scoring, 2)


@pytest.mark.parametrize("settings", [{"break_ties": True}, {"decision_function_shape": "ovo"}])
def test_other_ways_to_vote(use_kernels, settings):
    model = svm.SVC(**settings)
    X, y, blocks = make_case(model, "continuous", "accuracy", classes=5)
    assert_exact(use_kernels, model, X, y, blocks[:2], "accuracy")


def test_a_replaced_method_is_respected(use_kernels):
    model = linear_model.Ridge()
    X, y, blocks = make_case(model, "continuous", "r2")

    def predict(X):
        return X[:, 1] ** 2

    model.predict = predict
    assert_exact(use_kernels, model, X, y, blocks[:2], "r2")


def test_boosting_built_with_fused_multiply_add(use_kernels, monkeypatch):
    """On some processors scikit-learn rounds once per tree; exact fractions imitate that."""

    def fused(stages, X, rate, out):
        for (stage,) in stages:
            for row, leaf in enumerate(stage.predict(X)):
                out[row, 0] = Fraction(rate) * Fraction(leaf) + Fraction(out[row, 0])

    model = make_model("boosting", AUC)
    X, y, blocks = make_case(model, "likert", AUC, classes=2)
    monkeypatch.setattr("sklearn.ensemble._gb.predict_stages", fused)
    assert_exact(use_kernels, model, X, y, blocks[:2], AUC)


def test_a_forest_with_blanks(use_kernels):
    model = make_model("forest", "r2")
    X, y, blocks = make_case(model, "continuous", "r2")
    X[::5, 0] = np.nan
    assert_exact(use_kernels, model, X, y, blocks[:2], "r2")


def test_values_next_to_a_threshold(use_kernels):
    """Midway between neighbouring float32 values, a threshold must not round up."""
    steps = np.arange(1, 41) * np.spacing(np.float32(1000))
    X = np.concatenate([1000 + steps, -1000 - steps])[:, None]
    y = np.arange(80.0) % 7
    assert_exact(use_kernels, tree.DecisionTreeRegressor().fit(X, y), X, y, [[0]], "r2")


@pytest.mark.parametrize("scoring", ["accuracy", "f1_macro", "f1_weighted"])
@pytest.mark.parametrize("family", FAMILIES)
def test_classes_missing_from_either_part(use_kernels, family, scoring):
    generator = np.random.default_rng(0)
    X = generator.normal(size=(160, 3))
    y = np.concatenate([generator.choice([0, 2, 3], 120), generator.choice([1, 2, 3], 40)])
    model = make_model(family, scoring).fit(X[:120], y[:120])
    assert_exact(use_kernels, model, X[120:], y[120:], [[0]], scoring)


@pytest.mark.parametrize("kernels", [True, False])
@pytest.mark.parametrize("scoring", [*REGRESSION, "f1_weighted", AUC])
@pytest.mark.parametrize("family", FAMILIES)
def test_a_shuffle_without_effect_gives_exactly_zero(use_kernels, family, scoring, kernels):
    use_kernels(kernels)
    model = make_model(family, scoring)
    X, y, blocks = make_case(model, "continuous", scoring, test_rows=304)
    X[:, [1, 4]] = 0.3
    values = measure(model, X, y, [*blocks[:2], [1, 4], []], scoring, 33).values
    assert values[0].any()
    assert not values[1:].any()
