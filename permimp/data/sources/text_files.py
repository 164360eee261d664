"""A delimited text file as a grid."""

import csv
import io
import re
from collections import Counter, deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np

from permimp.data.cells import LARGE_AREA, MOST_CELLS, fault, fits_limits, letter
from permimp.data.records import Grid
from permimp.data.sources.encodings import GBK, WESTERN, detect_encoding
from permimp.data.sources.fields import Block, split_lines, trimmed
from permimp.messages import InputError, Message, refuse

# On a tie the earlier wins: a comma also occurs inside names and numbers.
_SEPARATORS = "\t;|,，"
_DECLARATION = re.compile(r'"?sep=(.)"?[\s,;]*', re.IGNORECASE)
_SAMPLE_LINES = 200
_BATCH_CELLS = 20_000


def read_text(path: Path, encoding: str | None) -> Grid:
    data = path.read_bytes()
    encoding = encoding or detect_encoding(data)
    if not encoding:
        raise refuse("data.not_a_table", file=path.name)
    try:
        cells, widths, separator = _parse(data, encoding)
    except UnicodeError:
        facts = {"file": path.name, "encoding": encoding}
        answers = ({"encoding": WESTERN},) if encoding.lower() == GBK else ()
        raise InputError(Message("data.wrong_encoding", facts, answers=answers)) from None
    is_plain = data.isascii() or encoding.lower().startswith("utf")
    notes = () if is_plain else (Message("data.note.encoding", {"encoding": encoding}),)
    return Grid(cells, path.name, notes=notes, widths=widths, separator=separator)


def _lines(data: bytes, encoding: str) -> Iterator[str]:
    try:
        lines = io.TextIOWrapper(io.BytesIO(data), encoding)
    except (LookupError, ValueError):
        raise refuse("data.unknown_encoding", encoding=encoding) from None
    return chain([lines.readline().removeprefix("\ufeff")], lines)


def _parse(data: bytes, encoding: str) -> tuple[Any, list[int], str]:
    """The cells, the number of fields on each row, and the separator."""
    # Beyond its limit, the csv module fails on a long cell as it does on an unclosed quote.
    csv.field_size_limit(max(csv.field_size_limit(), min(len(data), 2**31 - 1)))
    sample = list(map(trimmed, islice(_lines(data, encoding), _SAMPLE_LINES)))
    declared = _DECLARATION.fullmatch(sample[0])
    separator = declared[1] if declared else _separator(sample)
    width = max(line.count(separator) for line in sample) + 1
    batch = _BATCH_CELLS // width + 1
    is_huge = len(data) > MOST_CELLS
    if is_huge and not fits_limits(data.count(b"\n") or data.count(b"\r"), width):
        # Quoted line breaks make this a bound only: count exactly, keeping nothing.
        deque(split_lines(_lines(data, encoding), separator, batch), maxlen=0)

    # A little more than if the whole file is like its start.
    bytes_per_cell = max(sum(map(len, sample)) / (len(sample) * width), 1)
    likely_cells = int(1.1 * len(data) / bytes_per_cell)
    cells, widths = _stacked(split_lines(_lines(data, encoding), separator, batch), likely_cells)
    if declared:
        cells[0] = ""
    return cells, widths, separator


def _stacked(blocks: Iterator[Block], likely_cells: int) -> tuple[Any, list[int]]:
    """One array of the blocks, filled as they come, and the number of fields on each row."""
    cells: Any = np.zeros((1, 1), dtype="T")
    widths: list[int] = []
    height, rows_used = 1, 0
    for block, lengths in blocks:
        first = len(widths)
        widths += lengths
        # Excel may save a million empty lines after a table.
        if block is None:
            continue
        height, width = len(widths), max(cells.shape[1], block.shape[1])
        rows_used += len(block)
        if height * width > LARGE_AREA and height > 5 * rows_used:
            row, column = np.argwhere(block.astype("T") != "")[-1].tolist()
            address = f"{letter(column + 1)}{first + row + 1}"
            raise InputError(fault("data.far_cells", "", [address]))
        if height > len(cells) or width > cells.shape[1]:
            earlier = cells[:first]
            room = max(likely_cells // width, height * 3 // 2)
            cells = np.zeros((room, width), dtype="T", order="F")
            cells[: len(earlier), : earlier.shape[1]] = earlier
        cells[first:height, : block.shape[1]] = block
    return cells[:height], widths


def _separator(lines: list[str]) -> str:
    """The one that gives most lines the same number of fields."""
    agreeing = {}
    for separator in _SEPARATORS + " ":
        widths: Counter[int] = Counter()
        with suppress(csv.Error):
            widths.update(map(len, csv.reader(lines, delimiter=separator, skipinitialspace=True)))
        agreeing[separator] = max((n for width, n in widths.items() if width > 1), default=0)
    best = max(_SEPARATORS, key=agreeing.__getitem__)
    if agreeing[" "] > max(2 * agreeing[best], len(lines) / 2):
        return " "
    return best
