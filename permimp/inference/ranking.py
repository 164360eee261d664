"""Ranks that do not depend on the last bit of a sum."""

import numpy as np
from numpy.typing import NDArray

from permimp.rounding import ROUNDING


def competition_ranks(means: NDArray[np.float64], scale: float) -> NDArray[np.intp]:
    """1 for the largest; equal means share a rank (1, 2, 2, 4).

    The same counts of errors, added in another order, differ in the last bit. So means are equal
    when they differ by rounding only, for scores of size `scale`.
    """
    slack = ROUNDING * np.maximum(abs(scale), np.abs(means))
    return 1 + len(means) - np.searchsorted(np.sort(means), means + slack, side="right")


def best_first(means: NDArray[np.float64], scale: float) -> list[int]:
    """Positions by rank; equal means keep their order."""
    return [int(i) for i in np.argsort(competition_ranks(means, scale), kind="stable")]
