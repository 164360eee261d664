"""A record's fields as cells, and back."""

import csv
import dataclasses
import io
import json
import math
import re
from collections.abc import Mapping
from functools import cache
from types import NoneType, UnionType
from typing import Any, Union, get_args, get_origin

import numpy as np

from permimp.messages import Message

_NAMES = tuple[str, ...]
_MESSAGE_KEY = "$code"


def to_cell(value: Any, annotation: Any) -> Any:
    """Lists of names become `a, b, "c, d"`; other collections become JSON.

    >>> to_cell(("a", "c, d"), tuple[str, ...]), to_cell((1, "a"), tuple[int | str, ...])
    ('a, "c, d"', '[1, "a"]')
    """
    # An option may be a switch or a list.
    collection = _collection(annotation) or (_NAMES if isinstance(value, tuple) else None)
    if not collection:
        return value.item() if isinstance(value, np.generic) else value
    if value is None or not len(value):
        return None
    return ", ".join(map(_quoted, value)) if collection == _NAMES else to_json(value)


def from_cell(cell: Any, annotation: Any) -> Any:
    """The inverse of `to_cell`, before validation. Raises ValueError on damaged JSON."""
    collection = _collection(annotation)
    if cell is None:
        if NoneType in alternatives(annotation):
            return None
        if collection:
            return () if get_origin(collection) is tuple else {}
        return "" if str in alternatives(annotation) else None
    if collection == _NAMES:
        return next(csv.reader(io.StringIO(str(cell), newline=""), skipinitialspace=True))
    if collection:
        return from_json(str(cell))
    # A cell cannot tell 1 from 1.0, and as a label it is 1.
    is_whole = isinstance(cell, float) and math.isfinite(cell) and cell.is_integer()
    return int(cell) if is_whole and int in alternatives(annotation) else cell


def is_json(annotation: Any) -> bool:
    return _collection(annotation) not in (None, _NAMES)


def to_json(value: Any) -> str:
    def plain(item: Any) -> Any:
        if isinstance(item, Message):
            return {_MESSAGE_KEY: item.code, **item.facts}
        if isinstance(item, np.generic | np.ndarray):
            return item.tolist()
        return vars(item) if dataclasses.is_dataclass(item) else dict(item)

    return json.dumps(value, ensure_ascii=False, default=plain)


def from_json(text: str) -> Any:
    def revived(item: dict[str, Any]) -> Any:
        return Message(item.pop(_MESSAGE_KEY), item) if _MESSAGE_KEY in item else item

    return json.loads(text, object_hook=revived)


@cache
def alternatives(annotation: Any) -> tuple[Any, ...]:
    """
    >>> alternatives(int | None), alternatives(str)
    ((<class 'int'>, <class 'NoneType'>), (<class 'str'>,))
    """
    return get_args(annotation) if get_origin(annotation) in (Union, UnionType) else (annotation,)


@cache
def _collection(annotation: Any) -> Any:
    """The annotation without its `| None`, if that is a tuple or a mapping."""
    kind, *others = [it for it in alternatives(annotation) if it is not NoneType]
    return kind if not others and get_origin(kind) in (tuple, dict, Mapping) else None


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"' if re.search(r'[,"\r\n]|^\s|^$', name) else name
