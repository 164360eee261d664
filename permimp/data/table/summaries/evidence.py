"""How unlikely it is that a row of data would equal a statistic of other rows.

That probability is called luck here: 1 is no evidence, and 1e-9 leaves no doubt.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from permimp.data.values.numbers import decimals

Floats = NDArray[np.float64]

# Ratings go together: someone who ticks 5 throughout equals the maximum in every column. So all
# the common values in a row count for no more than this.
LUCK_OF_COMMON_VALUES = 0.01
_COMMON_SHARE = 0.02
_SAMPLE = 1_000
# Among the statistics, the places of the sum, the mean, the median, and a mix of sums and means.
CENTRAL = [0, 1, 2, -1]


@dataclass(frozen=True)
class SideBySide:
    """Columns of numbers, with NaN for a blank. Only the rows that are asked for are copied.

    >>> SideBySide([np.array([1.0, 2.0]), np.array([3.0, 4.0])])[1]
    array([2., 4.])
    """

    columns: Sequence[Floats]

    def __len__(self) -> int:
        return len(self.columns[0])

    def __getitem__(self, rows: int | NDArray[np.intp]) -> Floats:
        return np.array([column[rows] for column in self.columns]).T


@dataclass(frozen=True)
class _Statistics:
    """Those of one column of a block."""

    # The sum, the mean, the median, then all others.
    values: Floats
    # How far each may be off because the column was rounded after it was taken.
    slack: Floats
    mean: float
    sd: float
    low: float
    high: float


class Block:
    """Some rows of a table's numbers."""

    def __init__(self, numbers: SideBySide, rows: NDArray[np.intp]) -> None:
        self.numbers, self.rows = numbers, rows
        self._known: dict[int, _Statistics | None] = {}

    def luck(self, row: int, misses: float = 0) -> Floats:
        """For each statistic, the chance that data would agree with it as well as this row does.

        `misses` is the share of the row's numbers that may disagree. A row that agrees with no
        statistic gets a single 1.
        """
        cells = self.numbers[row]
        columns = np.flatnonzero(np.isfinite(cells)).tolist()[::-1]
        allowed = int(misses * len(columns))
        compared = []
        missed = np.zeros(1, dtype=np.intp)
        for column in columns:
            if not (statistics := self._statistics(column)):
                continue
            value = float(cells[column])
            # A group's code or dose is the same in its summaries.
            if value == statistics.low == statistics.high:
                continue
            errors = _errors(value, statistics)
            missed = missed + np.isinf(errors)
            if missed.min() > allowed:
                return np.ones(1)
            compared.append((column, value, statistics, errors))
        if not compared:
            return np.ones(1)
        chances = np.array([_chances(*each[1:]) for each in compared])
        shares = np.array([self._commonness(*each[:3]) for each in compared])
        common = np.maximum(chances[shares > 0], shares[shares > 0, None]).prod(axis=0)
        luck = chances[shares == 0].prod(axis=0) * np.maximum(common, LUCK_OF_COMMON_VALUES)
        # Beside a number that disagrees, common values alone say nothing.
        allowed = allowed if (chances[shares == 0] < 1).any() else 0
        # Any of the numbers might have been the ones to disagree.
        luck *= [math.comb(len(compared), count) for count in missed.tolist()]
        return np.where((missed <= allowed) & (missed * 2 <= len(compared)), np.fmin(luck, 1), 1)

    def holds_copy_of(self, row: int) -> bool:
        same, cells = self.rows, self.numbers[row]
        for column in np.flatnonzero(np.isfinite(cells)).tolist():
            same = same[self.numbers.columns[column][same] == cells[column]]
        return bool(len(same))

    def is_unlike(self, row: int) -> bool:
        """Whether most of the row's numbers are far outside the block's."""
        outside = [
            not it.low - it.sd <= value <= it.high + it.sd
            for column, value in enumerate(self.numbers[row].tolist())
            if math.isfinite(value) and (it := self._statistics(column))
        ]
        return sum(outside) * 2 > len(outside)

    def _statistics(self, column: int) -> _Statistics | None:
        if column not in self._known:
            values = self.numbers.columns[column][self.rows]
            values = values[np.isfinite(values)]
            self._known[column] = _describe(values) if len(values) > 1 else None
        return self._known[column]

    def _commonness(self, column: int, value: float, statistics: _Statistics) -> float:
        """The share of the column's rows that have this value, or 0 if it is rare."""
        sample = self.numbers.columns[column][:_SAMPLE]
        # The centre point of a designed experiment is the mean of each factor.
        is_centre = math.isclose(2 * value, statistics.low + statistics.high)
        if is_centre and len(np.unique(sample)) <= 5:
            return 1 / 3
        count = np.count_nonzero(sample == value)
        is_within = statistics.low - 1 <= value <= statistics.high + 1
        is_common = is_within and count > max(2, _COMMON_SHARE * len(sample))
        return count / len(sample) if is_common else 0


def _describe(values: Floats) -> _Statistics:
    size, total = len(values), float(values.sum())
    mean = total / size
    variance = float(np.square(values - mean).sum()) / (size - 1)
    sd, of_population = math.sqrt(variance), variance * (size - 1) / size
    places = decimals(values[:50])
    low, q1, median, q3, high = _quartiles(np.sort(values))
    error, cv = sd / math.sqrt(size), sd / mean if mean else math.nan
    sizes = [total, mean, median, low, high, q1, q3, size]
    spreads = [sd, math.sqrt(of_population), variance, of_population, error, high - low, q3 - q1]
    all_values = np.array([*sizes, *spreads, cv, 100 * cv])
    step = 10.0**-places if places else 0
    slack = np.full(len(all_values), step / math.sqrt(size))
    slack[0] *= size
    return _Statistics(all_values, slack, mean, sd, low, high)


def _quartiles(ordered: Floats) -> list[float]:
    """As Excel's QUARTILE gives them; several times quicker than numpy's on a few rows."""
    found = []
    for quarter in range(5):
        at, rest = divmod(quarter * (len(ordered) - 1), 4)
        below, above = float(ordered[at]), float(ordered[at + bool(rest)])
        found.append(below + (above - below) * rest / 4)
    return found


def _errors(value: float, statistics: _Statistics) -> Floats:
    """How near the value is to each statistic, at best its own rounding; infinity if it is not."""
    places = next((n for n in range(12) if math.isclose(round(value, n), value, rel_tol=1e-13)), 12)
    rounding = 0.5 * 10.0**-places + 1e-9 * abs(value)
    distances = np.abs(statistics.values - value)
    agrees = distances <= rounding + statistics.slack
    errors = np.where(agrees, np.maximum(distances, rounding), np.inf)
    # A total row may sum some columns and average others.
    return np.append(errors, min(errors[0], errors[1]))


def _chances(value: float, statistics: _Statistics, errors: Floats) -> Floats:
    """The chance of coming this near to each statistic, for a value drawn like the column's."""
    scale = max(statistics.sd, abs(value - statistics.mean))
    towers = abs(value) > 2 * max(abs(statistics.low), abs(statistics.high))
    return np.asarray(np.fmin(errors / scale / (100 if towers else 1), 1))
