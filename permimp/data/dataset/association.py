"""Quick measures of how two columns go together. Blanks are NaN."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Codes = NDArray[np.intp]

# So many standard errors from chance are no luck, however many columns are looked at.
CLEAR_Z = 3.5


def both_known(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    both = np.isfinite(x) & np.isfinite(y)
    return x[both], y[both]


def codes_of(values: Floats) -> Codes:
    """0 for the smallest value, 1 for the next, and so on."""
    return np.unique(values, return_inverse=True)[1]


def centred_ranks(values: Floats) -> Floats:
    """Mid-ranks less their mean: a third of the time of scipy's, whose sort is stable.

    >>> centred_ranks(np.array([30, 10, 30, 40]))
    array([ 0. , -1.5,  0. ,  1.5])
    """
    _, codes, counts = np.unique(values, return_inverse=True, return_counts=True)
    return np.asarray((np.cumsum(counts) - (counts + len(codes)) / 2)[codes])


def correlation(x: Floats, y: Floats) -> float:
    """Pearson's; 0 where either is constant."""
    x, y = x - x.mean(), y - y.mean()
    norm = np.sqrt(x @ x) * np.sqrt(y @ y)
    return float(x @ y / norm) if norm else 0.0


def rank_correlation(x: Floats, y: Floats) -> float:
    return correlation(centred_ranks(x), centred_ranks(y))


def explained_share(groups: Codes, values: Floats, *, are_labels: bool) -> float:
    """How alike the values of one group are: 0 by chance, 1 if they are equal.

    This is the share of the variance that lies between the groups, less what so many groups
    explain of any values. For labels, the variance is the chance that two differ.
    """
    sizes = np.bincount(groups)
    rows, count = len(groups), np.count_nonzero(sizes)
    if are_labels:
        labels = codes_of(values)
        cells, counts = np.unique(groups * (labels.max() + 1) + labels, return_counts=True)
        within = rows - np.sum(counts**2 / sizes[cells // (labels.max() + 1)])
        total = rows - np.sum(np.bincount(labels) ** 2) / rows
    else:
        centred = values - values.mean()
        total = centred @ centred
        within = total - np.sum(np.bincount(groups, centred) ** 2 / np.maximum(sizes, 1))
    if not total or rows == count:
        return 0.0
    return float(1 - (within / (rows - count)) / (total / (rows - 1)))


def is_clear_share(share: float, rows: int, groups: int) -> bool:
    """Whether an `explained_share` is beyond luck, by the cube root of F, which is near normal."""
    if share >= 1:
        return True
    if groups < 2 or rows <= groups:
        return False
    between, within = groups - 1, rows - groups
    f = max(((rows - 1) / (1 - share) - within) / between, 0) ** (1 / 3)
    a, b = 2 / (9 * between), 2 / (9 * within)
    return bool(((1 - b) * f - (1 - a)) / np.sqrt(a + b * f**2) > CLEAR_Z)


def is_unordered(groups: Codes, values: Floats, share: float) -> bool:
    """Whether numbered groups differ in ways that no smooth curve in their numbers gives.

    `share` is the groups' `explained_share`. Names differ so, and amounts do not.
    """
    sizes = np.bincount(groups)
    weights = np.sqrt(sizes)
    means = np.bincount(groups, values - values.mean()) / weights
    curves = np.vander(np.linspace(-1, 1, len(sizes)), 4) * weights[:, None]
    misses = means - curves @ np.linalg.lstsq(curves, means)[0]
    # Even a true curve misses by the noise in the groups' means.
    noise = (1 - share) * values.var(ddof=1) * (len(sizes) - curves.shape[1])
    return bool(misses @ misses - noise >= 0.3 * share * values.var() * len(values))


def likeness_of_neighbours(order: Floats, values: Floats, *, are_labels: bool) -> float:
    """The lag-1 autocorrelation of `values` when the rows are sorted by `order`.

    For labels it is how much oftener than by chance one follows itself, scaled to 1.
    """
    # Rows that tie have no order; the sheet's may well be by `values`.
    rows = np.random.default_rng(0).permutation(len(order))
    y = values[rows[np.argsort(order[rows], kind="stable")]]
    if not len(y) or not np.ptp(y):
        return 0.0
    if are_labels:
        chance = np.sum((np.bincount(codes_of(y)) / len(y)) ** 2)
        return float((np.mean(y[1:] == y[:-1]) - chance) / (1 - chance))
    centred = y - y.mean()
    return float(centred[1:] @ centred[:-1] / (centred @ centred))
