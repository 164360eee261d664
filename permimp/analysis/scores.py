"""Test metrics, the training score and the chance level."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn import metrics

from permimp.inference.thresholds import ROUNDING, TRAIN_SCORE_ROWS
from permimp.options import Scoring, Task, is_error_scorer, task_of
from permimp.results import METRICS


def shown(scoring: Scoring, score: float) -> float:
    """scikit-learn negates errors so that more is better; people read them positive."""
    return -score + 0.0 if is_error_scorer(scoring) else score


def gain(scoring: Scoring, score: Any, chance: Any) -> Any:
    """How much better than chance a shown score is; exactly 0 where only rounding differs."""
    error = is_error_scorer(scoring)
    lead = chance - score if error else score - chance
    return np.where(np.abs(lead) > ROUNDING * (np.abs(chance) if error else 1), lead, 0.0)


def rmse_reduction(r2: Any, chance_r2: Any) -> Any:
    """The share by which the model's RMSE is below chance's, from the R² of each.

    >>> float(rmse_reduction(0.5, -1.0))
    0.5
    """
    reduction = 1 - np.sqrt((1 - r2) / (1 - chance_r2))
    return np.where(np.abs(reduction) > ROUNDING, reduction, 0.0)


def prediction_metrics(
    task: Task, truth: NDArray[Any], predicted: NDArray[Any]
) -> dict[str, float]:
    if task == "regression":
        measures = (metrics.root_mean_squared_error, metrics.mean_absolute_error, metrics.r2_score)
        values = [measure(truth, predicted) for measure in measures]
    else:
        *by_class, support = metrics.precision_recall_fscore_support(
            truth, predicted, average=None, zero_division=0
        )
        weighted_f1 = np.average(by_class[-1], weights=support)
        values = [np.mean(truth == predicted), *np.mean(by_class, axis=1), weighted_f1]
    return dict(zip(METRICS[task], map(float, values), strict=True))


def training_score(model: Any, scoring: Scoring, X: NDArray[np.float64], y: NDArray[Any]) -> float:
    """On rows spread evenly over the target's values; R² for any regression."""
    rows = np.argsort(y, kind="stable")[:: -(-len(y) // TRAIN_SCORE_ROWS)]
    if task_of(scoring) == "regression":
        scoring = "r2"
    else:
        rows = np.union1d(rows, np.unique(y, return_index=True)[1])
    return float(metrics.get_scorer(scoring)(model, X[rows], y[rows]))


def chance_score(scoring: Scoring, train: NDArray[Any], test: NDArray[Any]) -> float:
    """The shown score of the best guess that uses no feature."""
    if scoring == "roc_auc_ovr":
        return 0.5
    if scoring == "neg_mean_absolute_error":
        return float(np.abs(test - np.median(train)).mean())
    if task_of(scoring) == "regression":
        squares = np.mean((test - train.mean()) ** 2)
        return float(1 - squares / test.var() if scoring == "r2" else np.sqrt(squares))
    shares = np.bincount(train) / len(train)
    hits = float(np.mean(test == shares.argmax()))
    if scoring == "accuracy":
        return hits
    # Under macro F1, guessing in proportion always beats naming the majority.
    if scoring == "f1_macro":
        return 1 / len(shares)
    return max(hits * 2 * hits / (1 + hits), float(shares @ shares))
