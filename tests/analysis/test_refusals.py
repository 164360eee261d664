import numpy as np
import pytest

from permimp import InputError
from tests.samples import analyze, make_frame

NUMBERS, CLASSES = make_frame(), make_frame("binary")
FIRST = NUMBERS.index == 0


@pytest.mark.parametrize(
    ("frame", "options", "words"),
    [
        (NUMBERS, {"target": None}, ["--target"]),
        (NUMBERS[["y"]], {}, ["feature"]),
        (NUMBERS, {"features": "x1,y"}, ["“y”"]),
        (NUMBERS.assign(y=3.5), {}, ["“y”"]),
        (CLASSES.assign(y=np.where(FIRST, "lone", CLASSES.y)), {}, ["“lone” (1 row)"]),
        (CLASSES.assign(y=np.where(CLASSES.index < 2, "pair", CLASSES.y)), {}, ["“pair” (2 rows)"]),
        (NUMBERS.round(), {"task": "classification"}, ["--task regression"]),
        (NUMBERS[:5], {}, ["5 rows", "--test-size"]),
        (NUMBERS, {"test_size": 0.999}, ["--test-size"]),
        (NUMBERS, {"test_size": 20}, ["--test-size", "0.2 for 20%"]),
        (NUMBERS, {"model": "knn", "param": "n_neighbors=200"}, ["200", "128 training rows"]),
        (NUMBERS, {"task": "regression", "scoring": "accuracy"}, ["--scoring accuracy", "r2"]),
        (NUMBERS, {"param": "alpah=1"}, ["alpah", "Ridge", "alpha"]),
        (NUMBERS, {"param": "alpha=-1"}, ["--param", "'alpha'"]),
        (NUMBERS, {"param": "solver=lbfgs"}, ["--param", "lbfgs"]),
        (NUMBERS, {"param": "random_state=1"}, ["--seed"]),
        (
            NUMBERS.assign(x2=np.where(FIRST, 1e39, NUMBERS.x2)),
            {"model": "gboost"},
            ["“x2” in row 2"],
        ),
        (NUMBERS.assign(who=NUMBERS.index % 3), {"subject": "who"}, ["3 subjects", "5"]),
        (NUMBERS.assign(y=FIRST * 2.5), {"task": "regression"}, ["single value"]),
    ],
)
def test_a_refusal_names_the_cause_in_both_languages(frame, options, words):
    with pytest.raises(InputError) as refusal:
        analyze(frame, **options)
    assert all(word in str(refusal.value) for word in words), refusal.value
    assert refusal.value.words("zh") != refusal.value.words("en")


def test_a_hopeless_fit_is_refused_before_it_starts(monkeypatch):
    monkeypatch.setattr("permimp.analysis.trials.fit_model", lambda *_: pytest.fail("it started"))
    with pytest.raises(InputError, match=r"minutes.*--model random_forest.*--allow-slow"):
        analyze(make_frame(rows=200_000, features=20), model="svm")


def test_more_features_than_a_sheet_has_columns_are_refused_only_with_folds(monkeypatch):
    monkeypatch.setattr("permimp.analysis.plan.MOST_FOLD_COLUMNS", 4)
    assert analyze(NUMBERS, group="g=x1,x2").results.groups
    with pytest.raises(InputError, match=r"5 features and groups.*--cv-repeats 0"):
        analyze(NUMBERS, group="g=x1,x2", cv_repeats=1)


def test_all_problems_come_at_once():
    with pytest.raises(InputError) as refusal:
        analyze(NUMBERS, model="knn", param=["n_neighbors=200", "colour=red"])
    assert len(refusal.value.problems) == 2


def test_an_unusual_test_size_runs_with_a_note():
    notes = analyze(NUMBERS, test_size=0.7).results.run.notes
    assert "analysis.note.test_size" in [note.code for note in notes]
