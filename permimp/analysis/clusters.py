"""Clusters of features that can stand in for one another."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from permimp.analysis.thresholds import CLUSTER_DISTANCE, ROUNDING


@dataclass(frozen=True)
class Cluster:
    members: tuple[int, ...]
    # The weakest |ρ| between two members.
    rho: float


def correlated_clusters(X: NDArray[np.float64], categorical: Sequence[bool]) -> list[Cluster]:
    """Complete linkage on 1 − |Spearman ρ| between numeric features, in feature order."""
    numeric = np.flatnonzero(np.logical_not(categorical))
    if len(numeric) < 2:
        return []
    strength = np.abs(_spearman(X, numeric))
    distances = np.maximum(1 - strength[np.triu_indices(len(numeric), k=1)], 0)
    cut = CLUSTER_DISTANCE + ROUNDING
    if distances.min() > cut:
        return []
    from scipy.cluster.hierarchy import fcluster, linkage

    labels = fcluster(linkage(distances, method="complete"), cut, criterion="distance")
    found = (np.flatnonzero(labels == label) for label in dict.fromkeys(labels))
    return [
        Cluster(tuple(numeric[members].tolist()), float(strength[np.ix_(members, members)].min()))
        for members in found
        if len(members) > 1
    ]


def _spearman(X: NDArray[np.float64], columns: NDArray[np.intp]) -> NDArray[np.float64]:
    """Over the rows where both are known, each column ranked once; 0 for a constant column."""
    ranks = np.zeros((len(columns), len(X)))
    known = ~np.isnan(X.T[columns])
    for row, column, present in zip(ranks, columns, known, strict=True):
        # Centred mid-ranks, without the stable sort that slows scipy's rankdata.
        _, codes, counts = np.unique(X[present, column], return_inverse=True, return_counts=True)
        row[present] = (np.cumsum(counts) - (counts + len(codes)) / 2)[codes]
    products = ranks @ ranks.T
    squares = products.diagonal()[:, None] if known.all() else ranks**2 @ known.T
    norms = np.sqrt(squares * squares.T)
    return np.asarray(np.divide(products, norms, out=np.zeros_like(products), where=norms > 0))
