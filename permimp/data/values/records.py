"""What reading a column needs to know, and what it finds."""

from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from permimp.data.records import Kind
from permimp.data.values.blank_codes import BlankCodes
from permimp.options import BelowLimit

# values: anything goes. quantities: never codes. target, classes: perhaps, or surely, the labels
# of a classification. labels: categories or subjects, in which numbers and words may mix.
# categories: labels even when all are numbers.
Use = Literal["values", "quantities", "target", "classes", "labels", "categories"]


@dataclass(frozen=True)
class Habits:
    """What the table's other columns, its file and the options say about a column's cells."""

    blank_marks: frozenset[str] = frozenset()
    decimal_mark: str = ""
    # Whether the user gave the decimal mark.
    mark_is_given: bool = False
    # Semicolons between fields go with a decimal comma, but do not prove it.
    has_semicolons: bool = False
    blank_codes: BlankCodes = field(default_factory=BlankCodes)
    below_limit: BelowLimit | None = None


@dataclass(frozen=True)
class ColumnReading:
    """One column's values, with all that was reinterpreted or is in doubt."""

    kind: Kind
    values: NDArray[Any]
    cells: NDArray[Any]
    unit: str = ""
    # Where cells hold something that is not of the column's kind.
    strays: NDArray[np.intp] = field(default_factory=lambda: np.empty(0, np.intp))
    uncomputed: NDArray[np.intp] = field(default_factory=lambda: np.empty(0, np.intp))
    # Where cells such as ND have no value, because no rule was given for them.
    below_limit: NDArray[np.intp] = field(default_factory=lambda: np.empty(0, np.intp))
    # Other values that the same cells could mean; for numbers, under a decimal comma.
    rival: NDArray[Any] | None = None
    # Whether numbers such as 1,3 may be lists of ticked boxes instead.
    may_be_choices: bool = False
    # The texts that were read as blanks because `--blank-codes` names them.
    blank_codes: frozenset[str] = frozenset()
    # Texts such as NA that were read as blanks, and those that were kept as labels.
    blank_marks: frozenset[str] = frozenset()
    kept_marks: frozenset[str] = frozenset()
    # The decimal mark that the cells prove; "?" where either would do.
    decimal_mark: str = ""
    # Codes under data.note of what was reinterpreted.
    notes: tuple[str, ...] = ()
