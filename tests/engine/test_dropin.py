import inspect

import numpy as np
import pandas as pd
import pytest
from sklearn import inspection, preprocessing
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.exceptions import NotFittedError
from sklearn.feature_selection import SelectKBest
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from benchmarks import tables
from permimp.engine.dropin import permutation_importance
from tests.engine.reference import FAMILIES, assert_close, make_model, one_thread

AUC = "roc_auc_ovr"
REFERENCE = inspection.permutation_importance


@pytest.fixture
def compare(monkeypatch, use_kernels):
    """Check a call against scikit-learn, and whether it was passed on to it."""
    use_kernels(True)
    passed_on = []

    def spy(*arguments, **options):
        passed_on.append(True)
        return REFERENCE(*arguments, **options)

    def check(estimator, X, y, *, fast=True, **options):
        options = {"n_repeats": 2, "random_state": 0} | options
        with one_thread():
            wanted = REFERENCE(estimator, X, y, **options)
            found = permutation_importance(estimator, X, y, **options)
        assert bool(passed_on) != fast
        assert type(found) is type(wanted)
        assert list(found) == list(wanted)
        several = "importances" not in wanted
        for ours, theirs in zip(found.values(), wanted.values(), strict=True):
            assert_close(*((ours.importances, theirs.importances) if several else (ours, theirs)))

    monkeypatch.setattr(inspection, "permutation_importance", spy)
    return check


def fitted(estimator, table, convert=lambda frame: frame):
    X, y = table.features, table.target
    return estimator.fit(convert(X[:150]), y[:150]), convert(X[150:]), y[150:]


def test_the_signature_is_scikit_learns():
    def described(function):
        return [
            (p.name, p.kind, p.default) for p in inspect.signature(function).parameters.values()
        ]

    assert described(permutation_importance) == described(REFERENCE)


CONTAINERS = {
    "frame": lambda frame: frame,
    "floats": lambda frame: frame.to_numpy(float) / 0.7,
    "integers": lambda frame: frame.to_numpy(),
    "lists": lambda frame: frame.to_numpy().tolist(),
}


@pytest.mark.parametrize("container", CONTAINERS)
@pytest.mark.parametrize("scoring", ["r2", AUC])
@pytest.mark.parametrize("family", FAMILIES)
def test_bare_models(compare, family, scoring, container):
    table = tables.likert(211, 3, 2 * (scoring == AUC))
    compare(*fitted(make_model(family, scoring), table, CONTAINERS[container]), scoring=scoring)


@pytest.mark.parametrize("layout", [np.asfortranarray, lambda X: pd.DataFrame(X, copy=False)])
@pytest.mark.parametrize("split", [False, True])
def test_ties_that_break_by_memory_order(compare, layout, split):
    generator = np.random.default_rng(0)
    X = generator.normal(size=(9, 17))[generator.integers(9, size=103)]
    X, y = layout(X), generator.integers(0, 2, len(X))
    columns = make_column_transformer(("passthrough", [0, 2]), remainder=StandardScaler())
    model = make_pipeline(columns if split else None, LogisticRegression())
    compare(model.fit(X, y), X, y, scoring=AUC, n_repeats=1)


@pytest.mark.parametrize("container", ["frame", "floats"])
def test_brute_force_neighbours(compare, container):
    table = tables.likert(211, 16, 2)
    compare(*fitted(make_model("knn", AUC), table, CONTAINERS[container]), n_repeats=1)


@pytest.mark.parametrize(
    ("family", "fast"),
    [("forest", True), ("boosting", True), ("svm", True), ("knn", False), ("linear", False)],
)
def test_single_precision(compare, family, fast):
    table = tables.continuous(200, 3)
    compare(*fitted(make_model(family, "r2"), table, lambda X: X.astype("float32")), fast=fast)


@pytest.mark.parametrize("sparse", [False, True])
@pytest.mark.parametrize("scoring", ["r2", "f1_macro", AUC])
@pytest.mark.parametrize("family", FAMILIES)
def test_column_transformers(compare, family, scoring, sparse):
    table = tables.categorical(211, 5, 3 * (scoring != "r2"))
    table.features.loc[::7, "x2"] = np.nan
    table.features.loc[200, "x1"] = "seen only in the test rows"
    columns = make_column_transformer(
        (OneHotEncoder(handle_unknown="ignore"), table.categories),
        (make_pipeline(SimpleImputer(add_indicator=True), StandardScaler()), ["x3", "x2"]),
        ("passthrough", ["x3"]),
        sparse_threshold=float(sparse),
    )
    pipeline = make_pipeline(columns, make_model(family, scoring))
    fast = not (sparse and family == "knn")
    compare(*fitted(pipeline, table), scoring=scoring, n_repeats=1, fast=fast)


@pytest.mark.parametrize(
    ("step", "fast"),
    [
        ("passthrough", True),
        (preprocessing.MinMaxScaler(clip=True), True),
        (preprocessing.RobustScaler(), True),
        (preprocessing.QuantileTransformer(n_quantiles=9), True),
        (preprocessing.PowerTransformer(), True),
        (OneHotEncoder(drop="first", max_categories=3), True),
        (SelectKBest(k=2), True),
        (make_column_transformer((StandardScaler(), [2]), remainder="passthrough"), True),
        (make_column_transformer((PCA(2), [0, 1]), remainder="passthrough"), False),
        (preprocessing.Normalizer(), False),
        (preprocessing.FunctionTransformer(np.fliplr), False),
        (preprocessing.PolynomialFeatures(), False),
        (type("Mine", (StandardScaler,), {})(), False),
    ],
    ids=lambda value: type(value).__name__,
)
def test_steps(compare, step, fast):
    pipeline = make_pipeline(
        step, make_pipeline(preprocessing.MaxAbsScaler(), LogisticRegression())
    )
    compare(*fitted(pipeline, tables.likert(210, 3, 2), np.asarray), fast=fast)


@pytest.mark.filterwarnings("ignore:Skipping features without any observed values")
def test_an_empty_column_is_dropped_with_frames_between_the_steps(compare):
    table = tables.continuous(200, 4)
    table.features["x2"] = np.nan
    pipeline = make_pipeline(SimpleImputer(), StandardScaler(), make_model("knn", "r2"))
    compare(*fitted(pipeline.set_output(transform="pandas"), table))


@pytest.mark.parametrize("dtype", ["category", "string", object])
def test_a_frame_with_its_own_types_and_a_repeating_index(compare, dtype):
    table = tables.categorical(200, 5)
    frame = table.features.astype(dict.fromkeys(table.categories, dtype)).set_axis([7] * 200)
    columns = make_column_transformer((OneHotEncoder(), table.categories), remainder="passthrough")
    compare(make_pipeline(columns, Ridge()).fit(frame, table.target), frame, table.target)


@pytest.mark.parametrize("family", FAMILIES)
def test_text_labels_and_several_scorers(compare, family):
    table = tables.continuous(200, 3, 3)
    y = pd.Series(np.array(["low", "mid", "high"])[table.target])
    model = make_model(family, "accuracy").fit(table.features[:150], y[:150])
    compare(model, table.features[150:], y[150:], scoring=["f1_macro", "accuracy"])


@pytest.mark.parametrize(
    "options",
    [
        {"max_samples": 0.5},
        {"sample_weight": np.arange(50)},
        {"scoring": "explained_variance"},
        {"scoring": lambda model, X, y: model.predict(X)[0]},
    ],
)
def test_other_arguments_are_passed_on(compare, options):
    compare(*fitted(Ridge(), tables.continuous(200, 3)), fast=False, **options)


def test_a_step_that_overwrites_its_input_is_passed_on():
    pipeline = make_pipeline(StandardScaler(copy=False), Ridge())
    model, X, y = fitted(pipeline, tables.wide(200, 3), np.array)
    found = permutation_importance(model, X.copy(), y, random_state=0)
    assert_close(found.importances, REFERENCE(model, X.copy(), y, random_state=0).importances)


def test_a_generator_advances_as_in_scikit_learn():
    case = fitted(Ridge(), tables.continuous(200, 3))
    ours, theirs = np.random.RandomState(0), np.random.RandomState(0)
    permutation_importance(*case, scoring=["r2", "neg_mean_squared_error"], random_state=ours)
    REFERENCE(*case, random_state=theirs)
    assert ours.rand() == theirs.rand()


def test_bad_input_gets_scikit_learns_errors():
    model, X, y = fitted(Ridge(), tables.continuous(200, 3))
    for arguments, options, error, message in [
        ((Ridge(), X, y), {}, NotFittedError, "not fitted"),
        ((make_pipeline(StandardScaler(), model), X, y), {}, NotFittedError, "not fitted"),
        ((model, X[["x2", "x1", "x3"]], y), {}, ValueError, "feature names should match"),
        ((model, X * np.nan, y), {}, ValueError, "contains NaN"),
        ((model, X, y[1:]), {}, ValueError, "inconsistent numbers"),
        ((model, X, y), {"n_repeats": 0}, ValueError, "'n_repeats' parameter"),
        ((model, X, y), {"scoring": "accuracy"}, ValueError, "continuous"),
    ]:
        with pytest.raises(error, match=message):
            permutation_importance(*arguments, **options)
