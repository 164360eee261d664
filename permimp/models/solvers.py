"""Fits an estimator while reporting progress, so that a long fit can be cancelled."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import Any

import numpy as np
from numpy.typing import NDArray

# Called with the fraction done; raises to cancel.
Tick = Callable[[float], None]

_TICK_SECONDS = 0.25
# A forest of fewer cells is grown before a second tick is due.
_SMALL_FOREST_CELLS = 20_000


def fit(estimator: Any, X: NDArray[np.float64], y: NDArray[Any], jobs: int, tick: Tick) -> None:
    name = type(estimator).__name__
    tick(0)
    if name.startswith("RandomForest"):
        _grow_forest(estimator, X, y, jobs, tick)
    elif name.startswith("GradientBoosting"):
        estimator.fit(X, y, monitor=lambda stage, *_: tick((stage + 1) / estimator.n_estimators))
    else:
        _in_background(lambda: estimator.fit(X, y), tick)
    tick(1)


def converged(estimator: Any) -> bool:
    """Read from the fitted estimator, because warnings cannot be caught thread by thread."""
    if hasattr(estimator, "calibrated_classifiers_"):
        return converged(estimator.calibrated_classifiers_[0].estimator)
    if hasattr(estimator, "fit_status_"):
        return not estimator.fit_status_
    iterations, limit = getattr(estimator, "n_iter_", None), getattr(estimator, "max_iter", None)
    return iterations is None or limit is None or bool(np.max(iterations) < limit)


def _grow_forest(
    forest: Any, X: NDArray[np.float64], y: NDArray[Any], jobs: int, tick: Tick
) -> None:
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
        if time.perf_counter() - started < 2 * _TICK_SECONDS:
            batch *= 2
    # Several jobs would add the trees' predictions in no fixed order.
    forest.set_params(warm_start=False, n_jobs=None)


def _in_background(work: Callable[[], object], tick: Tick) -> None:
    """Compiled solvers cannot be interrupted, so a cancelled one is left to end by itself."""
    outcome: Future[object] = Future()

    def run() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    while not wait([outcome], _TICK_SECONDS).done:
        tick(0)
    outcome.result()
