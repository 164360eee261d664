"""A scorer as scikit-learn computes it."""

from typing import Any

from permimp.scorers import Scorer


def signed_score(scorer: Scorer, model: Any, X: Any, y: Any) -> float:
    """More is always better. Unlike `get_scorer(name)`, this knows which class is the event."""
    from sklearn import metrics

    score = metrics.get_scorer(scorer.name)
    if scorer.event == 0:
        responses = ("decision_function", "predict_proba")
        metric = getattr(metrics, f"{scorer.name}_score")
        score = metrics.make_scorer(metric, response_method=responses, pos_label=0)
    return float(score(model, X, y))
