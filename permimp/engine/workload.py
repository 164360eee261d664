"""What is asked of the engine, and the pieces in which it is answered.

- A *block* is a set of columns that are shuffled together.
- A row's *donor* is the row from which a shuffle brings it the block's values.
- A *lane* is one version of the table: lane 0 is unshuffled, and each other lane is one repeat.
- A *cell* is one row in one lane, with one block taken from its donor: one prediction.
- A *line* is all the rows of one block and lane: what one score is computed from.
- A *tile* is a box of cells that are predicted together.

Arrays of cells have the axes (rows, blocks, lanes), then classes or outputs where needed, in any
memory order.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from permimp.engine.workers import check_cancelled

Array = NDArray[Any]
Floats = NDArray[np.float64]
Indices = NDArray[np.intp]

LIBRARIES = ("sklearn.", "xgboost.sklearn", "lightgbm.sklearn")


class Response(Enum):
    """What a scorer needs from the model."""

    VALUE = auto()
    LABEL = auto()
    """The position in `classes_`."""
    PROBABILITY = auto()
    """One per class; of two classes, only the event's."""
    DECISION = auto()
    """`decision_function`, laid out as probabilities are, and rising towards the event."""


class InputFormat:
    """The form in which rows reach the model: by default, that of X itself."""

    def convert(self, rows: Floats) -> Any:
        """To the model's number type, dense or sparse."""
        return rows

    def copy_to_shuffle(self, X: Floats, block: Indices) -> Floats:
        """In the shuffled table's memory order, which decides how a matrix product rounds."""
        return X.copy(order="K")


@dataclass(frozen=True)
class Workload:
    """All that a strategy may know about one call."""

    model: Any
    X: Floats
    """Shape (rows, columns). It is the caller's, and is never written to."""
    y: Array
    """Numbers, or labels coded as in `Response.LABEL`."""
    n_classes: int
    """The number of such codes; zero for numbers."""
    blocks: Sequence[Indices]
    """The columns of each block. None is empty."""
    response: Response
    n_repeats: int
    expected_calls: int
    input_format: InputFormat
    event: int = 1
    """Of two classes, the code of the one that is scored."""
    truth_type: type = np.float64
    """That of the caller's y, which can decide the precision of scikit-learn's score."""

    def scored_classes(self, values: Array) -> Array:
        """Of two classes, on the last axis, only the event."""
        return values[..., self.event, None] if values.shape[-1] == 2 else values

    def for_event(self, second: Array) -> Array:
        """The event's decision or probability, from that of the second of two classes."""
        if self.event:
            return second
        return -second if self.response is Response.DECISION else 1 - second

    @cached_property
    def positives(self) -> NDArray[np.bool_]:
        """Shape (scored classes, rows): whether the row is of the class."""
        return self.scored_classes(self.y[:, None] == np.arange(self.n_classes)).T.copy()

    def members(self, blocks: slice | Indices) -> NDArray[np.bool_]:
        """Shape (the given blocks, columns): whether the block holds the column."""
        chosen = (
            self.blocks[blocks] if isinstance(blocks, slice) else [self.blocks[b] for b in blocks]
        )
        members = np.zeros((len(chosen), self.X.shape[1]), bool)
        for member, block in zip(members, chosen, strict=True):
            member[block] = True
        return members

    def distinct_cells(self) -> int:
        """Roughly how many predictions a `ModelPredictor` would make."""
        sample = np.sort(self.X[:: 1 + len(self.X) // 128], axis=0)
        others = np.count_nonzero(sample[1:] != sample[:-1], axis=0)
        starts = np.cumsum([0, *map(len, self.blocks[:-1])])
        per_block = np.add.reduceat(others[np.concatenate(self.blocks)], starts)
        return len(self.X) * int(np.minimum(per_block, self.n_repeats).sum())

    @cached_property
    def levels(self) -> Indices:
        """Shape (rows, blocks): a code shared by the rows that hold the same values there."""
        levels = np.empty((len(self.X), len(self.blocks)), np.intp)
        for index, block in enumerate(self.blocks):
            check_cancelled()
            levels[:, index] = distinct_rows(self.X[:, block])[1]
        return levels


@dataclass(frozen=True)
class CellList:
    """Some cells, as three arrays of one length: each one's row, block and donor."""

    rows: Indices
    blocks: Indices
    donors: Indices

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, which: Array | slice) -> "CellList":
        return CellList(self.rows[which], self.blocks[which], self.donors[which])

    def inputs(self, workload: Workload) -> Floats:
        """The shuffled rows themselves, shape (cells, columns)."""
        present = np.bincount(self.blocks) > 0
        members = workload.members(np.flatnonzero(present))[np.cumsum(present)[self.blocks] - 1]
        return np.where(members, workload.X[self.donors], workload.X[self.rows])


@dataclass(frozen=True)
class Tile:
    """A box of cells, small enough for memory and for a prompt cancel.

    Rows 2 and 3 under block 1, unshuffled and in one repeat that swaps them:

    >>> tile = Tile(slice(2, 4), slice(1, 2), donors=np.array([[2, 3], [3, 2]]))
    >>> tile.shape
    (2, 1, 2)
    >>> tile.cells(np.ones(tile.shape, bool)).donors
    array([2, 3, 3, 2])
    """

    rows: slice
    blocks: slice
    donors: Indices
    """Shape (rows, lanes)."""

    @property
    def shape(self) -> tuple[int, int, int]:
        return len(self.donors), self.blocks.stop - self.blocks.start, self.donors.shape[1]

    def cells(self, chosen: NDArray[np.bool_]) -> CellList:
        """The cells that are marked in an array of the tile's shape."""
        rows, blocks, lanes = np.nonzero(chosen)
        return CellList(
            rows + self.rows.start, blocks + self.blocks.start, self.donors[rows, lanes]
        )


def distinct_rows(values: Floats) -> tuple[Indices, Indices]:
    """The position of the first of each kind of row, and every row's kind.

    >>> distinct_rows(np.array([[5.0], [3.0], [5.0]]))
    (array([1, 0]), array([1, 0, 1]))
    """
    if values.shape[1] == 1:
        keys = values[:, 0]
    else:
        keys = np.ascontiguousarray(values).view(f"V{values.itemsize * values.shape[1]}")[:, 0]
    _, first, kinds = np.unique(keys, return_index=True, return_inverse=True)
    return first, kinds


def slices(length: int, most: int) -> list[slice]:
    """Cut a range into nearly equal parts of about `most` items, and at least one.

    Long parts are whole cache lines of floats.

    >>> [(part.start, part.stop) for part in slices(10, 4)]
    [(0, 3), (3, 6), (6, 10)]
    """
    parts, unit = -(-length // max(1, most)), 8 if most >= 64 else 1
    starts = [length * part // parts // unit * unit for part in range(parts)]
    return [slice(start, stop) for start, stop in pairwise([*starts, length])]


def dense(matrix: Any) -> Array:
    """An array, from an array or a sparse matrix."""
    return np.asarray(matrix.toarray() if hasattr(matrix, "toarray") else matrix)


def with_feature_names(model: Any, rows: Any) -> Any:
    """A model that was fitted on a frame expects one."""
    if not hasattr(model, "feature_names_in_") or hasattr(rows, "iloc"):
        return rows
    import pandas as pd

    return pd.DataFrame(rows, columns=model.feature_names_in_, copy=False)


def kind_of(estimator: Any) -> str | None:
    """The name of one of the `LIBRARIES`' own classes, without importing the others.

    A subclass has no kind, nor has an instance with a replaced method: it may do anything.

    >>> from sklearn.linear_model import Ridge
    >>> class Mine(Ridge): ...
    >>> kind_of(Ridge()), kind_of(Mine())
    ('Ridge', None)
    """
    kind = type(estimator)
    if not kind.__module__.startswith(LIBRARIES) or ".tests." in kind.__module__:
        return None
    replaced = any(
        hasattr(kind, name) and callable(value) for name, value in vars(estimator).items()
    )
    return None if replaced else kind.__name__
