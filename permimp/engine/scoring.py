"""Scorers that add up over rows, for all blocks and lanes at once."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from permimp.engine.workload import Array, Floats, Response


@dataclass(frozen=True)
class Scorer:
    response: Response
    tally: Callable[[Array, Array], Array]
    """Sums for some rows, from their truth and their labels or residuals, which it overwrites."""
    finish: Callable[[Array, Array], Floats]
    """Scores, from the whole truth and the sum of the tallies."""


def _row_sums(values: Array) -> Array:
    """BLAS is quicker where each lane lies apart, and rounds equally aligned lanes alike."""
    by_lane = values.transpose(2, 0, 1)
    if by_lane.flags.c_contiguous and by_lane.strides[0] % 64 == 0:
        return np.asarray((np.ones(len(values)) @ by_lane).T)
    return np.asarray(values.sum(axis=0))


def _squared_errors(_: Array, residuals: Array) -> Array:
    return _row_sums(np.square(residuals, out=residuals))


def _absolute_errors(_: Array, residuals: Array) -> Array:
    return _row_sums(np.abs(residuals, out=residuals))


def _r2(y: Array, errors: Array) -> Floats:
    spread = np.square(y - y.mean()).sum()
    return np.asarray(1 - errors / spread if spread else errors == 0, np.float64)


def _count(flags: Array) -> Array:
    """Count along the rows in the narrowest integers, which numpy adds fastest."""
    narrow = np.min_scalar_type(len(flags))
    return np.asarray(flags.view(np.uint8).sum(axis=0, dtype=narrow), np.intp)


def _hits(y: Array, predicted: Array) -> Array:
    return _count(predicted == y[:, None, None])


def _class_counts(n_classes: int) -> Callable[[Array, Array], Array]:
    def tally(y: Array, predicted: Array) -> Array:
        """Shape (2, classes, blocks, lanes): how often a class is predicted, and rightly so."""
        called = [predicted == label for label in range(n_classes)]
        right = [_count(flags[y == label]) for label, flags in enumerate(called)]
        return np.array([[_count(flags) for flags in called], right])

    return tally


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


def additive_scorers(n_classes: int) -> dict[str, Scorer]:
    """The scorers by scikit-learn's names, for labels coded below `n_classes`."""
    value, label, counts = Response.VALUE, Response.LABEL, _class_counts(n_classes)
    return {
        "r2": Scorer(value, _squared_errors, _r2),
        "neg_mean_squared_error": Scorer(value, _squared_errors, lambda y, s: -s / len(y)),
        "neg_root_mean_squared_error": Scorer(
            value, _squared_errors, lambda y, s: -np.sqrt(s / len(y))
        ),
        "neg_mean_absolute_error": Scorer(value, _absolute_errors, lambda y, s: -s / len(y)),
        "accuracy": Scorer(label, _hits, lambda y, s: s / len(y)),
        "balanced_accuracy": Scorer(label, counts, _balanced_accuracy),
        "f1_macro": Scorer(label, counts, _f1_macro),
        "f1_weighted": Scorer(label, counts, _f1_weighted),
    }


AUC = "roc_auc_ovr"
RESPONSES = {name: scorer.response for name, scorer in additive_scorers(0).items()} | {
    AUC: Response.PROBABILITY
}
