"""Finds two or three columns whose sum or difference is the target.

Each column is reduced to one random mixture of some rows. Mixtures add up as the columns do, so a
sorted list of them yields the few combinations that are worth checking on all rows.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from permimp.data.dataset.copies import FEWEST_ROWS
from permimp.data.values.numbers import decimals

Floats = NDArray[np.float64]

_SAMPLE = 1_000
_MIXED_ROWS = 64
_MIXTURES = 4
# Up to 170 columns every triple is tried; beyond, those with a column close to the target.
_PAIRS_TRIED = 30_000
_MOST_CANDIDATES = 300_000
_MOST_CHECKED = 2_000


def find_sums(columns: Sequence[Floats], target: Floats) -> list[tuple[int, ...]]:
    """Positions in `columns`, pairs first."""
    if len(columns) < 2 or len(target) < FEWEST_ROWS or not np.isfinite(target).all():
        return []
    rng = np.random.default_rng(0)
    # Rows with different targets say most: a mostly zero target is a sum of anything rare.
    rows = rng.permutation(len(target))[: 20 * _SAMPLE]
    distinct = rng.permutation(rows[np.unique(target[rows], return_index=True)[1]])
    rows = np.array(list(dict.fromkeys([*distinct[: _SAMPLE // 2], *rows[:_SAMPLE]])))
    X, y = np.array([column[rows] for column in columns]), target[rows]
    X[np.isinf(X)] = np.nan
    # Parts and total may each have been rounded, unless the total is whole.
    exact, places = 1e-9 * float(np.abs(y).max()), decimals(y)
    slack = 2 * 10.0**-places if places and 40 * 10.0**-places < y.std() else 0.0

    found: list[tuple[int, ...]] = []
    tried = set()
    for terms in _candidates(X, y, exact, slack, rng):
        parts = tuple(sorted(term % len(X) for term in terms))
        if (
            terms in tried
            or len(set(parts)) < len(parts)
            or any(set(f) <= set(parts) for f in found)
        ):
            continue
        tried.add(terms)
        if _adds_up(X, y, terms, exact + slack) and _adds_up(columns, target, terms, exact + slack):
            found.append(parts)
        if len(tried) >= _MOST_CHECKED:
            break
    return found


def _adds_up(
    columns: Sequence[Floats] | Floats, target: Floats, terms: tuple[int, ...], tolerance: float
) -> bool:
    """A term past the last column stands for a column subtracted."""
    size = len(columns)
    with np.errstate(invalid="ignore"):
        total = sum(columns[t] if t < size else -columns[t - size] for t in terms)
    both = np.isfinite(total)
    if both.sum() < FEWEST_ROWS or not np.ptp(target[both]):
        return False
    return bool(np.abs(target - total)[both].max() <= tolerance)


def _candidates(
    X: Floats, y: Floats, exact: float, slack: float, rng: np.random.Generator
) -> Iterator[tuple[int, ...]]:
    means = np.nansum(X, axis=1) / np.maximum(np.sum(~np.isnan(X), axis=1), 1)
    centred = np.nan_to_num(X - means[:, None])
    closeness = np.abs(centred @ (y - y.mean())) / (np.linalg.norm(centred, axis=1) + 1e-300)
    leaders = np.argsort(-closeness)[: max(16, _PAIRS_TRIED // len(X))]

    fullest = np.argsort(np.isnan(X).sum(axis=0), kind="stable")
    complete = int((~np.isnan(X).any(axis=0)).sum())
    if complete >= 2 * FEWEST_ROWS:
        batches = [fullest[: min(complete, _MIXED_ROWS)]]
    else:
        # With blanks everywhere, each few rows serve the columns that are complete on them.
        batches = np.array_split(fullest[: 8 * FEWEST_ROWS], min(8, len(y) // FEWEST_ROWS))
    for rows in batches:
        weights = rng.normal(size=(len(rows), _MIXTURES))
        weights /= np.linalg.norm(weights, axis=0)
        mixed = X[:, rows] @ weights
        signed = np.concatenate([mixed, -mixed])
        terms = np.flatnonzero(~np.isnan(signed[:, 0]))
        terms = terms[np.argsort(signed[terms, 0])]
        ordered, goal = signed[terms], y[rows] @ weights
        for pair in _pairs(ordered, goal, 10 * exact, slack):
            yield tuple(sorted(terms[pair].tolist()))
        for first in (*leaders.tolist(), *(leaders + len(X)).tolist()):
            for pair in _pairs(ordered, goal - signed[first], 10 * exact, slack):
                yield tuple(sorted([first, *terms[pair].tolist()]))


def _pairs(ordered: Floats, goal: Floats, exact: float, slack: float) -> NDArray[np.intp]:
    """Pairs of rows of `ordered`, which is sorted by its first mixture, that add up to `goal`."""
    keys = ordered[:, 0]
    for tolerance in (exact + slack, exact):
        starts = np.searchsorted(keys, goal[0] - keys - tolerance)
        starts = np.maximum(starts, np.arange(len(keys)) + 1)
        counts = np.maximum(np.searchsorted(keys, goal[0] - keys + tolerance, "right") - starts, 0)
        if counts.sum() <= _MOST_CANDIDATES:
            left = np.repeat(np.arange(len(keys)), counts)
            right = np.arange(len(left)) + np.repeat(starts - np.cumsum(counts) + counts, counts)
            for mixture, total in zip(ordered.T[1:], goal[1:], strict=True):
                agree = np.abs(mixture[left] + mixture[right] - total) <= tolerance
                left, right = left[agree], right[agree]
            return np.column_stack([left, right])
    return np.empty((0, 2), dtype=np.intp)
