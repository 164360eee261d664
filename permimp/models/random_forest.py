"""Random forests."""

import math
import time
from typing import Any

import numpy as np
from numpy.typing import NDArray

from permimp.models.family import SINGLE_PRECISION, FitSize, Floats, ModelFamily, Tick
from permimp.models.solvers import TICK_SECONDS
from permimp.task import Task

# A forest of fewer cells is grown before a second tick is due.
_SMALL_FOREST_CELLS = 20_000


def _build(task: Task, seed: int) -> Any:
    from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

    forest = RandomForestClassifier if task == "classification" else RandomForestRegressor
    return forest(random_state=seed)


def _grow(forest: Any, X: Floats, y: NDArray[Any], jobs: int, tick: Tick) -> None:
    """A few trees at a time: a warm start draws the same seeds as one fit would."""
    total, grown = forest.n_estimators, 0
    batch = total if X.size < _SMALL_FOREST_CELLS else jobs
    single = X.astype(np.float32)
    forest.set_params(warm_start=True, n_jobs=jobs)
    while grown < total:
        started = time.perf_counter()
        grown = min(total, grown + batch)
        forest.set_params(n_estimators=grown).fit(single, y)
        tick(grown / total)
        if time.perf_counter() - started < 2 * TICK_SECONDS:
            batch *= 2
    # Several jobs would add the trees' predictions in no fixed order.
    forest.set_params(warm_start=False, n_jobs=None)


def _seconds(size: FitSize) -> float:
    tried = math.sqrt(size.width) if size.classes else size.width
    return size.trees * (1e-3 + 2.2e-8 * size.sorting * tried + 2e-9 * size.shuffled)


RANDOM_FOREST = ModelFamily(
    name="random_forest",
    position=10,
    build=_build,
    fit=_grow,
    converged=lambda forest: True,
    seconds=_seconds,
    stated_params=lambda task: ("n_estimators", "max_depth", "max_features", "min_samples_leaf"),
    scaled_params={},
    needs_sizeable_target=True,
    gives_probabilities=True,
    largest_value=SINGLE_PRECISION,
    fewest_rows=lambda forest: 2,
)
