"""What Parameters notes about a method's sheet, so that the sheet itself can stay plain.

With it, a deleted row or column is noticed, sorted rows go back into their order, and a Message
that a cell shows in words can be worded again in the other language.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from permimp.messages import Language, Message
from permimp.output.workbook.cells import alternatives, from_cell, to_cell
from permimp.output.workbook.layout import MEANING, Layout

# Before a sheet's name, in the key of its row on Parameters.
MANIFEST_KEY = "sheet."

Row = Mapping[str, Any]


@dataclass(frozen=True)
class Manifest:
    fields: Sequence[str]
    # Once the rows are sorted by their cells, each one's place on the sheet.
    places: Sequence[int]
    # By the words that stand for them.
    messages: Mapping[str, Message]

    def restored(self, plan: Layout, rows: Sequence[Row]) -> list[Row]:
        """The rows as they were before `in_words`. Raises ValueError if one is missing."""
        by_cells = sorted(rows, key=lambda row: _sort_key(row, self.fields))
        placed = dict(zip(self.places, by_cells, strict=True))
        return [
            {name: self._revived(value, plan.columns[name]) for name, value in placed[at].items()}
            for at in range(len(rows))
        ]

    def _revived(self, value: Any, annotation: Any) -> Any:
        if isinstance(value, str) and Message in alternatives(annotation):
            return self.messages.get(value, value)
        return math.nan if value is None and annotation is float else value


def in_words(plan: Layout, records: Sequence[Any], lang: Language) -> tuple[list[Row], Manifest]:
    """The records' fields with words for each Message, and how to undo that."""
    messages: dict[str, Message] = {}

    def worded(value: Any) -> Any:
        if not isinstance(value, Message):
            return value
        messages[words := value.words(lang)] = value
        return words

    fields = {name: kind for name, kind in plan.columns.items() if name != MEANING}
    rows: list[Row] = [{f: worded(getattr(it, f)) for f in fields} for it in records]
    as_read = [
        {f: from_cell(to_cell(row[f], kind), kind) for f, kind in fields.items()} for row in rows
    ]
    places = sorted(range(len(rows)), key=lambda at: _sort_key(as_read[at], list(fields)))
    return rows, Manifest(list(fields), places, messages)


def _sort_key(row: Row, fields: Sequence[str]) -> list[tuple[str, float]]:
    """The same before and after saving, even by a program that keeps only 15 digits."""

    def key(value: Any) -> tuple[str, float]:
        if value is None or value != value:
            return "", -math.inf
        if isinstance(value, int | float) and math.isfinite(value):
            return "", float(f"{value:.10e}")
        return str(value).replace("\r", ""), -math.inf

    return [key(row[name]) for name in fields if name in row]
