"""The fast scorers, which score all blocks and lanes at once.

Each is one entry of `FAST_SCORERS`. A scorer that is not there takes the general path.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import is_classifier

from permimp.engine import ranks, single_precision
from permimp.engine.workload import Array, Floats, Response


@dataclass(frozen=True)
class SumScorer:
    """A score that comes from sums over the rows, so that no tile has to be kept.

    The mean absolute error of two rows, in one block and two lanes:

    >>> scorer, y = FAST_SCORERS["neg_mean_absolute_error"], np.array([10.0, 20.0])
    >>> residuals = np.array([[[1.0, 4.0]], [[-1.0, 2.0]]])
    >>> scorer.finish(y, scorer.tally(y, residuals, 0))
    array([[-1., -3.]])
    """

    response: Response
    tally: Callable[[Array, Array, int], Array]
    """Sums of shape (..., blocks, lanes), from some rows' truth, their cells' responses and the
    number of classes. Values come as residuals. It may overwrite the responses."""
    finish: Callable[[Array, Array], Floats]
    """Scores of shape (blocks, lanes), from the whole truth and the sum of the tallies."""
    single: single_precision.SinglePrecision | None = None
    """Takes over where scikit-learn would compute in float32."""


@dataclass(frozen=True)
class RankScorer:
    """The mean over the classes of a score that depends on the order of the rows."""

    response: Response
    """A model without decisions is asked for probabilities instead."""
    score: Callable[[ranks.RankedLabels], Floats]
    """Scores one class against the rest."""
    matters: ranks.Matters
    single: single_precision.SinglePrecision | None = None


FastScorer = SumScorer | RankScorer


def response_for(scorer: FastScorer, model: Any) -> Response:
    if scorer.response is Response.DECISION and not hasattr(model, "decision_function"):
        return Response.PROBABILITY
    return scorer.response


def suits(scoring: str, model: Any, y: Array, positive: Any = None) -> bool:
    """Whether this is a fast scorer, and the model and the truth are of the usual form for it.

    For anything else, scikit-learn's own scorer knows the answer or the error.
    """
    if scoring not in FAST_SCORERS:
        return False
    response = response_for(FAST_SCORERS[scoring], model)
    if response is Response.VALUE:
        return not is_classifier(model)
    classes = getattr(model, "classes_", None)
    if not (is_classifier(model) and isinstance(classes, np.ndarray)):
        return False
    if not np.array_equal(classes, np.unique(classes)):
        return False
    if response is Response.LABEL:
        return True
    if response is Response.PROBABILITY and not hasattr(model, "predict_proba"):
        return False
    if len(classes) < 2 or set(y.tolist()) != set(classes.tolist()):
        return False
    if len(classes) > 2:
        return scoring != "roc_auc"
    if scoring == "average_precision":
        return (1 if positive is None else positive) in classes.tolist()
    return scoring != "neg_brier_score" or classes.dtype.kind not in "OUS"


def event_for(scoring: str, model: Any, positive: Any) -> int:
    """Of two classes, the code of the scored one. Only average precision tells them apart."""
    if scoring == "average_precision" and len(model.classes_) == 2:
        return int(model.classes_.tolist().index(1 if positive is None else positive))
    return 1


def _row_sums(values: Array) -> Array:
    """BLAS is quicker where each lane lies apart, and rounds equally aligned lanes alike."""
    by_lane = values.transpose(2, 0, 1)
    if by_lane.flags.c_contiguous and by_lane.strides[0] % 64 == 0:
        return np.asarray((np.ones(len(values)) @ by_lane).T)
    return np.asarray(values.sum(axis=0))


def _squared_errors(y: Array, residuals: Array, n_classes: int) -> Array:
    return _row_sums(np.square(residuals, out=residuals))


def _absolute_errors(y: Array, residuals: Array, n_classes: int) -> Array:
    return _row_sums(np.abs(residuals, out=residuals))


def _brier_errors(y: Array, probabilities: Array, n_classes: int) -> Array:
    """Of two classes, the first has the second's error, and scikit-learn halves their sum."""
    labels = [1] if n_classes == 2 else range(n_classes)
    sums = []
    for output, label in enumerate(labels):
        errors = probabilities[..., output]
        errors -= (y == label)[:, None, None].astype(np.float64)
        sums.append(_squared_errors(y, errors, 0))
    return np.asarray(sum(sums))


def _log_likelihoods(y: Array, probabilities: Array, n_classes: int) -> Array:
    if n_classes == 2:
        own = probabilities[..., 0]
        own -= (y == 0)[:, None, None].astype(np.float64)
        np.abs(own, out=own)
    else:
        own = probabilities[np.arange(len(y)), :, :, y]
    least = np.finfo(np.float64).eps
    return _row_sums(np.log(np.clip(own, least, 1 - least, out=own), out=own))


def _r2(y: Array, errors: Array) -> Floats:
    spread = np.square(y - y.mean()).sum()
    return np.asarray(1 - errors / spread if spread else errors == 0, np.float64)


def _count(flags: Array) -> Array:
    """Count along the rows in the narrowest integers, which numpy adds fastest."""
    narrow = np.min_scalar_type(len(flags))
    return np.asarray(flags.view(np.uint8).sum(axis=0, dtype=narrow), np.intp)


def _hits(y: Array, predicted: Array, n_classes: int) -> Array:
    return _count(predicted == y[:, None, None])


def _class_counts(y: Array, predicted: Array, n_classes: int) -> Array:
    """Shape (2, classes, blocks, lanes): how often a class is predicted, and rightly so."""
    called = [predicted == label for label in range(n_classes)]
    right = [_count(flags[y == label]) for label, flags in enumerate(called)]
    return np.array([[_count(flags) for flags in called], right])


def _support(y: Array, counts: Array) -> Array:
    return np.bincount(y, minlength=counts.shape[1])[:, None, None]


def _f1(y: Array, counts: Array) -> Floats:
    called, right = counts
    return np.asarray(2 * right / np.maximum(called + _support(y, counts), 1))


def _f1_macro(y: Array, counts: Array) -> Floats:
    """The mean over the classes that occur in the truth or in the predictions."""
    present = counts[0] + _support(y, counts) > 0
    return np.asarray(_f1(y, counts).sum(axis=0) / present.sum(axis=0))


def _f1_weighted(y: Array, counts: Array) -> Floats:
    return np.asarray((_f1(y, counts) * _support(y, counts)).sum(axis=0) / len(y))


def _balanced_accuracy(y: Array, counts: Array) -> Floats:
    support = _support(y, counts)
    return np.asarray((counts[1] / np.maximum(support, 1)).sum(axis=0) / np.count_nonzero(support))


def _matthews(y: Array, counts: Array) -> Floats:
    """Zero where the truth or the predictions have one class only."""
    called, support, n = counts[0].astype(np.float64), _support(y, counts), float(len(y))
    covariance = counts[1].sum(axis=0) * n - (called * support).sum(axis=0)
    variances = (n * n - np.square(called).sum(axis=0)) * (n * n - np.square(support).sum())
    return np.where(variances > 0, covariance / np.sqrt(np.maximum(variances, 1)), 0.0)


def _mean(y: Array, sums: Array) -> Floats:
    return np.asarray(sums / len(y))


def _negative_mean(y: Array, sums: Array) -> Floats:
    return -_mean(y, sums)


def _negative_root_mean(y: Array, sums: Array) -> Floats:
    return -np.sqrt(_mean(y, sums))


FAST_SCORERS: dict[str, FastScorer] = {
    "r2": SumScorer(Response.VALUE, _squared_errors, _r2, single_precision.R2),
    "neg_mean_squared_error": SumScorer(
        Response.VALUE, _squared_errors, _negative_mean, single_precision.SQUARED_ERROR
    ),
    "neg_root_mean_squared_error": SumScorer(
        Response.VALUE, _squared_errors, _negative_root_mean, single_precision.ROOT_SQUARED_ERROR
    ),
    "neg_mean_absolute_error": SumScorer(
        Response.VALUE, _absolute_errors, _negative_mean, single_precision.ABSOLUTE_ERROR
    ),
    "accuracy": SumScorer(Response.LABEL, _hits, _mean),
    "balanced_accuracy": SumScorer(Response.LABEL, _class_counts, _balanced_accuracy),
    "f1_macro": SumScorer(Response.LABEL, _class_counts, _f1_macro),
    "f1_weighted": SumScorer(Response.LABEL, _class_counts, _f1_weighted),
    "matthews_corrcoef": SumScorer(Response.LABEL, _class_counts, _matthews),
    "neg_brier_score": SumScorer(
        Response.PROBABILITY, _brier_errors, _negative_mean, single_precision.BRIER
    ),
    "neg_log_loss": SumScorer(
        Response.PROBABILITY, _log_likelihoods, _mean, single_precision.LOG_LOSS
    ),
    "roc_auc_ovr": RankScorer(Response.PROBABILITY, ranks.roc_areas, np.not_equal),
    "roc_auc": RankScorer(Response.DECISION, ranks.roc_areas, np.not_equal),
    "average_precision": RankScorer(
        Response.DECISION,
        ranks.average_precisions,
        np.logical_or,
        single_precision.AVERAGE_PRECISION,
    ),
}
"""By scikit-learn's names."""
