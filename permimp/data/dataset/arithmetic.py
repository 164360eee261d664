"""Columns that are tied to the target by arithmetic: a sum, a mean, a remainder or a change.

All are one thing: the target is a linear function of those columns, exact but for rounding and
a few slips. A predictor that is merely strong leaves more than rounding does.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from permimp.data.dataset.association import Codes, Floats, correlation
from permimp.data.dataset.copies import FEWEST_ROWS, SLIPS, rounding_step
from permimp.data.dataset.least_squares import LinearFit, promising_terms, pruned_fit

_SAMPLE = 1_000
_MOST_TIES = 8
# Of the target's standard deviation. The first is what single precision loses. Beyond the second,
# rounding could hide a real error of measurement, unless the weights are those of a sum or mean.
_EXACT, _FINE, _COARSE = 1e-6, 0.045, 0.4
_LUCK = 1e-5


@dataclass(frozen=True)
class Tie:
    """Positions among the columns that were searched."""

    terms: tuple[int, ...]
    # The one term that was computed from the target and the others, which are then sound
    # predictors. None where the target was computed from the terms.
    derived: int | None

    @property
    def leaking(self) -> tuple[int, ...]:
        return self.terms if self.derived is None else (self.derived,)


def find_ties(columns: Sequence[Floats], target: Floats, target_at: int) -> Iterator[Tie]:
    """`target_at` is how many of the columns stand before the target on the sheet."""
    if not columns or len(target) < FEWEST_ROWS or not np.isfinite(target).all():
        return
    rows = np.random.default_rng(0).permutation(len(target))[:_SAMPLE]
    # One wild slip in the target would drown the fit to all other rows.
    low, high = np.quantile(target[rows], [SLIPS, 1 - SLIPS])
    if low < high:
        rows = rows[np.abs(target[rows] - (low + high) / 2) <= 1.5 * (high - low)]
    X, y = np.array([column[rows] for column in columns]), target[rows]
    X[np.isinf(X)] = np.nan
    for _ in range(_MOST_TIES):
        fit = _exact_fit(X, y) or (_exact_fit(np.nan_to_num(X), y) if np.isnan(X).any() else None)
        if fit is None:
            return
        tie = Tie(tuple(fit.terms.tolist()), _derived_term(np.nan_to_num(X), y, fit, target_at))
        yield tie
        X[list(tie.leaking)] = 0


def _exact_fit(X: Floats, y: Floats) -> LinearFit | None:
    """Columns are sought with their means in place of blanks, then tried on the complete rows."""
    blank = np.isnan(X)
    means = np.nansum(X, axis=1) / np.maximum(np.sum(~blank, axis=1), 1)
    filled = np.where(blank, means[:, None], X)
    for terms in promising_terms(filled, y):
        if fit := pruned_fit(filled, y, terms):
            complete = ~blank[fit.terms].any(axis=0)
            if exact := _without_slips(X[np.ix_(fit.terms, complete)], y[complete], len(X)):
                return replace(exact, terms=fit.terms[exact.terms])
    return None


def _without_slips(X: Floats, y: Floats, searched: int) -> LinearFit | None:
    """The fit on all rows or, failing that, without the few that it misses most."""
    rows, terms = np.arange(len(y)), np.arange(len(X))
    for _ in range(3):
        fit = pruned_fit(X[:, rows], y[rows], terms)
        if fit is None:
            return None
        if _is_exact(X[:, rows], y[rows], fit, searched):
            return fit
        rows = np.argsort(np.abs(fit.misses(X, y)))[: len(y) - int(SLIPS * len(y))]
    return None


def _is_exact(X: Floats, y: Floats, fit: LinearFit, searched: int) -> bool:
    misses, spread, step = np.abs(fit.misses(X, y)), y.std(), rounding_step(y)
    count = len(fit.terms)
    # A target that is mostly 0 is a sum of anything that is rare, so such rows prove nothing.
    freedom = len(y) - int(np.unique(y, return_counts=True)[1].max()) - count
    if misses.max() <= _EXACT * spread:
        window = max(step, _EXACT * spread)
    elif count > 1 and freedom > 0:
        window = _rounding_window(X[fit.terms], y, fit.weights, misses)
    else:
        # One rounded column is for `is_copy`, which can tell it from a precise dose.
        return False
    if not window or freedom < 1:
        return False
    by_luck = freedom * math.log(min(window / (2.5 * spread), 1))
    return by_luck + math.log(math.comb(searched, count)) < math.log(_LUCK)


def _rounding_window(X: Floats, y: Floats, weights: Floats, misses: Floats) -> float:
    """The width of the band that rounding explains; 0 if the misses do not keep to it."""
    sizes, own_step = np.abs(weights), rounding_step(y)
    is_plain_sum = sizes.max() < 1.3 * sizes.min()
    steps = np.array([rounding_step(column) for column in X])
    # Whole numbers are counts or ratings, and exact, unless they are rounded parts of a whole.
    are_rounded = is_plain_sum and own_step == 1 and sizes.min() > 0.9 and y.std() > 5
    steps = np.append(np.where((steps < 1) | are_rounded, steps * sizes, 0), own_step)
    expected = np.sqrt(steps @ steps / 12)
    freedom = len(y) - len(X) - 1
    is_fine = expected <= (_COARSE if is_plain_sum and freedom >= 30 else _FINE) * y.std()
    # Half a step each, and room for the fit's own error.
    half_width = steps.sum() * (0.5 + min(np.sqrt(len(X) / freedom), 0.25))
    found = np.sqrt(misses @ misses / freedom)
    keeps_to_it = misses.max() <= half_width and found <= (1.1 + 1.5 / np.sqrt(freedom)) * expected
    return float(np.sqrt(12) * expected) if is_fine and keeps_to_it else 0.0


def _derived_term(X: Floats, y: Floats, fit: LinearFit, target_at: int) -> int | None:
    """The odd one out: all other terms are on the target's scale, and it is no mere part.

    So are a questionnaire's total beside its items, and a change beside its baseline.
    """
    terms: Codes = fit.terms
    odd = [at for at, term in enumerate(terms) if not _is_on_scale(X[term], y, fit.weights[at])]
    if len(terms) < 2 or len(odd) > 1:
        return None
    if len(terms) > 2:
        # target = total − the other items
        totals = np.flatnonzero(fit.weights > 0).tolist()
        return int(terms[totals[0]]) if len(totals) == 1 and odd == totals else None
    if not odd or correlation(X[terms[1 - odd[0]]], y) <= 0 or fit.weights[1 - odd[0]] < 0:
        return None
    change, baseline = int(terms[odd[0]]), int(terms[1 - odd[0]])
    goes_both_ways = X[change].min() < 0 <= min(y.min(), X[baseline].min())
    return change if goes_both_ways or baseline < target_at <= change else None


def _is_on_scale(x: Floats, y: Floats, weight: float) -> bool:
    """Whether the column counts once, and has about the target's size and spread."""
    size, own_size = np.sqrt(np.mean(x**2)), np.sqrt(np.mean(y**2))
    is_like = 0.5 < size / own_size < 2 and 1 / 3 < x.std() / y.std() < 3
    return bool(is_like and abs(abs(weight) - 1) < 0.1)
