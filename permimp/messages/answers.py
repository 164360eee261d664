"""Answers to a question: options with their values, and how each interface spells them."""

import re
import shlex
import sys
from collections.abc import Iterator, Mapping
from typing import Any

# Options by name, such as {"subject": "PID", "exclude": ("notes",)}. True turns a switch on,
# and an option that may repeat has a tuple.
Answer = Mapping[str, Any]

_BARE = re.compile(r"[\w.:/=-]+")
# What cmd.exe or PowerShell would act on, even between double quotes.
_ACTIVE_ON_WINDOWS = re.compile(r'["“”„`]|\$(?=[\w({$?^])|%(?=.*%)')
_FULL_WIDTH = str.maketrans('"“”„`$%', "＂＂＂＂｀＄％")


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def combined(*answers: Answer) -> dict[str, Any]:
    """All answers at once: tuples add up, and otherwise the later value holds."""
    options: dict[str, Any] = {}
    for answer in answers:
        for name, value in answer.items():
            if isinstance(value, tuple):
                value = tuple(dict.fromkeys([*options.get(name, ()), *value]))
            options[name] = value
    return options


def shell_word(text: str) -> str:
    """The text as one argument, in this system's shell."""
    if _BARE.fullmatch(text):
        return text
    return f'"{text}"' if sys.platform == "win32" else shlex.quote(text)


def typed_value(value: Any) -> str:
    """An option's value as one argument that no shell runs, whatever a header holds.

    Typed names ignore line breaks and full-width forms, so it still names the same column.
    """
    text = " ".join(str(value).split())
    if sys.platform == "win32":
        text = _ACTIVE_ON_WINDOWS.sub(lambda found: found[0].translate(_FULL_WIDTH), text)
    return shell_word(text)


def as_flags(answer: Answer) -> str:
    """`--subject PID --independent`"""
    return " ".join(
        flag(name) if value is True else f"{flag(name)} {typed_value(value)}"
        for name, value in _each_value(answer)
    )


def as_keywords(answer: Answer) -> str:
    """`subject='PID', independent=True`"""
    return ", ".join(f"{name}={value!r}" for name, value in answer.items())


def as_formula_text(answer: Answer) -> str:
    """`"subject=PID; independent=yes"`, with its quotation marks, as a formula takes it."""
    pairs = (f"{name}={'yes' if value is True else value}" for name, value in _each_value(answer))
    return '"' + "; ".join(pairs).replace('"', '""') + '"'


def _each_value(answer: Answer) -> Iterator[tuple[str, Any]]:
    for name, value in answer.items():
        for item in value if isinstance(value, tuple) else [value]:
            yield name, item
