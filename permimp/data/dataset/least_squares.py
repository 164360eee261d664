"""Finds the few columns of which the target is most nearly a linear function."""

from dataclasses import dataclass

import numpy as np

from permimp.data.dataset.association import Codes, Floats

# A column stays if its weight is so many standard errors from 0.
_FEWEST_ERRORS = 4
_MOST_TERMS, _MOST_TERMS_IF_WIDE = 200, 40
_SPARE_ROWS = 4
# Of a column's own size: what is left of it beside others that it depends on.
_NOTHING = 1e-7
_PAIRS_PER_BLOCK = 1_000_000


@dataclass(frozen=True)
class LinearFit:
    """target ≈ intercept + weights @ columns[terms]"""

    terms: Codes
    weights: Floats
    intercept: float

    def misses(self, columns: Floats, target: Floats) -> Floats:
        return np.asarray(target - self.intercept - self.weights @ columns[self.terms])


def promising_terms(columns: Floats, target: Floats) -> list[Codes]:
    """Sets of columns to try. `columns` is (columns, rows), without blanks.

    With rows to spare that is every column that adds something. In a wide table, columns are
    picked one by one, and again starting from the best pair: two columns that are much alike
    may give the target by their difference although neither resembles it.
    """
    X, y = _standardised(columns), _standardised(target[None])[0]
    if len(X) <= min(len(y) - _SPARE_ROWS, _MOST_TERMS):
        return [_one_by_one(X, y, [], len(X))]
    most = min(len(y) // 3, _MOST_TERMS_IF_WIDE)
    return [_one_by_one(X, y, start, most) for start in ([], _best_pair(X, y))]


def pruned_fit(columns: Floats, target: Floats, terms: Codes) -> LinearFit | None:
    """Least squares on `terms`, without those that it does not need. None if that is all."""
    if len(target) <= len(terms) + 1 or not np.ptp(target):
        return None
    X, y = _standardised(columns[terms]), _standardised(target[None])[0]
    inverse = np.linalg.pinv(X @ X.T, hermitian=True)
    weights = inverse @ (X @ y)
    unexplained = max(float(np.sum((y - weights @ X) ** 2)), _NOTHING**2)
    while len(terms):
        # What the sum of squares would rise by without each term.
        rises = weights**2 / np.maximum(inverse.diagonal(), _NOTHING)
        weakest = int(rises.argmin())
        if rises[weakest] > _FEWEST_ERRORS**2 * unexplained / (len(y) - len(terms) - 1):
            break
        others = np.arange(len(terms)) != weakest
        shift = inverse[others, weakest] / max(inverse[weakest, weakest], _NOTHING)
        weights = weights[others] - shift * weights[weakest]
        inverse = inverse[np.ix_(others, others)] - np.outer(shift, inverse[weakest, others])
        terms, unexplained = terms[others], unexplained + rises[weakest]
    if not len(terms):
        return None
    terms = np.sort(terms)
    means, spreads = columns[terms].mean(axis=1), columns[terms].std(axis=1)
    scaled = (columns[terms].T - means) / spreads
    weights = np.linalg.lstsq(scaled, target - target.mean())[0] / spreads
    return LinearFit(terms, weights, float(target.mean() - weights @ means))


def _standardised(columns: Floats) -> Floats:
    """Each of length 1 about its mean; a constant one is all zeros."""
    centred = columns - columns.mean(axis=1, keepdims=True)
    norms = np.linalg.norm(centred, axis=1, keepdims=True)
    varies = (np.ptp(columns, axis=1, keepdims=True) > 0) & np.isfinite(norms) & (norms > 0)
    return np.asarray(np.divide(centred, norms, out=np.zeros_like(centred), where=varies))


def _one_by_one(X: Floats, y: Floats, start: list[int], most: int) -> Codes:
    """Each time the column that explains most of what the earlier ones leave."""
    chosen: list[int] = []
    basis = np.empty((0, len(y)))
    # Each column's squared length, and its product with y, outside the space of those chosen.
    lengths, products = np.sum(X**2, axis=1), X @ y
    while len(chosen) < most and (usable := lengths > _NOTHING).any():
        gains = np.where(usable, products**2 / np.maximum(lengths, _NOTHING), -1)
        best = start[len(chosen)] if len(chosen) < len(start) else int(gains.argmax())
        if not usable[best]:
            break
        direction = X[best] - (basis @ X[best]) @ basis
        direction /= np.linalg.norm(direction)
        along = X @ direction
        lengths, products = lengths - along**2, products - along * (direction @ y)
        chosen, basis = [*chosen, best], np.vstack([basis, direction])
    return np.array(chosen, dtype=np.intp)


def _best_pair(X: Floats, y: Floats) -> list[int]:
    """A block of columns at a time, so that memory does not grow with the square of the width."""
    with_y, best, pair = X @ y, -1.0, [0, 0]
    step = _PAIRS_PER_BLOCK // len(X) + 1
    for start in range(0, len(X), step):
        own, between = with_y[start : start + step, None], X[start : start + step] @ X[start:].T
        added = (with_y[start:] - between * own) ** 2 / np.maximum(1 - between**2, _NOTHING)
        explained = own**2 + added
        first, second = np.unravel_index(explained.argmax(), explained.shape)
        if explained[first, second] > best:
            best, pair = explained[first, second], [start + int(first), start + int(second)]
    return pair
