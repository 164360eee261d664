"""Summary rows that no longer agree, because rows were added or changed after they were typed."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from permimp.data.table.summaries.evidence import Floats, SideBySide
from permimp.data.table.summaries.labels import PLAIN, Hint, RowLabel

# The luck below which the last rows are asked about.
_SUSPICIOUS = {Hint.NONE: 1e-6, Hint.SPACED: 1e-6, Hint.ODD: 1e-3, Hint.NAMED: 0.1}
_LONGEST_RUN = 10
_FEWEST_ROWS = 5
_SAMPLE = 2_000


def stale_rows(
    numbers: SideBySide, labels: Mapping[int, RowLabel], found: Sequence[int]
) -> list[int]:
    """`found` are the summary rows that do agree."""
    is_data = np.ones(len(numbers), dtype=bool)
    is_data[list(found)] = False
    rows_of = defaultdict(list)
    for row, label in labels.items():
        rows_of[label].append(row)
    named = [row for row, label in labels.items() if label.hint == Hint.NAMED]
    others = np.setdiff1d(np.flatnonzero(is_data), named, assume_unique=True)
    sample = numbers[others[:: len(others) // _SAMPLE + 1]]
    stale: set[int] = set()
    for label, rows in rows_of.items():
        # Elsewhere this label is on a summary. A blank one says less.
        share = 0.5 if label.text else 0.3
        is_summary = len(rows) > 1 and found and is_data[rows].mean() <= share
        if not is_summary and label.hint == Hint.NAMED:
            is_summary = all(_is_no_data(numbers[row], sample, label) for row in rows[:8])
        if is_summary:
            stale.update(rows)
    # The mean beside a stale standard deviation looks like data.
    for row in (*sorted(named), *sorted(named, reverse=True)):
        if {row - 1, row + 1} & stale:
            stale.add(row)
    stale.update(_last_rows(numbers, labels, np.flatnonzero(is_data)))
    rows = sorted(row for row in stale if is_data[row])
    # A table that is mostly statistics has them as its data.
    return rows if len(rows) * 2 < is_data.sum() else []


def _is_no_data(row: Floats, data: Floats, label: RowLabel) -> bool:
    """Whether a total towers over the data, or another statistic lies outside them throughout."""
    known = np.isfinite(row) & np.isfinite(data).any(axis=0)
    if not known.any():
        return False
    row, data = row[known], data[:, known]
    if label.is_total:
        return bool(np.mean(np.abs(row) > 2 * np.nanmax(np.abs(data), axis=0)) >= 0.5)
    return bool(known.sum() > 1 and np.all(np.abs(row) < np.nanmin(data, axis=0) / 2))


def _last_rows(
    numbers: SideBySide, labels: Mapping[int, RowLabel], rows: NDArray[np.intp]
) -> list[int]:
    """Those at the end that are roughly a mean, a spread or a sum of the rest."""
    count = min(_LONGEST_RUN, len(rows) - _FEWEST_ROWS, len(rows) // 3)
    if count < 1:
        return []
    data = numbers[rows[: -count : len(rows) // _SAMPLE + 1]]
    hints = {row: labels.get(row, PLAIN).hint for row in rows[-count:].tolist()}
    is_labelled = hints[rows[-1]] >= Hint.ODD
    elsewhere = {label for row, label in labels.items() if row not in hints and label.text}
    # The luck of each statistic. Several rows near the mean are only a calm stretch of data.
    lucks: dict[str, float] = {}
    stale = 0
    for length, row in enumerate(reversed(hints), start=1):
        if (hints[row] >= Hint.ODD) != is_labelled or (is_labelled and labels[row] in elsewhere):
            break
        luck, statistic = _rough_luck(numbers[row], data, len(rows))
        if not is_labelled and (luck > _SUSPICIOUS[Hint.NAMED] or statistic in lucks):
            break
        lucks.setdefault(statistic, luck)
        is_telling = luck < 1 and (is_labelled or set(lucks) != {"mean"})
        # Once a row is stale, so is the rest of its run.
        if stale or (is_telling and math.prod(lucks.values()) < _SUSPICIOUS[hints[row]]):
            stale = length
    return list(hints)[count - stale :]


def _rough_luck(row: Floats, data: Floats, size: int) -> tuple[float, str]:
    """The chance that a row of data comes as near to some statistic, and that statistic."""
    known = np.isfinite(row) & (np.isfinite(data).sum(axis=0) > 1)
    if not known.any():
        return 1, ""
    row, data = row[known], data[:, known]
    mean, sd = np.nanmean(data, axis=0), np.nanstd(data, axis=0, ddof=1)
    error = sd / np.sqrt(size)
    best = 1.0, ""
    for statistic, centre, reach in (
        ("mean", mean, 0.2 * sd + 2 * error),
        ("sd", sd, 0.2 * sd + 2 * error),
        ("se", error, 0.4 * error),
        ("sum", mean * size, 0.5 * np.abs(mean) * size),
    ):
        distance = np.nanmax(np.abs(row - centre) / reach, initial=0)
        if distance <= 1:
            # Rounding may have brought the row nearer than it was.
            near = np.abs(data - centre) <= max(distance, 0.25) * reach
            # Columns that go together are near together, which only whole rows show.
            apart = np.prod((near.sum(axis=0) + 0.5) / (len(data) + 1))
            best = min(best, (max(apart, near.all(axis=1).mean()), statistic))
    return best
