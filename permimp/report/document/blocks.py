"""A report in one language and in no format yet. Every string in it is plain text."""

import re
from dataclasses import dataclass
from typing import ClassVar, Literal

from permimp.messages import Language
from permimp.report.document.formulas import Formula

Mark = Literal["i", "b", "sub", "sup", "code"]
# flush: goes on after an equation. source: an entry of the references.
ParagraphStyle = Literal["body", "flush", "command", "source", "advice"]

# Illegal in XML, or able to reverse the text around a name.
_UNPRINTABLE = re.compile(
    "[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]+"
)


def printable(text: str) -> str:
    """`text` on one line, with only characters that every format can hold."""
    return _UNPRINTABLE.sub(" ", text)


@dataclass(frozen=True)
class Label:
    """What a table, figure or equation is called: "Table " + "4." + 2."""

    anchor: str
    before: str
    count: int
    after: str
    # Labels of one series are counted together.
    series: str

    def __str__(self) -> str:
        return f"{self.before}{self.count}{self.after}"


@dataclass(frozen=True)
class Span:
    text: str
    marks: frozenset[Mark] = frozenset()


Inline = Span | Label | Formula
Text = tuple[Inline, ...]


def plain(text: Text) -> str:
    return "".join(item.text if isinstance(item, Span) else str(item) for item in text)


@dataclass(frozen=True)
class Heading:
    kind: ClassVar = "heading"
    # 1 is a part of the report.
    level: int
    text: Text
    number: str = ""
    # Heads the notes to the author, which are not to be pasted.
    advice: bool = False


@dataclass(frozen=True)
class Paragraph:
    kind: ClassVar = "paragraph"
    text: Text
    style: ParagraphStyle = "body"


@dataclass(frozen=True)
class Equation:
    kind: ClassVar = "equation"
    label: Label
    formula: Formula


@dataclass(frozen=True)
class TableColumn:
    header: Text
    numeric: bool


@dataclass(frozen=True)
class TableBlock:
    kind: ClassVar = "table"
    label: Label
    caption: Text
    note: Text
    columns: tuple[TableColumn, ...]
    rows: tuple[tuple[str, ...], ...]


@dataclass(frozen=True)
class Figure:
    kind: ClassVar = "figure"
    label: Label
    caption: Text
    note: Text
    # Relative to the report.
    path: str
    png: bytes
    # In inches.
    width: float
    height: float


Block = Heading | Paragraph | Equation | TableBlock | Figure


@dataclass(frozen=True)
class Document:
    lang: Language
    chapter: int | None
    two_line_captions: bool
    title: Text
    blocks: tuple[Block, ...]
