"""Imputing, scaling and one-hot encoding, learned from the training rows alone.

Each step works on one column at a time, so it commutes with a shuffle and is applied only once.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from sklearn.preprocessing import StandardScaler

from permimp.fitting.splits import Split

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Prepared:
    train: Floats
    test: Floats
    # Each feature's columns in the two matrices.
    blocks: list[list[int]]


def prepare(X: Floats, categorical: Sequence[bool], split: Split, *, normalize: bool) -> Prepared:
    """X holds one column per feature: numbers, or codes of categories, with NaN for blanks."""
    # Column order in memory makes each sum the one that scikit-learn forms from a DataFrame.
    train, test = (X.T.take(rows, axis=1).T for rows in (split.train, split.test))
    for column in np.flatnonzero(np.isnan(X).any(axis=0)).tolist():
        filling = _typical(train[:, column], categorical[column])
        for part in (train, test):
            part[np.isnan(part[:, column]), column] = filling
    numeric = [column for column, coded in enumerate(categorical) if not coded]
    if normalize and numeric:
        scaler = StandardScaler().fit(train)
        for part in (train, test):
            for column in numeric:
                part[:, column] = (part[:, column] - scaler.mean_[column]) / scaler.scale_[column]
    if not any(categorical):
        return Prepared(train, test, [[column] for column in range(X.shape[1])])
    levels = [np.unique(train[:, j]) if coded else None for j, coded in enumerate(categorical)]
    ends = np.cumsum([1 if seen is None else len(seen) for seen in levels]).tolist()
    blocks = [list(range(start, end)) for start, end in zip([0, *ends], ends, strict=False)]
    return Prepared(_one_hot(train, levels), _one_hot(test, levels), blocks)


def _typical(column: Floats, categorical: bool) -> float:
    known = column[~np.isnan(column)]
    if not len(known):
        return 0.0
    return float(np.bincount(known.astype(np.intp)).argmax() if categorical else np.median(known))


def _one_hot(part: Floats, levels: Sequence[Floats | None]) -> Floats:
    """A level that no training row has gets zeros throughout."""
    pieces = [
        part[:, [j]] if seen is None else part[:, [j]] == seen for j, seen in enumerate(levels)
    ]
    return np.concatenate(pieces, axis=1, dtype=np.float64)
