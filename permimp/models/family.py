"""All that the program needs to know about a model family. Nothing has a default."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from permimp.task import Task

Floats = NDArray[np.float64]
# Called with the fraction done; raises to cancel.
Tick = Callable[[float], None]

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
    # The hyperparameters that the user set.
    params: Mapping[str, Any]
    is_calibrated: bool

    @property
    def sorting(self) -> float:
        return self.train * math.log2(self.train + 2)

    @property
    def trees(self) -> int:
        asked = self.params.get("n_estimators")
        return asked if isinstance(asked, int) else 100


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
    # Whether a regression fails on a target of tiny spread, which is then multiplied for it.
    needs_sizeable_target: bool
    # If not, it is calibrated for a scorer that needs them.
    gives_probabilities: bool
    # The largest size of a number that it can take.
    largest_value: float
    # The training rows that this estimator needs.
    fewest_rows: Callable[[Any], int]
