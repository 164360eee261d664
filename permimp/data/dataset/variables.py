"""A column's values as numbers that a model can take, on the rows that are used."""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from permimp.data.dataset.records import Variable
from permimp.data.records import Column
from permimp.data.values.labels import in_order, number_label

MOST_LEVELS = 50
ROWS_PER_LEVEL = 3

_LAST_PART = re.compile(r"(?<=.)[-_][^-_]*\Z")


def encode(column: Column) -> Variable:
    """Numbers as they are, dates as microseconds, and labels as positions in their order."""
    values = column.values
    if column.kind == "text":
        return _from_labels(column.name, values.tolist())
    if column.kind == "date":
        micros = values.astype("datetime64[us]").astype(np.int64)
        return Variable(column.name, np.where(np.isnat(values), np.nan, micros))
    return Variable(column.name, values)


def as_category(variable: Variable) -> Variable:
    if variable.levels is not None:
        return variable
    levels = np.unique(known(variable.values))
    codes = np.where(np.isnan(variable.values), np.nan, np.searchsorted(levels, variable.values))
    return Variable(variable.name, codes, tuple(map(number_label, levels.tolist())))


def on_rows(variable: Variable, rows: NDArray[np.bool_]) -> Variable:
    """The variable on some rows, without the levels that occur only on the others."""
    if rows.all():
        return variable
    values = variable.values[rows]
    if variable.levels is None:
        return Variable(variable.name, values)
    labels = variable.levels
    present = level_counts(Variable(variable.name, values, labels)) > 0
    levels = in_order(label for label, occurs in zip(labels, present, strict=True) if occurs)
    return _recode(variable.name, values, labels, levels)


def prefixes(variable: Variable) -> Variable:
    """Each label without its last part: S01_1 and S01_2 become S01."""
    cut = [_LAST_PART.sub("", x) if isinstance(x, str) else x for x in variable.levels or ()]
    return _recode(variable.name, variable.values, cut, in_order(dict.fromkeys(cut)))


def known(values: NDArray[np.float64]) -> NDArray[np.float64]:
    blank = np.isnan(values)
    return values[~blank] if blank.any() else values


def level_counts(variable: Variable) -> NDArray[np.intp]:
    """The rows of each level or, for numbers, of each distinct value."""
    if variable.levels is None:
        return np.unique(known(variable.values), return_counts=True)[1]
    return np.bincount(known(variable.values).astype(np.intp), minlength=len(variable.levels))


def is_category(variable: Variable) -> bool:
    levels = len(variable.levels or ())
    return 0 < levels <= MOST_LEVELS and len(known(variable.values)) >= ROWS_PER_LEVEL * levels


def is_constant(variable: Variable) -> bool:
    values = known(variable.values)
    return bool(len(values) and values.min() == values.max())


def is_whole(values: NDArray[np.float64]) -> bool:
    return bool(np.all(values == np.round(values)))


def _from_labels(name: str, labels: list[Any]) -> Variable:
    levels = in_order(label for label in dict.fromkeys(labels) if label is not None)
    return Variable(name, _positions(labels, levels), tuple(levels))


def _recode(name: str, codes: NDArray[np.float64], labels: Any, levels: list[Any]) -> Variable:
    """Codes into `labels` as codes into `levels`."""
    lookup = _positions([*labels, None], levels)
    return Variable(name, lookup[np.nan_to_num(codes, nan=-1).astype(np.intp)], tuple(levels))


def _positions(labels: list[Any], levels: list[Any]) -> NDArray[np.float64]:
    positions = dict(zip(levels, range(len(levels)), strict=True))
    return np.array(list(map(positions.get, labels)), dtype=np.float64)
