"""Work on all of a long column's cells at once, without a Python step for each."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

# A list, or a text file's column: an array of numpy's strings.
Texts = Sequence[str] | NDArray[Any]

_CHUNK = 4096


def merge_equal(
    cells: NDArray[Any], common: Iterable[str], *, only_these: bool
) -> tuple[NDArray[Any], NDArray[np.intp]]:
    """The different cells in the order that they come in, and each cell's position among them.

    `common` texts are quicker to find by comparison than by looking each cell up.

    >>> items, codes = merge_equal(np.array(list("babaa"), "T"), ["b"], only_these=False)
    >>> items.tolist(), codes.tolist()
    (['b', 'a'], [0, 1, 0, 1, 1])
    """
    positions = np.arange(len(cells))
    first, is_left = positions.copy(), np.ones(len(cells), dtype=bool)
    for text in common:
        same = np.flatnonzero(cells == np.array(text, dtype="T"))
        first[same], is_left[same] = same[:1], False
    if not only_these:
        seen: dict[Any, int] = {}
        places = map(seen.setdefault, cells[is_left].tolist(), positions[is_left].tolist())
        first[is_left] = np.fromiter(places, np.intp)
    is_first = first == positions
    if is_first.all():
        return cells, positions
    return cells[is_first], (np.cumsum(is_first) - 1)[first]


def floats(cells: Sequence[Any] | NDArray[Any]) -> NDArray[np.float64]:
    """Python's reading of each cell, or NaN."""
    values = np.empty(len(cells))
    for start in range(0, len(cells), _CHUNK):
        values[start : start + _CHUNK] = _floats(cells[start : start + _CHUNK])
    return values


def joined(texts: Texts) -> str:
    """One string to search, in which each text follows a line break. Zeros may pad a text."""
    if isinstance(texts, np.ndarray):
        width = max(map(len, texts[:256].tolist()), default=0) + 3
        with suppress(UnicodeEncodeError):
            lines = texts.astype(f"S{min(width, 32)}").view(np.uint8).reshape(len(texts), -1)
            # Otherwise some text is too long, and was cut.
            if not lines[:, -1].any():
                lines[:, -1] = ord("\n")
                return "\n" + str(lines.data, "ascii")
        texts = texts.tolist()
    return "\n" + "\n".join(texts)


def _floats(cells: Any) -> Any:
    if isinstance(cells, np.ndarray):
        with suppress(ValueError), np.errstate(over="ignore"):
            return cells.astype(np.float64)
        cells = cells.tolist()
    values: list[float] = []
    # As fast as `map` between failures.
    remaining = map(float, cells)
    while len(values) < len(cells):
        try:
            values.extend(remaining)
        except (ValueError, TypeError, OverflowError):
            values.append(np.nan)
    return values
