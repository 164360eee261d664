"""Shared work must score each candidate as a fit of its own in scikit-learn would."""

import numpy as np
import pytest
from sklearn.metrics import average_precision_score, get_scorer, make_scorer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from permimp.fitting.candidate_scores import fold_scores
from permimp.fitting.grid import candidates
from permimp.fitting.preparation import Observations
from permimp.fitting.race import race
from permimp.fitting.recipe import Recipe
from permimp.fitting.splits import Split
from permimp.scorers import SCORERS
from tests.samples import make_frame

SPLIT = Split(np.arange(80), np.arange(80, 120))
SCORING = {"regression": "r2", "binary": "neg_brier_score", "multiclass": "neg_log_loss"}
STAGES = {"n_estimators": (2, 6), "learning_rate": (0.1, 0.5)}


def table(kind):
    frame = make_frame(kind, 120)
    X, y = frame.drop(columns="y").to_numpy(), frame.y.to_numpy()
    return X, y if kind == "regression" else np.unique(y, return_inverse=True)[1]


def both_ways(recipe, kind, grid, scorer=None):
    (X, y), settings = table(kind), candidates(grid)
    part = Observations(X, y, [False] * X.shape[1], True, 1.0)
    alone = []
    for setting in settings:
        model = make_pipeline(StandardScaler(), recipe.with_params(setting).build(y[:80]))
        score = scorer or get_scorer(recipe.scoring)
        alone.append(score(model.fit(X[:80], y[:80]), X[80:], y[80:]))
    return fold_scores(part, SPLIT, recipe, settings, 1, lambda done: None), alone


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("kind", SCORING)
@pytest.mark.parametrize(
    ("model", "fixed", "grid", "tolerance"),
    [
        ("gboost", {}, STAGES, 1e-9),
        ("gboost", {"n_iter_no_change": 1, "tol": 1e3}, {"n_estimators": (1, 9)}, 1e-9),
        ("xgboost", {}, STAGES, 1e-5),
        ("lightgbm", {}, STAGES, 1e-9),
        ("lightgbm", {"boosting_type": "dart"}, {"n_estimators": (2, 20)}, 1e-9),
        ("knn", {}, {"n_neighbors": (9, 3), "weights": ("uniform", "distance")}, 1e-9),
        (
            "mlp",
            {"max_iter": 30, "batch_size": 50},
            {"alpha": (0.1, 3), "hidden_layer_sizes": (5, (4, 3))},
            1e-3,
        ),
        # They stop at different epochs.
        ("mlp", {"tol": 0.02, "n_iter_no_change": 2}, {"alpha": (0.1, 30, 3)}, 1e-3),
        ("mlp", {"max_iter": 5, "activation": "tanh"}, {"alpha": (0.1, 3)}, 1e-9),
    ],
)
def test_a_sweep_scores_as_separate_fits_do(model, fixed, grid, tolerance, kind):
    shared, alone = both_ways(Recipe(model, SCORING[kind], 0, fixed), kind, grid)
    assert shared == pytest.approx(alone, abs=tolerance)
    assert len(set(alone)) > 1


@pytest.mark.parametrize(
    ("kind", "scoring", "model", "grid", "tolerance"),
    [
        ("regression", "r2", "linear", {"alpha": (0, 1, 100)}, 1e-9),
        ("multiclass", "neg_log_loss", "linear", {"C": (0.01, 1)}, 1e-3),
        ("regression", "r2", "svm", {"C": (1, 30), "gamma": (0.1, "scale")}, 2e-3),
        ("binary", "roc_auc_ovr", "svm", {"C": (0.1, 30), "gamma": (0.1, "scale")}, 1e-9),
        ("binary", "neg_brier_score", "svm", {"C": (0.1, 30), "gamma": (0.1,)}, 1e-9),
        ("multiclass", "accuracy", "svm", {"C": (0.1, 30), "gamma": (0.1,)}, 1e-9),
    ],
)
def test_so_do_a_path_of_penalties_and_a_shared_kernel(kind, scoring, model, grid, tolerance):
    shared, alone = both_ways(Recipe(model, scoring, 0, {}), kind, grid)
    assert shared == pytest.approx(alone, abs=tolerance)


def test_a_cut_forest_is_the_forest_that_stops_there():
    """With all features tried and large nodes, no random draw or tie decides a split."""
    recipe = Recipe("random_forest", "r2", 0, {"n_estimators": 5, "min_samples_leaf": 5})
    grid = {"min_samples_split": (500, 30, 20, 12), "max_depth": (1, None)}
    shared, alone = both_ways(recipe, "regression", grid)
    assert shared == pytest.approx(alone, abs=1e-9)
    assert len(set(alone)) > 3


@pytest.mark.parametrize("scoring", SCORERS)
def test_every_scorer_judges_candidates_as_scikit_learn_does(scoring):
    kinds = ["regression"] if SCORERS[scoring].task == "regression" else ["binary", "multiclass"]
    for kind in kinds:
        recipe = Recipe("knn", scoring, 0, {})
        shared, alone = both_ways(recipe, kind, {"n_neighbors": (2, 9)})
        assert shared == pytest.approx(alone, abs=1e-9)


def test_average_precision_is_that_of_the_event():
    scorer = make_scorer(average_precision_score, response_method="predict_proba", pos_label=0)
    recipe = Recipe("knn", "average_precision", 0, {}, event=0)
    shared, alone = both_ways(recipe, "binary", {"n_neighbors": (2, 9)}, scorer)
    assert shared == pytest.approx(alone, abs=1e-9)


def test_a_race_keeps_teams_whole_and_passes_over_a_failure():
    scores = np.array([[np.nan, 1, 5, 0, 2, 2]] * 2 + [[9, 9, 0, 20, 9, 9]] * 2)
    asked = []

    def score(fold, running):
        asked.append(running)
        return scores[fold, running]

    assert race([[0, 1], [2, 3], [4, 5]], 4, score) == 3
    assert asked[1:] == [[0, 1, 2, 3, 4, 5], [2, 3, 4, 5], [2, 3]]
