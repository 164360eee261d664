"""A figure once it is drawn."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Picture:
    png: bytes
    # Empty unless a report needs it.
    svg: bytes
    # In inches.
    width: float
    height: float
    # How many rows its first panel has for features, and how many for groups below them.
    shown: int
    groups: int
    # No font has some label's characters, so "#1", "#2", … stand for the labels, in order.
    keyed: bool
    # The further formats that the user asked for, by suffix.
    others: Mapping[str, bytes] = field(default_factory=dict)

    def save(self, path: Path) -> None:
        path.parent.mkdir()
        path.write_bytes(self.png)
