"""Identical rows, where there are more of them than chance explains."""

import numpy as np
from numpy.typing import NDArray

from permimp.analysis.thresholds import DUPLICATE_RATIO


def duplicate_sets(columns: list[NDArray[np.float64]], seed: int) -> NDArray[np.intp] | None:
    """For each row, the first row identical to it; None where duplicates are unremarkable.

    Coarse scales give identical rows by chance. Shuffling each column by itself shows how many.
    """
    first = _first_identical(columns)
    found = surplus_rows(first)
    if found <= DUPLICATE_RATIO:
        return None
    generator = np.random.default_rng(seed)
    by_chance = surplus_rows(_first_identical([generator.permutation(c) for c in columns]))
    return first if found > DUPLICATE_RATIO * by_chance else None


def surplus_rows(first: NDArray[np.intp]) -> int:
    return int((first != np.arange(len(first))).sum())


def _first_identical(columns: list[NDArray[np.float64]]) -> NDArray[np.intp]:
    rows = len(columns[0])
    sets = np.zeros(rows, dtype=np.int64)
    for column in columns:
        codes = np.unique(column, return_inverse=True)[1]
        _, first, sets = np.unique(sets * rows + codes, return_index=True, return_inverse=True)
        if len(first) == rows:
            break
    return first[sets]
