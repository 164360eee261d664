"""The row orders that scikit-learn's shuffles produce."""

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import check_random_state

RandomState = int | np.random.RandomState | None


def donor_rows(n_rows: int, n_repeats: int, random_state: RandomState) -> NDArray[np.int32]:
    """For each repeat and row, the row that lends its value; shape (repeats, rows).

    scikit-learn restarts one seed for every column, so one matrix serves them all. It shuffles
    the already shuffled column, so the orders compose.
    """
    seed = check_random_state(random_state).randint(np.iinfo(np.int32).max + 1)
    generator = np.random.RandomState(seed)
    donors = np.empty((n_repeats, n_rows), np.int32)
    step = np.arange(n_rows)
    current = np.arange(n_rows, dtype=np.int32)
    for repeat in range(n_repeats):
        generator.shuffle(step)
        donors[repeat] = current = current[step]
    return donors
