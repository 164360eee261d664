"""Scores that depend only on the order of the rows, for many lines at once.

Lines have the shape (lines, rows). Each value becomes an integer *key* whose last bit is the row's
label, so that the label travels with it through a plain sort. A *run* is a stretch of a sorted
line whose values are equal, or nearly so. Its *span* is its start and stop in the flattened lines.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from permimp.engine.workload import Array, Floats, Indices

Flags = NDArray[np.bool_]
Matters = Callable[[Flags, Flags], Flags]
"""From the labels of two neighbours to whether a tie between them changes the score."""

SHORT_KEYS_UP_TO = 2**14
"""32-bit keys sort twice as fast, but in longer lines too many of them collide."""
_NO_TIES = np.empty((0, 2), np.intp)


class RankedLabels(NamedTuple):
    labels: Flags
    """Shape (lines, rows), from the lowest value to the highest. In a tie, positives are last."""
    ties: Indices
    """Shape (runs, 2): the spans of equal values."""


def exact_ranking(lines: Array, positive: Flags) -> RankedLabels:
    """Sort the labels by values that are the model's own, to the bit.

    >>> exact_ranking(np.array([[0.5, -3.0, 0.5]]), np.array([True, False, False]))
    RankedLabels(labels=array([[False, False,  True]]), ties=array([[1, 3]]))
    """
    lines = lines.astype(np.float64, copy=False)
    low, high = lines.min(), lines.max()
    # Floats below 2 in size leave a bit free, and a power of two scales them without rounding.
    if (largest := max(high, -low)) >= 2:
        lines = lines * 2.0 ** -math.frexp(largest)[1]
    keys = np.left_shift(lines.view(np.int64), 1, order="C")
    if low < 0:
        keys *= 1 - 2 * (lines < 0).view(np.int8)
    keys |= positive
    keys.sort()
    labels = _labels(keys)
    keys >>= 1
    return RankedLabels(labels, _spans(keys[:, 1:] == keys[:, :-1]))


@dataclass(frozen=True)
class Estimates:
    """How to rank lines whose values are only near the model's own."""

    positive: Flags
    tolerance: float
    matters: Matters
    probabilities: bool
    """They lie from 0 to 1, and a run of exact zeros or ones is no matter of rounding."""

    def rough_ranking(self, lines: Floats) -> tuple[RankedLabels, Flags]:
        """A quick ranking without ties, and the lines in which close values may void it."""
        kind = np.int32 if len(self.positive) <= SHORT_KEYS_UP_TO else np.int64
        keys, near = self._sorted_keys(lines, self.positive.astype(kind), 1)
        labels = _labels(keys)
        near &= self.matters(labels[:, 1:], labels[:, :-1])
        return RankedLabels(labels, _NO_TIES), np.asarray(near.any(axis=1))

    def near_ties(self, lines: Floats) -> RankedLabels | tuple[Indices, Indices, Indices]:
        """The line, row and run of each value whose order within the tolerance changes the
        score. If a closer look finds no close values, their ranking instead.

        >>> estimates = Estimates(np.array([True, True, False]), 1e-12, np.not_equal, True)
        >>> estimates.near_ties(np.array([[0.5, 0.9, 0.5 + 1e-15]]))
        (array([0, 0]), array([0, 2]), array([0, 0]))
        """
        n_rows = len(self.positive)
        bits = (2 * n_rows - 1).bit_length()
        keys, near = self._sorted_keys(lines, 2 * np.arange(n_rows) + self.positive, bits)
        labels, pairs = _labels(keys), np.zeros(keys.shape, bool)
        pairs[:, 1:] = near & self.matters(labels[:, 1:], labels[:, :-1])
        if not pairs.any():
            return RankedLabels(labels, _NO_TIES)

        def cells(places: Indices) -> tuple[Indices, Indices]:
            return places // n_rows, (keys.ravel()[places] & (2**bits - 1)) >> 1

        spans = _spans(near)
        lowest, highest = lines[cells(spans[:, 0])], lines[cells(spans[:, 1] - 1)]
        sure = self.probabilities & (lowest == highest) & ((lowest == 0) | (lowest == 1))
        starts, stops = spans[(_count_within(pairs, spans) > 0) & ~sure].T
        runs = np.repeat(np.arange(len(starts)), stops - starts)
        return *cells(_ranges(starts, stops - starts)), runs

    def _sorted_keys(self, lines: Floats, tags: Array, bits: int) -> tuple[Array, Flags]:
        """Fixed-point keys that end in each row's tag, and which neighbours may be near ties."""
        largest = 1.0 if self.probabilities else max(lines.max(), -lines.min())
        scale = 0.99 * np.iinfo(tags.dtype).max / max(largest, 2 * self.tolerance)
        keys = np.empty(lines.shape, tags.dtype)
        np.multiply(lines, scale, out=keys, casting="unsafe")
        keys &= -(2**bits)
        keys |= tags
        keys.sort()
        gaps = (keys[:, 1:] - keys[:, :-1]).view(f"u{keys.itemsize}")
        return keys, gaps <= int(self.tolerance * scale) + 2 ** (bits + 1) - 1


def roc_areas(ranking: RankedLabels) -> Floats:
    """Each line's area under the ROC curve: the share of pairs that the positive row wins.

    >>> lines = np.array([[0.1, 0.2, 0.8, 0.9], [0.1, 0.8, 0.2, 0.9], [0.5, 0.5, 0.5, 0.5]])
    >>> roc_areas(exact_ranking(lines, np.array([False, False, True, True])))
    array([1.  , 0.75, 0.5 ])
    """
    labels, ties = ranking
    (n_lines, n_rows), hits = labels.shape, np.count_nonzero(labels[0])
    places = np.arange(n_rows, dtype=np.min_scalar_type(n_rows**2))
    wins = np.einsum("lr,r->l", labels.view(np.uint8), places) - hits * (hits - 1) / 2
    tied_hits = _count_within(labels, ties)
    draws = tied_hits * (ties[:, 1] - ties[:, 0] - tied_hits)
    wins = wins - np.bincount(ties[:, 0] // n_rows, draws, n_lines) / 2
    return np.asarray(wins / (hits * (n_rows - hits)))


def average_precisions(ranking: RankedLabels) -> Floats:
    """Each line's mean, over its positive rows, of the precision at that row's value.

    >>> lines = np.array([[0.1, 0.2, 0.8, 0.9], [0.9, 0.2, 0.1, 0.8], [0.5, 0.5, 0.5, 0.5]])
    >>> average_precisions(exact_ranking(lines, np.array([False, False, True, True])))
    array([1. , 0.5, 0.5])
    """
    labels, ties = ranking
    (n_lines, n_rows), hits = labels.shape, np.count_nonzero(labels[0])
    places = np.flatnonzero(labels)
    stops = n_rows * np.arange(1, n_lines + 1)[:, None]
    precisions = np.arange(hits, 0, -1) / (stops - places.reshape(n_lines, hits))
    # A threshold takes in a whole tie, so its positives share the precision at its start.
    first, last = np.searchsorted(places, ties).T
    shared = (hits - first % hits) / (n_rows - ties[:, 0] % n_rows)
    precisions.ravel()[_ranges(first, last - first)] = np.repeat(shared, last - first)
    return np.asarray(precisions.mean(axis=1))


def _labels(keys: Array) -> Flags:
    odd = keys.astype(np.uint8)
    odd &= 1
    return odd.view(bool)


def _spans(joined: Flags) -> Indices:
    """The runs, from flags of shape (lines, rows - 1) that join each value to the next."""
    edges = np.zeros((len(joined), joined.shape[1] + 1), bool)
    edges[:, :-1] = joined
    edges[:, 1:] ^= joined
    spans = np.flatnonzero(edges).reshape(-1, 2)
    spans[:, 1] += 1
    return spans


def _count_within(flags: Flags, spans: Indices) -> Indices:
    if not len(spans):
        return np.zeros(0, np.intp)
    return np.diff(np.searchsorted(np.flatnonzero(flags), spans))[:, 0]


def _ranges(starts: Indices, lengths: Indices) -> Indices:
    """The ranges with these starts and lengths, one after another."""
    shifts = starts - (np.cumsum(lengths) - lengths)
    return np.asarray(np.arange(lengths.sum()) + np.repeat(shifts, lengths))
