"""Rows whose label sets them apart. A label proves nothing, but lowers the evidence needed."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import numpy as np

from permimp.data.cells import cell_text
from permimp.data.values.records import ColumnReading

_SUM = r"(?:grand |sub-? ?)?totals?|sum|summe|gesamt|[合总小共] *计|总和|汇总|求和|[合總]計"
_OTHER = (
    r"means?|averages?|avg|overall|median|min(?:imum)?|max(?:imum)?|count|n|s\.?[de]\.?|sem"
    r"|std\.?(?: ?dev)?|stdev|standard (?:deviation|error)|variance|cv ?%?|%? ?rsd ?%?|range|iqr"
    r"|平 *均[值数分]?|均值|中位数|最[大小]值|标准[差误]|方差|计数|样本量|变异系数|极差"
)
_STATISTIC = re.compile(
    rf"(?:.{{0,40}} (?=total|average|mean)|.{{1,20}}?(?=[合总小]计|汇总|平均))?"
    rf"(?:{_SUM}|{_OTHER})(?: ?± ?\w+)?"
    r"\s*(?:[(（].*[)）])?[:：]?",
    re.IGNORECASE,
)
_MOST_LABEL_COLUMNS = 4
_MOST_LEVELS = 200


class Hint(IntEnum):
    """How strongly a row's label suggests a summary."""

    NONE = 0
    # A label that comes again and again, but never twice in a row.
    SPACED = 1
    # Unlike the column's other cells: a blank or a word among codes, or a category of one.
    ODD = 2
    # The name of a statistic.
    NAMED = 3


@dataclass(frozen=True)
class RowLabel:
    hint: Hint
    column: int = -1
    text: str = ""

    @property
    def is_total(self) -> bool:
        return self.hint == Hint.NAMED and bool(re.search(_SUM, self.text, re.IGNORECASE))


PLAIN = RowLabel(Hint.NONE)


def row_labels(readings: Sequence[ColumnReading]) -> dict[int, RowLabel]:
    """The most telling label of each row that has one, by position."""
    found: dict[int, RowLabel] = {}
    text_columns = 0
    for column, reading in enumerate(readings):
        if reading.kind == "text":
            text_columns += 1
            labels = _among_texts(reading, column, text_columns)
        else:
            labels = _among_numbers(reading, column)
        for row, label in labels.items():
            if label.hint > found.get(row, PLAIN).hint:
                found[row] = label
    return found


def _among_numbers(reading: ColumnReading, column: int) -> dict[int, RowLabel]:
    labels = {}
    if column == 0 and 0 < (blank := np.isnan(reading.values)).sum() * 2 < len(blank):
        labels = dict.fromkeys(np.flatnonzero(blank).tolist(), RowLabel(Hint.ODD, column))
    for row in reading.strays.tolist():
        text = cell_text(reading.cells[row])
        labels[row] = RowLabel(Hint.NAMED if _is_named(text) else Hint.ODD, column, text)
    return labels


def _among_texts(reading: ColumnReading, column: int, rank: int) -> dict[int, RowLabel]:
    """`rank` counts the columns of text from 1. Labels are in the first few."""
    is_first, is_early = rank == 1, rank <= _MOST_LABEL_COLUMNS
    cells = reading.values.tolist()
    counts = Counter(cells)
    words = [it for it in counts if isinstance(it, str) and not it[-1].isdigit()]
    hints: dict[Any, Hint] = {}
    named = list(filter(_is_named, words))
    # A category comes twice in a row sooner or later, as a summary of the rows above does not.
    repeated = set()
    if named or (is_early and len(counts) <= _MOST_LEVELS):
        repeated = set(reading.values[1:][reading.values[1:] == reading.values[:-1]].tolist())
    if is_early:
        if len(counts) <= _MOST_LEVELS:
            hints = {it: Hint.SPACED for it, n in counts.items() if n > 1}
        # Few words among codes that end in a digit, or few single labels among categories.
        single = [it for it, n in counts.items() if n == 1] if len(counts) * 2 < len(cells) else []
        for odd in (words, single):
            if sum(counts[it] for it in odd) * 2 < len(cells):
                hints |= dict.fromkeys(odd, Hint.ODD)
    hints |= dict.fromkeys(named, Hint.NAMED)
    hints = {it: hint for it, hint in hints.items() if it not in repeated}
    if is_first and 0 < counts[None] * 2 < len(cells):
        hints[None] = Hint.ODD
    labels = {it: RowLabel(hint, column, cell_text(it)) for it, hint in hints.items()}
    return {row: labels[it] for row, it in enumerate(cells) if it in labels} if labels else {}


def _is_named(text: str) -> bool:
    return bool(_STATISTIC.fullmatch(text))
