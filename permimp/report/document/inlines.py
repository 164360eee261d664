"""The inside of a paragraph: marks, cross-references, citations, and the spaces between words."""

import re
from collections.abc import Iterator, Mapping
from itertools import groupby
from typing import cast, get_args

from permimp.report.document.blocks import Inline, Label, Mark, Span, Text, plain, printable
from permimp.report.document.conventions import Conventions
from permimp.report.document.formulas import Formula, parse_formula
from permimp.report.document.markup import Element

# Not \s, which would take in no-break spaces.
_WHITE_SPACE = re.compile(r"[ \t\r\n]+")


class InlineReader:
    """`labels` and `citations` say what <ref to=…> and <cite of=…> stand for."""

    def __init__(
        self, conventions: Conventions, labels: Mapping[str, Label], citations: Mapping[str, str]
    ) -> None:
        self._conventions = conventions
        self._labels = labels
        self._citations = citations
        # By name, words to put before a reference.
        self.prefixes: Mapping[str, str] = {}

    def read(self, element: Element | None) -> Text:
        if element is None:
            return ()
        items: list[Inline] = []
        for marks, run in groupby(self._spaced(element), lambda item: getattr(item, "marks", None)):
            pieces = tuple(run)
            items += pieces if marks is None else [Span(plain(pieces), marks)]
        return tuple(items)

    def _spaced(self, element: Element) -> Iterator[Inline]:
        """Templates break their lines anywhere; the language decides where a space belongs."""
        previous: Inline | None = None
        gap = False
        for word in self._words(element, frozenset()):
            if word is None:
                gap = True
                continue
            if gap and previous and self._apart(previous, word):
                marks = [it.marks if isinstance(it, Span) else () for it in (previous, word)]
                yield Span(" ", frozenset(marks[0]).intersection(marks[1]))
            yield word
            previous, gap = word, False

    def _apart(self, left: Inline, right: Inline) -> bool:
        end, start = ("x" if isinstance(it, Formula) else plain((it,)) for it in (left, right))
        return not self._conventions.no_space.match(f"{end[-1]} {start}")

    def _words(self, element: Element, marks: frozenset[Mark]) -> Iterator[Inline | None]:
        """None stands for white space."""
        for child in element.children:
            if isinstance(child, str):
                for position, word in enumerate(_WHITE_SPACE.split(child)):
                    if position:
                        yield None
                    yield from _span(printable(word), marks)
            elif child.tag == "verbatim":
                yield from _span(printable(child.text()).strip(), marks)
            elif child.tag in get_args(Mark):
                yield from self._words(child, marks | {cast(Mark, child.tag)})
            elif child.tag == "m":
                yield read_formula(child)
            elif child.tag == "ref":
                yield from _span(self.prefixes.get(child["to"], ""), marks)
                yield child.look_up(child["to"], self._labels)
            elif child.tag == "cite":
                yield from self._citation(child)
            else:
                raise child.fault("misplaced")

    def _citation(self, element: Element) -> Iterator[Span | None]:
        cited = [element.look_up(key, self._citations) for key in element["of"].split()]
        if self._conventions.numbered_sources:
            yield Span(f"[{','.join(sorted(cited, key=int))}]", frozenset({"sup"}))
        else:
            yield None
            yield Span(f"({'; '.join(sorted(cited))})")


def _span(text: str, marks: frozenset[Mark]) -> list[Span]:
    return [Span(text, marks)] if text else []


def read_formula(element: Element) -> Formula:
    try:
        return parse_formula(element.text())
    except ValueError as error:
        raise element.fault("formula", text=str(error)) from None
