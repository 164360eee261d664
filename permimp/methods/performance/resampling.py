"""What is independent in a test set, and a bootstrap of that."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from permimp.data.dataset.records import Dataset
from permimp.fitting.preparation import Floats

# Few and long periods are nearly independent of one another even where neighbours are not.
_MOST_PERIODS = 8
_TIMES_PER_PERIOD = 4
_CELLS_AT_ONCE = 250_000


@dataclass(frozen=True)
class Units:
    """Rows, subjects or periods, numbered from 0.

    >>> units = Units(np.array([0, 0, 1]))
    >>> weights = next(units.resamples(seed=0))
    >>> weights.shape, bool((weights[0] == weights[1]).all())
    ((3, 1000), True)
    """

    of_row: NDArray[np.intp]

    @property
    def count(self) -> int:
        return int(self.of_row.max()) + 1

    @property
    def are_rows(self) -> bool:
        return self.count == len(self.of_row)

    def among(self, rows: NDArray[np.bool_]) -> int:
        return int(np.count_nonzero(np.bincount(self.of_row[rows])))

    def resamples(self, seed: int) -> Iterator[Floats]:
        """How often each row is drawn, as (rows, samples), in pieces that fit a cache."""
        generator, count = np.random.default_rng(seed), self.count
        total, at_once = resample_count(len(self.of_row)), _CELLS_AT_ONCE // len(self.of_row) + 8
        for start in range(0, total, at_once):
            samples = min(at_once, total - start)
            drawn = generator.integers(count, size=(count, samples)) * samples + np.arange(samples)
            times = np.bincount(drawn.ravel(), minlength=drawn.size).reshape(drawn.shape)
            yield times.astype(np.float64)[self.of_row]


def resample_count(rows: int) -> int:
    """They give a standard error, for which 200 are enough."""
    return 1_000 if rows <= 2_000 else 200


def units_of(dataset: Dataset, test: NDArray[np.intp]) -> Units:
    keys = dataset.time or dataset.subject
    if keys is None:
        return Units(np.arange(len(test)))
    if dataset.time:
        return periods(keys.values[test])
    return Units(np.unique(keys.values[test], return_inverse=True)[1])


def periods(times: Floats) -> Units:
    """Consecutive periods of about equally many times.

    >>> periods(np.arange(9.0)).of_row.tolist()
    [0, 0, 0, 0, 0, 1, 1, 1, 1]
    """
    distinct, codes = np.unique(times, return_inverse=True)
    return Units(codes * min(_MOST_PERIODS, len(distinct) // _TIMES_PER_PERIOD) // len(distinct))
