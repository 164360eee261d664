"""The row orders that scikit-learn's shuffles produce."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import check_random_state

from permimp.engine.workers import check_cancelled

RandomState = int | np.random.RandomState | None

LANES = 32
"""Versions of a row that are handled together: the unshuffled one, then up to 31 repeats."""


def draw_seed(random_state: RandomState) -> int:
    """The one number that scikit-learn takes from the caller's generator."""
    return int(check_random_state(random_state).randint(np.iinfo(np.int32).max + 1))


def donor_batches(n_rows: int, n_repeats: int, seed: int) -> Iterator[NDArray[np.intp]]:
    """Yield (rows, lanes) matrices that name the row whose value each row receives.

    scikit-learn restarts one seed for every column, so one matrix serves them all. It shuffles
    the already shuffled column, so the orders compose. Lane 0 is always the row itself: a score
    and its baseline then share every rounding, and a shuffle without effect gives exactly zero.

    >>> [donors.shape for donors in donor_batches(n_rows=4, n_repeats=40, seed=0)]
    [(4, 32), (4, 10)]
    """
    generator = np.random.RandomState(seed)
    step = np.arange(n_rows)
    current = np.arange(n_rows)
    for start in range(0, n_repeats, LANES - 1):
        donors = np.empty((min(LANES, n_repeats - start + 1), n_rows), np.intp)
        donors[0] = np.arange(n_rows)
        for lane in range(1, len(donors)):
            check_cancelled()
            generator.shuffle(step)
            donors[lane] = current = current[step]
        yield donors.T
