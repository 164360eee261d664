"""Recognises a class that was filled up by interpolation (SMOTE) before the table was saved.

Each made-up row lies on the line between two real neighbours, so test rows give training rows
away. Measured rows are almost never so exactly in line.
"""

from collections.abc import Iterator

import numpy as np

from permimp.data.dataset.association import Floats
from permimp.data.dataset.records import Dataset
from permimp.results import Check

_FEWEST_ROWS, _ROWS_TRIED = 20, 60
# In two dimensions, too many rows are in line by chance.
_FEWEST_COLUMNS, _MOST_COLUMNS = 3, 20
_NEIGHBOURS = 12
# In radians: how far rounding may bend a line.
_BEND = 0.03
_SHARE_IN_LINE, _FEWEST_IN_LINE = 0.15, 12
# So many times as often as in another class, and as in the same class with its columns shuffled.
_RATIO = 4


def interpolated_classes(dataset: Dataset) -> Iterator[Check]:
    labels = dataset.target.levels or ()
    columns = [it.values for it in dataset.features if it.levels is None and _is_fine(it.values)]
    if not labels or len(columns) < _FEWEST_COLUMNS:
        return
    X = np.array(columns[:_MOST_COLUMNS]).T
    X = (X - X.mean(axis=0)) / X.std(axis=0)
    classes = {label: X[dataset.target.values == code] for code, label in enumerate(labels)}
    shares = {label: _share_in_line(it) for label, it in classes.items() if len(it) >= _FEWEST_ROWS}
    generator = np.random.default_rng(0)
    filled_up = [
        label
        for label, share in shares.items()
        if share >= max(_SHARE_IN_LINE, _RATIO * min(shares.values()))
        and share * min(len(classes[label]), _ROWS_TRIED) >= _FEWEST_IN_LINE
        and share >= _RATIO * _share_in_line(generator.permuted(classes[label], axis=0))
    ]
    if filled_up:
        yield Check("leakage", "interpolated", (dataset.target.name,), {"classes": filled_up})


def _is_fine(values: Floats) -> bool:
    """Points on a coarse grid are in line all the time."""
    return not np.isnan(values).any() and len(np.unique(values[:: len(values) // 500 + 1])) > 15


def _share_in_line(X: Floats) -> float:
    """The share of rows that are in line with two of their nearest neighbours."""
    tried = X[np.random.default_rng(0).permutation(len(X))[:_ROWS_TRIED]]
    squares = np.sum(X**2, axis=1)
    in_line = 0
    for row in tried:
        nearest = np.argpartition(squares - 2 * X @ row, _NEIGHBOURS)[: _NEIGHBOURS + 1]
        offsets = np.unique(X[nearest] - row, axis=0)
        offsets = offsets[np.count_nonzero(offsets, axis=1) >= _FEWEST_COLUMNS]
        directions = offsets / np.linalg.norm(offsets, axis=1, keepdims=True)
        in_line += bool(np.any(np.triu(np.abs(directions @ directions.T), k=1) > np.cos(_BEND)))
    return in_line / len(tried)
