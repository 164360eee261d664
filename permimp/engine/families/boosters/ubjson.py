"""As much of Universal Binary JSON as XGBoost writes. Its plain JSON takes thrice as long."""

import struct
from typing import Any

import numpy as np

_CODES = {"i": "b", "U": "B", "I": "h", "l": "i", "L": "q", "d": "f", "D": "d"}
_NUMBERS = {ord(marker): struct.Struct(f">{code}") for marker, code in _CODES.items()}
_TYPES = {marker: np.dtype(number.format) for marker, number in _NUMBERS.items()}
_WORDS = {ord("T"): True, ord("F"): False, ord("Z"): None}
_OBJECT, _OBJECT_END, _LIST, _TYPED, _TEXT = b"{}[$S"


def parse(data: bytes, at: int = 0) -> tuple[Any, int]:
    """The value that starts at a position, and the position after it. Lists have a count.

    >>> parse(b"{i\\x01a[$U#i\\x02\\x07\\x09i\\x01bSi\\x02hi}")[0]
    {'a': array([7, 9], dtype=uint8), 'b': 'hi'}
    """
    marker, at = data[at], at + 1
    if number := _NUMBERS.get(marker):
        return number.unpack_from(data, at)[0], at + number.size
    if marker == _TEXT:
        return _text(data, at)
    if marker == _OBJECT:
        members = {}
        while data[at] != _OBJECT_END:
            key, at = _text(data, at)
            members[key], at = parse(data, at)
        return members, at + 1
    if marker != _LIST:
        return _WORDS[marker], at
    if data[at] == _TYPED:
        kind, (count, at) = _TYPES[data[at + 1]], parse(data, at + 3)
        return np.frombuffer(data, kind, count, at), at + count * kind.itemsize
    count, at = parse(data, at + 1)
    items = []
    for _ in range(count):
        item, at = parse(data, at)
        items.append(item)
    return items, at


def _text(data: bytes, at: int) -> tuple[str, int]:
    length, at = parse(data, at)
    return data[at : at + length].decode("utf-8", "replace"), at + length
