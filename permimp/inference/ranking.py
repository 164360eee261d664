"""Ranks that do not depend on the last bit of a sum."""

from collections.abc import Mapping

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


def ranks_by_name(means: Mapping[str, float], scale: float) -> dict[str, int]:
    """
    >>> ranks_by_name({"a": 0.1, "b": 0.3, "c": 0.3}, 1)
    {'a': 3, 'b': 1, 'c': 1}
    """
    values = np.array(list(means.values()), dtype=np.float64)
    return dict(zip(means, competition_ranks(values, scale).tolist(), strict=True))


def best_first(means: NDArray[np.float64], scale: float) -> list[int]:
    """Positions by rank; equal means keep their order."""
    return [int(i) for i in np.argsort(competition_ranks(means, scale), kind="stable")]
