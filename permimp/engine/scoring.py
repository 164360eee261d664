"""The fast scorers, which score all blocks and lanes at once.

Each is one entry of `FAST_SCORERS`. A scorer that is not there takes the general path.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import is_classifier

from permimp.engine import auc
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


@dataclass(frozen=True)
class RankScorer:
    """The mean over the classes of a score that depends on the order of their probabilities."""

    response: Response
    score_lines: Callable[[Floats, auc.Flags, float], tuple[Floats, auc.Flags]]
    """Scores one class against the rest, as `auc.areas` does."""


FastScorer = SumScorer | RankScorer


def suits(scorer: FastScorer, model: Any) -> bool:
    """Whether the model gives this scorer's response in the usual form."""
    if scorer.response is Response.VALUE:
        return not is_classifier(model)
    classes = getattr(model, "classes_", None)
    if not (is_classifier(model) and isinstance(classes, np.ndarray)):
        return False
    if not np.array_equal(classes, np.unique(classes)):
        return False
    return scorer.response is Response.LABEL or hasattr(model, "predict_proba")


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


def _mean(y: Array, sums: Array) -> Floats:
    return np.asarray(sums / len(y))


def _negative_mean(y: Array, sums: Array) -> Floats:
    return -_mean(y, sums)


def _negative_root_mean(y: Array, sums: Array) -> Floats:
    return -np.sqrt(_mean(y, sums))


FAST_SCORERS: dict[str, FastScorer] = {
    "r2": SumScorer(Response.VALUE, _squared_errors, _r2),
    "neg_mean_squared_error": SumScorer(Response.VALUE, _squared_errors, _negative_mean),
    "neg_root_mean_squared_error": SumScorer(Response.VALUE, _squared_errors, _negative_root_mean),
    "neg_mean_absolute_error": SumScorer(Response.VALUE, _absolute_errors, _negative_mean),
    "accuracy": SumScorer(Response.LABEL, _hits, _mean),
    "balanced_accuracy": SumScorer(Response.LABEL, _class_counts, _balanced_accuracy),
    "f1_macro": SumScorer(Response.LABEL, _class_counts, _f1_macro),
    "f1_weighted": SumScorer(Response.LABEL, _class_counts, _f1_weighted),
    "roc_auc_ovr": RankScorer(Response.PROBABILITY, auc.areas),
}
"""By scikit-learn's names."""
