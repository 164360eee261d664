"""Reads the tags that prose templates write. Autoescaping keeps users' text from being one."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from html.parser import HTMLParser
from typing import TypeVar

from permimp.messages import InputError, Message
from permimp.report.templating import fault

_T = TypeVar("_T")


@dataclass(frozen=True)
class Element:
    tag: str
    attributes: dict[str, str]
    children: list["Element | str"] = field(default_factory=list)

    def __getitem__(self, attribute: str) -> str:
        return self.attributes.get(attribute, "")

    def all(self, *tags: str) -> Iterator["Element"]:
        """The elements with one of these tags, at any depth, in reading order."""
        for child in self.children:
            if isinstance(child, Element):
                if child.tag in tags:
                    yield child
                yield from child.all(*tags)

    def text(self) -> str:
        return "".join(child if isinstance(child, str) else child.text() for child in self.children)

    def look_up(self, name: str, known: Mapping[str, _T]) -> _T:
        if name not in known:
            raise self.fault("unknown_name", name=name, known=list(known))
        return known[name]

    def fault(self, code: str, **facts: object) -> InputError:
        return fault(self["at"], Message(f"report.templates.{code}", {"tag": self.tag, **facts}))


def parse_markup(markup: str, origin: str = "") -> Element:
    reader = _Reader(Element("", {"at": origin}))
    reader.feed(markup)
    reader.close()
    if len(reader.open) > 1:
        raise reader.open[-1].fault("unclosed")
    return reader.open[0]


class _Reader(HTMLParser):
    def __init__(self, root: Element) -> None:
        super().__init__()
        self.open = [root]
        self.latest = root

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        # A tag that a filter wrote has no origin of its own.
        attributes = {"at": self.latest["at"], **{name: value or "" for name, value in attrs}}
        self.latest = Element(tag, attributes)
        self.open[-1].children.append(self.latest)
        self.open.append(self.latest)

    def handle_endtag(self, tag: str) -> None:
        if all(element.tag != tag for element in self.open):
            raise self.latest.fault("unopened", tag=tag)
        if self.open[-1].tag != tag:
            raise self.open[-1].fault("unclosed")
        self.open.pop()

    def handle_data(self, data: str) -> None:
        self.open[-1].children.append(data)
