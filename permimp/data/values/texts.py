"""Work on all of a long column's cells at once, without a Python step for each."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any, TypeGuard

import numpy as np
from numpy.typing import NDArray

# A list, or a text file's column: an array of numpy's strings.
Texts = Sequence[str] | NDArray[Any]

_CHUNK = 16_384
_WIDEST = 32
# Bytes of this width hold at most 15 digits, which a float holds exactly.
_SHORT = 16
_PADDED = re.compile(r"\n *0\d")
_POWERS_OF_TEN = np.array([float(10**power) for power in range(_SHORT)])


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


def quick_width(least: int) -> int:
    """numpy converts between strings and bytes in half the time if the bytes come in sixteens."""
    return -(-least // 16) * 16


def packed(texts: Texts) -> Texts:
    """A long column of short ASCII texts as bytes, which `floats` and `joined` read quickest.

    Each has room left at its end. Any other texts are returned as they are.
    """
    if not isinstance(texts, np.ndarray) or not len(texts):
        return texts
    longest = max(map(len, texts[:256].tolist()))
    if (width := quick_width(longest + 1)) > _WIDEST:
        return texts
    cells = texts.astype(f"V{width}").view(f"S{width}")
    characters = _characters(cells)
    is_cut = characters[:, -1].any()
    return texts if is_cut or characters.max() > 127 else cells


def floats(cells: Sequence[Any] | NDArray[Any]) -> NDArray[np.float64]:
    """Python's reading of each cell, or NaN.

    >>> floats(packed(np.array(["-0.25", "1e3", "1.2.3"], "T"))).tolist()
    [-0.25, 1000.0, nan]
    """
    values = np.empty(len(cells))
    for start in range(0, len(cells), _CHUNK):
        some, part = cells[start : start + _CHUNK], values[start : start + _CHUNK]
        if _is_packed(some) and some.itemsize == _SHORT:
            part[:], is_read = _short_decimals(_characters(some))
            part[~is_read] = _floats(some[~is_read])
        else:
            part[:] = _floats(some)
    return values


def joined(texts: Texts) -> str:
    """One string to search, in which each text follows a line break. Zeros may pad a text."""
    if _is_packed(texts):
        lines = _characters(texts).copy()
        lines[:, -1] = ord("\n")
        return "\n" + str(lines.data, "ascii")
    return "\n" + "\n".join(texts.tolist() if isinstance(texts, np.ndarray) else texts)


def is_padded(texts: Texts) -> bool:
    """Whether a text has a leading zero, as 007 has."""
    if _is_packed(texts):
        first, second = _characters(texts)[:, :2].T
        texts = texts[(first <= ord(" ")) | ((first == ord("0")) & (second != ord(".")))]
    return bool(_PADDED.search(joined(texts)))


def _is_packed(cells: Any) -> TypeGuard[NDArray[np.bytes_]]:
    return isinstance(cells, np.ndarray) and cells.dtype.kind == "S"


def _characters(cells: NDArray[np.bytes_]) -> NDArray[np.uint8]:
    """The codes, in the shape (cells, width)."""
    return cells.view(np.uint8).reshape(-1, cells.itemsize)


def _short_decimals(characters: NDArray[np.uint8]) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    """The values of texts such as -12.5, and which texts are such.

    Both 125 and 10 are exact floats, so their quotient is what `float` gives.
    """
    codes = np.ascontiguousarray(characters.T)
    codes = codes[: np.flatnonzero(codes.max(axis=1)).max(initial=0) + 1]
    digits = codes - np.uint8(ord("0"))
    is_digit, is_point, is_negative = digits < 10, codes == ord("."), codes[0] == ord("-")
    n_digits, n_points = is_digit.sum(0, np.uint8), is_point.sum(0, np.uint8)
    positions = np.arange(1, len(codes) + 1, dtype=np.uint8)[:, None]
    lengths = ((codes > 0) * positions).max(0)
    is_read = (n_digits + n_points + is_negative == lengths) & (n_points <= 1) & (n_digits > 0)
    whole = np.zeros(len(characters))
    for digit, counts in zip(digits, is_digit, strict=True):
        # Times 10 at a digit, and times 1 at anything else.
        whole *= counts * np.uint8(9) + np.uint8(1)
        whole += digit * counts
    places = (lengths - (is_point * positions).max(0)) * (n_points == 1)
    return np.copysign(whole / _POWERS_OF_TEN.take(places), 0.5 - is_negative), is_read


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
