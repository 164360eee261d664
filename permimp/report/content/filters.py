"""The filters that templates print names, lists and numbers with."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from jinja2.runtime import LoopContext
from markupsafe import Markup

from permimp.messages import Message
from permimp.output.decimals import Scale
from permimp.report.content import numbers
from permimp.report.content.wording import NOTHING, Wording
from permimp.results import ColumnSummary

_LONGEST_LIST = 8
_MINOR_WORDS = "a an and as at by for in of on or per the to via vs"


class Filters:
    def __init__(self, words: Wording) -> None:
        self._words = words

    def all(self) -> dict[str, Callable[..., Any]]:
        """What templates may use. docs/report.md lists them."""
        return {
            "text": lambda value: _verbatim(self._words.value(value)),
            "quoted": lambda value: self._marked(
                "quoted", value if isinstance(value, Markup) else self._words.value(value)
            ),
            "name": self._name,
            "names": self._names,
            "series": self._listed,
            "joint": self._joint,
            "label": lambda column: _verbatim(self._words.display(column)),
            "heading": lambda column: _verbatim(self._words.heading(column)),
            "level": lambda label, column: _verbatim(self._words.level(label, column)),
            "title_case": lambda column: _verbatim(title_case(self._words.display(column))),
            "bounds": self._words.bounds,
            "of": self._of,
            "cases": self._cases,
            "spelled": self._spelled,
            "percent": numbers.percent,
            "whole": _or_dash(self._words.count),
            "score": _or_dash(self._words.score),
            "error": _or_dash(self._words.error),
            "share": _or_dash(self._words.share),
            "importance": _or_dash(self._words.importance),
            "bounded": _or_dash(self._words.bounded),
            "fixed": _or_dash(lambda value, decimals: Scale(decimals)(value)),
            "p_cell": _or_dash(self._words.p),
            "p": lambda p: text if "<" in (text := self._words.p(p)) else f"=\u00a0{text}",
            "setting": lambda value: _verbatim(self._words.setting(value)),
            "words": self._message,
        }

    def _of(self, value: float, column: str | ColumnSummary, unit: bool = True) -> Markup:
        """A value of a column, with the column's decimals and unit."""
        column = self._words.column(column) if isinstance(column, str) else column
        (number,) = self._words.values_of(column, [value])
        return _verbatim(self._words.with_unit(number, column.unit if unit else ""))

    def _cases(self, count: int) -> Markup:
        noun = self._words.noun
        word = noun.one if count == 1 else noun.many
        return Markup("{} {}").format(self._spelled(count), _verbatim(noun.measure + word))

    def _message(self, message: Message | str) -> Markup:
        return _verbatim(
            (Message(message) if isinstance(message, str) else message).words(self._words.lang)
        )

    def _marked(self, key: str, text: str) -> Markup:
        return Markup(self._words.say(key, text="{}")).format(_verbatim(text))

    def _display(self, item: Any) -> str:
        return self._words.display(item if isinstance(item, str | ColumnSummary) else item.name)

    def _name(self, item: Any) -> Markup:
        return self._names([item])

    def _names(self, items: Iterable[Any], most: int = _LONGEST_LIST) -> Markup:
        texts = list(map(self._display, items))
        # Columns that were left out may have names of any kind.
        is_plain = all(map(self._words.is_plain, texts))
        names = [self._marked("plain_name" if is_plain else "name", text) for text in texts]
        comma = self._words.say("list.comma" if is_plain else "list.between_names")
        if len(names) <= most + 1:
            return self._series(names, comma)
        others = self._spelled(len(names) - most)
        pattern = self._words.say("list.cut", shown="{}", others=others, total=len(names))
        return Markup(pattern).format(Markup(comma).join(names[:most]))

    def _listed(self, items: Iterable[Any], comma: str | None = None) -> Markup:
        return self._series(list(items), self._words.say("list.comma") if comma is None else comma)

    def _series(self, items: Sequence[Any], comma: str) -> Markup:
        if len(items) < 2:
            return Markup().join(items)
        return Markup(self._conjunction(len(items))).join(
            [Markup(comma).join(items[:-1]), items[-1]]
        )

    def _joint(self, loop: LoopContext) -> str:
        """What follows an item of a list that a template writes in a loop."""
        if loop.last:
            return ""
        return (
            self._conjunction(loop.length) if loop.revindex == 2 else self._words.say("list.comma")
        )

    def _conjunction(self, length: int) -> str:
        return self._words.say("list.pair" if length == 2 else "list.last")

    def _spelled(self, value: int, one: str = "", many: str = "") -> str:
        """APA spells out counts below ten: "one row", "three classes", "12 features"."""
        words = self._words.say("small_numbers").split()
        number = words[value] if value < len(words) else self._words.count(value)
        return f"{number} {one if value == 1 else many or one + 's'}" if one else number


def _verbatim(text: str) -> Markup:
    """Keeps its spaces. What a filter has already marked stays as it is."""
    return text if isinstance(text, Markup) else Markup("<verbatim>{}</verbatim>").format(text)


def _or_dash(form: Callable[..., str]) -> Callable[..., str]:
    return lambda value, *more: NOTHING if value is None else form(value, *more)


def title_case(name: str) -> str:
    """Leaves alone what may be a symbol or an abbreviation.

    >>> title_case("age at first relapse"), title_case("mpg"), title_case("serum pH")
    ('Age at First Relapse', 'mpg', 'Serum pH')
    """
    words = name.split()
    if len(words) == 1 and len(name) < 4:
        return name
    return " ".join(
        word.capitalize()
        if re.fullmatch("[a-z]{2,}(-[a-z]+)*", word)
        and (not at or word not in _MINOR_WORDS.split())
        else word
        for at, word in enumerate(words)
    )
