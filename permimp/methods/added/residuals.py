"""A feature, split into what the others predict of it and a residual that can be shuffled."""

from dataclasses import dataclass

import numpy as np

from permimp.fitting.preparation import Floats
from permimp.methods.added.learners import Indices

# Every level keeps a stretch of its own.
_LEAST_PROBABILITY = 1e-9


@dataclass(frozen=True)
class NumberResiduals:
    """A row keeps its prediction and gets its donor's residual, or its donor's blank.

    The sums then deal out the rows' own values, by rank, so that no age is negative and no rating
    is 2.6. Here the sums are 8, 14 and 31:

    >>> number = NumberResiduals(np.array([13.0, 9, 31]), predicted=np.array([10.0, 11, 30]))
    >>> number.shuffled(rows=np.array([0, 1, 2]), donors=np.array([[1, 0, 2]])).tolist()
    [[9.0, 13.0, 31.0]]
    """

    values: Floats
    predicted: Floats

    def shuffled(self, rows: Indices, donors: Indices) -> Floats:
        """The rows' new values, in the shape of `donors`: (versions, the rows in some order)."""
        sums = self.values[donors] + (self.predicted[rows] - self.predicted[donors])
        dealt = np.empty_like(sums)
        np.put_along_axis(dealt, sums.argsort(axis=1), np.sort(self.values[rows]), axis=1)
        return dealt


@dataclass(frozen=True)
class CategoryResiduals:
    """A row's probabilities cut 0 to 1 into a stretch for each level, and its residual is a random
    place in that of its own level. A row gets the level that its donor's place falls in.

    That is a draw from its probabilities. But a group's members, which share a donor, also stay
    related, and rows with equal probabilities swap their levels as in a plain shuffle.

    >>> levels, probabilities = np.array([5.0, 7.0]), np.array([[0.9, 0.1], [0.2, 0.8]])
    >>> category = category_residuals(np.array([7.0, 5.0]), levels, probabilities, seed=0)
    >>> category.shuffled(rows=np.array([0, 1]), donors=np.array([[0, 1], [1, 0]])).tolist()
    [[7.0, 5.0], [5.0, 7.0]]
    """

    levels: Floats
    # (rows, levels - 1): where one stretch ends and the next begins.
    cuts: Floats
    # NaN for a blank.
    places: Floats

    def shuffled(self, rows: Indices, donors: Indices) -> Floats:
        places = self.places[donors]
        drawn = self.levels[(places[..., None] > self.cuts[rows]).sum(axis=-1)]
        return np.where(np.isnan(places), np.nan, drawn)


Residuals = NumberResiduals | CategoryResiduals


def category_residuals(
    values: Floats, levels: Floats, probabilities: Floats, seed: int | list[int]
) -> CategoryResiduals:
    """A regression's `probabilities`, shape (rows, levels), need not lie between 0 and 1."""
    lengths = probabilities.clip(_LEAST_PROBABILITY, 1)
    lengths /= lengths.sum(axis=1, keepdims=True)
    ends, own = lengths.cumsum(axis=1), values[:, None] == levels
    inside = np.random.default_rng(seed).uniform(0.001, 0.999, len(values))
    places = (own * (ends - inside[:, None] * lengths)).sum(axis=1)
    return CategoryResiduals(levels, ends[:, :-1], np.where(own.any(axis=1), places, np.nan))
