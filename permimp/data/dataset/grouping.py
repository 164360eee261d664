"""Signs in a table's structure that a column groups the rows into subjects, whatever its name."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from permimp.data.dataset import association
from permimp.data.dataset.association import Codes, Floats, codes_of
from permimp.data.dataset.records import Variable

# blocks: a value's rows stand together. traits: other columns are constant within a value.
# visits: with some other column it identifies the row. alike: a value's rows have like targets.
# even: many values have about the same number of rows each.
Sign = Literal["blocks", "traits", "visits", "alike", "even"]

FEWEST_SUBJECTS = 5
# Fewer groups that differ in their targets are what any good category looks like.
MANY_SUBJECTS = 10

# The structure shows on so many rows and columns.
_ROWS, _COLUMNS, _POSSIBLE_TARGETS = 20_000, 60, 7
# A few slips do not hide a sign.
_MOSTLY = 0.9
_LIKENESS = 0.1
# Of the variance that the groups' sizes would have by chance.
_UNEVENNESS = 0.1
# An event that chance would bring about so often is missed by luck once in a thousand tables.
_EXPECTED_BY_CHANCE = 7


class Structure:
    """`variables` are all of a table's columns, and `target` is one of them, if it is known."""

    def __init__(self, variables: Sequence[Variable], target: Variable | None) -> None:
        self._target = target
        self._others = list(variables[:_COLUMNS])
        if target is not None and not any(other is target for other in self._others):
            self._others.append(target)
        self._values = np.array([other.values[:_ROWS] for other in self._others])
        counts = [np.unique(row[~np.isnan(row)], return_counts=True)[1] for row in self._values]
        self._distinct = np.array([len(count) for count in counts])
        # The chance that two rows have the same value.
        self._agreement = np.array([_pairs(c) / max(_pairs(c.sum()), 1) for c in counts])
        # Before there is a target, any column could be it, and it is often among the last.
        targets = variables[-_POSSIBLE_TARGETS:] if target is None else [target]
        self._targets = [(_comparable(it), it.levels is not None) for it in targets]

    def signs(self, variable: Variable) -> set[Sign]:
        """None for a column that has too few repeated values to name subjects."""
        values = variable.values[:_ROWS]
        rows = np.flatnonzero(~np.isnan(values))
        groups = codes_of(values[rows])
        sizes = np.bincount(groups)
        if np.sum(sizes > 1) < FEWEST_SUBJECTS:
            return set()
        is_number, are_many = variable.levels is None, len(sizes) >= MANY_SUBJECTS
        holds: dict[Sign, bool] = {
            "blocks": bool(np.sum(np.diff(groups) == 0) >= _MOSTLY * (len(rows) - len(sizes))),
            "traits": self._has_traits(groups, rows, is_number),
            "alike": are_many and self._is_alike(groups, rows, is_number),
            "even": are_many and bool(sizes.var() < _UNEVENNESS * (sizes.mean() - 1)),
        }
        # The slowest to look for, and never enough by itself.
        holds["visits"] = any(holds.values()) and self._has_visits(groups, rows)
        return {sign for sign, is_there in holds.items() if is_there}

    def has_alike_rows(self, variable: Variable) -> bool:
        """The sign `alike` among as few as five values, for a column whose name backs it."""
        values = variable.values[:_ROWS]
        rows = np.flatnonzero(~np.isnan(values))
        groups = codes_of(values[rows])
        has_enough = np.sum(np.bincount(groups) > 1) >= FEWEST_SUBJECTS
        return bool(has_enough) and self._is_alike(groups, rows, is_number=False)

    def acts_on_target(self, variable: Variable) -> bool:
        """Whether the target clearly rises or falls with these numbers."""
        if self._target is None:
            return False
        x, y = association.both_known(variable.values[:_ROWS], self._target.values[:_ROWS])
        return len(x) > 1 and (
            abs(association.rank_correlation(x, y)) * np.sqrt(len(x)) > association.CLEAR_Z
        )

    def _has_traits(self, groups: Codes, rows: Codes, is_number: bool) -> bool:
        order = np.argsort(groups, kind="stable")
        same = np.diff(groups[order]) == 0
        # Some hundred pairs of neighbours in one group rule out nearly every column.
        for step in (same.sum() // 200 + 1, 1):
            left, right = (rows[part][same][::step] for part in (order[:-1], order[1:]))
            changes = self._values[:, left] - self._values[:, right]
            compared, changed = (~np.isnan(changes)).sum(axis=1), (np.abs(changes) > 0).sum(axis=1)
            by_chance = compared * (1 - self._agreement)
            steady = changed <= (1 - _MOSTLY) / 2 * by_chance
            if not steady.any():
                return False
        candidates = np.flatnonzero(steady & (by_chance >= _EXPECTED_BY_CHANCE)).tolist()
        return any(
            self._is_trait(at, rows[order], groups.max() + 1, is_number) for at in candidates
        )

    def _is_trait(self, at: int, rows: Codes, subjects: int, is_number: bool) -> bool:
        """Not if the column only says the same in other words, as age bands do of age."""
        values = self._values[at, rows]
        steps = np.sign(np.diff(values[~np.isnan(values)]))
        steps = steps[steps != 0]
        if not is_number:
            # A measurement that is made once for each subject has as many values as they.
            is_measured = self._others[at].levels is None and np.any(values % 1 > 0)
            return bool(self._distinct[at] < subjects or is_measured)
        if self._others[at].levels is not None or self._distinct[at] <= 2:
            return bool(len(steps) > self._distinct[at])
        return int(np.sum(np.diff(steps) != 0)) > 1

    def _is_alike(self, groups: Codes, rows: Codes, is_number: bool) -> bool:
        alike = [
            _are_alike(groups, values[rows], are_labels=are_labels, are_numbered=is_number)
            for values, are_labels in self._targets
        ]
        return sum(alike) * 2 > len(alike)

    def _has_visits(self, groups: Codes, rows: Codes) -> bool:
        for values, agreement in zip(self._values[:, rows], self._agreement, strict=True):
            known = ~np.isnan(values)
            by_chance = _pairs(np.bincount(groups[known])) * agreement
            if by_chance >= _EXPECTED_BY_CHANCE:
                cells = groups[known] * len(rows) + codes_of(values[known])
                clashes = _pairs(np.unique(cells, return_counts=True)[1])
                if clashes <= (1 - _MOSTLY) / 5 * by_chance:
                    return True
        return False


def _comparable(variable: Variable) -> Floats:
    """Labels as they are, and numbers as ranks, so that no outlier decides."""
    values = variable.values[:_ROWS].copy()
    if variable.levels is None:
        known = ~np.isnan(values)
        values[known] = association.centred_ranks(values[known])
    return values


def _are_alike(groups: Codes, values: Floats, *, are_labels: bool, are_numbered: bool) -> bool:
    known = ~np.isnan(values)
    if not known.any():
        return False
    if not known.all():
        groups, values = codes_of(groups[known].astype(float)), values[known]
    count = int(groups.max()) + 1
    share = association.explained_share(groups, values, are_labels=are_labels)
    if share < _LIKENESS or not association.is_clear_share(share, len(values), count):
        return False
    # Rows of one dose are alike too, but then so are those of neighbouring doses.
    return not are_numbered or association.is_unordered(groups, values, share)


def _pairs(counts: Codes) -> float:
    return float(np.sum(counts * (counts - 1)) / 2)
