"""Sets of features that can stand in for one another, and so are also shuffled together."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from permimp.data.dataset.association import Codes, Floats, centred_ranks, codes_of
from permimp.data.dataset.records import Variable
from permimp.inference.thresholds import CLUSTER_DISTANCE
from permimp.rounding import ROUNDING

# The strengths of so many pairs are held at once, so that memory grows with the table only.
_PAIRS_PER_BLOCK = 1_000_000
_MOST_LINKED_AT_ONCE = 2_000
# Levels times rows: a larger table's categories are compared on evenly spaced rows.
_MOST_CELLS = 10_000_000
# Dummies would be 1 together in so many rows if they were unrelated.
_OVERLAPS_BY_CHANCE = 7


@dataclass(frozen=True)
class Cluster:
    members: tuple[int, ...]
    # The weakest strength between two members.
    rho: float


def correlated_clusters(X: Floats, categorical: Sequence[bool]) -> list[Cluster]:
    """Complete linkage on 1 − strength, in feature order. `X` is (rows, features).

    The strength of two numbers is |Spearman ρ|, that of two categories Cramér's V, and that of
    one of each the correlation ratio of the ranks. The last two are corrected for chance.
    """
    scores = _Scores(X, categorical)
    linked = _linked_sets(scores)
    if not linked:
        return []
    from scipy.cluster.hierarchy import fcluster, linkage

    clusters = []
    for features in linked:
        strength = scores.strengths(features, features)
        distances = np.maximum(1 - strength[np.triu_indices(len(features), k=1)], 0)
        labels = fcluster(linkage(distances, "complete"), CLUSTER_DISTANCE + ROUNDING, "distance")
        for label in np.flatnonzero(np.bincount(labels) > 1):
            members = np.flatnonzero(labels == label)
            weakest = strength[np.ix_(members, members)][np.triu_indices(len(members), k=1)].min()
            clusters.append(Cluster(tuple(features[members].tolist()), float(weakest)))
    return sorted(clusters, key=lambda cluster: cluster.members)


def dummy_sets(features: Sequence[Variable]) -> Iterator[tuple[int, ...]]:
    """Columns of 0 and 1 of which no two are 1 in one row: the levels of one category."""
    flags = {at: it.values == 1 for at, it in enumerate(features) if _is_flag(it)}
    while flags:
        members: list[int] = []
        taken, overlaps = np.zeros(len(features[0].values), dtype=bool), 0.0
        for at, is_set in flags.items():
            expected = taken.sum() * is_set.mean()
            # A rare flag elsewhere in the table may miss the others by luck.
            is_near = not members or at == members[-1] + 1 or expected >= _OVERLAPS_BY_CHANCE
            if is_near and not (taken & is_set).any():
                members, taken, overlaps = [*members, at], taken | is_set, overlaps + expected
        is_category = len(members) > 1 and (overlaps >= _OVERLAPS_BY_CHANCE or taken.all())
        if is_category:
            yield tuple(members)
        for at in members if is_category else members[:1]:
            del flags[at]


def _is_flag(feature: Variable) -> bool:
    values = feature.values
    if feature.levels not in (None, (False, True)) or not np.any(values == 1):
        return False
    return bool(np.all((values == 0) | (values == 1) | np.isnan(values)))


class _Scores:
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

    def strengths(self, some: Codes, others: Codes) -> Floats:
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


def _linked_sets(scores: _Scores) -> list[Codes]:
    """Features joined by chains of strong pairs. No cluster reaches from one set into another."""
    features = np.arange(len(scores))
    sets = features.copy()
    step = _PAIRS_PER_BLOCK * len(scores) // scores.width**2 + 1
    for start in range(0, len(scores), step):
        strength = scores.strengths(features[start : start + step], features[start:])
        is_strong = np.triu(1 - strength <= CLUSTER_DISTANCE + ROUNDING, k=1)
        for at in np.flatnonzero(is_strong.any(axis=1)):
            sets[np.isin(sets, sets[start:][is_strong[at]])] = sets[start + at]
    joined = (np.flatnonzero(sets == label) for label in np.flatnonzero(np.bincount(sets) > 1))
    return [
        part
        for members in joined
        for part in np.array_split(members, -(-len(members) // _MOST_LINKED_AT_ONCE))
    ]
