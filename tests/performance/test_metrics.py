"""The Performance sheet and the probabilities, against plain scikit-learn."""

import numpy as np
import pytest
from sklearn import metrics
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import RepeatedKFold, RepeatedStratifiedKFold, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from permimp.methods.performance.metrics import metrics_for
from permimp.methods.performance.predictions import Predictions, called
from tests.performance.samples import close, rare_frame, table
from tests.reference import MODELS, estimator
from tests.samples import analyze, make_frame


def of_values(y, predicted):
    return {
        "r2": metrics.r2_score(y, predicted),
        "rmse": metrics.root_mean_squared_error(y, predicted),
        "mae": metrics.mean_absolute_error(y, predicted),
    }


def of_classes(y, chances, calls, event=1):
    two = chances.shape[1] == 2
    scores = chances[:, 1] if two else chances
    wanted = {
        "roc_auc": metrics.roc_auc_score(y, scores, multi_class="ovr"),
        "accuracy": metrics.accuracy_score(y, calls),
        "balanced_accuracy": metrics.balanced_accuracy_score(y, calls),
        "f1_macro": metrics.f1_score(y, calls, average="macro"),
        "mcc": metrics.matthews_corrcoef(y, calls),
        "brier": metrics.brier_score_loss(y, scores),
    }
    if not two:
        return wanted
    return wanted | {
        "average_precision": metrics.average_precision_score(y == event, chances[:, event]),
        "sensitivity": metrics.recall_score(y, calls, pos_label=event),
        "specificity": metrics.recall_score(y, calls, pos_label=1 - event),
        "ppv": metrics.precision_score(y, calls, pos_label=event),
        "npv": metrics.precision_score(y, calls, pos_label=1 - event),
    }


FRAMES = {kind: make_frame(kind) for kind in ("regression", "binary", "multiclass")}
FRAMES["rare"] = rare_frame()


def measured(kind, model, train, *parts):
    """The metrics of each part, and the last part's probabilities."""
    X, y = FRAMES[kind].drop(columns="y").to_numpy(), FRAMES[kind].y.to_numpy()
    if kind == "regression":
        fitted = make_pipeline(StandardScaler(), estimator(model, "r2", y[train]))
        fitted.fit(X[train], y[train])
        return [of_values(y[rows], fitted.predict(X[rows])) for rows in parts], None
    y = np.unique(y, return_inverse=True)[1]
    fitted = make_pipeline(StandardScaler(), estimator(model, "roc_auc_ovr", y[train]))
    fitted.fit(X[train], y[train])
    event, threshold = (0, np.mean(y[train] == 0)) if kind == "rare" else (1, 0.5)
    found = []
    for rows in parts:
        chances = fitted.predict_proba(X[rows])
        calls = np.where(chances[:, event] >= threshold, event, 1 - event)
        calls = fitted.predict(X[rows]) if kind == "multiclass" else calls
        found.append(of_classes(y[rows], chances, calls, event))
    return found, chances


@pytest.mark.parametrize("kind", FRAMES)
@pytest.mark.parametrize("model", MODELS)
def test_training_and_test_metrics_and_probabilities(model, kind):
    y = FRAMES[kind].y
    train, test = train_test_split(
        np.arange(len(y)),
        test_size=0.2,
        random_state=42,
        stratify=None if kind == "regression" else y,
    )
    wanted, chances = measured(kind, model, train, train, test)
    analysis = analyze(FRAMES[kind], model=model, repeats=1)
    for column, values in zip(("training", "test"), wanted, strict=True):
        assert dict(table(analysis)[column][list(values)]) == close(values)
    if chances is not None:
        names = [f"probability {label}" for label in np.unique(y)]
        assert list(analysis.predictions.columns) == ["row", "y_true", "y_pred", *names]
        assert analysis.predictions[names].to_numpy() == close(chances)


@pytest.mark.parametrize("kind", FRAMES)
def test_the_folds_mean_and_corrected_interval(kind):
    from scipy.stats import t

    y, splitter = FRAMES[kind].y, RepeatedKFold if kind == "regression" else RepeatedStratifiedKFold
    splits = splitter(n_splits=5, n_repeats=1, random_state=42).split(y, y)
    folds = [measured(kind, "linear", train, test)[0][0] for train, test in splits]
    ours = table(analyze(FRAMES[kind], cv_repeats=1, repeats=1))
    for name in folds[0]:
        values = np.array([fold[name] for fold in folds])
        margin = t.ppf(0.975, 4) * values.std(ddof=1) * (1 / 5 + 1 / 4) ** 0.5
        limits = values.mean() + np.array([0, -margin, margin])
        wanted = limits if name in ("rmse", "mae") else limits.clip(0, 1)
        assert list(ours.loc[name, ["cv mean", "cv low", "cv high"]]) == close(wanted)


@pytest.mark.parametrize("classes", [0, 2, 4])
def test_a_resample_is_scored_as_its_repeated_rows_are(classes):
    generator = np.random.default_rng(classes)
    weights = generator.integers(0, 4, size=(80, 1))
    rows = np.arange(80).repeat(weights[:, 0])
    if classes:
        y = generator.integers(classes, size=80)
        # With many ties.
        chances = generator.multinomial(8, [1 / classes] * classes, 80) / 8
        found = called(y, chances, 0, 0.4 if classes == 2 else None)
        wanted = of_classes(y[rows], chances[rows], found.predicted[rows], 0)
    else:
        found = Predictions(*generator.normal(1e6, size=(2, 80)))
        wanted = of_values(found.truth[rows], found.predicted[rows])
    ours = {it.name: it.formula(found, 1.0 * weights)[0] for it in metrics_for(classes)}
    assert {name: ours[name] for name in wanted} == close(wanted)


def test_the_calibration_slope_is_an_unpenalised_logistic_regressions():
    analysis = analyze(rare_frame(), model="gboost")
    chance, is_case = (
        analysis.predictions["probability case"],
        analysis.predictions.y_true == "case",
    )
    odds = np.log(chance / (1 - chance)).to_numpy()
    plain = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-14)
    ours = table(analysis).test
    assert ours.calibration_slope == close(plain.fit(odds[:, None], is_case).coef_[0, 0])
    # With that intercept, as many events are expected as occurred.
    assert np.sum(1 / (1 + np.exp(-odds - ours.calibration_intercept))) == close(is_case.sum())


def test_an_svm_without_probabilities_says_so_and_still_has_an_auc():
    frame = make_frame("binary")
    analysis = analyze(frame, model="svm", scoring="accuracy")
    X, test = frame.drop(columns="y"), analysis.predictions.row.astype(int) - 2
    train, _ = train_test_split(frame.index, test_size=0.2, random_state=42, stratify=frame.y)
    fitted = make_pipeline(StandardScaler(), estimator("svm", "accuracy", train.to_numpy()))
    fitted.fit(X.loc[train], frame.y[train])
    ours = table(analysis)
    assert ours.test.roc_auc == close(
        metrics.get_scorer("roc_auc")(fitted, X.loc[test], frame.y[test])
    )
    assert ours.test.accuracy == close(analysis.metrics["accuracy"])
    assert np.isnan(ours.test.brier)
    assert ours.note.brier == "The model gives no probabilities."
    assert list(analysis.predictions.columns) == ["row", "y_true", "y_pred"]


def test_training_metrics_of_a_large_table_come_from_an_even_sample(monkeypatch):
    monkeypatch.setattr("permimp.methods.performance.predictions.MOST_TRAINING_ROWS", 80)
    ours = table(analyze(rare_frame(), threshold=1e-9))
    # All are called positive, so PPV is the sample's share of events.
    assert ours.training.ppv == close(10 / 80)
    assert ours.chance.brier == close(7 / 64)


def test_an_undefined_metric_is_blank_with_its_reason():
    ours = table(analyze(rare_frame(), threshold=0.99999, cv_repeats=1))
    assert ours.loc["ppv", "training":"chance"].isna().all()
    assert "nothing was predicted positive" in ours.note.ppv
    assert (ours.test.sensitivity, ours["test low"].sensitivity) == (0, 0)
    assert ours["test high"].sensitivity > 0.2
