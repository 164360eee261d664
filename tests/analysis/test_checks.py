from typing import get_args

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris

from permimp.results import CheckCode
from tests.samples import analyze, codes, make_frame

ROWS = 160
NOISE = np.random.default_rng(9).normal(size=ROWS)
NUMBERS, CLASSES = make_frame(), make_frame("binary")
DAYS = pd.date_range("2020-01-01", periods=ROWS)
PEOPLE = [f"P{row // 4}" for row in range(ROWS)]
INDEPENDENT = {"independent": True}
LATE = NUMBERS.index >= 120
REVERSED_LATER = NUMBERS.assign(late=LATE * 1, y=NUMBERS.y.mask(LATE, 200 - NUMBERS.y))

FIRING = [
    ("identifier", "left_out", NUMBERS.assign(ID=range(1, ROWS + 1)), {}),
    ("identifier", "kept", NUMBERS.assign(ID=range(1, ROWS + 1)), {"features": "x1,ID"}),
    ("constant", "left_out", NUMBERS.assign(site=7), {}),
    ("constant", "kept", NUMBERS.assign(site=7), {"features": "x1,site"}),
    ("leakage", "copy_left_out", NUMBERS.assign(copy=NUMBERS.y), {}),
    ("leakage", "sum_kept", NUMBERS.assign(y=NUMBERS.x1 + NUMBERS.x2), {"features": "x1,x2"}),
    ("leakage", "separates", CLASSES.assign(dose=NOISE + 20 * (CLASSES.y == "yes")), {}),
    ("duplicates", "rows", pd.concat([NUMBERS, NUMBERS[:20]]), {}),
    ("repeated_subjects", "declared", NUMBERS.assign(patient_id=PEOPLE), INDEPENDENT),
    ("repeated_subjects", "over_time", NUMBERS.assign(id=PEOPLE, day=DAYS), {"time": "day"}),
    ("time_order", "declared", NUMBERS.sort_values("y").assign(day=DAYS), INDEPENDENT),
    ("correlated", "cluster", NUMBERS.assign(twin=-np.exp(NUMBERS.x3 / 9 + NOISE / 9)), {}),
    ("imbalance", "classes", CLASSES.assign(y=np.where(NUMBERS.y > 127, "a", "b")), {}),
    ("small_sample", "test", NUMBERS[:140], {}),
    ("small_sample", "class", CLASSES.assign(y=np.where(NUMBERS.y > 127, "a", "b")), {}),
    ("no_better_than_chance", "interval", NUMBERS.assign(y=NOISE), {"cv_repeats": 1}),
    ("no_better_than_chance", "score", NUMBERS.assign(y=NOISE), {"model": "knn"}),
    ("overfit", "train", CLASSES.assign(y=NOISE > 0), {"model": "gboost", "cv_repeats": 1}),
    ("test_set", "no_skill", REVERSED_LATER, {"test_where": "late=1", "cv_repeats": 1}),
    ("not_converged", "fit", CLASSES, {"param": {"max_iter": 2}}),
    ("not_converged", "fit", CLASSES, {"model": "svm", "param": {"max_iter": 2}}),
]


def test_every_code_has_a_case():
    assert {case[0] for case in FIRING} == set(get_args(CheckCode))


@pytest.mark.parametrize(("code", "kind", "frame", "options"), FIRING)
def test_a_check_fires_and_has_words(code, kind, frame, options):
    analysis = analyze(frame, **options)
    assert (code, kind) in codes(analysis)
    for check in analysis.checks:
        assert check.message.words("en") != check.message.words("zh")


@pytest.mark.parametrize("model", ["linear", "svm"])
@pytest.mark.parametrize("kind", ["regression", "binary", "multiclass"])
def test_no_check_fires_on_sound_data(kind, model):
    assert analyze(make_frame(kind), model=model, cv_repeats=1).checks == ()


def test_the_duplicates_of_a_coarse_scale_are_no_finding():
    frame = pd.DataFrame(np.random.default_rng(0).integers(1, 6, (400, 3)), columns=list("aby"))
    assert frame.duplicated().sum() > 200
    assert not analyze(frame).results.fired("duplicates")


def test_iris_has_neither_duplicates_to_speak_of_nor_leakage():
    analysis = analyze(load_iris(as_frame=True).frame, target="target")
    assert {check.code for check in analysis.checks} == {"correlated"}


def test_dates_in_no_order_and_a_declared_subject_are_no_findings():
    frame = NUMBERS.assign(day=DAYS, patient_id=PEOPLE)
    fired = {check.code for check in analyze(frame, subject="patient_id").checks}
    assert not fired & {"time_order", "repeated_subjects"}


def test_a_model_that_only_names_the_majority_does_not_beat_chance():
    options = {"scoring": "f1_weighted", "model": "svm", "param": {"C": 1e-9}, "cv_repeats": 3}
    frame = CLASSES.assign(y=np.where(NUMBERS.y > 127, "a", "b"))
    assert ("no_better_than_chance", "interval") in codes(analyze(frame, **options))


def test_clusters_use_complete_linkage():
    # b is close to both, but a and c are not close to each other.
    a, step, other = np.random.default_rng(3).normal(size=(3, ROWS))
    frame = NUMBERS[["y"]].assign(a=a, b=a + 0.45 * step, c=a + 0.9 * step + 0.3 * other)
    rho = frame.corr("spearman")
    assert min(rho.a.b, rho.b.c) > 0.8 > rho.a.c
    closest = ("a", "b") if rho.a.b > rho.b.c else ("b", "c")
    assert [group.members for group in analyze(frame).results.groups] == [closest]
