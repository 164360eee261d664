"""The shape of a curve, where the folds agree on it: one leg, or two for a peak or a trough.

All curves here have the shape (repetitions, folds, points).
"""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from permimp.fitting.preparation import Floats
from permimp.inference.intervals import jackknife_margin
from permimp.rounding import ROUNDING

# Shares of the curve's whole range: how far a leg may run backwards, and the least that it moves.
WOBBLE = 0.25
SMALLEST_LEG = 0.33
# The share of the folds that must move the same way.
AGREEING = 0.9
# A step makes so much of the change within so small a share of the feature's range.
STEP_CHANGE = 0.75
STEP_WIDTH = 0.25


@dataclass(frozen=True)
class Leg:
    """A change of the mean curve between two of its points."""

    start: int
    end: int
    change: float
    steep: tuple[int, int] | None = None


def legs_of_curve(curves: Floats, grid: Floats, *, in_time_order: bool) -> list[Leg]:
    """Nothing for a curve that is flat, that wanders, or on which the folds differ.

    >>> folds = np.array([[[0, 5, 1], [0, 5.2, 1], [1, 6, 2.2]]])
    >>> legs = legs_of_curve(folds, np.arange(3.0), in_time_order=False)
    >>> [(it.start, it.end, round(it.change)) for it in legs]
    [(0, 1, 5), (1, 2, -4)]
    """
    mean, last = curves.mean(axis=(0, 1)), curves.shape[2] - 1
    for turns in ([], [int(mean.argmax())], [int(mean.argmin())]):
        legs = [_leg(mean, start, end) for start, end in pairwise([0, *turns, last])]
        if all(_is_steady(mean, leg) for leg in legs):
            if not all(_is_agreed(curves, leg, in_time_order) for leg in legs):
                return []
            return legs if turns else [replace(legs[0], steep=_step(mean, grid))]
    return []


def legs_of_levels(curves: Floats, *, in_time_order: bool) -> list[Leg]:
    """From the lowest level to the highest, if the folds agree that those two differ."""
    mean = curves.mean(axis=(0, 1))
    leg = _leg(mean, int(mean.argmin()), int(mean.argmax()))
    return [leg] if _is_agreed(curves, leg, in_time_order) else []


def _leg(mean: Floats, start: int, end: int) -> Leg:
    return Leg(start, end, float(mean[end] - mean[start]))


def _is_steady(mean: Floats, leg: Leg) -> bool:
    climb = np.sign(leg.change) * mean[leg.start : leg.end + 1]
    backwards = (np.maximum.accumulate(climb) - climb).max()
    size = np.ptp(mean)
    return bool(abs(leg.change) > SMALLEST_LEG * size and backwards <= WOBBLE * size)


def _is_agreed(curves: Floats, leg: Leg, in_time_order: bool) -> bool:
    """The folds' models share most of their rows, so moving alike is not yet enough.

    Folds in time order are no sample of one quantity, and have no margin.
    """
    changes = np.sign(leg.change) * (curves[..., leg.end] - curves[..., leg.start])
    alike = np.mean(changes > ROUNDING * np.abs(curves).max())
    margin = 0 if in_time_order else jackknife_margin(changes)
    return bool(alike >= AGREEING and abs(leg.change) > margin)


def _step(mean: Floats, grid: Floats) -> tuple[int, int] | None:
    """The narrowest stretch that holds most of the change, if it is narrow."""
    shares = (mean - mean[0]) / (mean[-1] - mean[0])
    starts, ends = np.nonzero(np.triu(shares - shares[:, None] >= STEP_CHANGE))
    widths = grid[ends] - grid[starts]
    if widths.min() > STEP_WIDTH * np.ptp(grid):
        return None
    return int(starts[widths.argmin()]), int(ends[widths.argmin()])
