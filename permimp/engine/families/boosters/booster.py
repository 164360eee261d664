"""A boosted model in a form that no library owns."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from permimp.engine.kernels.cut_trees import SplitTrees
from permimp.engine.workload import Array, Floats, dense


@dataclass(frozen=True)
class Booster:
    trees: SplitTrees
    table: Floats
    """The test rows as the trees see them: rounded, categories coded, and NaN for a blank."""
    start: Array
    """Each output's sum before the first tree. The sums are made in this precision."""
    link: Callable[[Array], Array]
    """From sums of shape (..., outputs) to values or probabilities, rounded as the library does."""
    labels_from_sums: bool = False
    """Otherwise the label is chosen from the rounded probabilities."""


def as_numbers(rows: Any, categories: list[list[Any]]) -> Floats:
    """A copy of an array, a sparse matrix or a frame, with each category as its position.

    `categories` has the fitted ones of each categorical column. An unknown one becomes NaN.

    >>> import pandas as pd
    >>> as_numbers(pd.DataFrame({"a": pd.Categorical(["y", "z"]), "b": [7, 8]}), [["x", "y"]])
    array([[ 1.,  7.],
           [nan,  8.]])
    """
    if columns := categorical_columns(rows):
        rows = rows.copy(deep=False)
        for column, fitted in zip(columns, categories, strict=True):
            codes = rows.iloc[:, column].cat.set_categories(fitted).cat.codes
            rows.isetitem(column, codes.where(codes >= 0))
    return np.array(dense(rows), np.float64)


def categorical_columns(rows: Any) -> list[int]:
    """The positions of a frame's categorical columns."""
    return [i for i, kind in enumerate(getattr(rows, "dtypes", ())) if kind.name == "category"]


def set_bits(words: Array) -> Array:
    """The members of a set that is stored as bits of 32-bit words.

    >>> set_bits(np.array([5, 1]))
    array([ 0,  2, 32])
    """
    return np.flatnonzero(np.unpackbits(words.astype("<u4").view(np.uint8), bitorder="little"))


def identity(sums: Array) -> Array:
    return sums


def c_exp(sums: Array) -> Array:
    """The C library's exp, which XGBoost and LightGBM call. numpy's differs in the last bit."""
    from permimp.engine.kernels.exponential import exponentiate

    values = np.array(sums, order="K")
    exponentiate(values.ravel(order="K"))
    return values


def c_sigmoid(sums: Array, slope: float = 1.0, largest: float = np.inf) -> Array:
    """1 / (1 + exp(-slope * sums)), with a limit on the exponent."""
    values = c_exp(np.minimum(-slope * sums, largest))
    values += 1
    return np.asarray(np.reciprocal(values, out=values))


def stepwise_softmax(sums: Array, exp: Callable[[Array], Array] = c_exp) -> Array:
    """All three libraries add the terms one by one, in double precision."""
    values = exp(sums - sums.max(axis=-1, keepdims=True))
    total = values[..., 0].astype(np.float64)
    for output in range(1, values.shape[-1]):
        total += values[..., output]
    values /= total.astype(values.dtype)[..., None]
    return values
