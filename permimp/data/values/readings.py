"""Decides whether a column's cells are numbers, dates or labels, and reads them as such."""

from dataclasses import replace
from types import NoneType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from permimp.data.cells import cell_text
from permimp.data.records import UNCOMPUTED, CellError, Kind
from permimp.data.values.clock import mistaken_for_hours, read_clock_times
from permimp.data.values.dates import read_dates
from permimp.data.values.distinct import LONG, SAMPLE, DistinctCells
from permimp.data.values.labels import MOST_CLASSES, read_labels, spelling_matters
from permimp.data.values.limits import is_below_limit, stand_ins
from permimp.data.values.marks import DASHES
from permimp.data.values.numbers import Numbers, likelier_mark, read_numbers
from permimp.data.values.records import ColumnReading, Habits, Use
from permimp.data.values.surveys import MOST_RANGES, are_choices, restore_ranges
from permimp.data.values.texts import Texts
from permimp.data.values.units import split_quantity

# A word or two beside this many different numbers stand in for numbers, however often they come.
_VARIED = 12


def read_cells(cells: NDArray[Any], use: Use, habits: Habits) -> ColumnReading:
    """`cells` holds floats, datetimes, a text file's strings, or objects of any type."""
    if cells.dtype.kind == "M" and use != "labels":
        return ColumnReading("date", cells, cells.astype(object))
    if cells.dtype.kind == "f":
        return _all_numbers(cells)
    untyped = cells.dtype.kind == "T"
    cells = cells if untyped else cells.astype(object, copy=False)
    types: set[type] = {str} if untyped else set(map(type, cells.tolist()))
    if types <= {float, NoneType} and use != "categories":
        return _all_numbers(cells.astype(np.float64))
    column = _Reader(cells, types, habits)
    is_plain = column.is_plain()
    reading = column.read(use)
    if reading.kind == "number" and untyped and is_plain:
        as_read = reading.values
    elif untyped:
        as_read = column.typed(as_text=column.lists_choices)[column.codes]
    else:
        as_read = np.array(cells, dtype=object)
    uncomputed = np.flatnonzero([c is UNCOMPUTED for c in cells] if CellError in types else [])
    return replace(reading, cells=as_read, uncomputed=uncomputed, blank_codes=column.coded)


def _all_numbers(values: NDArray[np.float64]) -> ColumnReading:
    return ColumnReading("empty" if np.isnan(values).all() else "number", values, values)


class _Reader(DistinctCells):
    """Decides what the different cells mean together."""

    # Whether `read` found lists of ticked boxes, such as 1,3.
    lists_choices = False

    def read(self, use: Use) -> ColumnReading:
        numeric = self.counts[~np.isnan(self.values)].sum()
        wordy = self.counts[list(self.words)].sum()
        if not (numeric or wordy or self.marks):
            return self._reading("empty", self.values)
        as_labels = use in ("labels", "categories")
        if use != "quantities" and (answers := self._ranges() or self._choices(as_labels)):
            return answers
        if numeric and (numeric >= wordy or (not as_labels and self._words_replace_numbers())):
            if self._are_codes(use):
                return self._labels(frozenset(self.marks.values()))
            return self._measurements()
        if not as_labels and wordy and (other := self._quantities(numeric) or self._dates(numeric)):
            return other
        return self._labels(self.habits.blank_marks)

    def _words_replace_numbers(self) -> bool:
        """Whether a column of mostly words, such as ND, is one of numbers all the same."""
        words = set(self.words.values())
        numbers = len(np.unique(self.values[~np.isnan(self.values)]))
        if len(words) > SAMPLE:
            return False
        others = {word for word in words if not is_below_limit(word)}
        if len(others) <= 2 and numbers >= _VARIED:
            return True
        unknown = self.counts[[at for at, word in self.words.items() if word in others]].sum()
        return not others or bool(numbers > 2 and unknown < numbers)

    def _ranges(self) -> ColumnReading | None:
        """Answers such as 1-2, which Excel has turned into dates."""
        if not self.words or len(self.items) > MOST_RANGES or len(self.codes) < 3 * len(self.items):
            return None
        texts = self.texts_without(frozenset(self.marks.values()))
        if not (ranges := restore_ranges(list(filter(None, texts)))):
            return None
        labels = read_labels([ranges.get(text, text) for text in texts], self.counts)
        values, marks = np.array(labels, dtype=object)[self.codes], frozenset(self.marks.values())
        return ColumnReading("text", values, values, blank_marks=marks, notes=("ranges_as_dates",))

    def _choices(self, as_labels: bool) -> ColumnReading | None:
        """Lists of ticked boxes such as 1,3: labels where that is sure, otherwise a question."""
        if not any("," in text or "，" in text for text in self.texts[:SAMPLE]):
            return None
        marks, habits = frozenset(self.marks.values()), self.habits
        verdict = are_choices(self.texts_without(marks), self.counts, habits.decimal_mark)
        if verdict == "no":
            return None
        said = habits.decimal_mark if habits.mark_is_given else ""
        if verdict == "surely" or as_labels or said == ".":
            self.lists_choices = True
            return replace(self._labels(marks), notes=("choices",))
        if said == ",":
            return None
        # Such a column is no evidence of the table's decimal mark.
        return replace(self._measurements(), may_be_choices=True, decimal_mark="", notes=())

    def _measurements(self) -> ColumnReading:
        """Numbers, among which times may need mending and some may be below a limit."""
        notes = []
        if self.has_times and (wrong := mistaken_for_hours(self.values)).any():
            self.values[wrong] /= 60
            notes.append("minutes")
        verdicts = {word: is_below_limit(word) for word in set(self.words.values())}
        below = [at for at, word in self.words.items() if verdicts[word]]
        texts = [self.words.pop(at) for at in below]
        if below and (rule := self.habits.below_limit):
            self.values[below] = stand_ins(texts, self.values, rule, self.numbers.mark)
            notes.append(f"below_limit.{rule}")
            below = []
        reading = self._numbers(self.numbers, self.texts)
        unread = np.flatnonzero(np.isin(self.codes, below))
        return replace(reading, below_limit=unread, notes=(*reading.notes, *notes))

    def _are_codes(self, use: Use) -> bool:
        """Whether reading these numbers by value would lose what tells them apart."""
        if use in ("quantities", "categories"):
            return use == "categories"
        long = np.flatnonzero(np.abs(self.numbers.values) >= LONG).tolist()
        if len(long) * 2 > len(self.items) and all(self.texts[at].isdigit() for at in long):
            return True
        if use == "values" or (use == "target" and self._has_many_items()):
            return False
        if self.words:
            return use == "labels"
        return spelling_matters([cell_text(text) for text in self.texts])

    def _has_many_items(self) -> bool:
        return any(len(set(some)) > MOST_CLASSES for some in (self.items[:SAMPLE], self.items))

    def _numbers(self, numbers: Numbers, texts: Texts) -> ColumnReading:
        read = ~np.isnan(numbers.values)
        rival, mark = None, numbers.mark if numbers.proof else ""
        if not numbers.certain:
            mark = "?"
            if not self.habits.decimal_mark:
                other = self.values.copy()
                other[self.text_at[read]] = read_numbers(texts, ",").values[read]
                rival = other[self.codes] if self._is_in_doubt(texts, other) else None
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

    def _is_in_doubt(self, texts: Texts, with_comma: NDArray[np.float64]) -> bool:
        """1,234 always is. 1.234 is a decimal, unless the file or its neighbours say otherwise."""
        if np.array_equal(with_comma, self.values, equal_nan=True):
            return False
        if self.habits.has_semicolons or any("," in text for text in texts):
            return True
        return likelier_mark(self.values, with_comma) == ","

    def _quantities(self, numeric: int) -> ColumnReading | None:
        """Clock times, or numbers that all carry the same unit."""
        positions, words = list(self.words), list(self.words.values())
        if not numeric and (times := read_clock_times(words)):
            (self.values[positions], are_minutes), self.words = times, {}
            # A CSV that Excel saved has 53:17:00.
            wrong = mistaken_for_hours(self.values)
            self.values[wrong] /= 60
            notes = ("clock_times", "minutes") if are_minutes or wrong.any() else ("clock_times",)
            return replace(self._reading("number", self.values), notes=notes)
        if not any(map(split_quantity, words[:SAMPLE])):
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

    def _dates(self, numeric: int) -> ColumnReading | None:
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

    def _labels(self, blank_marks: frozenset[str]) -> ColumnReading:
        marks = frozenset(self.marks.values())
        # Beside "+", a dash is a test result.
        real = marks & DASHES if {"+", "＋"} & set(self.words.values()) else frozenset()
        blanks = (marks & blank_marks) - real
        texts = self.texts_without(blanks)
        if not any(texts):
            return self._reading("empty", self.values)
        values = np.array(read_labels(texts, self.counts), dtype=object)[self.codes]
        return ColumnReading("text", values, values, blank_marks=blanks, kept_marks=marks - blanks)

    def _reading(self, kind: Kind, items: NDArray[Any], stray: Any = None) -> ColumnReading:
        is_stray = np.zeros(len(self.items), dtype=bool)
        is_stray[list(self.words) if stray is None else stray] = True
        values, strays = items[self.codes], np.flatnonzero(is_stray[self.codes])
        marks = frozenset(self.marks.values())
        return ColumnReading(kind, values, values, strays=strays, blank_marks=marks)
