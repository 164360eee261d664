"""Imputing, scaling and one-hot encoding, learned from the training rows alone.

Each step works on one column at a time, so it commutes with a shuffle and is applied only once.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Observations:
    """The rows that are used, as numbers. Splits are positions among them."""

    # (rows, features): numbers, or codes of categories, with NaN for blanks.
    X: Floats
    # Numbers, or codes of classes.
    y: NDArray[Any]
    categorical: Sequence[bool]
    normalize: bool
    # What the target is multiplied by, for a family that needs a sizeable one.
    target_scale: float

    def take(self, rows: NDArray[np.intp]) -> Floats:
        # Column order in memory makes each sum the one that scikit-learn forms from a DataFrame.
        return self.X.T.take(rows, axis=1).T


@dataclass(frozen=True)
class Encoder:
    """Turns rows with one column per feature into the matrix that a model takes.

    A number with a blank, and a category whose third level the training rows lack:

    >>> X = np.array([[1.0, 0], [3.0, 1], [np.nan, 2]])
    >>> observations = Observations(X, np.zeros(3), [False, True], True, 1.0)
    >>> encoder = learn_encoder(observations, np.array([0, 1]))
    >>> encoder.encode(X).tolist(), encoder.blocks
    ([[-1.0, 1.0, 0.0], [1.0, 0.0, 1.0], [0.0, 0.0, 0.0]], [[0], [1, 2]])
    """

    # What stands in for a blank, in each feature that has any.
    fillings: Mapping[int, float]
    # One per feature; 0 and 1 where it is not standardised.
    means: Floats
    scales: Floats
    # Each category's codes among the training rows; None for a number.
    levels: Sequence[Floats | None]

    @property
    def blocks(self) -> list[list[int]]:
        """Each feature's columns in the matrix."""
        ends = np.cumsum([1 if seen is None else len(seen) for seen in self.levels]).tolist()
        return [list(range(start, end)) for start, end in zip([0, *ends], ends, strict=False)]

    def encode(self, rows: Floats) -> Floats:
        scaled = _filled(rows, self.fillings)
        scaled -= self.means
        scaled /= self.scales
        if all(seen is None for seen in self.levels):
            return scaled
        pieces = [
            scaled[:, [j]] if seen is None else scaled[:, [j]] == seen
            for j, seen in enumerate(self.levels)
        ]
        return np.concatenate(pieces, axis=1, dtype=np.float64)


def learn_encoder(observations: Observations, train_rows: NDArray[np.intp]) -> Encoder:
    from sklearn.preprocessing import StandardScaler

    train, categorical = observations.take(train_rows), observations.categorical
    with_blanks = np.flatnonzero(np.isnan(observations.X).any(axis=0)).tolist()
    fillings = {j: _typical(train[:, j], categorical[j]) for j in with_blanks}
    train = _filled(train, fillings)
    means, scales = np.zeros(len(categorical)), np.ones(len(categorical))
    if observations.normalize and not all(categorical):
        scaler = StandardScaler().fit(train)
        means = np.where(categorical, means, scaler.mean_)
        scales = np.where(categorical, scales, scaler.scale_)
    levels = [np.unique(train[:, j]) if coded else None for j, coded in enumerate(categorical)]
    return Encoder(fillings, means, scales, levels)


def _filled(rows: Floats, fillings: Mapping[int, float]) -> Floats:
    filled = np.array(rows, np.float64, order="F")
    for column, filling in fillings.items():
        filled[np.isnan(filled[:, column]), column] = filling
    return filled


def _typical(column: Floats, categorical: bool) -> float:
    known = column[~np.isnan(column)]
    if not len(known):
        return 0.0
    return float(np.bincount(known.astype(np.intp)).argmax() if categorical else np.median(known))
