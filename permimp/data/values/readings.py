"""Decides whether a column's cells are numbers, dates or labels, and reads them as such."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, time, timedelta
from numbers import Number
from types import NoneType
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from permimp.data.cells import cell_text
from permimp.data.records import UNCOMPUTED, CellError, Kind
from permimp.data.values.dates import read_clock_times, read_dates
from permimp.data.values.labels import MOST_CLASSES, is_padded, read_labels, spelling_matters
from permimp.data.values.numbers import Numbers, floats, read_numbers
from permimp.data.values.units import split_quantity

# values: anything goes. quantities: never codes. target, classes: perhaps, or surely, the labels
# of a classification. labels: categories or subjects, in which numbers and words may mix.
# categories: labels even when all are numbers.
Use = Literal["values", "quantities", "target", "classes", "labels", "categories"]

ERROR_TEXTS = frozenset(
    ["#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!"]
)
DASHES = frozenset(["-", "--", "---", "–", "—", "——", "−", "－", "/", "／", "\\"])
_BLANK_MARKS = {
    *DASHES,
    *map(str.casefold, ERROR_TEXTS),
    *("na", "n/a", "n.a.", "<na>", "nan", "nat", "null", "none", "missing", "?", "？", ".", "缺失"),
}
# A float holds any whole number of up to 15 digits.
_LONG = 1e15
_SAMPLE = 256


@dataclass(frozen=True)
class Habits:
    """How the table's other columns mark blanks and decimals."""

    blank_marks: frozenset[str] = frozenset()
    decimal_mark: str = ""


@dataclass(frozen=True)
class Reading:
    kind: Kind
    values: NDArray[Any]
    cells: NDArray[Any]
    unit: str = ""
    # Where cells hold something that is not of the column's kind.
    strays: NDArray[np.intp] = field(default_factory=lambda: np.empty(0, np.intp))
    uncomputed: NDArray[np.intp] = field(default_factory=lambda: np.empty(0, np.intp))
    # Other values that the same cells could mean.
    rival: NDArray[Any] | None = None
    # Texts such as NA that were read as blanks, and those that were kept as labels.
    blank_marks: frozenset[str] = frozenset()
    kept_marks: frozenset[str] = frozenset()
    # The decimal mark that the cells prove; "?" where either would do.
    decimal_mark: str = ""
    # Codes under data.note of what was reinterpreted.
    notes: tuple[str, ...] = ()


def is_blank_mark(text: str) -> bool:
    return text.casefold() in _BLANK_MARKS


def read_cells(cells: NDArray[Any], use: Use, habits: Habits) -> Reading:
    """`cells` holds floats, datetimes, a text file's strings, or objects of any type."""
    if cells.dtype.kind == "M" and use != "labels":
        return Reading("date", cells, cells.astype(object))
    if cells.dtype.kind == "f":
        return _all_numbers(cells)
    listed = cells.tolist()
    untyped = cells.dtype.kind == "T"
    types: set[type] = {str} if untyped else set(map(type, listed))
    if types <= {float, NoneType} and use != "categories":
        return _all_numbers(cells.astype(np.float64))
    column = _Distinct(listed, types, habits)
    reading = column.read(use)
    if reading.kind == "number" and untyped and column.is_plain():
        as_read = reading.values
    else:
        as_read = column.typed()[column.codes] if untyped else np.array(cells, dtype=object)
    uncomputed = np.flatnonzero([c is UNCOMPUTED for c in listed] if CellError in types else [])
    return replace(reading, cells=as_read, uncomputed=uncomputed)


def _all_numbers(values: NDArray[np.float64]) -> Reading:
    return Reading("empty" if np.isnan(values).all() else "number", values, values)


def _simplify(cell: Any) -> str | float:
    """Each cell is a number or a text; a clock time is the part of a day that Excel holds."""
    if isinstance(cell, time):
        cell = datetime.combine(datetime.min, cell, tzinfo=None) - datetime.min
    if isinstance(cell, timedelta):
        return cell / timedelta(days=1)
    if isinstance(cell, CellError):
        return ""
    is_number = isinstance(cell, Number) and not isinstance(cell, bool | complex)
    if not is_number or (isinstance(cell, int) and abs(cell) >= _LONG):
        return cell_text(cell)
    return float(cell)


class _Distinct:
    """A column as its different cells, so that each is read once."""

    def __init__(self, cells: list[Any], types: set[type], habits: Habits) -> None:
        self.habits = habits
        self.has_times = bool(types & {time, timedelta})
        if bool in types:
            # True and 1 would be one key of a dict.
            cells = [cell_text(cell) if type(cell) is bool else cell for cell in cells]
        self.items, self.codes = cells, np.arange(len(cells))
        # Varied numbers are read faster than they are told apart.
        sample = cells[:_SAMPLE]
        if len(set(sample)) * 2 < _SAMPLE or np.isnan(floats(sample)).mean() > 0.5:
            self.items = list(dict.fromkeys(cells))
            positions = dict(zip(self.items, range(len(self.items)), strict=True))
            self.codes = np.fromiter(map(positions.__getitem__, cells), np.intp, len(cells))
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

        # What is no number is blank, a mark for a blank, or a word.
        self.marks: dict[int, str] = {}
        self.words: dict[int, str] = {}
        for at in np.flatnonzero(np.isnan(self.values)).tolist():
            if text := cell_text(self.items[at]):
                (self.marks if is_blank_mark(text) else self.words)[at] = text

    def read(self, use: Use) -> Reading:
        numeric = self.counts[~np.isnan(self.values)].sum()
        wordy = self.counts[list(self.words)].sum()
        if not (numeric or wordy or self.marks):
            return self._reading("empty", self.values)
        if numeric and numeric >= wordy:
            if self._are_codes(use):
                return self._labels(frozenset(self.marks.values()))
            return self._numbers(self.numbers, self.texts)
        if (
            use not in ("labels", "categories")
            and wordy
            and (other := self._quantities(numeric) or self._dates(numeric))
        ):
            return other
        return self._labels(self.habits.blank_marks)

    def is_plain(self) -> bool:
        """Whether the values say all that the texts do."""
        return not (self.marks or self.words or self.numbers.formatted or is_padded(self.texts))

    def typed(self) -> NDArray[np.object_]:
        """A text file's cells with the types that a spreadsheet would give them, losing nothing."""
        cells = np.array([text if text.strip() else None for text in self.texts], dtype=object)
        plain = np.abs(self.values) < _LONG
        plain[self.numbers.formatted] = False
        if not is_padded(self.texts):
            cells[plain] = self.values[plain]
        return cells

    def _are_codes(self, use: Use) -> bool:
        """Whether reading these numbers by value would lose what tells them apart."""
        if use in ("quantities", "categories"):
            return use == "categories"
        long = np.flatnonzero(np.abs(self.numbers.values) >= _LONG).tolist()
        if len(long) * 2 > len(self.items) and all(self.texts[at].isdigit() for at in long):
            return True
        if use == "values" or (use == "target" and len(set(self.items)) > MOST_CLASSES):
            return False
        if self.words:
            return use == "labels"
        return spelling_matters([cell_text(text) for text in self.texts])

    def _numbers(self, numbers: Numbers, texts: Sequence[str]) -> Reading:
        read = ~np.isnan(numbers.values)
        rival, mark = None, numbers.mark if numbers.proof else ""
        if not numbers.certain:
            mark = "?"
            if not self.habits.decimal_mark and any("," in text for text in texts):
                other = self.values.copy()
                other[self.text_at[read]] = read_numbers(texts, ",").values[read]
                differs = not np.array_equal(other, self.values, equal_nan=True)
                rival = other[self.codes] if differs else None
        notes = {
            "decimal_comma": numbers.mark == "," and (numbers.proof or not numbers.certain),
            "formatted_numbers": bool(numbers.formatted),
            "clock_times": self.has_times,
        }
        return replace(
            self._reading("number", self.values),
            rival=rival,
            decimal_mark=mark,
            notes=tuple(code for code, applies in notes.items() if applies),
        )

    def _quantities(self, numeric: int) -> Reading | None:
        """Clock times, or numbers that all carry the same unit."""
        positions, words = list(self.words), list(self.words.values())
        if not numeric and (days := read_clock_times(words)):
            self.values[positions], self.words = days, {}
            return replace(self._reading("number", self.values), notes=("clock_times",))
        if not any(map(split_quantity, words[:_SAMPLE])):
            return None
        parts = [part for part in map(split_quantity, words) if part]
        units = {unit for _, unit in parts}
        if not numeric and len(parts) == len(words) and len(units) == 1:
            texts = [number for number, _ in parts]
            numbers = read_numbers(texts, self.habits.decimal_mark)
            self.text_at, self.values[positions] = np.array(positions), numbers.values
            self.words = {at: word for at, word in self.words.items() if np.isnan(self.values[at])}
            reading = self._numbers(numbers, texts)
            return replace(reading, unit=units.pop(), notes=(*reading.notes, "units_in_cells"))
        # Measurements in mixed units are no categories: all of them count as stray.
        if len(set(parts)) > MOST_CLASSES and len(parts) * 2 > len(words):
            return self._reading("number", self.values)
        return None

    def _dates(self, numeric: int) -> Reading | None:
        positions = np.array(list(self.words))
        dates = read_dates(list(self.words.values()))
        if dates is None:
            return None
        undated = np.isnat(dates.values)
        counts = self.counts[positions]
        if counts[~undated].sum() < counts[undated].sum() + numeric:
            return None

        def spread(values: NDArray[np.datetime64]) -> NDArray[np.datetime64]:
            full = np.full(len(self.items), "NaT", dtype=values.dtype)
            full[positions] = values
            return full

        stray = [*positions[undated], *np.flatnonzero(~np.isnan(self.values))]
        rival = None if dates.rival is None else spread(dates.rival)[self.codes]
        return replace(self._reading("date", spread(dates.values), stray), rival=rival)

    def _labels(self, blank_marks: frozenset[str]) -> Reading:
        marks = frozenset(self.marks.values())
        # Beside "+", a dash is a test result.
        real = marks & DASHES if {"+", "＋"} & set(self.words.values()) else frozenset()
        blanks = (marks & blank_marks) - real
        texts = ["" if text in blanks else text for text in map(cell_text, self.items)]
        if not any(texts):
            return self._reading("empty", self.values)
        values = np.array(read_labels(texts, self.counts), dtype=object)[self.codes]
        return Reading("text", values, values, blank_marks=blanks, kept_marks=marks - blanks)

    def _reading(self, kind: Kind, items: NDArray[Any], stray: Any = None) -> Reading:
        is_stray = np.zeros(len(self.items), dtype=bool)
        is_stray[list(self.words) if stray is None else stray] = True
        values, strays = items[self.codes], np.flatnonzero(is_stray[self.codes])
        marks = frozenset(self.marks.values())
        return Reading(kind, values, values, strays=strays, blank_marks=marks)
