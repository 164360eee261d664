"""Finds a column in whose order the target follows its own past, as a time series does."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from permimp.data.dataset import identifiers
from permimp.data.dataset.association import Floats, both_known, likeness_of_neighbours
from permimp.data.dataset.records import Variable
from permimp.data.records import Column

AUTOCORRELATION = 0.5

_FEWEST_ROWS = 20
# A few numbered times are more likely the levels of an experiment.
_FEWEST_DATES, _FEWEST_PERIODS = 5, 12
_MOST_COLUMNS = 30
_PERIOD = re.compile(
    r"\b(?:year|month|week|day|hour|quarter|period|time|t|date)s?\b|年份?$|月份?$|季度|周次|期|时间"
)


@dataclass(frozen=True)
class TimeOrder:
    # The column's position in the table.
    at: int
    autocorrelation: float


def find_time_order(
    columns: Sequence[Column],
    variables: Sequence[Variable],
    target: Variable,
    apart: Collection[int | None],
) -> TimeOrder | None:
    """Among all columns but those `apart`, a date if possible, and else the clearest."""
    others = [at for at in range(len(columns)) if at not in apart]
    numeric = [variables[at] for at in others if columns[at].kind == "number"]
    found = [
        TimeOrder(at, _autocorrelation(variables[at], target))
        for at in others
        if _is_time(columns[at], variables[at], target, numeric)
    ]
    return max(
        (it for it in found if it.autocorrelation > AUTOCORRELATION),
        key=lambda it: (columns[it.at].kind == "date", it.autocorrelation),
        default=None,
    )


def _autocorrelation(time: Variable, target: Variable) -> float:
    times, y = both_known(time.values, target.values)
    if len(y) < _FEWEST_ROWS or len(np.unique(times)) < _FEWEST_DATES:
        return 0.0
    return likeness_of_neighbours(times, y, are_labels=target.levels is not None)


def _is_time(column: Column, time: Variable, target: Variable, numeric: list[Variable]) -> bool:
    if column.kind != "number":
        return column.kind == "date"
    values = time.values[np.isfinite(time.values)]
    if len(values) < _FEWEST_ROWS or not _could_order_rows(values):
        return False
    if _is_calendar(values) or _PERIOD.search(identifiers.words(column.name)):
        return True
    if identifiers.names_identifier(column) or identifiers.names_quantity(column):
        return False
    # An unknown counter may be a dose, on which the target depends smoothly. It is time if the
    # target and some other column both wander about their trends.
    others = [other for other in numeric[:_MOST_COLUMNS] if other is not time]
    is_sorted = _is_monotonic(target.values)
    return not is_sorted and _wanders(time, target) and any(_wanders(time, it) for it in others)


def _could_order_rows(values: Floats) -> bool:
    """Even steps, down the sheet or up. Years that each have one row may stand in any order."""
    if not (_is_monotonic(values) or _is_calendar(values)):
        return False
    steps = np.diff(np.unique(values))
    if len(steps) + 1 < _FEWEST_PERIODS:
        return False
    is_even = np.mean(np.abs(steps / np.median(steps) - 1) < 0.2) >= 0.7
    return bool(is_even) and (_is_monotonic(values) or len(steps) + 1 == len(values))


def _is_monotonic(values: Floats) -> bool:
    steps = np.diff(values)
    return bool(np.all(steps >= 0) or np.all(steps <= 0))


def _is_calendar(values: Floats) -> bool:
    """Years, perhaps with a quarter, month or day after them: 2024, 20241, 202401, 20240131."""
    ends = np.array([values.min(), values.max()])
    return any(identifiers.are_years(ends / scale) for scale in (1, 10, 100, 10_000))


def _wanders(time: Variable, variable: Variable) -> bool:
    times, values = both_known(time.values, variable.values)
    if len(np.unique(times)) < _FEWEST_ROWS or variable.levels is not None:
        return False
    misses = values - np.polynomial.Polynomial.fit(times, values, 3)(times)
    is_noisy = misses.std() > 1e-6 * values.std() > 0
    return bool(is_noisy) and (
        likeness_of_neighbours(times, misses, are_labels=False) > AUTOCORRELATION
    )
