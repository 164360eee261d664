"""A column as its different cells, each sorted into a number, a blank or a word."""

from datetime import datetime, time, timedelta
from numbers import Number
from typing import Any

import numpy as np
from numpy.typing import NDArray

from permimp.data.cells import cell_text
from permimp.data.names import loose
from permimp.data.records import CellError
from permimp.data.values.marks import is_blank_mark
from permimp.data.values.numbers import read_numbers
from permimp.data.values.records import Habits
from permimp.data.values.texts import floats, merge_equal

# A float holds any whole number of up to 15 digits.
LONG = 1e15
SAMPLE = 256
_FEW = 12


def _simplify(cell: Any) -> str | float:
    """Each cell is a number or a text; a clock time is the part of a day that Excel holds."""
    if isinstance(cell, time):
        cell = datetime.combine(datetime.min, cell, tzinfo=None) - datetime.min
    if isinstance(cell, timedelta):
        return cell / timedelta(days=1)
    if isinstance(cell, CellError):
        return ""
    is_number = isinstance(cell, Number) and not isinstance(cell, bool | complex)
    if not is_number or (isinstance(cell, int) and abs(cell) >= LONG):
        return cell_text(cell)
    return float(cell)


def _different_cells(cells: NDArray[Any], types: set[type]) -> tuple[Any, NDArray[np.intp]]:
    """Cells that each stand for their equals, and each cell's position among them."""
    if bool in types:
        # True and 1 would be one key of a dict.
        cells = np.fromiter((cell_text(it) if type(it) is bool else it for it in cells), object)
    sample = cells[:SAMPLE].tolist()
    seen = set(sample) if cells.dtype.kind == "T" and len(cells) > SAMPLE else set()
    # Varied numbers are read faster than they are told apart.
    if len(set(sample)) * 2 >= SAMPLE and np.isnan(floats(sample)).mean() <= 0.5:
        blanks = [text for text in seen if not text or is_blank_mark(text)]
        items, codes = merge_equal(cells, blanks, only_these=True)
        return items if seen else items.tolist(), codes
    items, codes = merge_equal(cells, seen if len(seen) <= _FEW else (), only_these=False)
    return items.tolist(), codes


class DistinctCells:
    """A column as its different cells, so that each is read once."""

    def __init__(self, cells: NDArray[Any], types: set[type], habits: Habits) -> None:
        self.habits = habits
        self.has_times = bool(types & {time, timedelta})
        self.items, self.codes = _different_cells(cells, types)
        self.counts = np.bincount(self.codes)

        if types == {str}:
            self.text_at, self.texts = np.arange(len(self.items)), self.items
            self.values = np.empty(len(self.items))
        else:
            self.items = [it if type(it) in (str, float) else _simplify(it) for it in self.items]
            self.text_at = np.flatnonzero([isinstance(item, str) for item in self.items])
            self.texts = [self.items[at] for at in self.text_at.tolist()]
            self.values = np.array([0 if isinstance(i, str) else i for i in self.items], float)
        self.numbers = read_numbers(self.texts, habits.decimal_mark)
        self.values[self.text_at] = self.numbers.values

        # What is no number is blank, a code or a mark for a blank, or a word.
        self.marks: dict[int, str] = {}
        self.words: dict[int, str] = {}
        codes, coded = habits.blank_codes.texts, set()
        for at in np.flatnonzero(np.isnan(self.values)).tolist():
            if not (text := cell_text(self.items[at])):
                continue
            if codes and loose(text) in codes:
                coded.add(text)
            else:
                (self.marks if is_blank_mark(text) else self.words)[at] = text
        self.coded = frozenset(coded)

    def is_plain(self) -> bool:
        """Whether the values say all that the texts do."""
        has_texts = self.marks or self.words or self.coded
        return not (has_texts or self.numbers.formatted or self.numbers.is_padded)

    def typed(self, *, as_text: bool) -> NDArray[np.object_]:
        """A text file's cells with the types that a spreadsheet would give them, losing nothing."""
        cells = self.numbers.values.astype(object)
        stays_text = ~(np.abs(self.numbers.values) < LONG) | (as_text or self.numbers.is_padded)
        stays_text[self.numbers.formatted] = True
        texts = map(self.texts.__getitem__, np.flatnonzero(stays_text).tolist())
        cells[stays_text] = np.fromiter((text if text.strip() else None for text in texts), object)
        return cells

    def texts_without(self, blanks: frozenset[str]) -> list[str]:
        """Each different cell's text; "" for these blanks and for the user's codes."""
        blanks |= self.coded
        return ["" if text in blanks else text for text in map(cell_text, self.items)]
