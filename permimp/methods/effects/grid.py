"""The values at which a feature's curve is computed."""

import numpy as np

from permimp.fitting.preparation import Floats

# Quantiles from 5% to 95%, in steps of 5%.
POINTS = 19
TAIL = 0.05
# A number with no more values than this, such as a rating, is computed at each of them.
FEW_VALUES = 12


def grid_of(values: Floats, is_category: bool) -> Floats:
    """A category's codes, a rating's values, or rounded quantiles. No number is one row's own.

    >>> grid_of(np.array([1, 1, 2, 2, 2, 3, 3, 3, 3, 3, 3, 97, np.nan]), False)
    array([1., 2., 3.])
    >>> grid_of(np.linspace(0, 100, 1000) ** 2, False)[:4]
    array([ 25., 100., 230., 400.])
    """
    known = values[~np.isnan(values)]
    distinct, counts = np.unique(known, return_counts=True)
    if is_category or len(distinct) < 2:
        return distinct
    if len(distinct) <= FEW_VALUES and np.sum(counts == 1) <= 2 * TAIL * len(known):
        return distinct[counts > 1]
    # In a small table, the 5% quantile would all but be the smallest value.
    tail = min(max(TAIL, 2 / (len(known) - 1)), 0.5)
    return _rounded(np.unique(np.quantile(known, np.linspace(tail, 1 - tail, POINTS))))


def _rounded(points: Floats) -> Floats:
    """Each to a tenth or less of the way to its nearest neighbour."""
    if len(points) < 2:
        return points
    gaps = np.diff(points)
    nearest = np.minimum(np.r_[gaps[0], gaps], np.r_[gaps, gaps[-1]])
    decimals = 1 - np.floor(np.log10(nearest)).astype(int)
    return np.array(list(map(round, points.tolist(), decimals.tolist())))
