"""A figure once it is drawn."""

from dataclasses import dataclass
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

    def save(self, path: Path) -> None:
        path.parent.mkdir()
        path.write_bytes(self.png)
