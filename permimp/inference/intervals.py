"""Intervals, p-values and rank ranges from per-fold values, shaped (repetitions, folds, n)."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtr, stdtrit

from permimp.inference.ranking import competition_ranks
from permimp.inference.thresholds import ALPHA
from permimp.results import Estimate, Stability
from permimp.rounding import ROUNDING

Floats = NDArray[np.float64]


def corrected_t(values: Floats) -> tuple[Floats, Floats, Floats, Floats]:
    """Mean, interval low, interval high and one-sided p, with Nadeau and Bengio's correction.

    Repetitions reuse the same rows, so they add degrees of freedom but do not shrink the error.
    """
    repetitions, folds = values.shape[:2]
    mean = values.mean(axis=(0, 1))
    error = np.sqrt((1 / folds + 1 / (folds - 1)) * values.var(axis=1, ddof=1).mean(axis=0))
    freedom = repetitions * (folds - 1)
    margin = stdtrit(freedom, 1 - ALPHA / 2) * error
    t = np.divide(mean, error, out=np.where(mean > 0, np.inf, -np.inf), where=error > 0)
    return mean, mean - margin, mean + margin, stdtr(freedom, -t)


def bands(values: Floats, *, in_time_order: bool) -> tuple[Floats, Floats, Floats]:
    """Each quantity's mean, low and high: its interval, or its range over folds in time order."""
    if in_time_order:
        return values.mean(axis=(0, 1)), values.min(axis=(0, 1)), values.max(axis=(0, 1))
    return corrected_t(values)[:3]


def jackknife_margin(values: Floats) -> float:
    """Half the 95% interval of a property of the models themselves, shaped (repetitions, folds).

    Each model lacks only one fold's rows, so the models differ far less than those of new samples
    would. The jackknife scales their spread up by as much.
    """
    repetitions, folds = values.shape
    error = np.sqrt((folds - 1) * values.var(axis=1).mean())
    return float(stdtrit(repetitions * (folds - 1), 1 - ALPHA / 2) * error)


def ahead_of(values: Floats, one: int) -> NDArray[np.bool_]:
    """For each quantity, whether the interval of `one`'s lead over it lies above 0."""
    return corrected_t(values[..., [one]] - values)[1] > 0


def _rank_ranges(values: Floats) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The best and worst ranks. One row of comparisons at a time, to hold no square of them."""
    count = values.shape[2]
    best, worst = np.ones(count, dtype=np.intp), np.full(count, count)
    for one in range(count):
        behind = ahead_of(values, one)
        best += behind
        worst[one] -= behind.sum()
    return best, worst


def estimate(values: Floats, *, in_time_order: bool) -> Estimate:
    """Summarise one quantity, shaped (repetitions, folds)."""
    if in_time_order:
        return Estimate(float(values.mean()), float(values.min()), float(values.max()))
    return Estimate(*(float(part[0]) for part in corrected_t(values[..., None])))


def stability(
    names: Sequence[str], values: Floats, *, in_time_order: bool, scale: float
) -> list[Stability]:
    """One row per name, in the order given. `scale` is the size of the scores behind the values."""
    count = len(names)
    if not count:
        return []
    # A rounding error has the same sign in every fold as readily as an effect has.
    values = np.where(np.abs(values) > ROUNDING * scale, values, 0.0)
    if in_time_order:
        # Forward folds differ in training size and period: they are no sample of one quantity.
        folds = values.reshape(-1, count)
        ranks = np.array([competition_ranks(fold, scale) for fold in folds])
        last = count + 1 - np.array([competition_ranks(-fold, scale) for fold in folds])
        mean, low, high = folds.mean(axis=0), folds.min(axis=0), folds.max(axis=0)
        p = adjusted = np.full(count, None)
        best, worst = ranks.min(axis=0), last.max(axis=0)
    else:
        # A run has loaded it with scikit-learn, and a report of saved results never comes here.
        from scipy.stats import false_discovery_control

        mean, low, high, p = corrected_t(values)
        adjusted = false_discovery_control(p)
        best, worst = _rank_ranges(values)
    columns = (column.tolist() for column in (mean, low, high, p, adjusted, best, worst))
    return [Stability(*row) for row in zip(names, *columns, strict=True)]
