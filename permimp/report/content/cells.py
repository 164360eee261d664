"""A table's headers and cells as text. Its caption and note are in the templates."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from permimp.report.content.wording import Wording
from permimp.report.document.blocks import printable

# More rows than these fill a page.
_MOST_ROWS_IN_THE_BODY = 28


@dataclass(frozen=True)
class Cells:
    # With tags, as in the templates.
    headers: tuple[str, ...]
    numeric: tuple[bool, ...]
    rows: tuple[tuple[str, ...], ...]

    @classmethod
    def made(
        cls, headers: Iterable[str], numeric: Iterable[bool], rows: Iterable[Sequence[str]]
    ) -> "Cells":
        return cls(tuple(headers), tuple(numeric), tuple(tuple(map(printable, it)) for it in rows))

    @classmethod
    def of(cls, words: Wording, columns: str, rows: Iterable[Sequence[str]]) -> "Cells":
        """`columns` are keys of the catalogue; # marks those that hold numbers."""
        keys = columns.split()
        headers = (words.say(f"column.{key.lstrip('#')}") for key in keys)
        return cls.made(headers, (key.startswith("#") for key in keys), rows)

    @property
    def is_long(self) -> bool:
        return len(self.rows) > _MOST_ROWS_IN_THE_BODY
