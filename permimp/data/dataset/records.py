"""What is made of a table: the Dataset to analyse, or a Proposal for one."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from permimp.data.records import Table
from permimp.messages import Message
from permimp.results import Check, ColumnSummary, Label
from permimp.task import Task


@dataclass(frozen=True)
class Variable:
    """A used column, on the used rows."""

    name: str
    # Numbers, or positions in `levels`. NaN is a blank that is to be imputed.
    values: NDArray[np.float64]
    # In order: by value when all are numbers, otherwise by code point. None for numbers.
    levels: tuple[Label, ...] | None = None


@dataclass(frozen=True)
class IdenticalRows:
    """Sets of rows that are equal in all used columns, or in all features."""

    equal_in: Literal["rows", "features"]
    # For each row, the first row that is identical to it.
    first: NDArray[np.intp]

    @property
    def surplus(self) -> int:
        """The rows that repeat an earlier one."""
        return int(np.sum(self.first != np.arange(len(self.first))))


@dataclass(frozen=True)
class Dataset:
    """What is to be analysed."""

    table: Table
    # The source sheet's number for each used row.
    rows: NDArray[np.int64]
    task: Task
    target: Variable
    features: tuple[Variable, ...]
    # One code per subject, and one number per time that grows with it; neither has blanks.
    subject: Variable | None
    time: Variable | None
    # Whether the subjects are the beginnings of their column's labels.
    subject_prefix: bool
    identical: IdenticalRows | None
    # The user's groups: label to feature names.
    groups: Mapping[str, tuple[str, ...]]
    columns: tuple[ColumnSummary, ...]
    # The checks that need no model.
    checks: tuple[Check, ...]
    # The table's notes, then those made while choosing rows and columns.
    notes: tuple[Message, ...]
    # With an own test set, all this for the other rows alone. They come first, in the same order.
    without_test_set: "Dataset | None" = None

    @property
    def development(self) -> "Dataset":
        """The rows that every choice is made on: all but an own test set."""
        return self.without_test_set or self


@dataclass(frozen=True)
class Proposal:
    """What a run would make of a table."""

    columns: tuple[ColumnSummary, ...]
    # None without a target, or where the task has to be given.
    task: Task | None
    # What a run would refuse. The lack of a target is not among them.
    problems: tuple[Message, ...]
    notes: tuple[Message, ...]
    # The column that seems to name subjects, if the options name none.
    subject: str | None
