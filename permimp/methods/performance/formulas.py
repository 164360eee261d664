"""Each metric as a function of how often each row counts, so that resamples need no loop.

`weights` is (rows, samples), and each function gives one value per sample: NaN where it is
undefined. A single column of ones gives scikit-learn's value.

>>> found = Predictions(np.array([1.0, 2.0, 4.0]), np.array([1.0, 3.0, 1.0]))
>>> mae(found, np.array([[1.0, 3.0], [1.0, 0.0], [1.0, 0.0]])).round(2)
array([1.33, 0.  ])
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from permimp.fitting.preparation import Floats
from permimp.methods.performance.predictions import Predictions


def ratio(part: Any, whole: Any) -> Floats:
    return np.asarray(part / np.where(whole > 0, whole, np.nan))


def _mean(values: NDArray[Any], weights: Floats) -> Floats:
    return ratio(values @ weights, weights.sum(axis=0))


def rmse(found: Predictions, weights: Floats) -> Floats:
    return np.sqrt(_mean((found.truth - found.predicted) ** 2, weights))


def mae(found: Predictions, weights: Floats) -> Floats:
    return _mean(np.abs(found.truth - found.predicted), weights)


def r2(found: Predictions, weights: Floats) -> Floats:
    centred = found.truth - found.truth.mean()
    squares = _mean(centred**2, weights)
    variance = squares - _mean(centred, weights) ** 2
    # All that rounding leaves of a constant target.
    variance[variance < 1e-10 * squares] = 0
    return 1 - ratio(rmse(found, weights) ** 2, variance)


def _by_class(found: Predictions, weights: Floats) -> tuple[Floats, Floats, Floats]:
    """The rows that are of each class, are called it, and both; each is (classes, samples)."""
    codes = np.arange(found.classes)[:, None]
    observed, calls = found.truth == codes, found.predicted == codes
    return observed @ weights, calls @ weights, (observed & calls) @ weights


def _mean_where_defined(values: Floats) -> Floats:
    return ratio(np.nansum(values, axis=0), np.isfinite(values).sum(axis=0))


def share_right(found: Predictions, weights: Floats, among: NDArray[np.bool_]) -> Floats:
    return ratio((among & (found.truth == found.predicted)) @ weights, among @ weights)


def balanced_accuracy(found: Predictions, weights: Floats) -> Floats:
    observed, _, right = _by_class(found, weights)
    return _mean_where_defined(ratio(right, observed))


def f1_macro(found: Predictions, weights: Floats) -> Floats:
    observed, calls, right = _by_class(found, weights)
    return _mean_where_defined(ratio(2 * right, observed + calls))


def mcc(found: Predictions, weights: Floats) -> Floats:
    """By convention 0 where only one class is observed, or called."""
    observed, calls, right = _by_class(found, weights)
    rows = observed.sum(axis=0)
    covariance = right.sum(axis=0) * rows - (observed * calls).sum(axis=0)
    spreads = (rows**2 - (observed**2).sum(axis=0)) * (rows**2 - (calls**2).sum(axis=0))
    return np.nan_to_num(ratio(covariance, np.sqrt(spreads)))


def brier(found: Predictions, weights: Floats) -> Floats:
    squares = sum(((found.truth == c) - found.score_of(c)) ** 2 for c in range(found.classes))
    return _mean(np.asarray(squares), weights) / (2 if found.classes == 2 else 1)


def _weight_below(
    scores: Floats, weights: Floats, limits: Floats, *sides: Any
) -> tuple[Floats, ...]:
    """The weight of the scores under ("left") or up to ("right") each limit; then that of all."""
    order = np.argsort(scores)
    sums = np.zeros((len(scores) + 1, weights.shape[1]))
    np.cumsum(weights[order], axis=0, out=sums[1:])
    return *(sums[np.searchsorted(scores[order], limits, side)] for side in sides), sums[-1]


def auc_of(scores: Floats, is_event: NDArray[np.bool_], weights: Floats) -> Floats:
    """The chance that an event scores above another row; a tie counts half."""
    events = weights[is_event]
    under, up_to, others = _weight_below(
        scores[~is_event], weights[~is_event], scores[is_event], "left", "right"
    )
    return ratio((events * (under + up_to)).sum(axis=0), 2 * events.sum(axis=0) * others)


def roc_auc(found: Predictions, weights: Floats) -> Floats:
    """A resample may lack one of many classes, but the rows themselves must have them all."""
    if len(np.unique(found.truth)) < found.classes:
        return np.full(weights.shape[1], np.nan)
    codes = [1] if found.classes == 2 else range(found.classes)
    areas = [auc_of(found.score_of(code), found.truth == code, weights) for code in codes]
    return _mean_where_defined(np.array(areas))


def average_precision(found: Predictions, weights: Floats) -> Floats:
    scores, events = found.score_of(found.event), weights[found.is_event]
    limits = scores[found.is_event]
    missed, all_events = _weight_below(limits, events, limits, "left")
    passed_over, rows = _weight_below(scores, weights, limits, "left")
    precision = ratio(all_events - missed, rows - passed_over)
    return ratio(np.nansum(events * precision, axis=0), all_events)
