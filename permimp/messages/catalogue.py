"""Looks up a code in `<language>/<area>.toml` and fills in its facts.

An entry is a `str.format` pattern with these additions:

    {name:q}            in the language's quotation marks; each item, for a list
    {name:arg}          as an argument on the command line, quoted where it has to be
    {names}             a list, joined the language's way and cut short when it is long
    {count:row|rows}    "1 row", "1,200 rows"
    {reason}            a nested Message, in the same language
"""

import locale
import os
import string
import sys
import tomllib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, Literal, get_args

from permimp.messages.answers import Answer, typed_value

Language = Literal["zh", "en"]
LANGUAGES: tuple[Language, ...] = get_args(Language)

Reword = Callable[[str, dict[str, Any], Language], tuple[str, dict[str, Any]]]

_LONGEST_LIST = 12
_rewordings: list[Reword] = []


@dataclass(frozen=True)
class Message:
    """Something to tell the user, in no language yet.

    Facts are plain JSON values or further messages, so that a workbook can store them.
    """

    code: str
    facts: Mapping[str, Any] = field(default_factory=dict)
    # (sheet, A1 address) of the cell at fault, for Excel to select.
    cell: tuple[str, str] | None = field(default=None, compare=False)
    # What makes a problem a question: each way to settle it with options, the likeliest first.
    answers: tuple[Answer, ...] = field(default=(), compare=False)

    def words(self, lang: Language) -> str:
        return say(self.code, lang, **self.facts)


def say(code: str, lang: Language, /, **facts: Any) -> str:
    """The words for `code`, such as "data.empty": the entry `empty` of `data.toml`."""
    pattern = entry(code, lang)
    if _rewordings:
        pattern, facts = _rewordings[-1](pattern, facts, lang)
    return _Phrasing(lang).vformat(pattern, (), facts)


@contextmanager
def rewording(reword: Reword) -> Iterator[None]:
    """Meanwhile, on every thread, each pattern and its facts pass through `reword` first."""
    _rewordings.append(reword)
    try:
        yield
    finally:
        _rewordings.remove(reword)


def entry(code: str, lang: Language) -> Any:
    """What the catalogue has under `code`, as it is written: a pattern, or a table of them."""
    area, *path = code.split(".")
    found = _load(lang, area)
    for key in path:
        found = found[key]
    return found


@cache
def system_language() -> Language:
    """Chinese where the user's desktop is in Chinese, otherwise English."""
    name = os.environ.get("LC_ALL") or os.environ.get("LANG") or ""
    if sys.platform == "win32":
        import ctypes

        name = locale.windows_locale.get(ctypes.windll.kernel32.GetUserDefaultUILanguage(), "")
    elif sys.platform == "darwin" and not name:
        import subprocess

        # Programs that Excel starts get no LANG.
        query = ["defaults", "read", "-g", "AppleLocale"]
        name = subprocess.run(query, capture_output=True, encoding="utf-8").stdout
    return "zh" if name.startswith("zh") else "en"


@cache
def _load(lang: Language, area: str) -> Any:
    path = Path(__file__).parent / lang / f"{area}.toml"
    return tomllib.loads(path.read_text(encoding="utf-8"))


class _Phrasing(string.Formatter):
    def __init__(self, lang: Language) -> None:
        self.lang = lang

    def format_field(self, value: Any, format_spec: str) -> str:
        if isinstance(value, Message):
            return value.words(self.lang)
        if isinstance(value, list | tuple):
            items = [self.format_field(item, format_spec) for item in value[:_LONGEST_LIST]]
            joined = say("common.separator", self.lang).join(items)
            if len(value) > _LONGEST_LIST:
                return say("common.long_list", self.lang, shown=joined, count=len(value))
            return joined
        if format_spec == "q":
            return say("common.quoted", self.lang, text=value)
        if format_spec == "arg":
            return typed_value(value)
        if "|" in format_spec:
            one, many = format_spec.split("|")
            return f"{value:,} {one if value == 1 else many}"
        return format(value, format_spec)
