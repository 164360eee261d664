"""Identical rows, where there are more of them than chance explains."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from permimp.data.dataset.association import Codes, Floats, codes_of
from permimp.data.dataset.records import IdenticalRows, Variable

# There must be more than so many, and so many times what chance gives.
DUPLICATE_RATIO = 5
# A row is distinctive if chance would give it a twin less often than this.
_TWIN_BY_CHANCE = 0.001
# Twins with different targets matter only where this share of the rows has one.
_SHARE_WITH_TWINS = 0.2


def find_identical_rows(
    features: Sequence[Variable], target: Variable, seed: int, *, have_own_ids: bool
) -> IdenticalRows | None:
    """Rows that share their features, as the plots of one site do, or else whole duplicates."""
    whole = find_duplicates(features, target, seed, have_own_ids=have_own_ids)
    twins = _beyond_chance("features", [it.values for it in features], seed, distinctive=True)
    if twins is None or (whole and twins.surplus <= 1.1 * whole.surplus):
        return whole
    with_twins = np.bincount(twins.first)[twins.first] > 1
    return twins if with_twins.mean() >= _SHARE_WITH_TWINS else whole


def find_duplicates(
    features: Sequence[Variable], target: Variable, seed: int, *, have_own_ids: bool = False
) -> IdenticalRows | None:
    """Rows that are equal in features and target.

    Where each row has an ID of its own, equal values on coarse scales are just people alike.
    """
    columns = [variable.values for variable in (*features, target)]
    return _beyond_chance("rows", columns, seed, distinctive=have_own_ids)


def repeats_of_earlier_rows(variables: Sequence[Variable], start: int, seed: int) -> Codes:
    """The rows from `start` on that equal one before it; none if chance explains their number."""

    def repeats(columns: list[Floats]) -> Codes:
        return start + np.flatnonzero(_first_identical(columns)[start:] < start)

    columns = [variable.values for variable in variables]
    found = repeats(columns)
    if len(found) > DUPLICATE_RATIO:
        generator = np.random.default_rng(seed)
        by_chance = repeats([generator.permutation(column) for column in columns])
        if len(found) > DUPLICATE_RATIO * len(by_chance):
            return found
    return found[:0]


def _beyond_chance(
    equal_in: Literal["rows", "features"], columns: list[Floats], seed: int, *, distinctive: bool
) -> IdenticalRows | None:
    """Shuffling each column by itself shows how many rows are identical by chance."""
    found = IdenticalRows(equal_in, _first_identical(columns))
    if found.surplus <= DUPLICATE_RATIO:
        return None
    if distinctive and _distinctive_surplus(columns, found.first) * 2 < found.surplus:
        return None
    generator = np.random.default_rng(seed)
    shuffled = _first_identical([generator.permutation(column) for column in columns])
    by_chance = IdenticalRows(equal_in, shuffled).surplus
    return found if found.surplus > DUPLICATE_RATIO * by_chance else None


def _distinctive_surplus(columns: list[Floats], first: Codes) -> int:
    """The copies of rows whose values are each so rare that together they mark one thing."""
    originals, sizes = np.unique(first, return_counts=True)
    twins_expected = np.full(len(originals), float(len(first)))
    for column in columns:
        codes = codes_of(column[originals])
        twins_expected *= (np.bincount(codes)[codes] - 1) / len(originals)
    return int(np.sum(sizes[twins_expected < _TWIN_BY_CHANCE] - 1))


def _first_identical(columns: list[Floats]) -> Codes:
    rows = len(columns[0])
    sets = np.zeros(rows, dtype=np.int64)
    for column in columns:
        combined = sets * rows + codes_of(column)
        _, first, sets = np.unique(combined, return_index=True, return_inverse=True)
        if len(first) == rows:
            break
    return first[sets]
