"""Finds rows that sum up other rows. A label alone proves nothing: the numbers must agree."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from permimp.data.cells import cell_text
from permimp.data.values.numbers import decimals
from permimp.data.values.readings import Reading

Floats = NDArray[np.float64]
Statistic = Callable[..., Any]
# Each number on a row, with the numbers of its column that it might sum up.
Pairs = list[tuple[float, Floats]]

_SUM = r"(?:grand |sub-? ?)?totals?|sum|summe|gesamt|[合总小共] *计|总和|汇总|求和|[合總]計"
_OTHER = (
    r"means?|averages?|avg|overall|median|min(?:imum)?|max(?:imum)?|count|n|s\.?[de]\.?|sem"
    r"|std\.?(?: ?dev)?|stdev|standard (?:deviation|error)|variance"
    r"|平 *均[值数分]?|均值|中位数|最[大小]值|标准[差误]|方差|计数|样本量"
)
_LABEL = re.compile(
    rf"(?:.{{0,40}} (?=total|average)|.{{1,20}}?(?=[合总小]计|汇总|平均))?"
    rf"(?:{_SUM}|{_OTHER})"
    r"\s*(?:[(（].*[)）])?[:：]?",
    re.IGNORECASE,
)
_STATISTICS: tuple[Statistic, ...] = (
    np.sum,
    np.mean,
    np.median,
    np.min,
    np.max,
    len,
    np.std,
    partial(np.std, ddof=1),
    partial(np.var, ddof=1),
    lambda values: np.std(values, ddof=1) / np.sqrt(len(values)),
)
_MOST_COLUMNS = 40
_SAMPLE = 8
_MOST_TRAILING = 12
_FEWEST_UNLABELLED = 5


@np.errstate(over="ignore", invalid="ignore")
def find_totals(readings: Sequence[Reading]) -> tuple[list[int], list[int]]:
    """Positions of summary rows, and of rows that are called a total but do not add up."""
    numeric = [reading.values for reading in readings if reading.kind == "number"]
    if not numeric:
        return [], []
    numeric = numeric[-_MOST_COLUMNS:]
    size = len(numeric[0])
    is_data = np.ones(size, dtype=bool)
    candidates = {}
    for label, rows in _labelled(readings).items():
        if len(rows) == 1 or _are_subtotals(numeric, rows):
            candidates.update(dict.fromkeys(rows, label))

    previous, wrong = -1, []
    for row, label in sorted(candidates.items()):
        # A total above the data sums the rows below it.
        spans = [slice(previous + 1, row), slice(0, row)] if row else [slice(1, None)]
        is_last = size - row <= _MOST_TRAILING and all(r in candidates for r in range(row, size))
        test = _summarises if is_last else _is_subtotal
        if any(test(_pairs(numeric, row, span, is_data)) for span in spans):
            is_data[row], previous = False, row
        elif re.search(_SUM, label, re.IGNORECASE):
            others = is_data & (np.arange(size) != row)
            wrong += [row] if _towers(_pairs(numeric, row, slice(None), others)) else []
    last = int(np.flatnonzero(is_data)[-1])
    if last >= _FEWEST_UNLABELLED and _is_unmistakable(_pairs(numeric, last, slice(last), is_data)):
        is_data[last] = False
    return np.flatnonzero(~is_data).tolist(), [row for row in wrong if is_data[row]]


def _labelled(readings: Sequence[Reading]) -> dict[str, list[int]]:
    """The rows of each label such as "Total", in one column."""
    found: dict[str, list[int]] = {}
    for reading in readings:
        if reading.kind == "text":
            rows, cells = range(len(reading.values)), reading.values.tolist()
        else:
            rows, cells = reading.strays.tolist(), reading.cells[reading.strays].tolist()
        labels = {
            cell
            for cell in set(cells)
            if isinstance(cell, str) and not cell[-1:].isdigit() and _LABEL.fullmatch(cell.strip())
        }
        here = defaultdict(list)
        for row, cell in zip(rows, cells, strict=True) if labels else ():
            if cell in labels:
                here[cell_text(cell)].append(row)
        found = here | found
    return found


def _are_subtotals(numeric: Sequence[Floats], rows: Sequence[int]) -> bool:
    """Whether a label that recurs sums up the rows since its last use, or is a category."""
    everything = np.ones(len(numeric[0]), dtype=bool)
    agree = [
        _is_subtotal(_pairs(numeric, row, slice(start + 1, row), everything))
        for start, row in pairwise([-1, *rows[:_SAMPLE]])
    ]
    return sum(agree) * 2 > len(agree)


def _pairs(numeric: Sequence[Floats], row: int, span: slice, is_data: NDArray[np.bool_]) -> Pairs:
    bases = (
        (float(column[row]), column[span][is_data[span] & np.isfinite(column[span])])
        for column in numeric
        if np.isfinite(column[row])
    )
    return [(value, base) for value, base in bases if len(base) > 1]


def _summarises(pairs: Pairs) -> bool:
    """For a labelled row at the end, it is enough that half its numbers are one statistic."""
    return bool(pairs) and any(
        sum(_agrees(*pair, statistic) for pair in pairs) * 2 >= len(pairs)
        for statistic in _STATISTICS
    )


def _is_subtotal(pairs: Pairs) -> bool:
    """Amid the data all numbers must agree, and not by luck, as a rating of 3 does with a mean."""
    luck = np.prod([_rounding(value) / max(base.std(), _rounding(value)) for value, base in pairs])
    if all(_agrees(*pair, np.sum) for pair in pairs):
        return bool(luck < 0.02) or any(
            len(base) > 2 and value > base.max() for value, base in pairs
        )
    return bool(luck < 0.02) and all(_agrees(*pair, np.mean) for pair in pairs)


def _is_unmistakable(pairs: Pairs) -> bool:
    """Whether a row is the sum or mean of those above too closely to need a label."""
    if all(_agrees(*pair, np.sum) for pair in pairs):
        # One column alone might double from row to row.
        factor = 1 if len(pairs) > 1 else 3
        return any(abs(value) > factor * np.abs(base).max() for value, base in pairs)
    if not all(_agrees(*pair, np.mean) for pair in pairs):
        return False
    close = [abs(v - base.mean()) < 0.01 * base.std() and v not in base for v, base in pairs]
    return sum(close) >= 2


def _towers(pairs: Pairs) -> bool:
    above = sum(abs(value) > 2 * np.abs(base).max() for value, base in pairs)
    return bool(above * 2 >= len(pairs) > 0)


def _rounding(value: float) -> float:
    return float(0.5 * 10.0 ** -decimals(np.array([value])) + 1e-9 * abs(value))


def _agrees(value: float, base: Floats, statistic: Statistic) -> bool:
    slack = _rounding(value)
    if statistic is np.sum and (places := decimals(base[:1000])):
        # The parts may have been rounded after the total was taken.
        slack += 10.0**-places * np.sqrt(len(base))
    return bool(abs(value - statistic(base)) <= slack)
