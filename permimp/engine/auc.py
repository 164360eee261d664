"""The area under the ROC curve for many lines at once, and the ties that could change it."""

import math

import numpy as np
from numpy.typing import NDArray

from permimp.engine.predictor import ModelPredictor
from permimp.engine.workload import Array, CellList, Floats, Indices

Flags = NDArray[np.bool_]


def areas(probabilities: Floats, positive: Flags, tolerance: float) -> tuple[Floats, Flags]:
    """Each line's area, and whether a difference below the tolerance makes it void.

    `probabilities` has the shape (lines, rows). Non-negative floats sort like their bits and
    leave one bit free, so the label travels with its value through a plain sort.

    >>> lines = np.array([[0.1, 0.2, 0.8, 0.9], [0.1, 0.8, 0.2, 0.9], [0.5, 0.5, 0.5, 0.5]])
    >>> areas(lines, np.array([False, False, True, True]), tolerance=0.0)[0]
    array([1.  , 0.75, 0.5 ])
    """
    keys = np.left_shift(probabilities.view(np.uint64), np.uint64(1), order="C")
    keys |= positive
    keys.sort()
    positions = _positions(keys)

    # An odd gap joins two labels; in units of the last place, a small one is a near tie.
    gaps = keys[:, 1:] - keys[:, :-1]
    gaps &= ~np.uint64(2 ** min(63, math.ceil(math.log2(2 + tolerance * 2**54))) - 2)
    close = (gaps == 1).any(axis=1)
    if close.any() and not tolerance:
        # Ties put the positives last. The mean with the opposite order gives mid-ranks.
        flipped = keys[close] ^ np.uint64(1)
        flipped.sort()
        every_position = len(positive) * (len(positive) - 1) // 2
        positions[close] = (positions[close] + every_position - _positions(flipped)) / 2

    hits = int(positive.sum())
    wins = positions - hits * (hits - 1) / 2
    return wins / (hits * (len(positive) - hits)), close & (tolerance > 0)


def _positions(keys: Array) -> Floats:
    """The sum of the positions of the odd keys."""
    odd = keys.astype(np.uint8)
    odd &= 1
    return odd.astype(np.float64) @ np.arange(keys.shape[1], dtype=np.float64)


def near_ties(probabilities: Floats, positive: Flags, tolerance: float) -> tuple[Indices, ...]:
    """The line, row and run of each value in a run of near ties that holds both labels.

    A *run* is a stretch of a sorted line in which no step exceeds the relative tolerance.

    >>> line = np.array([[0.5, 0.9, 0.5 + 1e-15]])
    >>> near_ties(line, np.array([True, True, False]), tolerance=1e-12)
    (array([0, 0]), array([0, 2]), array([0, 0]))
    """
    order = np.argsort(probabilities, axis=1)
    ordered = np.take_along_axis(probabilities, order, axis=1)
    apart = np.diff(ordered, axis=1, prepend=-1.0) > tolerance * ordered
    runs = np.cumsum(apart) - 1
    sizes = np.bincount(runs)
    hits = np.bincount(runs, positive[order].ravel())
    # A run of exact zeros or ones is no matter of rounding.
    rounded = np.bincount(runs, ((ordered > 0) & (ordered < 1)).ravel()) > 0
    chosen = np.flatnonzero(((hits > 0) & (hits < sizes) & rounded)[runs])
    return chosen // order.shape[1], order.ravel()[chosen], runs[chosen]


def settle(
    estimates: Floats, cells: CellList, runs: Indices, output: int, predictor: ModelPredictor
) -> Floats:
    """Values for near ties that are ordered as the model's own are.

    `estimates`, `cells` and `runs` have one entry per tie, in the order that `near_ties` gives.
    `output` is the class whose probabilities they are.
    """
    starts = np.searchsorted(runs, runs)
    unlike = np.full(len(cells), predictor.rounds_by_position)
    for start in range(0, len(cells), predictor.stack_rows):
        part = slice(start, start + predictor.stack_rows)
        leaders = cells[starts[part]].inputs(predictor.workload)
        unlike[part] |= (cells[part].inputs(predictor.workload) != leaders).any(axis=1)

    # Copies of one row tie for certain, so only the other runs cost a prediction.
    settled = estimates[starts]
    asked = np.isin(runs, runs[unlike])
    if asked.any():
        settled[asked] = predictor.ask(cells[asked])[:, output]
    return settled
