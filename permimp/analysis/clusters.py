"""Sets of features that can stand in for one another, and so are also shuffled together."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from permimp.data.dataset.association import Codes, Floats
from permimp.data.dataset.records import Variable
from permimp.data.dataset.strengths import Strengths
from permimp.inference.thresholds import CLUSTER_DISTANCE
from permimp.rounding import ROUNDING

# The strengths of so many pairs are held at once, so that memory grows with the table only.
_PAIRS_PER_BLOCK = 1_000_000
_MOST_LINKED_AT_ONCE = 2_000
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
    scores = Strengths(X, categorical)
    linked = _linked_sets(scores)
    if not linked:
        return []
    from scipy.cluster.hierarchy import fcluster, linkage

    clusters = []
    for features in linked:
        strength = scores.between(features, features)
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


def _linked_sets(scores: Strengths) -> list[Codes]:
    """Features joined by chains of strong pairs. No cluster reaches from one set into another."""
    features = np.arange(len(scores))
    sets = features.copy()
    step = _PAIRS_PER_BLOCK * len(scores) // scores.width**2 + 1
    for start in range(0, len(scores), step):
        strength = scores.between(features[start : start + step], features[start:])
        is_strong = np.triu(1 - strength <= CLUSTER_DISTANCE + ROUNDING, k=1)
        for at in np.flatnonzero(is_strong.any(axis=1)):
            sets[np.isin(sets, sets[start:][is_strong[at]])] = sets[start + at]
    joined = (np.flatnonzero(sets == label) for label in np.flatnonzero(np.bincount(sets) > 1))
    return [
        part
        for members in joined
        for part in np.array_split(members, -(-len(members) // _MOST_LINKED_AT_ONCE))
    ]
