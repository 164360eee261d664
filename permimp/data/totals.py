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
from permimp.data.numbers import decimals
from permimp.data.readings import Reading

Floats = NDArray[np.float64]
Statistic = Callable[..., Any]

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
        at_edge = row == 0 or (
            row >= size - _MOST_TRAILING and all(r in candidates for r in range(row, size))
        )
        statistics = _STATISTICS if at_edge and row else _STATISTICS[:2]
        enough = 0.5 if at_edge and row else 1
        if any(_agreement(numeric, row, s, is_data, statistics) >= enough for s in spans):
            is_data[row], previous = False, row
        elif re.search(_SUM, label, re.IGNORECASE) and _towers(numeric, row, is_data):
            wrong.append(row)
    last = int(np.flatnonzero(is_data)[-1])
    if _is_unmistakable(numeric, last, is_data):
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
        _agreement(numeric, row, slice(start + 1, row), everything, _STATISTICS[:2]) == 1
        for start, row in pairwise([-1, *rows[:_SAMPLE]])
    ]
    return sum(agree) * 2 > len(agree)


def _pairs(
    numeric: Sequence[Floats], row: int, span: slice, is_data: NDArray[np.bool_]
) -> list[tuple[float, Floats]]:
    """Each number on the row, with the numbers of its column that it might sum up."""
    bases = (
        (float(column[row]), column[span][is_data[span] & np.isfinite(column[span])])
        for column in numeric
        if np.isfinite(column[row])
    )
    return [(value, base) for value, base in bases if len(base) > 1]


def _agreement(
    numeric: Sequence[Floats],
    row: int,
    span: slice,
    is_data: NDArray[np.bool_],
    statistics: Sequence[Statistic],
) -> float:
    """The largest share of the row's numbers that are one and the same statistic."""
    pairs = _pairs(numeric, row, span, is_data)
    shares = [0.0]
    for statistic in statistics if pairs else ():
        shares.append(sum(_agrees(value, base, statistic) for value, base in pairs) / len(pairs))
        if shares[-1] == 1:
            break
    return max(shares)


def _agrees(value: float, base: Floats, statistic: Statistic) -> bool:
    # The total is rounded, and so perhaps were its parts after it was taken.
    places = decimals(base[:1000])
    slack = 0.5 * 10.0 ** -decimals(np.array([value])) + 1e-9 * abs(value)
    if statistic is np.sum and places:
        slack += 10.0**-places * np.sqrt(len(base))
    return bool(abs(value - statistic(base)) <= slack)


def _towers(numeric: Sequence[Floats], row: int, is_data: NDArray[np.bool_]) -> bool:
    others = is_data.copy()
    others[row] = False
    pairs = _pairs(numeric, row, slice(None), others)
    return sum(abs(value) > 2 * np.abs(base).max() for value, base in pairs) * 2 >= max(
        len(pairs), 1
    )


def _is_unmistakable(numeric: Sequence[Floats], row: int, is_data: NDArray[np.bool_]) -> bool:
    """Whether a row is the sum or mean of those above too closely to need a label."""
    pairs = _pairs(numeric, row, slice(0, row), is_data)
    if is_data[:row].sum() < 5 or not pairs:
        return False
    if all(_agrees(value, base, np.sum) for value, base in pairs):
        # One column alone might double from row to row.
        factor = 1 if len(pairs) > 1 else 3
        return any(abs(value) > factor * np.abs(base).max() for value, base in pairs)
    if not all(_agrees(value, base, np.mean) for value, base in pairs):
        return False
    close = [abs(v - base.mean()) < 0.01 * base.std() and v not in base for v, base in pairs]
    return sum(close) >= 2
