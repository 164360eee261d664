"""A delimited text file as a grid."""

import csv
import io
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np

from permimp.data.cells import check_size, fits_limits
from permimp.data.records import Grid
from permimp.messages import Language, Message, refuse

# On a tie the earlier wins: a comma also occurs inside names and numbers.
_SEPARATORS = "\t;|,，"
_DECLARATION = re.compile(r'"?sep=(.)"?[\s,;]*', re.IGNORECASE)
_SAMPLE_LINES = 200
_BATCH_CELLS = 20_000
_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")
# What Excel saves in each language. Left to choose, chardet takes a few Chinese labels among
# numbers for Windows-1252.
_LEGACY = {"zh": ("gb18030",), "en": ("gb18030", "cp1252")}


def read_text(path: Path, encoding: str | None, lang: Language) -> Grid:
    import chardet

    data = path.read_bytes()
    likely = (*_UNICODE, *_LEGACY[lang])
    encoding = encoding or chardet.detect(
        data, max_bytes=len(data) + 1, include_encodings=likely, no_match_encoding=likely[-1]
    ).get("encoding")
    if not encoding:
        raise refuse("data.not_a_table", file=path.name)
    try:
        cells, widths = _parse(data, encoding)
    except UnicodeError:
        raise refuse("data.wrong_encoding", file=path.name, encoding=encoding) from None
    is_plain = data.isascii() or encoding.lower().startswith("utf")
    notes = () if is_plain else (Message("data.note.encoding", {"encoding": encoding}),)
    return Grid(cells, path.name, notes=notes, widths=widths)


def _lines(data: bytes, encoding: str) -> Iterator[str]:
    try:
        lines = io.TextIOWrapper(io.BytesIO(data), encoding)
    except (LookupError, ValueError):
        raise refuse("data.unknown_encoding", encoding=encoding) from None
    # Spaces after a closing quote would be a syntax error.
    first = lines.readline().removeprefix("\ufeff")
    return (line.rstrip(" \n\x1a") + "\n" for line in chain([first], lines))


def _parse(data: bytes, encoding: str) -> tuple[Any, list[int]]:
    sample = list(islice(_lines(data, encoding), _SAMPLE_LINES))
    declared = _DECLARATION.fullmatch(sample[0])
    separator = declared[1] if declared else _separator(sample)
    width = max(line.count(separator) for line in sample) + 1
    batch = _BATCH_CELLS // width + 1
    if not fits_limits(data.count(b"\n") or data.count(b"\r"), width):
        # Quoted line breaks make this a bound only: count exactly, keeping nothing.
        deque(_batches(_lines(data, encoding), separator, batch), maxlen=0)

    widths: list[int] = []
    blocks = []
    for records in _batches(_lines(data, encoding), separator, batch):
        lengths = list(map(len, records))
        widths += lengths
        if min(lengths) < (widest := max(lengths)):
            records = [record + [""] * (widest - len(record)) for record in records]
        # Strings in one numpy array take a quarter of the memory of Python's.
        blocks.append(np.array(records, dtype="T"))
    cells = np.zeros((len(widths), max(widths)), dtype="T", order="F")
    end = len(widths)
    while blocks:
        block = blocks.pop()
        cells[end - len(block) : end, : block.shape[1]] = block
        end -= len(block)
    if declared:
        cells[0] = ""
    return cells, widths


def _batches(lines: Iterable[str], separator: str, size: int) -> Iterator[list[list[str]]]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    rows = width = 0
    while True:
        records: list[list[str]] = []
        line = reader.line_num + 1
        try:
            records.extend(islice(reader, size))
        except csv.Error:
            line += sum(1 + "".join(record).count("\n") for record in records)
            raise refuse("data.open_quote", line=line) from None
        if not records:
            return
        rows, width = rows + len(records), max(width, *map(len, records))
        check_size(rows, width)
        yield records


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
