"""Blocks that are given new values get the model's own predictions, by every strategy."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.naive_bayes import GaussianNB

from permimp.engine import replacement
from permimp.engine.replacement import Replacement, predict_replaced
from permimp.engine.workload import Response
from tests.engine.reference import FAMILIES, make_case, make_model, one_thread

SCORING = {Response.VALUE: "r2", Response.LABEL: "accuracy", Response.PROBABILITY: "roc_auc_ovr"}
METHOD = {Response.PROBABILITY: "predict_proba", Response.DECISION: "decision_function"}


def replacements_for(X, blocks):
    """Shared values, more of them than a batch holds, values per row, and an overlapping block."""
    generator = np.random.default_rng(0)

    def drawn(columns, versions, rows):
        return Replacement(
            columns, X[:, columns][generator.integers(len(X), size=(versions, rows))]
        )

    spaced = Replacement(blocks[1], np.linspace(-2, 2, 34).reshape(-1, 1, 1))
    both = blocks[2] + blocks[1]
    return [drawn(blocks[0], 3, 1), spaced, drawn(blocks[2], 2, len(X)), drawn(both, 2, len(X))]


def assert_equals_the_model(model, X, blocks, response, **options):
    replacements = replacements_for(X, blocks)
    found = predict_replaced(
        model, X, replacements, response=response, summarise=lambda it: it, **options
    )
    for versions, it in zip(found, replacements, strict=True):
        for responses, values in zip(versions, it.values, strict=True):
            table = X.copy()
            table[:, it.columns] = values
            with one_thread():
                wanted = getattr(model, METHOD.get(response, "predict"))(table).reshape(len(X), -1)
            if wanted.shape[1] == 2:
                wanted = wanted[:, [options.get("event", 1)]]
            assert_allclose(responses, wanted, rtol=0, atol=1e-9)


@pytest.mark.parametrize("response", SCORING)
@pytest.mark.parametrize("family", FAMILIES)
def test_every_family_gives_its_own_predictions(family, response, use_kernels, monkeypatch):
    use_kernels(True)
    monkeypatch.setattr(replacement, "_by_model", None)
    model = make_model(family, SCORING[response])
    X, _, blocks = make_case(model, "categorical", SCORING[response])
    assert_equals_the_model(model, X, blocks, response, jobs=2)


@pytest.mark.parametrize("kernels", [False, True])
@pytest.mark.parametrize("family", ["forest", "knn"])
def test_ratings_with_ties_for_the_first_of_two_classes(family, kernels, use_kernels):
    use_kernels(kernels)
    model = make_model(family, "accuracy")
    X, _, blocks = make_case(model, "likert", "accuracy", features=16, classes=2)
    assert_equals_the_model(model, X, blocks, Response.PROBABILITY, event=0)


@pytest.mark.parametrize("classes", [2, 3])
def test_decisions_of_a_machine_without_probabilities(classes):
    model = make_model("svm", "accuracy")
    X, _, blocks = make_case(model, "continuous", "accuracy", classes=classes)
    assert_equals_the_model(model, X, blocks, Response.DECISION)


def test_an_unknown_model_is_asked_itself():
    model = GaussianNB()
    X, _, blocks = make_case(model, "continuous", "accuracy")
    assert_equals_the_model(model, X, blocks, Response.PROBABILITY)


def test_little_memory_changes_nothing(monkeypatch):
    monkeypatch.setattr(replacement, "HELD_VALUES", 100)
    model = make_model("linear", "r2")
    X, _, blocks = make_case(model, "continuous", "r2")
    assert_equals_the_model(model, X, blocks, Response.VALUE)
