"""A record's fields as cells, and back."""

import csv
import io
import json
import re
from collections.abc import Mapping
from typing import Any, get_origin

from permimp.messages import Message

_NAMES = tuple[str, ...]
_MESSAGE_KEY = "$code"


def to_cell(value: Any, annotation: Any) -> Any:
    """Lists of names become `a, b, "c, d"`; other collections become JSON."""
    if not _is_collection(annotation):
        return value
    if not value:
        return None
    return ", ".join(map(_quoted, value)) if _is_names(annotation) else to_json(value)


def from_cell(cell: Any, annotation: Any) -> Any:
    """The inverse of `to_cell`, before validation. Raises ValueError on damaged JSON."""
    if not _is_collection(annotation):
        return "" if cell is None and annotation is str else cell
    if cell is None:
        return () if get_origin(annotation) is tuple else {}
    if _is_names(annotation):
        return next(csv.reader(io.StringIO(str(cell), newline=""), skipinitialspace=True))
    return from_json(str(cell))


def to_json(value: Any) -> str:
    def plain(item: Any) -> Any:
        return {_MESSAGE_KEY: item.code, **item.facts} if isinstance(item, Message) else dict(item)

    return json.dumps(value, ensure_ascii=False, default=plain)


def from_json(text: str) -> Any:
    def revived(item: dict[str, Any]) -> Any:
        return Message(item.pop(_MESSAGE_KEY), item) if _MESSAGE_KEY in item else item

    return json.loads(text, object_hook=revived)


def _is_collection(annotation: Any) -> bool:
    return get_origin(annotation) in (tuple, dict, Mapping)


def _is_names(annotation: Any) -> bool:
    return bool(annotation == _NAMES)


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"' if re.search(r'[,"\r\n]|^\s|^$', name) else name
