import itertools

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.compose import ColumnTransformer
from sklearn.datasets import load_diabetes
from sklearn.ensemble import RandomForestRegressor
from sklearn.impute import SimpleImputer
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from permimp.inference.ranking import best_first, competition_ranks
from permimp.models import FAMILIES
from permimp.progress import Cancelled
from tests.reference import (
    CLASSIFICATION_SCORERS,
    MODELS,
    REGRESSION_SCORERS,
    assert_close,
    estimator,
    fit_and_shuffle,
)
from tests.samples import analyze, make_frame

CASES = [
    *itertools.product(["binary", "multiclass"], CLASSIFICATION_SCORERS),
    *itertools.product(["regression"], REGRESSION_SCORERS),
]


def assert_equals_scikit_learn(frame, model, scoring, steps, **options):
    X, y = frame.drop(columns="y"), frame.y.to_numpy()
    regression = scoring in REGRESSION_SCORERS
    if not regression:
        labels, y = np.unique(y, return_inverse=True)
    train, test = train_test_split(
        np.arange(len(y)), test_size=0.2, random_state=42, stratify=None if regression else y
    )
    pipeline, expected = fit_and_shuffle(X, y, train, test, model, scoring, 3, steps)
    analysis = analyze(frame, model=model, scoring=scoring, repeats=3, **options)

    importance = analysis.importance.set_index("feature").loc[X.columns]
    assert_close(importance["mean"], expected.importances_mean)
    assert_close(importance["std"], expected.importances_std)
    score = metrics.get_scorer(scoring)(pipeline, X.iloc[test], y[test])
    assert_close(analysis.baseline_score, -score if scoring.startswith("neg_") else score)

    truth, predicted, ours = y[test], pipeline.predict(X.iloc[test]), analysis.predictions
    assert list(ours.row) == list(test + 2)
    if regression:
        assert_close(
            ours[["y_true", "y_pred", "residual"]].T, [truth, predicted, truth - predicted]
        )
        wanted = {
            "rmse": metrics.root_mean_squared_error(truth, predicted),
            "mae": metrics.mean_absolute_error(truth, predicted),
            "r2": metrics.r2_score(truth, predicted),
        }
    else:
        assert list(ours.y_true) == list(labels[truth])
        assert list(ours.y_pred) == list(labels[predicted])
        macro = {"average": "macro", "zero_division": 0}
        wanted = {
            "accuracy": metrics.accuracy_score(truth, predicted),
            "precision_macro": metrics.precision_score(truth, predicted, **macro),
            "recall_macro": metrics.recall_score(truth, predicted, **macro),
            "f1_macro": metrics.f1_score(truth, predicted, **macro),
            "f1_weighted": metrics.f1_score(truth, predicted, average="weighted"),
        }
    assert list(analysis.metrics) == list(wanted)
    assert_close(list(analysis.metrics.values()), list(wanted.values()))


@pytest.mark.parametrize("normalize", [True, False])
@pytest.mark.parametrize(("kind", "scoring"), CASES)
@pytest.mark.parametrize("model", MODELS)
def test_every_model_and_scorer_equals_scikit_learn(model, kind, scoring, normalize):
    steps = [StandardScaler()] if normalize else []
    assert_equals_scikit_learn(make_frame(kind, 120), model, scoring, steps, normalize=normalize)


@pytest.mark.parametrize("model", MODELS)
def test_likert_answers_with_tied_distances_equal_scikit_learn(model):
    frame = make_frame("multiclass", 300, features=18)
    items = frame.columns[:-1]
    frame[items] = (frame[items].rank() // 61 + 1).astype(int)
    assert_equals_scikit_learn(frame, model, "f1_macro", [StandardScaler()])


@pytest.mark.filterwarnings("ignore:Found unknown categories")
@pytest.mark.parametrize(("kind", "scoring"), [("regression", "r2"), ("binary", "roc_auc_ovr")])
@pytest.mark.parametrize("model", MODELS)
def test_categories_and_imputation_equal_a_column_transformer(model, kind, scoring):
    frame, generator = make_frame(kind), np.random.default_rng(5)
    colour = np.where(frame.x1 > 5.3, "red", generator.choice(["Blue", "green"], len(frame)))
    frame.insert(1, "colour", pd.Series(colour, dtype=object))
    stratify = None if kind == "regression" else frame.y
    _, test = train_test_split(frame.index, test_size=0.2, random_state=42, stratify=stratify)
    frame.loc[test[0], "colour"] = "only in the test rows"
    for column in ("x1", "x3", "colour"):
        frame.loc[generator.choice(frame.index.drop(test[0]), 15), column] = np.nan
    category = make_pipeline(
        SimpleImputer(strategy="most_frequent"),
        OneHotEncoder(handle_unknown="ignore", sparse_output=False),
    )
    number = make_pipeline(SimpleImputer(strategy="median"), StandardScaler())
    columns = [(c, category if c == "colour" else number, [c]) for c in frame.columns[:-1]]
    steps = [ColumnTransformer(columns)]
    assert_equals_scikit_learn(frame, model, scoring, steps, missing="impute")


@pytest.mark.parametrize("rows", [205, 253, 311])
def test_tied_probabilities_beside_a_category_equal_a_column_transformer(rows):
    frame = make_frame("binary", rows)
    frame[["x1", "x2", "x3"]] = frame[["x1", "x2", "x3"]].rank(pct=True).mul(3).round()
    frame["x4"] = np.where(frame.x4 > 5, "a", "b")
    encoder = OneHotEncoder(sparse_output=False)
    columns = [("numbers", StandardScaler(), ["x1", "x2", "x3"]), ("codes", encoder, ["x4"])]
    assert_equals_scikit_learn(frame, "linear", "roc_auc_ovr", [ColumnTransformer(columns)])


def test_the_published_diabetes_example():
    # The figures of scikit-learn's user guide, "Permutation feature importance".
    frame = load_diabetes(as_frame=True).frame
    options = {"normalize": False, "test_size": 0.25, "seed": 0, "repeats": 30}
    top = analyze(frame, target="target", param={"alpha": 0.01}, **options).importance[:4].round(3)
    assert list(zip(top.feature, top["mean"], top["std"], strict=True)) == [
        ("s5", 0.204, 0.050),
        ("bmi", 0.176, 0.048),
        ("bp", 0.088, 0.033),
        ("sex", 0.056, 0.023),
    ]


def test_an_svr_scores_the_same_in_any_unit_of_the_target():
    frame = make_frame()
    scores = [analyze(frame.assign(y=frame.y * k), model="svm").baseline_score for k in (1, 10_000)]
    assert scores[0] == pytest.approx(scores[1], abs=1e-3)


def test_equal_means_share_a_rank_and_keep_their_order():
    means = np.array([0.3, 0.0, 0.5, 0.1 + 0.2, -0.1])
    assert list(competition_ranks(means, 1)) == [2, 4, 1, 2, 5]
    assert best_first(means, 1) == [2, 0, 3, 1, 4]
    assert list(competition_ranks(np.array([1e-15, 2e-15]), 1e-14)) == [2, 1]


def test_a_forest_grown_in_batches_is_the_forest_of_one_fit():
    frame = make_frame(rows=700, features=30)
    X, y, ticks = frame.drop(columns="y").to_numpy(), frame.y.to_numpy(), []
    ours, theirs = (RandomForestRegressor(12, max_depth=4, random_state=3) for _ in range(2))
    FAMILIES["random_forest"].fit(ours, X, y, 2, ticks.append)
    assert any(0 < tick < 1 for tick in ticks)
    np.testing.assert_array_equal(ours.predict(X), theirs.fit(X, y).predict(X))


@pytest.mark.parametrize("model", ["random_forest", "gboost"])
def test_a_fit_stops_where_it_is_cancelled(model):
    def cancel_once_begun(done):
        if done:
            raise Cancelled

    frame = make_frame(rows=700, features=30)
    X, y = frame.drop(columns="y").to_numpy(), frame.y.to_numpy()
    ensemble = estimator(model, "r2", y)
    with pytest.raises(Cancelled):
        FAMILIES[model].fit(ensemble, X, y, 1, cancel_once_begun)
    assert sum(tree is not None for tree in np.ravel(ensemble.estimators_)) == 1
