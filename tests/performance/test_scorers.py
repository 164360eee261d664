"""The further scorers, the event, and what is refused before anything is fitted."""

import numpy as np
import pytest
from sklearn import metrics
from sklearn.inspection import permutation_importance
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

from permimp import InputError
from permimp.options import parse_option
from permimp.scorers import SCORERS
from tests.performance.samples import close, rare_frame, table
from tests.reference import MODELS, estimator
from tests.samples import analyze, codes, make_frame

OF_CLASSES = ["balanced_accuracy", "matthews_corrcoef", "average_precision"]
OF_CLASSES += ["neg_brier_score", "neg_log_loss"]
FRAMES = {kind: make_frame(kind, features=3) for kind in ("regression", "multiclass")}
FRAMES["rare"] = rare_frame(240).drop(columns="x4")
CASES = [
    (model, kind, scoring)
    for model in MODELS
    for kind in FRAMES
    for scoring in (["neg_mean_squared_error"] if kind == "regression" else OF_CLASSES)
]


@pytest.mark.parametrize(("model", "kind", "scoring"), CASES)
def test_importance_equals_scikit_learns(model, kind, scoring):
    X, y = FRAMES[kind].drop(columns="y").to_numpy(), FRAMES[kind].y.to_numpy()
    like, classes = "r2", None
    if kind != "regression":
        y = classes = np.unique(y, return_inverse=True)[1]
        like = "accuracy" if scoring in OF_CLASSES[:2] else "roc_auc_ovr"
    X_train, X_test, y_train, y_test = train_test_split(
        X, y, test_size=0.2, random_state=42, stratify=classes
    )
    scorer = metrics.get_scorer(scoring)
    if (kind, scoring) == ("rare", "average_precision"):
        responses = ("decision_function", "predict_proba")
        scorer = metrics.make_scorer(
            metrics.average_precision_score, response_method=responses, pos_label=0
        )
    param = {"n_estimators": 8} if model in ("random_forest", "gboost") else {}
    fitted = make_pipeline(StandardScaler(), estimator(model, like, y_train).set_params(**param))
    with threadpool_limits(1):
        fitted.fit(X_train, y_train)
        wanted = permutation_importance(
            fitted, X_test, y_test, scoring=scorer, n_repeats=2, random_state=42
        )
    analysis = analyze(FRAMES[kind], model=model, scoring=scoring, repeats=2, param=param)
    ours = analysis.importance.sort_values("feature")
    assert ours["mean"].to_numpy() == close(wanted.importances_mean)
    assert ours["std"].to_numpy() == close(wanted.importances_std)
    signed = scorer(fitted, X_test, y_test)
    assert analysis.baseline_score == close(-signed if scoring.startswith("neg_") else signed)


@pytest.mark.parametrize(("positive", "share"), [(None, 1 / 8), ("control", 7 / 8)])
def test_average_precisions_chance_level_is_the_events_share(positive, share):
    run = analyze(rare_frame(), scoring="ap", positive=positive, cv_repeats=1).results.run
    assert (run.chance_score, run.cv_chance) == close((share, share))


def test_the_chance_levels_of_two_classes_are_those_of_their_shares():
    levels = [analyze(rare_frame(), scoring=it).results.run.chance_score for it in OF_CLASSES[3:]]
    assert levels == close([7 / 64, -(np.log(1 / 8) + 7 * np.log(7 / 8)) / 8])


@pytest.mark.parametrize("scoring", ["brier", "log_loss"])
def test_an_error_of_probabilities_is_better_when_lower(scoring):
    frame = make_frame("binary")
    analysis = analyze(frame, scoring=scoring, cv_repeats=1)
    assert analysis.results.run.cv_gain.low > 0
    assert analysis.stability.feature[0] == "x1"
    assert not {code for code, _ in codes(analysis)} & {"no_better_than_chance", "overfit"}
    noise = frame.assign(y=np.random.default_rng(0).permutation(frame.y))
    memorised = {"model": "gboost", "param": {"learning_rate": 1, "n_estimators": 40}}
    assert ("overfit", "train") in codes(analyze(noise, scoring=scoring, **memorised))


def test_any_model_that_rules_out_a_class_under_log_loss_is_pointed_to_brier():
    def notes(model):
        run = analyze(rare_frame(), model=model, scoring="log_loss", cv_repeats=1).results.run
        return " ".join(note.words("en") for note in run.notes)

    assert "neg_brier_score" in notes("knn")
    assert "neg_brier_score" in notes("random_forest")
    assert "neg_brier_score" not in notes("linear")


def test_the_rise_is_a_percentage_of_the_error_before_shuffling():
    analysis = analyze(make_frame(), scoring="mse", cv_repeats=1)
    rise, before = analysis.sheet("RelativeImportance"), (analysis.predictions.residual**2).mean()
    wanted = 100 * analysis.importance.set_index("feature")["mean"][rise.feature] / before
    assert list(rise["test %"]) == close(list(wanted))
    over_folds = 100 * analysis.stability["mean"] / analysis.sheet("Folds")["model score"].mean()
    assert list(rise["cv mean %"]) == close(list(over_folds))
    assert analyze(make_frame()).sheet("RelativeImportance").empty


def test_every_short_form_names_one_scorer():
    names = [name for it in SCORERS.values() for name in (it.name, *it.aliases)]
    assert len(names) == len(set(names))
    typed = ["roc_auc", "AUC", " rmse", "MAE", "Log loss", "R2"]
    wanted = ["roc_auc_ovr", "roc_auc_ovr", "neg_root_mean_squared_error"]
    wanted += ["neg_mean_absolute_error", "neg_log_loss", "r2"]
    assert [parse_option("scoring", it) for it in typed] == wanted


@pytest.mark.parametrize(
    ("rare", "common", "typed", "event"),
    [
        (0, 1, None, 1),
        ("No", "Yes", None, "Yes"),
        (False, True, None, True),
        ("否", "是", None, "是"),
        ("sick", "healthy", None, "sick"),
        ("case", "control", "CONTROL", "control"),
        (1, 2, 2.0, 2),
        (False, True, False, False),
        (0, 1, 0, 0),
    ],
)
def test_the_event(rare, common, typed, event):
    frame = rare_frame()
    analysis = analyze(
        frame.assign(y=frame.y.map({"case": rare, "control": common})), positive=typed
    )
    assert analysis.results.run.positive == event
    assert analysis.results.run.threshold == close(1 / 8 if event == rare else 7 / 8)
    assert analysis.sheet("Parameters").set_index("key").value["positive"] == event


def test_the_threshold_changes_performance_and_no_base_sheet():
    plain, strict = (analyze(rare_frame(), threshold=it) for it in (None, 0.7))
    for sheet in ("Importance", "Metrics", "Predictions"):
        assert plain.sheet(sheet).equals(strict.sheet(sheet))
    rows = strict.predictions
    wanted = metrics.confusion_matrix(rows.y_true != "case", rows["probability case"] < 0.7)
    assert list(strict.confusion.rows) == list(wanted.ravel())
    assert table(strict).test.sensitivity < table(plain).test.sensitivity


@pytest.mark.parametrize(
    ("kind", "options", "words"),
    [
        ("binary", {"positive": "maybe"}, "“maybe”.*“no”, “yes”"),
        ("multiclass", {"positive": "low"}, "3 classes.*--positive"),
        ("regression", {"threshold": 0.3}, "number.*--threshold"),
        ("binary", {"threshold": 1}, "--threshold cannot be"),
        ("binary", {"threshold": 0.3, "model": "svm", "scoring": "mcc"}, "needs probabilities"),
        ("binary", {"task": "classification", "scoring": "mse"}, "neg_mean_squared_error"),
        ("binary", {"scoring": "mse"}, "“y”"),
        ("regression", {"scoring": "brier"}, "“y”"),
        ("binary", {"scoring": "auk"}, "“auk”"),
    ],
)
def test_what_does_not_fit_is_refused_before_any_fit(kind, options, words, monkeypatch):
    monkeypatch.setattr("permimp.analysis.study.run_trials", None)
    with pytest.raises(InputError, match=words) as refused:
        analyze(make_frame(kind), **options)
    assert refused.value.words("zh") != refused.value.words("en")
