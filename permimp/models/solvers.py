"""Ways to fit, and to see whether a fit ended well, that several families share."""

import threading
from concurrent.futures import Future, wait
from typing import Any

import numpy as np
from numpy.typing import NDArray

from permimp.models.family import Floats, Tick

TICK_SECONDS = 0.25
# The numbers of boosting rounds that tuning tries.
ROUNDS = (25, 50, 100, 150, 200, 300)


def fit_in_background(estimator: Any, X: Floats, y: NDArray[Any], jobs: int, tick: Tick) -> None:
    """Compiled solvers cannot be interrupted, so a cancelled one is left to end by itself."""
    outcome: Future[object] = Future()

    def run() -> None:
        try:
            outcome.set_result(estimator.fit(X, y))
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    while not wait([outcome], TICK_SECONDS).done:
        tick(0)
    outcome.result()


def stopped_before_the_limit(estimator: Any) -> bool:
    """A solver that works without iterating has no count, or no limit."""
    iterations, limit = estimator.n_iter_, estimator.max_iter
    return iterations is None or limit is None or bool(np.max(iterations) < limit)
