"""A text file's lines as blocks of fields.

The csv module says what the fields are. Lines that numpy's much quicker reader splits in the very
same way are left to that.
"""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from permimp.data.cells import check_size
from permimp.data.values.texts import quick_width
from permimp.messages import refuse

# The cells, or None if all are empty, and the number of fields in each row.
Block = tuple[NDArray[Any] | None, list[int]]

_WIDEST_BYTES = 32


def split_lines(lines: Iterator[str], separator: str, size: int) -> Iterator[Block]:
    """About `size` rows at a time. A cell may be ASCII bytes in place of a string.

    >>> next(split_lines(iter(['a,"b, ç"\\n', "1\\n"]), ",", 10))[0].tolist()
    [['a', 'b, ç'], ['1', '']]
    """
    lines_read = rows = width = 0
    while some := list(islice(lines, size)):
        cells = _regular_cells(some, separator)
        if cells is None:
            records, used = _records(some, lines, separator, lines_read)
            lengths = list(map(len, records))
        else:
            used, lengths = len(some), [cells.shape[1]] * len(cells)
        lines_read, rows, width = lines_read + used, rows + len(lengths), max(width, *lengths)
        check_size(rows, width)
        yield _padded(records, max(lengths)) if cells is None else cells, lengths


def trimmed(line: str) -> str:
    """Spaces after a closing quote would be a syntax error."""
    return line.rstrip(" \n\x1a") + "\n"


def _records(
    some: list[str], later: Iterator[str], separator: str, lines_before: int
) -> tuple[list[list[str]], int]:
    """The records that start on these lines, and the number of lines that they take."""
    lines = map(trimmed, chain(some, later))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    records = []
    while (used := reader.line_num) < len(some):
        try:
            records.append(next(reader))
        except csv.Error:
            raise refuse("data.open_quote", line=lines_before + used + 1) from None
    return records, used


def _padded(records: list[list[str]], width: int) -> NDArray[Any] | None:
    if not any(map(any, records)):
        return None
    # Strings in one numpy array take a quarter of the memory of Python's.
    return np.array([record + [""] * (width - len(record)) for record in records], dtype="T")


def _regular_cells(lines: list[str], separator: str) -> NDArray[Any] | None:
    """None unless each line is one row, with as many fields as the others."""
    text = "".join(lines)
    if "\n" in lines or not _is_tidy(text, separator) or not text.strip(f'{separator}"\n'):
        return None
    form: dict[str, Any] = {"delimiter": separator, "quotechar": '"', "comments": None, "ndmin": 2}
    with suppress(ValueError, TypeError):
        # Bytes of a fixed width are the quickest to fill. A cell that fills it may have been cut.
        fields = "".join(lines[-3:]).replace("\n", separator).split(separator)
        width = quick_width(max(map(len, fields)) + 5)
        if text.isascii() and width <= _WIDEST_BYTES:
            cells = np.loadtxt(lines, f"S{width}", **form)
            if not cells.view(np.uint8)[:, width - 1 :: width].any():
                return cells
        return np.loadtxt(lines, object, **form).astype("T")
    return None


def _is_tidy(text: str, separator: str) -> bool:
    """Whether quotes enclose whole fields on one line, and no field or line has spaces to trim."""
    if "\0" in text or "\x1a" in text:
        return False
    if '"' in text:
        edge = re.escape(separator) + r"\n"
        text = re.sub(rf'"(?<![^{edge}]")[^"\n]*+(?:""[^"\n]*+)*+"(?=[{edge}])', "x", text)
    if " " in text:
        text = f"\n{text}\n"
        if any(space in text for space in (f"{separator} ", "\n ", " \n")):
            return False
    return '"' not in text
