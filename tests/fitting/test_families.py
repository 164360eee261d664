"""XGBoost, LightGBM and the network against plain scikit-learn, and comparing families."""

import sys

import lightgbm
import numpy as np
import pytest
import xgboost
from scipy import stats
from sklearn.compose import TransformedTargetRegressor
from sklearn.inspection import permutation_importance
from sklearn.model_selection import train_test_split
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import permimp
from permimp.cli.commands import build_commands
from permimp.models import libraries
from permimp.options import parse_options
from permimp.scorers import SCORERS
from tests.reference import assert_close
from tests.samples import analyze, make_frame

CLASSES = {
    "xgboost": (xgboost.XGBClassifier, xgboost.XGBRegressor),
    "lightgbm": (lightgbm.LGBMClassifier, lightgbm.LGBMRegressor),
    "mlp": (MLPClassifier, MLPRegressor),
}
BRIEF = {"xgboost": "n_estimators=8", "lightgbm": "n_estimators=8", "mlp": "max_iter=8"}


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("scoring", SCORERS)
@pytest.mark.parametrize("model", CLASSES)
def test_importances_equal_scikit_learns(model, scoring, capfd):
    is_regression = SCORERS[scoring].task == "regression"
    kinds = ("binary", "multiclass")[(list(SCORERS).index(scoring) + len(model)) % 2]
    frame = make_frame("regression" if is_regression else kinds, rows=100, features=3)
    event = {"positive": "yes"} if frame.y.nunique() == 2 else {}
    options = {"model": model, "scoring": scoring, "param": BRIEF[model], "repeats": 2, **event}
    found = analyze(frame, **options)
    assert capfd.readouterr() == ("", "")

    X = frame.drop(columns="y")
    y = frame.y if is_regression else np.unique(frame.y, return_inverse=True)[1]
    parts = train_test_split(
        X, y, test_size=0.2, random_state=42, stratify=None if is_regression else y
    )
    quiet = {"mlp": {}, "xgboost": {"n_jobs": 1}, "lightgbm": {"n_jobs": 1, "verbose": -1}}[model]
    recorded = found.results.run.hyperparameters
    estimator = CLASSES[model][is_regression](**recorded, **quiet, random_state=42)
    if found.results.run.standardised_target:
        estimator = TransformedTargetRegressor(estimator, transformer=StandardScaler())
    pipeline = make_pipeline(StandardScaler(), estimator).fit(parts[0], parts[2])
    expected = permutation_importance(
        pipeline, parts[1], parts[3], scoring=scoring, n_repeats=2, random_state=42
    )
    means = {row.feature: row.mean for row in found.results.importance}
    assert_close([means[name] for name in X], expected.importances_mean)
    assert found.results.run.standardised_target == (is_regression and model == "mlp")


@pytest.mark.parametrize("model", CLASSES)
def test_results_do_not_depend_on_the_targets_unit(model):
    frame = make_frame(rows=100)
    scores = [
        analyze(
            frame.assign(y=frame.y * 2.0**power), model=model, param=BRIEF[model]
        ).baseline_score
        for power in (0, -18, 70)
    ]
    assert scores == pytest.approx([scores[0]] * 3, abs=1e-5)


def test_lightgbm_learns_from_a_small_table():
    run = analyze(make_frame(rows=45), model="lightgbm").results.run
    assert run.hyperparameters["min_child_samples"] == 9
    assert run.baseline_score > max(0, run.chance_score)


def test_xgboost_gets_no_fold_that_lacks_a_class():
    frame = make_frame("multiclass", 90).assign(day=np.arange(90))
    frame.loc[:17, "y"] = frame.y[:18].replace("High", "mid")
    options = {"time": "day", "scoring": "accuracy", "cv_repeats": 1, "param": BRIEF["xgboost"]}
    assert analyze(frame, model="xgboost", **options).results.run.cv_folds in (3, 4)


def test_without_a_library_the_remedy_is_given_and_the_rest_works(monkeypatch):
    monkeypatch.setitem(sys.modules, "xgboost", None)
    monkeypatch.setitem(sys.modules, "lightgbm", None)
    frame = make_frame(rows=40)
    for asked in ({"model": "lightgbm"}, {"compare": "lightgbm"}):
        with pytest.raises(permimp.InputError, match="-m pip install lightgbm"):
            analyze(frame, **asked)
    run = analyze(frame, compare=True).results.run
    assert run.compared == ("linear", "random_forest", "gboost", "svm", "knn", "mlp")
    assert sum("pip install" in note.words("en") for note in run.notes) == 2


@pytest.mark.parametrize(
    ("platform", "said"), [("darwin", "brew install libomp"), ("win32", "--force-reinstall")]
)
def test_a_library_that_does_not_load_has_its_own_remedy(platform, said, monkeypatch):
    def load(name):
        raise OSError("Library not loaded: @rpath/libomp.dylib")

    monkeypatch.setattr(libraries, "import_module", load)
    monkeypatch.setattr(sys, "platform", platform)
    assert said in libraries.library_problem(permimp.models.FAMILIES["xgboost"]).words("en")


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("--compare a.csv", True),
        ("a.csv --compare", True),
        ("a.csv --compare --tune", True),
        ("--compare svm,KNN a.csv", ("svm", "knn")),
        ("a.csv --compare=svm --compare knn", ("svm", "knn")),
        ("--compare --no-compare a.csv", False),
    ],
)
def test_compare_is_a_switch_or_a_list(typed, meant):
    given = build_commands("en").commands["run"].make_context("run", typed.split()).params
    assert given["data"].name == "a.csv"
    assert parse_options({"compare": given["compare"]}).compare == meant


@pytest.mark.parametrize("scoring", ["r2", "neg_mean_absolute_error"])
def test_differences_are_paired_by_fold(scoring, tmp_path):
    frame, options = make_frame(rows=100), {"cv_repeats": 1, "scoring": scoring, "format": "md"}
    found = analyze(frame, model="knn", compare=["linear"], **options)
    gaps = (analyze(frame, **options).results.folds.score - found.results.folds.score)[0]
    margin = stats.t.ppf(0.975, 4) * np.sqrt((1 / 5 + 1 / 4) * gaps.var(ddof=1))
    _, row = found.results.models
    expected = gaps.mean() + np.array([0, -margin, margin])
    assert_close([row.difference, row.difference_low, row.difference_high], expected)
    found.save(tmp_path / "out")
    text = (tmp_path / "out" / "permutation_importance_report.md").read_text("utf-8")
    assert "was outperformed by the ridge regression model" in text
    script = (tmp_path / "out" / "repro_permutation_importance.py").read_text("utf-8")
    assert "'compare': ('knn', 'linear')" in script
