import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import get_scorer

from permimp.engine.replaced_scores import score_replaced
from permimp.engine.replacement import Replacement
from permimp.engine.scoring import FAST_SCORERS
from permimp.engine.workload import Response

CASES = [
    (name, classes)
    for name, scorer in FAST_SCORERS.items()
    for classes in ([0] if scorer.response is Response.VALUE else [2, 3])
    if (name, classes) != ("roc_auc", 3)
]


@pytest.mark.parametrize(("scoring", "classes"), [*CASES, ("explained_variance", 0)])
def test_scores_are_scikit_learns(scoring, classes):
    """Rows repeat, so that ranks tie."""
    generator = np.random.default_rng(0)
    X = generator.integers(3, size=(60, 3)) / 7
    y = X.sum(axis=1) + 0.2 * generator.normal(size=60)
    y = y.argsort().argsort() * classes // 60 if classes else y
    model = (LogisticRegression(C=100) if classes else Ridge()).fit(X, y)
    values = generator.integers(3, size=(2, 60, 2)) / 7
    (found,) = score_replaced(model, X, y, [Replacement([2, 0], values)], scoring=scoring)
    tables = (np.column_stack([it[:, 1], X[:, 1], it[:, 0]]) for it in values)
    assert found == pytest.approx([get_scorer(scoring)(model, it, y) for it in tables], abs=1e-9)
