"""Tables on which a confident conclusion would be wrong, and their sound neighbours."""

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import train_test_split

import permimp
from permimp.analysis.conclusions.findings import find
from tests.reference import assert_close, fit_and_shuffle
from tests.samples import analyze, codes, make_frame

NUMBERS = make_frame()


def verdict(analysis):
    return find(analysis.results).verdict


def test_a_rare_outcome_with_a_real_signal_beats_chance():
    frame = make_frame(rows=400)
    analysis = analyze(frame.assign(y=frame.y > frame.y.quantile(0.88)), cv_repeats=3)
    assert analysis.results.run.scoring == "roc_auc_ovr"
    assert [it.name for it in find(analysis.results).supported] == ["x1", "x2"]


def test_macro_f1_stands_in_where_auc_cannot_be_had():
    frame = make_frame("binary", rows=40)
    frame.loc[:1, "y"] = "maybe"
    assert analyze(frame, model="svm", test_size=0.5).results.run.scoring == "f1_macro"
    assert analyze(frame, test_size=0.5).results.run.scoring == "roc_auc_ovr"


def test_a_strong_model_of_few_subjects_beats_chance():
    rng = np.random.default_rng(1)
    who = np.repeat(np.arange(15), 6)
    x = 3 * rng.normal(size=15)[who] + 0.2 * rng.normal(size=90)
    frame = pd.DataFrame({"who": who, "x": x, "y": x + 0.4 * rng.normal(size=90)})
    analysis = analyze(frame, subject="who", cv_repeats=3)
    by_rmse = analyze(frame, subject="who", cv_repeats=3, scoring="neg_root_mean_squared_error")
    run, folds = analysis.results.run, by_rmse.results.folds
    assert run.cv_gain.low < 0 < run.cv_rmse_reduction.low
    assert run.cv_rmse_reduction.mean == pytest.approx(np.mean(1 - folds.score / folds.chance))
    assert verdict(analysis) == "ranked"


def test_a_model_that_learned_nothing_does_not_overfit():
    frame = NUMBERS.assign(y=np.arange(160) % 16 == 0)
    fired = {code for code, _ in codes(analyze(frame, scoring="accuracy", cv_repeats=1))}
    assert "no_better_than_chance" in fired
    assert "overfit" not in fired


@pytest.mark.parametrize("model", ["random_forest", "gboost"])
@pytest.mark.parametrize("scoring", ["r2", "neg_mean_absolute_error"])
def test_results_do_not_depend_on_the_targets_unit(model, scoring):
    y, factor = ((NUMBERS.y - 100) / NUMBERS.y.std()).to_numpy(), 2.0**-40
    analysis = analyze(NUMBERS.assign(y=y * factor), model=model, scoring=scoring)
    X, (train, test) = NUMBERS.drop(columns="y"), split(len(y))
    pipeline, expected = fit_and_shuffle(X, y, train, test, model, scoring)
    means = analysis.importance.set_index("feature")["mean"][X.columns]
    assert analysis.results.run.target_scale == 1 / factor
    assert_close(means / (1 if scoring == "r2" else factor), expected.importances_mean)
    assert_close(analysis.predictions.y_pred / factor, pipeline.predict(X.iloc[test]))


def split(rows):
    return train_test_split(np.arange(rows), test_size=0.2, random_state=42)


def test_a_target_of_ordinary_size_is_not_rescaled():
    small = NUMBERS.assign(y=NUMBERS.y / 1e5)
    assert analyze(small, model="gboost").results.run.target_scale == 1


def test_rounding_error_is_not_significant():
    frame = NUMBERS.assign(y=7 * NUMBERS.x1 + NUMBERS.x2)
    exact = {"param": {"alpha": 0}, "scoring": "neg_mean_absolute_error", "cv_repeats": 3}
    analysis = analyze(frame, features="x1,x2,x3,x4", **exact)
    stability = analysis.stability.set_index("feature")
    assert stability.loc[["x3", "x4"], ["mean", "p"]].values.tolist() == [[0, 1], [0, 1]]
    assert analysis.importance["rank"].tolist() == [1, 2, 3, 3]
    assert "×10" not in analysis.summary()


def clouds(rows, columns, classes=2, seed=0):
    rng = np.random.default_rng(seed)
    y = np.arange(rows) % classes
    return (
        pd.DataFrame(rng.normal(size=(rows, columns)) + 2 * rng.normal(size=(classes, columns))[y])
        .round(2)
        .assign(y=y)
    )


def oversampled(frame, count):
    """Made-up rows between each of the class's rows and one of its five nearest neighbours."""
    rng = np.random.default_rng(0)
    X = frame[frame.y == 1].drop(columns="y").to_numpy()
    nearest = np.linalg.norm(X[:, None] - X, axis=2).argsort(axis=1)
    rows = rng.integers(len(X), size=count)
    made = X[rows] + rng.random((count, 1)) * (
        X[nearest[rows, rng.integers(1, 6, count)]] - X[rows]
    )
    return pd.concat([frame, pd.DataFrame(made.round(3)).assign(y=1)]).sample(
        frac=1, random_state=0
    )


@pytest.mark.parametrize(("columns", "count"), [(3, 100), (8, 100), (25, 30)])
def test_an_oversampled_class_gives_no_conclusion(columns, count):
    frame = clouds(300, columns)
    analysis = analyze(oversampled(frame[(frame.y == 0) | (frame.index < 80)], count))
    assert ("leakage", "interpolated") in codes(analysis)
    assert "no conclusion is drawn" in analysis.summary()


@pytest.mark.parametrize("seed", range(5))
def test_measured_rows_are_not_taken_for_oversampled(seed):
    many_classes = clouds(300, 3, classes=12, seed=seed)
    size = np.random.default_rng(seed).normal(size=(200, 1))
    in_line = (clouds(200, 4, seed=seed) / 50 + size).assign(y=np.arange(200) % 2)
    for frame in (many_classes, in_line):
        assert ("leakage", "interpolated") not in codes(analyze(frame, task="classification"))


@pytest.mark.parametrize(("noise", "is_conditional"), [(3, True), (15, False)])
def test_a_second_outcome_makes_the_conclusion_conditional(noise, is_conditional):
    frame = NUMBERS.assign(again=NUMBERS.y + np.random.default_rng(5).normal(0, noise, 160))
    analysis = analyze(frame, cv_repeats=1)
    sentence = "Provided that again was known beforehand and not derived from the target, "
    assert (sentence in analysis.summary()) == is_conditional


def test_blanks_that_lean_to_one_class_make_the_conclusion_conditional():
    frame = make_frame("binary")
    frame.loc[frame.index[frame.y == "yes"][:30], "x3"] = np.nan
    assert "the outcome did not decide whether x3" in analyze(frame, missing="impute").summary()


def test_unrelated_series_give_no_conclusion_in_time_order():
    def has_conclusion(seed):
        walks = np.random.default_rng(seed).normal(size=(100, 4)).cumsum(axis=0)
        frame = pd.DataFrame(walks, columns=list("abcy")).assign(year=range(1900, 2000))
        return verdict(analyze(frame, time="year", cv_repeats=1, repeats=1)) == "ranked"

    assert sum(map(has_conclusion, range(20))) <= 3
    related = NUMBERS.assign(t=range(160), x1=NUMBERS.x1.cumsum())
    related["y"] = related.x1 + NUMBERS.x3 / 20
    assert verdict(analyze(related, features="x1,x2", time="t", cv_repeats=1)) == "ranked"


def test_sites_without_an_id_give_no_conclusion():
    rng = np.random.default_rng(0)
    sites = pd.DataFrame(rng.normal(size=(30, 4)), columns=list("abcy"))
    frame = sites.loc[sites.index.repeat(5)]
    frame = frame.assign(y=frame.y + 0.1 * rng.normal(size=150))
    analysis = analyze(frame, model="knn", param={"n_neighbors": 2}, cv_repeats=1)
    assert analysis.baseline_score > 0.8
    assert (analysis.results.run.folds_by, verdict(analysis)) == ("duplicates", "chance")


@pytest.mark.parametrize("is_ordered", [False, True])
def test_many_codes_are_asked_about_and_scores_are_not(is_ordered):
    frame = clouds(280, 3, classes=14)
    if is_ordered:
        frame = frame.assign(y=pd.qcut(frame[0] + frame[1], 14, labels=False))
        assert analyze(frame).results.run.task == "regression"
        return
    with pytest.raises(permimp.InputError) as caught:
        analyze(frame)
    assert caught.value.suggested == {"task": "classification"}
