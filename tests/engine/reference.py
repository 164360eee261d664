"""Test tables and models, and scikit-learn's answers for them on one thread."""

import os
import warnings
from importlib import import_module
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn import ensemble, inspection, linear_model, neighbors, neural_network, svm
from sklearn.calibration import CalibratedClassifierCV
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import average_precision_score, get_scorer, make_scorer
from sklearn.preprocessing import StandardScaler

from benchmarks.tables import MAKERS
from permimp.engine import spot_check
from permimp.engine.dropin import permutation_importance
from permimp.engine.families import choice
from permimp.engine.importance import block_importances
from permimp.engine.workers import _pools

SCIKIT_LEARN = inspection.permutation_importance
FAMILIES = ["forest", "boosting", "svm", "knn", "linear"]
REGRESSION = ["r2", "neg_root_mean_squared_error", "neg_mean_absolute_error"]
CLASSIFICATION = ["accuracy", "f1_macro", "f1_weighted", "roc_auc_ovr"]
CLASSIFICATION += ["matthews_corrcoef", "average_precision", "neg_brier_score", "neg_log_loss"]
NEED_PROBABILITIES = ["roc_auc_ovr", "neg_brier_score", "neg_log_loss"]


def make_model(family, scoring, **settings):
    if family in ("xgboost", "lightgbm"):
        library = import_module(family) if os.environ.get("CI") else pytest.importorskip(family)
        prefix, quiet = ("XGB", {}) if family == "xgboost" else ("LGBM", {"verbose": -1})
        kind = getattr(library, prefix + ("Regressor" if scoring in REGRESSION else "Classifier"))
        return kind(**{"n_estimators": 6, "n_jobs": 1, "random_state": 0} | quiet | settings)
    regressor, classifier, defaults = {
        "forest": (
            ensemble.RandomForestRegressor,
            ensemble.RandomForestClassifier,
            {"n_estimators": 7, "random_state": 0},
        ),
        "boosting": (
            ensemble.GradientBoostingRegressor,
            ensemble.GradientBoostingClassifier,
            {"n_estimators": 12, "random_state": 0},
        ),
        "svm": (svm.SVR, svm.SVC, {}),
        "histogram": (
            ensemble.HistGradientBoostingRegressor,
            ensemble.HistGradientBoostingClassifier,
            {"max_iter": 6, "min_samples_leaf": 5},
        ),
        "mlp": (
            neural_network.MLPRegressor,
            neural_network.MLPClassifier,
            {"hidden_layer_sizes": 9, "solver": "lbfgs", "max_iter": 9, "random_state": 0},
        ),
        "knn": (neighbors.KNeighborsRegressor, neighbors.KNeighborsClassifier, {}),
        "linear": (linear_model.Ridge, linear_model.LogisticRegression, {"max_iter": 5000}),
    }[family]
    model = (regressor if scoring in REGRESSION else classifier)(**defaults | settings)
    if family == "svm" and scoring in NEED_PROBABILITIES:
        return CalibratedClassifierCV(model, cv=2, ensemble=False)
    return model


def make_case(model, kind, scoring, *, features=6, classes=3, test_rows=67, scaled=True, seed=0):
    """Fit the model; return the encoded test rows, their targets and one block per feature."""
    table = MAKERS[kind](200 + test_rows, features, 0 if scoring in REGRESSION else classes, seed)
    encoded = pd.get_dummies(table.features, prefix_sep="=")
    owners = np.array([name.split("=")[0] for name in encoded])
    X = encoded.to_numpy(float)
    X = np.ascontiguousarray(StandardScaler().fit(X[:200]).transform(X) if scaled else X)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        model.fit(X[:200], table.target[:200])
    blocks = [np.flatnonzero(owners == name).tolist() for name in table.features]
    return X[200:], table.target[200:], blocks


def one_thread():
    return _pools()["openmp"].limit(limits=1)


class _Lookup:
    """Rebuilds rows from one donor number per block, so that scikit-learn shuffles blocks."""

    def __init__(self, model, X, blocks, scoring):
        self.model, self.X, self.blocks, self.scorer = model, X, blocks, get_scorer(scoring)

    def fit(self):
        raise NotImplementedError

    def score(self, donors, y):
        rows = self.X.copy(order="K")
        for block, column in zip(self.blocks, donors.T, strict=True):
            if (column != np.arange(len(rows))).any():
                rows[:, block] = self.X[column][:, block]
        return self.scorer(self.model, rows, y)


def expected(model, X, y, blocks, scoring, n_repeats, seed=3, positive=None):
    if positive is not None:
        methods = ("decision_function", "predict_proba")
        scoring = make_scorer(average_precision_score, response_method=methods, pos_label=positive)
    lookup = _Lookup(model, X, blocks, scoring)
    donors = np.repeat(np.arange(len(X))[:, None], len(blocks), axis=1)
    with one_thread():
        result = SCIKIT_LEARN(lookup, donors, y, n_repeats=n_repeats, random_state=seed)
        return lookup.score(donors, y), result.importances


def measure(model, X, y, blocks, scoring, n_repeats=3, **options):
    return block_importances(
        model, X, y, blocks=blocks, scoring=scoring, n_repeats=n_repeats, random_state=3, **options
    )


def assert_close(found, wanted):
    assert_allclose(found, wanted, rtol=1e-9, atol=1e-9)


def assert_exact(use_kernels, model, X, y, blocks, scoring, n_repeats=3, **options):
    """Equal to scikit-learn with and without the kernels, and X is left alone.

    The spot check has to pass, or it would hide a wrong strategy behind the model's answers.
    """
    baseline, values = expected(model, X, y, blocks, scoring, n_repeats, **options)
    X = X.view()
    X.flags.writeable = False

    def must_agree(strategy, workload):
        spot_check._passed.clear()
        assert spot_check.agrees_with_model(strategy, workload)
        return True

    for on in (True, False):
        use_kernels(on)
        with patch.object(choice, "agrees_with_model", must_agree):
            found = measure(model, X, y, blocks, scoring, n_repeats, **options)
        assert_close(found.baseline, baseline)
        assert_close(found.values, values)


def assert_drop_in_exact(model, X, y, scoring, n_repeats=2):
    options = {"scoring": scoring, "n_repeats": n_repeats, "random_state": 0}
    with one_thread():
        wanted = SCIKIT_LEARN(model, X, y, **options)
    found = permutation_importance(model, X, y, n_jobs=2, **options)
    several = isinstance(scoring, list)
    for ours, theirs in (
        [(found[name], wanted[name]) for name in scoring] if several else [(found, wanted)]
    ):
        assert np.any(theirs.importances)
        assert_close(ours.importances, theirs.importances)


def assert_shortcut(work):
    assert work["stacked"] + work["lines"] < work["all"] / 10
