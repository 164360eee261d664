"""A scikit-learn whose private parts have moved, or that predicts otherwise, costs only time."""

import re
import sys
from pathlib import Path

import numpy as np
import pytest
from sklearn import calibration, ensemble, inspection, linear_model, neighbors, svm
from sklearn.compose import ColumnTransformer, make_column_transformer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from benchmarks import tables
from permimp.engine import internals
from permimp.engine.dropin import permutation_importance
from tests.engine.reference import (
    FAMILIES,
    assert_close,
    expected,
    make_case,
    make_model,
    measure,
    one_thread,
)

AUC = "roc_auc_ovr"
PUBLIC_DUNDERS = {".__module__", ".__name__", ".__qualname__", ".__init__"}


@pytest.fixture
def hide(monkeypatch):
    """Imitate a renamed attribute: scikit-learn finds it, and permimp does not."""

    def rename(owner, name):
        refused, method = [], getattr(owner, name, None)

        def read(self):
            if sys._getframe(1).f_globals["__name__"].startswith("permimp"):
                refused.append(name)
                raise AttributeError(name)
            return method.__get__(self) if method else vars(self)[name]

        monkeypatch.setattr(owner, name, property(read), raising=False)
        return refused

    return rename


def assert_both_entry_points_are_right(model, X, y, blocks, scoring):
    baseline, values = expected(model, X, y, blocks, scoring, 3)
    found = measure(model, X, y, blocks, scoring, jobs=2)
    assert_close(found.baseline, baseline)
    assert_close(found.values, values)
    with one_thread():
        found = permutation_importance(model, X, y, scoring=scoring, n_repeats=3, random_state=3)
    assert_close(found.importances, values)


@pytest.mark.parametrize(
    ("family", "scoring", "owner", "name"),
    [
        ("boosting", "r2", ensemble.GradientBoostingRegressor, "_raw_predict_init"),
        ("boosting", "r2", ensemble.GradientBoostingRegressor, "_raw_predict"),
        *(("svm", "r2", svm.SVR, name) for name in ("_dual_coef_", "_intercept_", "_gamma")),
        ("svm", AUC, calibration._CalibratedClassifier, "estimator"),
        ("svm", AUC, calibration._CalibratedClassifier, "calibrators"),
        ("svm", AUC, calibration._SigmoidCalibration, "a_"),
        *(
            ("knn", "r2", neighbors.KNeighborsRegressor, name)
            for name in ("_fit_X", "_y", "_fit_method", "_tree")
        ),
    ],
)
def test_a_missing_attribute(use_kernels, hide, family, scoring, owner, name):
    use_kernels(True)
    model = make_model(family, scoring)
    case = make_case(model, "continuous", scoring, features=3)
    refused = hide(owner, name)
    assert_both_entry_points_are_right(model, *case, scoring)
    assert refused


class TreeWithOtherFields:
    def __init__(self, tree):
        self.tree = tree

    def __getattr__(self, name):
        return getattr(self.tree, name)

    def __getstate__(self):
        state = self.tree.__getstate__()
        return state | {"nodes": state["nodes"][["feature", "threshold"]]}


def test_trees_that_are_stored_otherwise(use_kernels):
    use_kernels(True)
    model = make_model("forest", "r2")
    case = make_case(model, "continuous", "r2", features=3)
    for member in model.estimators_:
        member.tree_ = TreeWithOtherFields(member.tree_)
    assert_both_entry_points_are_right(model, *case, "r2")


@pytest.mark.parametrize(
    ("owner", "name"),
    [(OneHotEncoder, "_n_features_outs"), (ColumnTransformer, "_transformer_to_input_indices")],
)
def test_a_missing_attribute_of_a_step(hide, owner, name):
    table = tables.categorical(100, 4)
    columns = make_column_transformer((OneHotEncoder(), table.categories), remainder="passthrough")
    case = table.features, table.target
    pipeline = make_pipeline(columns, linear_model.Ridge()).fit(*case)
    refused = hide(owner, name)
    found = permutation_importance(pipeline, *case, n_repeats=2, random_state=0)
    wanted = inspection.permutation_importance(pipeline, *case, n_repeats=2, random_state=0)
    assert_close(found.importances, wanted.importances)
    assert refused


@pytest.mark.parametrize("convert", [np.asarray, lambda frame: frame], ids=["array", "frame"])
def test_a_step_that_orders_its_columns_otherwise(monkeypatch, convert):
    transform = OneHotEncoder.transform
    monkeypatch.setattr(OneHotEncoder, "transform", lambda self, X: transform(self, X)[:, ::-1])
    table = tables.likert(100, 3)
    case = convert(table.features), table.target
    pipeline = make_pipeline(OneHotEncoder(), linear_model.Ridge()).fit(*case)
    found = permutation_importance(pipeline, *case, n_repeats=2, random_state=0)
    wanted = inspection.permutation_importance(pipeline, *case, n_repeats=2, random_state=0)
    assert_close(found.importances, wanted.importances)


CHANGES = {
    "r2": ("predict", lambda values: values * (1 + 1e-5)),
    "accuracy": ("predict", lambda labels: (labels + 1) % 3),
    AUC: ("predict_proba", lambda shares: shares**2 / (shares**2).sum(axis=1, keepdims=True)),
}


@pytest.mark.parametrize("kernels", [True, False])
@pytest.mark.parametrize("scoring", CHANGES)
@pytest.mark.parametrize("family", FAMILIES)
def test_a_model_that_predicts_otherwise(use_kernels, monkeypatch, family, scoring, kernels):
    use_kernels(kernels)
    model = make_model(family, scoring)
    case = make_case(model, "continuous", scoring, features=3)
    name, change = CHANGES[scoring]
    method = getattr(type(model), name)

    def changed(self, X):
        return change(method(self, X))

    changed.__name__ = name
    monkeypatch.setattr(type(model), name, changed)
    assert_both_entry_points_are_right(model, *case, scoring)


def test_a_sort_of_model_is_asked_only_once(monkeypatch):
    asked, predict = [], ensemble.RandomForestRegressor.predict
    monkeypatch.setattr(
        ensemble.RandomForestRegressor,
        "predict",
        lambda self, X: asked.append(len(X)) or predict(self, X),
    )
    for seed in range(3):
        model = make_model("forest", "r2")
        measure(model, *make_case(model, "continuous", "r2", seed=seed), "r2")
    assert len(asked) == 1


def test_only_the_adapter_reads_private_attributes():
    """Outside `self`, a leading underscore can only be another library's."""
    private = re.compile(r"""(?<!self)\._\w+|attr\([^,]+, "_\w+|\.tree_\b""")
    sources = Path(internals.__file__).parent.rglob("*.py")
    readers = {
        path.name
        for path in sources
        if set(private.findall(path.read_text(encoding="utf-8"))) - PUBLIC_DUNDERS
    }
    assert readers == {"internals.py"}
