"""The Metrics sheet and the training score."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn import metrics

from permimp.fitting.fit import Fit
from permimp.fitting.scoring import signed_score
from permimp.inference.thresholds import TRAIN_SCORE_ROWS
from permimp.results import METRICS
from permimp.scorers.r2 import R2
from permimp.task import Task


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


def training_score(fit: Fit) -> float:
    """On rows spread evenly over the target's values; R² for any regression."""
    y, scorer = fit.y_train * fit.target_scale, fit.recipe.scorer
    rows = np.argsort(y, kind="stable")[:: -(-len(y) // TRAIN_SCORE_ROWS)]
    if scorer.task == "regression":
        scorer = R2
    else:
        rows = np.union1d(rows, np.unique(y, return_index=True)[1])
    return scorer.display_score(signed_score(scorer, fit.model, fit.train[rows], y[rows]))
