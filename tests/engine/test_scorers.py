"""What is peculiar to a scorer: its response, its event, ties, clipping and precision."""

from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest
from sklearn import linear_model, metrics, svm

from permimp.engine import ranks, single_precision
from permimp.engine.predictor import UnusualResponse
from tests.engine.reference import (
    FAMILIES,
    assert_close,
    assert_exact,
    expected,
    make_case,
    make_model,
    measure,
)

AP = "average_precision"


def test_rankings_of_tied_signed_and_extreme_values():
    generator = np.random.default_rng(0)
    pool = np.array([-1e9, -2.0, -1e-200, -0.0, 0.0, 1e-200, 0.3, np.nextafter(0.3, 1), 1.0, 7e8])
    lines, positive = generator.choice(pool, (20, 15)), np.arange(15) % 3 == 0
    ranking = ranks.exact_ranking(lines, positive)
    assert_close(ranks.roc_areas(ranking), [metrics.roc_auc_score(positive, v) for v in lines])
    wanted = [metrics.average_precision_score(positive, line) for line in lines]
    assert_close(ranks.average_precisions(ranking), wanted)


@pytest.mark.parametrize("scoring", ["roc_auc", AP])
def test_lines_too_long_for_short_keys(scoring):
    generator = np.random.default_rng(0)
    X = generator.normal(size=(70_001, 2))
    y = (X[:, 0] + generator.normal(size=len(X)) > 1).astype(int)
    X[:40] = 0.3
    model = linear_model.LogisticRegression().fit(X[:999], y[:999])
    assert_close(
        measure(model, X, y, [[1]], scoring, 1).values, expected(model, X, y, [[1]], scoring, 1)[1]
    )


@pytest.mark.parametrize(("scoring", "positive"), [(AP, 0), (AP, 1), ("roc_auc", None)])
@pytest.mark.parametrize("family", [*FAMILIES, "calibrated svm"])
def test_either_class_as_the_event(use_kernels, family, scoring, positive):
    settings = {"min_samples_leaf": 3} if family == "forest" else {}
    model = make_model(family.split()[-1], "roc_auc_ovr" if " " in family else AP, **settings)
    X, y, blocks = make_case(model, "likert", AP, features=4, classes=2)
    assert_exact(use_kernels, model, X, y, blocks[:2], scoring, 2, positive=positive)


@pytest.mark.parametrize("positive", ["no", "yes"])
@pytest.mark.parametrize("rows", [slice(None), slice(2)], ids=["both classes", "one class"])
@pytest.mark.filterwarnings("ignore:No positive class")
def test_an_event_that_is_text(use_kernels, positive, rows):
    X = np.random.default_rng(0).normal(size=(40, 2))
    y = np.array(["no", "no", "yes", "no"] * 10)
    model = linear_model.LogisticRegression().fit(X, y)
    assert_exact(use_kernels, model, X[rows], y[rows], [[0]], AP, 2, positive=positive)


def test_an_event_that_is_no_class_is_refused():
    model = linear_model.LogisticRegression()
    with pytest.raises(ValueError, match="pos_label=7 is not a valid label"):
        measure(model, *make_case(model, "likert", AP, classes=2), AP, positive=7)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("scoring", ["roc_auc_ovr", AP, "neg_log_loss"])
def test_probabilities_that_round_to_zero_and_one(use_kernels, scoring, classes):
    model = linear_model.LogisticRegression()
    X, y, blocks = make_case(model, "continuous", scoring, classes=classes)
    model.coef_ *= 60
    assert_exact(use_kernels, model, X, y, blocks[:2], scoring)


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("scoring", ["roc_auc_ovr", "roc_auc", AP])
def test_a_few_copies_that_round_by_their_place(use_kernels, scoring, order):
    generator = np.random.default_rng(0)
    X, y = generator.integers(1, 6, (403, 19)) / 0.7, generator.integers(0, 2, 403)
    X[[0, 5, 200, 400, 401, 402]], y[[0, 5, 200, 400, 401, 402]] = X[0], [0, 1, 0, 1, 0, 1]
    model = linear_model.LogisticRegression(max_iter=999).fit(X, y)
    assert_exact(use_kernels, model, X.copy(order), y, [[0], [1], [18]], scoring, 8)


@pytest.mark.parametrize("settings", [{"decision_function_shape": "ovo"}, {"break_ties": True}])
def test_other_decisions_of_a_machine(use_kernels, settings):
    model = svm.SVC(**settings)
    X, y, blocks = make_case(model, "continuous", AP)
    assert_exact(use_kernels, model, X, y, blocks[:1], AP, 2)


def test_matthews_is_zero_for_a_model_that_names_one_class():
    model = svm.LinearSVC(penalty="l1", C=1e-9)
    found = measure(model, *make_case(model, "continuous", AP), "matthews_corrcoef")
    assert found.baseline == 0
    assert not found.values.any()


def test_a_single_precision_score_that_rounds_otherwise_is_not_imitated():
    rarely_off = partial(
        single_precision._log_loss, lambda p: np.log(p * 3) - np.log(np.float32(3))
    )
    scorer = single_precision.SinglePrecision("log_loss", (rarely_off,))
    y = np.array([0, 1])
    workload = SimpleNamespace(y=y, positives=y[None] == 1, n_classes=2, truth_type=np.int64)
    lines = np.full((1, 1, 2), 0.5, np.float32)
    with pytest.raises(UnusualResponse):
        scorer.scores(workload, lines)
    assert single_precision.LOG_LOSS.scores(workload, lines) == pytest.approx(np.log(0.5))
