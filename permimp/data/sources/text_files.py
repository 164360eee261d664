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

from permimp.data.cells import LARGE_AREA, fault, fits_limits, letter
from permimp.data.records import Grid
from permimp.data.sources.encodings import GBK, WESTERN, detect_encoding
from permimp.data.sources.fields import split_lines, trimmed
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
    if not fits_limits(data.count(b"\n") or data.count(b"\r"), width):
        # Quoted line breaks make this a bound only: count exactly, keeping nothing.
        deque(split_lines(_lines(data, encoding), separator, batch), maxlen=0)

    widths: list[int] = []
    blocks = []
    for block, lengths in split_lines(_lines(data, encoding), separator, batch):
        # Excel may save a million empty lines after a table.
        if block is not None:
            blocks.append((len(widths), block))
        widths += lengths
    cells = _joined(blocks, max(widths))
    if declared:
        cells[0] = ""
    return cells, widths, separator


def _joined(blocks: list[tuple[int, Any]], width: int) -> Any:
    """One array of the blocks, each at its first row. Empties the list, to free them early."""
    first, last = blocks[-1] if blocks else (0, np.empty((1, 0)))
    height = first + len(last)
    if height * width > max(LARGE_AREA, 5 * width * sum(len(block) for _, block in blocks)):
        row, column = np.argwhere(last.astype("T") != "")[-1].tolist()
        raise InputError(fault("data.far_cells", "", [f"{letter(column + 1)}{first + row + 1}"]))
    cells = np.zeros((height, width), dtype="T", order="F")
    while blocks:
        first, block = blocks.pop()
        # Casting is twice as quick between arrays of one layout.
        cells[first : first + len(block), : block.shape[1]] = np.asfortranarray(block)
    return cells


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
