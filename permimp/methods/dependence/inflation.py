"""Variance inflation factors, and the features that predict each one best."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from permimp.fitting.preparation import Floats

# A smaller eigenvalue of the correlations is an exact relation among the features, and a feature
# takes part in it if its squared weight there is larger than `_TAKES_PART`.
_EXACT = 1e-11
_TAKES_PART = 1e-9
_MOST_PREDICTORS = 3
# After the first, a predictor's squared partial correlation must reach this, and exceed luck.
_SMALLEST_SHARE = 0.05


@dataclass(frozen=True)
class Inflation:
    vif: float | None
    # Positions of features, by their partial correlation with it, or their weight in its formula.
    predictors: tuple[int, ...]


def inflation(encoded: Floats, blocks: Sequence[Sequence[int]]) -> list[Inflation] | None:
    """One per block: a number's column, or a category's 0/1 columns. None with too few rows.

    A number's VIF is 1 / (1 − R²) of its regression on all the others. A category's is the
    generalised VIF of Fox and Monette to the power 1 / (levels − 1), which is on the same scale.
    Two columns with a correlation of 0.6 have the VIF 1 / (1 − 0.36):

    >>> X = np.array([[1.0, 2], [2, 1], [3, 4], [4, 3]])
    >>> [(round(it.vif, 4), it.predictors) for it in inflation(X, [[0], [1]])]
    [(1.5625, (1,)), (1.5625, (0,))]
    """
    varies = np.ptp(encoded, axis=0) > 0
    # A category's first level follows from the rest.
    kept = [[it for it in block[1:] or block if varies[it]] for block in blocks]
    if sum(map(len, kept)) >= len(encoded):
        return None
    basis = np.hstack([_orthonormal(encoded[:, columns]) for columns in kept])
    owners = np.repeat(np.arange(len(kept)), [len(columns) for columns in kept])

    sizes, directions = np.linalg.eigh(basis.T @ basis)
    relations, others = directions[:, sizes < _EXACT], directions[:, sizes >= _EXACT]
    # The inverse of the correlations, without the exact relations; and the weights in those.
    inverse, weights = others / sizes[sizes >= _EXACT] @ others.T, relations @ relations.T
    freedom = len(encoded) - len(others.T)

    def of(feature: int) -> Inflation:
        own = np.flatnonzero(owners == feature)
        if not len(own):
            return Inflation(None, ())
        if weights[own, own].max() > _TAKES_PART:
            vif, least = math.inf, _TAKES_PART
            shares = np.square(weights[own]) / weights[own, own].sum() ** 2
        else:
            vif = max(math.exp(np.linalg.slogdet(inverse[np.ix_(own, own)])[1] / len(own)), 1.0)
            shares = np.square(inverse[own]) / np.outer(inverse[own, own], inverse.diagonal())
            least = max(_SMALLEST_SHARE, 2 * (len(own) + math.log(len(owners))) / freedom)
        by_feature = np.bincount(owners, shares.sum(axis=0))
        by_feature[feature] = 0
        best = np.argsort(-by_feature, kind="stable")[:_MOST_PREDICTORS].tolist()
        limits = zip(best, [0, *[least] * _MOST_PREDICTORS], strict=False)
        return Inflation(vif, tuple(other for other, limit in limits if by_feature[other] > limit))

    return [of(feature) for feature in range(len(kept))]


def _orthonormal(columns: Floats) -> Floats:
    """Centred columns of length 1 at right angles, which span what the given ones do."""
    centred = columns - columns.mean(axis=0)
    return np.asarray(np.linalg.qr(centred / np.abs(centred).max(axis=0))[0])
