"""A lost fast path leaves every number right, so these tests count the slow work instead."""

import sys
from types import SimpleNamespace

import numpy as np
import pytest
from sklearn import ensemble, linear_model, svm, tree
from sklearn.compose import make_column_transformer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from benchmarks import tables
from permimp.engine.dropin import permutation_importance
from permimp.engine.families import neighbours, trees
from permimp.engine.kernels import loading
from tests.engine.reference import (
    CLASSIFICATION,
    FAMILIES,
    REGRESSION,
    assert_shortcut,
    make_case,
    make_model,
    measure,
)

AUC = "roc_auc_ovr"
REPEATS = 10


@pytest.mark.parametrize("scoring", REGRESSION + CLASSIFICATION)
@pytest.mark.parametrize("family", FAMILIES)
def test_blocks(work, family, scoring):
    model = make_model(family, scoring)
    measure(model, *make_case(model, "continuous", scoring), scoring, REPEATS)
    assert_shortcut(work)


@pytest.mark.parametrize("scoring", ["r2", "f1_macro", AUC])
@pytest.mark.parametrize("family", FAMILIES)
def test_blocks_of_dummy_columns(work, family, scoring):
    model = make_model(family, scoring)
    X, y, blocks = make_case(model, "categorical", scoring, classes=2)
    measure(model, X, y, [block for block in blocks if len(block) > 1], scoring, REPEATS)
    assert_shortcut(work)


def fitted_on(table, model):
    X, y = table.features, table.target
    return model.fit(X[:200], y[:200]), X[200:], y[200:]


@pytest.mark.parametrize("scoring", ["r2", "f1_macro", AUC])
@pytest.mark.parametrize("family", FAMILIES)
class TestTheDropIn:
    def test_a_bare_model(self, work, family, scoring):
        table = tables.continuous(260, 4, 2 * (scoring != "r2"))
        case = fitted_on(table, make_model(family, scoring))
        permutation_importance(*case, scoring=scoring, n_repeats=REPEATS, random_state=0)
        assert_shortcut(work)

    def test_a_pipeline(self, work, family, scoring):
        table = tables.categorical(260, 6, 2 * (scoring != "r2"))
        encoder = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
        columns = make_column_transformer((encoder, table.categories), remainder=StandardScaler())
        case = fitted_on(table, make_pipeline(columns, make_model(family, scoring)))
        permutation_importance(*case, scoring=scoring, n_repeats=REPEATS, random_state=0)
        assert_shortcut(work)


@pytest.mark.parametrize(
    ("model", "scoring"),
    [
        (tree.DecisionTreeRegressor(random_state=0), "neg_mean_squared_error"),
        (ensemble.ExtraTreesClassifier(5, random_state=0), "balanced_accuracy"),
        (make_model("svm", "r2", kernel="linear"), "r2"),
        (make_model("svm", AUC, kernel="linear"), AUC),
        (svm.NuSVC(), "accuracy"),
        (svm.LinearSVC(), "accuracy"),
        (make_model("knn", "r2", p=1), "r2"),
        (make_model("knn", AUC, weights="distance", algorithm="brute"), AUC),
        (linear_model.Lasso(0.1), "r2"),
    ],
    ids=lambda value: value if isinstance(value, str) else type(value).__name__,
)
def test_other_members_of_the_families(work, model, scoring):
    measure(model, *make_case(model, "continuous", "accuracy"), scoring, REPEATS)
    assert_shortcut(work)


@pytest.mark.parametrize(
    ("family", "settings"),
    [("forest", {}), ("boosting", {}), ("knn", {}), ("svm", {"kernel": "poly"})],
)
def test_without_a_shortcut_each_distinct_row_is_predicted_once(
    work, use_kernels, family, settings
):
    use_kernels(False)
    model = make_model(family, "r2", **settings)
    X, y, blocks = make_case(model, "likert", "r2")
    measure(model, X, y, blocks, "r2", 30)
    assert work["lines"] == 0
    assert 0 < work["stacked"] <= len(X) * sum(len(np.unique(column)) for column in X.T)


def test_an_unknown_model_still_gets_the_fast_scorers(work):
    model = linear_model.BayesianRidge()
    measure(model, *make_case(model, "continuous", "r2"), "r2")
    assert work["lines"] == work["all"] > 0


@pytest.mark.parametrize("scoring", ["r2", "accuracy"])
@pytest.mark.parametrize("family", ["forest", "boosting", "knn"])
def test_a_long_run_asks_for_the_kernel_by_itself(work, monkeypatch, family, scoring):
    for module in (trees, neighbours):
        monkeypatch.setattr(module, "worth_loading", loading.worth_loading)
    monkeypatch.setattr(neighbours, "LOAD_SECONDS", loading.LOAD_SECONDS)
    # Other tests have loaded the kernels, which would settle the question.
    monkeypatch.setattr(loading, "sys", SimpleNamespace(modules={}, version_info=sys.version_info))
    model = make_model(family, scoring)
    case = make_case(model, "continuous", scoring)
    measure(model, *case, scoring, REPEATS, expected_calls=10**5)
    assert_shortcut(work)
