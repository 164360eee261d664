"""The rendered prose to a Document: numbers its labels and headings, and lists what it cites."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import dropwhile
from typing import cast, get_args

from permimp.messages import Language, say
from permimp.output.charts.picture import Picture
from permimp.report.content.cells import Cells
from permimp.report.document.blocks import (
    Block,
    Document,
    Equation,
    Figure,
    Heading,
    Label,
    Paragraph,
    ParagraphStyle,
    Span,
    TableBlock,
    TableColumn,
    plain,
)
from permimp.report.document.conventions import CONVENTIONS
from permimp.report.document.inlines import InlineReader, read_formula
from permimp.report.document.markup import Element, parse_markup

_NUMBERED = ("table", "figure", "equation")


@dataclass(frozen=True)
class ExhibitsByName:
    """What the prose may place, by name."""

    tables: Mapping[str, Cells]
    # With each picture, the path of its PNG.
    figures: Mapping[str, tuple[Picture, str]]


def compose(
    root: Element, exhibits: ExhibitsByName, lang: Language, chapter: int | None
) -> Document:
    composer = _Composer(root, exhibits, lang, chapter)
    title = composer.inlines.read(next(root.all("h1"), None))
    blocks = tuple(composer.blocks(root))
    return Document(lang, chapter, CONVENTIONS[lang].two_line_captions, title, blocks)


class _Composer:
    def __init__(
        self, root: Element, exhibits: ExhibitsByName, lang: Language, chapter: int | None
    ) -> None:
        self._exhibits = exhibits
        self._chapter = chapter
        self._conventions = CONVENTIONS[lang]
        self._labels = dict(_labels(root, lang, chapter))
        self._sections = [0, 0]
        sources = {source["name"]: source for source in root.all("source")}
        self._cited = {
            name: cite.look_up(name, sources)
            for cite in root.all("cite")
            for name in cite["of"].split()
        }
        self._citations = {
            name: str(number) if self._conventions.numbered_sources else source["cited"]
            for number, (name, source) in enumerate(self._cited.items(), start=1)
        }
        self.inlines = InlineReader(self._conventions, self._labels, self._citations)
        # Numbered on from the body, a label alone does not lead to the appendix.
        elements = dropwhile(
            lambda it: it.tag != "h2" or not it["class"], root.all("h2", *_NUMBERED)
        )
        prefix = say("report.label.in_appendix", lang)
        self.inlines.prefixes = {it["name"]: prefix for it in elements}

    def blocks(self, parent: Element) -> Iterator[Block]:
        latest = parent
        for element in parent.children:
            if isinstance(element, str):
                if element.strip():
                    raise latest.fault("loose_text", text=element.strip()[:40])
                continue
            latest = element
            match element.tag:
                case "h1":
                    pass
                case "h2" | "h3":
                    yield self._heading(element)
                case "p":
                    yield from self._paragraph(element)
                case "equation":
                    yield Equation(self._labels[element["name"]], read_formula(element))
                case "table" | "figure":
                    yield self._exhibit(element)
                case "sources":
                    yield from self._sources()
                case _:
                    raise element.fault("misplaced")

    def _heading(self, element: Element) -> Heading:
        level, number = int(element.tag[1]) - 1, ""
        if not element["class"] and (self._chapter or self._conventions.numbered_headings):
            part, section = self._sections
            self._sections = [part + 1, 0] if level == 1 else [part, section + 1]
            number = ".".join(str(n) for n in (self._chapter, *self._sections[:level]) if n)
        text, kind = self.inlines.read(element), element["class"]
        if kind:
            self.inlines.prefixes = {}
        return Heading(level, text, number, kind == "advice")

    def _paragraph(self, element: Element) -> Iterator[Paragraph]:
        styles = {style: cast(ParagraphStyle, style) for style in get_args(ParagraphStyle)}
        style = element.look_up(element["class"] or "body", styles)
        if text := self.inlines.read(element):
            yield Paragraph(text, style)

    def _exhibit(self, element: Element) -> TableBlock | Figure:
        name = element["name"]
        caption, note = (
            self.inlines.read(next(element.all(tag), None)) for tag in ("caption", "note")
        )
        if element.tag == "figure":
            picture, path = element.look_up(name, self._exhibits.figures)
            size = picture.width, picture.height
            return Figure(self._labels[name], caption, note, path, picture.png, *size)
        if next(element.all("tr"), None):
            return TableBlock(self._labels[name], caption, note, *self._written_out(element))
        cells = element.look_up(name, self._exhibits.tables)
        columns = tuple(
            TableColumn(self.inlines.read(parse_markup(header)), numeric)
            for header, numeric in zip(cells.headers, cells.numeric, strict=True)
        )
        return TableBlock(self._labels[name], caption, note, columns, cells.rows)

    def _written_out(
        self, table: Element
    ) -> tuple[tuple[TableColumn, ...], tuple[tuple[str, ...], ...]]:
        """A table whose rows the template wrote: the first of <th> cells, the others of <td>."""
        header, *body = table.all("tr")
        columns = tuple(
            TableColumn(self.inlines.read(cell), cell["class"] == "number")
            for cell in header.all("th")
        )
        rows = []
        for row in body:
            rows.append(tuple(plain(self.inlines.read(cell)) for cell in row.all("td")))
            if len(rows[-1]) != len(columns):
                raise row.fault("cells", cells=len(rows[-1]), columns=len(columns))
        return columns, tuple(rows)

    def _sources(self) -> Iterator[Paragraph]:
        numbered = self._conventions.numbered_sources
        for name in (
            self._cited if numbered else sorted(self._cited, key=self._citations.__getitem__)
        ):
            number = [Span(f"[{self._citations[name]}] ")] if numbered else []
            yield Paragraph((*number, *self.inlines.read(self._cited[name])), "source")


def _labels(root: Element, lang: Language, chapter: int | None) -> Iterator[tuple[str, Label]]:
    prefix = say("report.label.chapter", lang, chapter=chapter) if chapter else ""
    letter = ""
    counts: Counter[str] = Counter()
    placed = set()
    for element in root.all("h2", *_NUMBERED):
        if element.tag == "h2":
            letter = element["letter"]
            continue
        name = element["name"]
        if name in placed or not (name.isascii() and name.isidentifier()):
            raise element.fault("needs_name")
        placed.add(name)
        series = say(f"report.series.{element.tag}", lang) + letter
        counts[series] += 1
        before, after = say(f"report.label.{element.tag}", lang, number="\0").split("\0")
        yield name, Label(name, before + (letter or prefix), counts[series], after, series)
