"""Try a pipeline's traced columns on a few shuffled rows, in case scikit-learn has changed.

As in `spot_check`, each sort of pipeline needs to pass only once in a process.
"""

from typing import Any

import numpy as np

from permimp.engine.dropin.columns import transformed
from permimp.engine.workload import Indices, dense, kind_of

SAMPLE_ROWS = 16
SAMPLE_COLUMNS = 16
AGREEMENT = 1e-5
"""Wide enough for single precision. A column traced wrongly holds another row's value."""

_passed: set[tuple[object, ...]] = set()


def trace_holds(steps: list[Any], given: Any, table: Any, sources: Indices) -> bool:
    """Whether shuffling before the steps equals shuffling the traced columns after them.

    `table` is what the steps make of `given`, and `sources` has the given column behind each of
    its columns.
    """
    sort = _sort_of(steps)
    if not steps or sort in _passed:
        return True
    n_rows, n_columns = given.shape
    rows = np.arange(min(n_rows, SAMPLE_ROWS))
    shuffled = np.arange(0, n_columns, -(-n_columns // SAMPLE_COLUMNS))
    # Shape (rows, given columns). Each shuffled column has donors of its own.
    donors = np.repeat(rows[:, None], n_columns, axis=1)
    donors[:, shuffled] = np.random.default_rng(0).integers(n_rows, size=(len(rows), len(shuffled)))

    if hasattr(given, "iloc"):
        sample = given.iloc[rows].copy()
        for column in shuffled:
            sample.isetitem(column, given.iloc[donors[:, column], column].set_axis(sample.index))
    else:
        sample = np.take_along_axis(given, donors, axis=0)
    wanted = dense(transformed(steps, sample))
    found = np.take_along_axis(dense(table), donors[:, sources], axis=0)
    if np.allclose(found, wanted, rtol=AGREEMENT, atol=AGREEMENT, equal_nan=True):
        _passed.add(sort)
    return sort in _passed


def _sort_of(steps: list[Any]) -> tuple[object, ...]:
    """The classes of the steps, and of the steps inside them."""
    return tuple((type(step), _sort_of(_inner_steps(step))) for step in steps)


def _inner_steps(step: Any) -> list[Any]:
    if kind_of(step) == "Pipeline":
        return [inner for _, inner in step.steps]
    if kind_of(step) == "ColumnTransformer":
        return [inner for _, inner, _ in step.transformers_]
    return []
