"""Tells data rows from titles, headers and notes, by what each column usually holds."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from permimp.data.cells import cell_text
from permimp.data.records import CellError
from permimp.data.values.dates import is_date
from permimp.data.values.limits import is_below_limit
from permimp.data.values.marks import is_blank_mark
from permimp.data.values.numbers import is_number
from permimp.data.values.units import split_quantity

SAMPLE_ROWS = 200
_SAMPLE_COLUMNS = 60


@dataclass(frozen=True)
class Likeness:
    """How one row compares with the usual row."""

    filled: int
    # Cells that are like their column's others, and cells that are not.
    fits: int
    misfits: int
    # Words that stand over or under numbers or dates.
    words: int

    @property
    def is_data(self) -> bool:
        return self.fits >= max(self.misfits, 1)


def texts(cells: NDArray[Any], row: int) -> list[str]:
    return [cell_text(cell) for cell in cells[row].tolist()]


def filled_rows(cells: NDArray[Any]) -> NDArray[np.intp]:
    """The positions of the rows that hold anything."""
    blank = np.arange(len(cells))
    for column in cells.T:
        left = column if len(blank) == len(cells) else column[blank]
        if cells.dtype.kind == "T":
            is_blank = left == ""
            # Most texts start with a letter, digit or sign of ASCII.
            in_doubt = ~(is_blank | ((left >= "!") & (left < "~")))
        else:
            is_blank = np.equal(left, np.array(None))
            in_doubt = ~is_blank
        is_blank[in_doubt] = [_is_blank(cell) for cell in left[in_doubt].tolist()]
        blank = blank[is_blank]
        if not len(blank):
            break
    return np.delete(np.arange(len(cells)), blank)


class Profile:
    """The usual row among the first of `rows`. A very wide table is judged by some columns."""

    def __init__(self, cells: NDArray[Any], rows: Sequence[int] | NDArray[np.intp]) -> None:
        self._cells = cells
        rows = np.asarray(rows[:SAMPLE_ROWS])
        used = filled_rows(cells[rows].T)
        spread = np.linspace(0, len(used) - 1, min(len(used), _SAMPLE_COLUMNS))
        self._columns = used[spread.round().astype(np.intp)]
        sample = cells[np.ix_(rows, self._columns)].tolist()
        counts = [sum(not _is_blank(cell) for cell in row) for row in sample]
        self.width = sorted(counts)[len(counts) * 2 // 3]
        wide = [row for row, count in zip(sample, counts, strict=True) if self.is_wide(count)]
        self._usual = [
            _usual(column) for column in zip(*wide[min(3, len(wide) // 2) :], strict=True)
        ]

    def is_wide(self, filled: int) -> bool:
        return filled * 2 > self.width

    def compare(self, row: int) -> Likeness:
        filled = fits = misfits = words = 0
        for cell, usual in zip(self._cells[row, self._columns].tolist(), self._usual, strict=True):
            shape = _shape(cell)
            filled += shape != "blank"
            if shape in ("blank", "mark") or not usual:
                continue
            is_typed = isinstance(usual, str)
            if shape == usual if is_typed else cell_text(cell) in usual:
                fits += 1
            else:
                misfits += 1
                words += is_typed and shape == "word"
        return Likeness(filled, fits, misfits, words)


def _usual(column: Sequence[Any]) -> str | frozenset[str]:
    """The shape of most cells or, for words, those that recur; nothing if most words are new."""
    shapes = Counter(map(_shape, column))
    shape = max(("number", "date", "quantity", "word"), key=shapes.__getitem__)
    if shapes[shape] and shape != "word":
        return shape
    counts = Counter(filter(None, map(cell_text, column)))
    recurring = frozenset(text for text, count in counts.items() if count > 1)
    return recurring if sum(counts[text] for text in recurring) * 2 > counts.total() else ""


def _is_blank(cell: Any) -> bool:
    if type(cell) is float:
        return cell != cell
    return cell is None or not cell_text(cell)


@lru_cache(maxsize=2**14, typed=True)
def _shape(cell: Any) -> str:
    if not (text := cell_text(cell)):
        return "blank"
    if isinstance(cell, CellError) or is_blank_mark(text):
        return "mark"
    if is_number(text) or is_below_limit(text):
        return "number"
    if isinstance(cell, date) or is_date(text):
        return "date"
    return "quantity" if split_quantity(text) else "word"
