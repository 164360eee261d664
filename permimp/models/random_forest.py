"""Random forests."""

import math
import time
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from permimp.models.family import SINGLE_PRECISION, TREE_SPREAD, FitSize, Floats, ModelFamily, Tick
from permimp.models.search import InnerFold, SearchPlan, Setting, counts, no_units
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
    asked = size.params.get("max_features", "sqrt" if size.classes else 1.0)
    tried = asked * size.width if isinstance(asked, float) else math.sqrt(size.width)
    tried = size.count("max_features", math.ceil(tried))
    return size.trees * (1e-3 + 2.2e-8 * size.sorting * tried + 2e-9 * size.shuffled)


def _cuts(forest: Any, settings: Sequence[Setting], fold: InnerFold) -> list[Floats] | None:
    """A tree that would have stopped sooner is the top of a full one, but for its random draws."""
    sizes = counts(settings, "min_samples_split")
    if not sizes or forest.max_leaf_nodes or forest.ccp_alpha:
        return None
    depths = [setting["max_depth"] or len(fold.y) for setting in settings]
    forest.set_params(min_samples_split=min(sizes), max_depth=max(depths))
    _grow(forest, fold.X, fold.y, 1, fold.tick)
    rows, sums = np.ascontiguousarray(fold.X_test, np.float32), np.zeros(1)
    smallest, deepest = np.array([sizes, depths])[:, :, None]
    for tree in (estimator.tree_ for estimator in forest.estimators_):
        # Each row's nodes from the root down, one row after another.
        paths = tree.decision_path(rows)
        nodes, roots, leaves = paths.indices, paths.indptr[:-1], paths.indptr[1:] - 1
        # (settings, rows)
        steps = np.add.reduceat(tree.n_node_samples[nodes] >= smallest, roots, axis=1)
        stops = np.minimum(roots + np.minimum(steps, deepest), leaves)
        sums = sums + tree.value[nodes[stops], 0]
    means = sums / forest.n_estimators
    return list(means if fold.classes else means[..., 0])


RANDOM_FOREST = ModelFamily(
    name="random_forest",
    position=10,
    build=_build,
    fit=_grow,
    converged=lambda forest: True,
    seconds=_seconds,
    stated_params=lambda task: ("n_estimators", "max_depth", "max_features", "min_samples_leaf"),
    scaled_params={},
    params_for_rows=lambda rows: {},
    standardises_target=False,
    workable_spread=TREE_SPREAD,
    gives_probabilities=True,
    largest_value=SINGLE_PRECISION,
    fewest_rows=lambda forest: 2,
    needs_every_class=False,
    library=None,
    search=SearchPlan(
        grid=lambda task: {
            "max_features": ("sqrt", 0.5, 1.0),
            "min_samples_split": (80, 40, 20, 10, 5, 2),
        },
        units=no_units,
        shared=("min_samples_split", "max_depth"),
        sweep=_cuts,
        is_one_fit=lambda task: True,
    ),
)
