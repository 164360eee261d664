"""All that the program needs to know about a model family. Nothing has a default."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from permimp.models.search import Floats, SearchPlan, Tick
from permimp.task import Task

__all__ = ["FitSize", "Floats", "ModelFamily", "Tick"]

# Trees stop splitting at a variance of 2e-16, which a target with a smaller spread soon reaches.
TREE_SPREAD = (2.0**-16, math.inf)
ANY_SPREAD = (0, math.inf)
SINGLE_PRECISION = float(np.finfo(np.float32).max)
# Sums of squares of anything larger overflow.
DOUBLE_PRECISION = 1e100


@dataclass(frozen=True)
class FitSize:
    """The size of one fit and its shuffles."""

    train: float
    test: float
    # Columns after encoding.
    width: int
    # 0 for a regression.
    classes: int
    # Test rows times features times repeats.
    shuffled: float
    # The hyperparameters that the user set, or that tuning tries.
    params: Mapping[str, Any]
    is_calibrated: bool

    @property
    def sorting(self) -> float:
        return self.train * math.log2(self.train + 2)

    @property
    def trees(self) -> int:
        return self.count("n_estimators", 100)

    @property
    def boosted_trees(self) -> int:
        """With several classes, each round grows a tree for each."""
        return self.trees * (self.classes if self.classes > 2 else 1)

    def count(self, name: str, default: int) -> int:
        asked = self.params.get(name)
        return asked if isinstance(asked, int) and asked > 0 else default


@dataclass(frozen=True, kw_only=True)
class ModelFamily:
    # What `--model` calls it.
    name: str
    # Its place in lists of families.
    position: int
    # A new scikit-learn estimator with our defaults, from the task and the seed.
    build: Callable[[Task, int], Any]
    # Fits it, given the estimator, X, y, the number of threads, and a tick to call meanwhile.
    fit: Callable[[Any, Floats, NDArray[Any], int, Tick], None]
    # Read from the fitted estimator, because warnings cannot be caught thread by thread.
    converged: Callable[[Any], bool]
    # Processor seconds for one fit and its shuffles, good to a factor of about three.
    seconds: Callable[[FitSize], float]
    # The hyperparameters that a reader expects to be told, of those that the estimator has.
    stated_params: Callable[[Task], tuple[str, ...]]
    # A regression's hyperparameters that are these multiples of the target's standard deviation.
    scaled_params: Mapping[str, float]
    # What replaces defaults that cannot work on so few training rows.
    params_for_rows: Callable[[int], Mapping[str, int]]
    # Whether a regression learns the target in standard deviations from its mean.
    standardises_target: bool
    # A regression fails on a target whose standard deviation lies outside these, unless rescaled.
    workable_spread: tuple[float, float]
    # If not, it is calibrated for a scorer that needs them.
    gives_probabilities: bool
    # The largest size of a number that it can take.
    largest_value: float
    # The training rows that this estimator needs.
    fewest_rows: Callable[[Any], int]
    # Whether its training rows must hold every class.
    needs_every_class: bool
    # The module that it needs besides scikit-learn.
    library: str | None
    search: SearchPlan
