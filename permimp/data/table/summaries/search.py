"""Finds the runs of summary rows, each after the block of data rows that it sums up."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from permimp.data.cells import cell_text
from permimp.data.table.summaries.evidence import (
    CENTRAL,
    LUCK_OF_COMMON_VALUES,
    Block,
    Floats,
    SideBySide,
)
from permimp.data.table.summaries.labels import PLAIN, Hint, RowLabel, row_labels
from permimp.data.table.summaries.stale import stale_rows
from permimp.data.values.numbers import read_numbers
from permimp.data.values.records import ColumnReading

# The luck below which rows are summaries: all runs under one label together, or one without.
_CONVINCING = {Hint.NONE: 1e-8, Hint.SPACED: 1e-6, Hint.ODD: 1e-6, Hint.NAMED: 0.01}
# Summaries are far likelier in the last rows, where luck counts this many times less.
_FAVOUR_AT_THE_END = 1e-3
# The same, for one run under a label that is otherwise a category.
_BEYOND_DOUBT = 1e-10
# The luck below which a labelled run counts, until the others under its label have been seen.
_PROMISING = 0.1
# The luck below which a row without a label continues a run.
_CONTINUING = 1e-3

_MOST_COLUMNS = 40
_LONGEST_RUN = 12
# From the start of a block, every row is tried this far, and this many labelled rows.
_ROWS_TRIED, _LABELS_TRIED = 60, 20
_MOST_UNKNOWN = 3
_LONG_TABLE = 5_000
# 45.2 ± 3.1, or 45.2 (3.1)
_MEAN_WITH_SPREAD = re.compile(r"([-\d.,]+) ?(?:±|\+/?-|[(（]) ?[\d.,]+[)）]?")


@dataclass(frozen=True)
class _Run:
    rows: list[int]
    luck: float
    label: RowLabel
    # The statistics that the row with that label agrees with.
    statistics: list[int]


@np.errstate(all="ignore")
def find_summaries(
    readings: Sequence[ColumnReading], sheet_rows: NDArray[np.int64]
) -> tuple[list[int], list[int]]:
    """Positions of the summary rows, and of rows that look like summaries but do not agree."""
    numeric = [reading for reading in readings if reading.kind == "number"][-_MOST_COLUMNS:]
    if not numeric or len(sheet_rows) < 3:
        return [], []
    numbers = SideBySide([_with_means(reading) for reading in numeric])
    labels, last = row_labels(readings), len(numbers) - 1
    gaps = (np.flatnonzero(np.diff(sheet_rows) > 1) + 1).tolist()
    found = _summary_rows(numbers, labels, gaps)
    # Summaries may also stand above their rows, as in a pivot table.
    if not found and (0 in labels or last < _LONG_TABLE):
        mirrored = {last - row: label for row, label in labels.items()}
        upside_down = SideBySide([column[::-1] for column in numbers.columns])
        found = [last - row for row in _summary_rows(upside_down, mirrored, [])][::-1]
    return found, stale_rows(numbers, labels, found)


def _with_means(reading: ColumnReading) -> Floats:
    """The column's numbers, and the first number of each cell such as 45.2 ± 3.1."""
    if not len(reading.strays):
        return reading.values
    found = (_MEAN_WITH_SPREAD.fullmatch(cell_text(it)) for it in reading.cells[reading.strays])
    values = reading.values.copy()
    values[reading.strays] = read_numbers([it[1] if it else "" for it in found]).values
    return values


def _summary_rows(
    numbers: SideBySide, labels: Mapping[int, RowLabel], gaps: list[int]
) -> list[int]:
    search = _Search(numbers, labels, gaps)
    runs = search.runs()
    if failed := {run.label for run in runs} - search.upheld(runs) - {PLAIN}:
        # These labels are categories, and their false runs may have cut real blocks short.
        search = _Search(numbers, {row: it for row, it in labels.items() if it not in failed}, gaps)
        runs = search.runs()
    upheld = search.upheld(runs)
    sure = [run for run in runs if run.label in upheld or run.luck < _BEYOND_DOUBT]
    return sorted({row for run in sure for row in run.rows})


class _Search:
    """One pass down the table."""

    def __init__(
        self, numbers: SideBySide, labels: Mapping[int, RowLabel], gaps: list[int]
    ) -> None:
        self.numbers, self.labels, self.gaps = numbers, labels, gaps
        self.size = len(numbers)
        self.is_data = np.ones(self.size, dtype=bool)
        self.rows_of: dict[RowLabel, list[int]] = defaultdict(list)
        self.rows_with: dict[Hint, list[int]] = defaultdict(list)
        for row in sorted(labels):
            self.rows_of[labels[row]].append(row)
            self.rows_with[labels[row].hint].append(row)
        # The labels of all summary rows so far.
        self.seen: set[RowLabel] = set()

    def runs(self) -> list[_Run]:
        found: list[_Run] = []
        start = 0
        while run := next(filter(None, (self._run(start, end) for end in self._ends(start))), None):
            found.append(run)
            self.is_data[run.rows] = False
            self.seen |= set(map(self._label, run.rows)) - {PLAIN}
            start = run.rows[-1] + 1
        return found

    def upheld(self, runs: Sequence[_Run]) -> set[RowLabel]:
        """The labels that are on the same statistic in most of their rows, and convincingly so."""
        luck: dict[tuple[RowLabel, int], float] = defaultdict(lambda: 1)
        agreeing = Counter[tuple[RowLabel, int]]()
        for run in runs:
            for statistic in run.statistics:
                luck[run.label, statistic] *= run.luck
                agreeing[run.label, statistic] += 1
        # In a sorted table, one coincidence among common values comes again in every block.
        telling = {run.label for run in runs if run.luck < LUCK_OF_COMMON_VALUES}
        return {PLAIN} | {
            label
            for (label, statistic), count in agreeing.items()
            if (label in telling or label.hint == Hint.NAMED)
            and luck[label, statistic] < _CONVINCING[label.hint]
            # A blank label is on all rows of a run.
            and (count * 2 > len(self.rows_of[label]) or self._is_blank_on_summaries(label))
        }

    def _is_blank_on_summaries(self, label: RowLabel) -> bool:
        return not label.text and bool(self.is_data[self.rows_of[label]].mean() < 0.5)

    def _label(self, row: int) -> RowLabel:
        return self.labels.get(row, PLAIN)

    def _ends(self, start: int) -> list[int]:
        """The rows at which a block from `start` may end and its summaries begin."""
        ends = {*range(start, start + _ROWS_TRIED), *range(self.size - _LONGEST_RUN, self.size)}
        for rows in (*self.rows_with.values(), self.gaps):
            ends.update(rows[(at := bisect_left(rows, start)) : at + _LABELS_TRIED])
        return sorted(end for end in ends if start < end < self.size)

    def _blocks(self, start: int, end: int) -> Iterator[Block]:
        """The blocks that a row at `end` may sum up, the likeliest first."""
        label = self._label(end)
        starts = [start]
        if label.hint:
            # The block before may have had no summaries, or stale ones.
            earlier = self.rows_of[label][: bisect_left(self.rows_of[label], end)]
            starts += [row + 1 for row in earlier[-1:]]
            starts += self.gaps[: bisect_right(self.gaps, end - 2)][-1:]
        if label in self.seen or (label.hint >= Hint.ODD and len(self.rows_of[label]) > 1):
            # Or its summaries may have ended with statistics that are unknown here.
            starts += [at + n for at in starts if at for n in range(1, _MOST_UNKNOWN + 1)]
        if label.hint >= Hint.ODD or end >= self.size - _LONGEST_RUN:
            starts.append(0)
        for first in dict.fromkeys(starts):
            rows = np.flatnonzero(self.is_data[first:end]) + first
            if len(rows) >= (2 if label.hint else 3):
                yield Block(self.numbers, rows)

    def _luck(self, block: Block, row: int) -> Floats:
        """The more telling the row's label and place, the more of its numbers may disagree."""
        hint = self._label(row).hint
        is_named_last = hint == Hint.NAMED and row >= self.size - _LONGEST_RUN
        luck = block.luck(row, 0.5 if is_named_last else 0.25 if hint >= Hint.ODD else 0)
        is_known = hint == Hint.NAMED or self._label(row) in self.seen
        is_copy = luck.min() < 1 and not is_known and block.holds_copy_of(row)
        return np.ones(1) if is_copy else luck

    def _run(self, start: int, end: int) -> _Run | None:
        """The summaries that begin at `end`, if any do."""
        best = None
        for block in self._blocks(start, end):
            run = self._run_after(block, start, end)
            if run and (not best or run.luck < best.luck):
                best = run
            if best and best.luck < _CONVINCING[Hint.NONE]:
                break
        return best

    def _run_after(self, block: Block, start: int, end: int) -> _Run | None:
        first = end
        # The first statistics may be unknown here.
        while (lucks := self._luck(block, first)).min() >= _PROMISING:
            if first + 1 in (self.size, end + _MOST_UNKNOWN) or not self._belongs(block, first):
                return None
            first += 1
        stop, agreeing = first + 1, [lucks]
        while stop < min(self.size, end + 2 * _LONGEST_RUN):
            further = self._luck(block, stop)
            if further.min() >= _CONTINUING and self._may_be_grand(stop):
                wider = (self._luck(it, stop) for it in self._blocks(0, stop))
                further = min([further, *wider], key=np.min)
            if further.min() < (_PROMISING if self._label(stop).hint >= Hint.ODD else _CONTINUING):
                # Any of several statistics would have done.
                agreeing.append(np.fmin(10 * further, 1))
            elif not self._belongs(block, stop, follows=True):
                break
            stop += 1
        label, luck = self._label(first), float(np.prod([it.min() for it in agreeing]))
        is_last = stop == self.size
        luck *= _FAVOUR_AT_THE_END if is_last and luck < _CONVINCING[Hint.NAMED] else 1
        # A lone minimum or range is more often a coincidence, or a quantity of its own.
        is_central = any(it[CENTRAL].min() < _PROMISING for it in agreeing)
        kinds = len({int(it.argmin()) for it in agreeing})
        is_telling = is_central or (is_last and (label.hint == Hint.NAMED or kinds > 1))
        if not is_telling or (not label.hint and luck >= _CONVINCING[Hint.NONE]):
            return None
        skipped = range(start, int(block.rows[0]))
        unknown = [row for row in skipped[:_MOST_UNKNOWN] if start and block.is_unlike(row)]
        rows = [*unknown * (len(skipped) <= _MOST_UNKNOWN), *range(end, stop)]
        return _Run(rows, luck, label, np.flatnonzero(lucks < _PROMISING).tolist())

    def _may_be_grand(self, row: int) -> bool:
        return self._label(row).hint >= Hint.ODD or row >= self.size - _LONGEST_RUN

    def _belongs(self, block: Block, row: int, *, follows: bool = False) -> bool:
        """Whether a row beside summaries is one too, although no known statistic gives it."""
        label = self._label(row)
        if label.hint == Hint.NAMED or (label in self.seen and label.text):
            return True
        # Amid the table, a row after the summaries more likely starts the next block.
        if follows and row < self.size - _LONGEST_RUN:
            return False
        if follows and all(self._label(it).hint >= Hint.ODD for it in range(row, self.size)):
            return bool(label.text) or block.is_unlike(row)
        if follows:
            return row >= self.size - _MOST_UNKNOWN and block.is_unlike(row) and not self.seen
        return label.hint == Hint.ODD and block.is_unlike(row)
