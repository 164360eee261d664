"""How strongly each pair of features goes together, from 0 to 1, for numbers and categories."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from permimp.data.dataset.association import Codes, Floats, centred_ranks, codes_of
from permimp.rounding import ROUNDING

# Levels times rows: a larger table's categories are compared on evenly spaced rows.
_MOST_CELLS = 10_000_000


class Strengths:
    """Each feature as vectors whose products with another's give the strength of the two.

    A number has one, its centred ranks. A category has one for each level. Blanks are 0, so each
    pair is compared on the rows that both have.
    """

    def __init__(self, X: Floats, categorical: Sequence[bool]) -> None:
        levels = sum(np.nanmax(X[:, at]) + 1 for at in np.flatnonzero(categorical))
        X = X[:: int(levels * len(X)) // _MOST_CELLS + 1]
        self._known = ~np.isnan(X.T)
        vectors = [_vectors(*column) for column in zip(X.T, self._known, categorical, strict=True)]
        self._vectors = np.concatenate(vectors)
        self._ends = np.cumsum([0, *map(len, vectors)])
        self._is_category = np.array(categorical, dtype=bool)
        self._freedom = np.maximum(np.diff(self._ends) - self._is_category, 1)

    def __len__(self) -> int:
        return len(self._known)

    @property
    def width(self) -> int:
        return len(self._vectors)

    def between(self, some: Codes, others: Codes) -> Floats:
        """Shaped (some, others); 0 for a constant column."""
        (left, left_starts), (right, right_starts) = self._of(some), self._of(others)
        squares = np.add.reduceat((left @ right.T) ** 2, left_starts, axis=0)
        squares = np.add.reduceat(squares, right_starts, axis=1)
        if not self._known.all():
            shared = self._share(some, others) * self._share(others, some).T
            squares = np.divide(squares, shared, out=np.zeros_like(squares), where=shared > 0)
        most = np.minimum.outer(self._freedom[some], self._freedom[others])
        by_chance = np.outer(self._freedom[some], self._freedom[others]) / self._known.shape[1]
        by_chance *= np.logical_or.outer(self._is_category[some], self._is_category[others])
        beyond = (squares - by_chance) / np.maximum(most - by_chance, ROUNDING)
        return np.asarray(np.sqrt(np.clip(beyond, 0, 1)) * (most > by_chance))

    def _of(self, features: Codes) -> tuple[Floats, Codes]:
        """The features' vectors, and where each feature's start."""
        counts = np.diff(self._ends)[features]
        starts = np.cumsum(counts) - counts
        rows = np.arange(counts.sum()) + np.repeat(self._ends[features] - starts, counts)
        return self._vectors[rows], starts

    def _share(self, some: Codes, others: Codes) -> Floats:
        """How much of each feature's variation lies on the rows that another has."""
        vectors, starts = self._of(some)
        by_row = np.add.reduceat(vectors**2, starts, axis=0) / self._freedom[some, None]
        return np.asarray(by_row @ self._known[others].T)


def _vectors(values: Floats, known: NDArray[np.bool_], is_category: bool) -> Floats:
    if is_category and known.any():
        codes = codes_of(values[known])
        sizes = np.bincount(codes)[:, None]
        filled = ((codes == np.arange(len(sizes))[:, None]) - sizes / len(codes)) / np.sqrt(sizes)
    else:
        ranks = centred_ranks(values[known])
        filled = ranks[None] / (np.linalg.norm(ranks) or 1)
    vectors = np.zeros((len(filled), len(values)))
    vectors[:, known] = filled
    return vectors
