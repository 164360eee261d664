"""Options and their values as the Setup sheet has them, and back.

An option's row is the table `[row.SECTION.NAME]` of `options.toml`: a label, a line of help and a
word for each choice. Models and scorers go by their own names.
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

from permimp.messages import LANGUAGES, Language, say
from permimp.messages.catalogue import entry
from permimp.models import FAMILIES
from permimp.options import OPTIONS, Options
from permimp.scorers import SCORERS

# What a column's role stands for.
ROLE_OF_OPTION = {
    "subject": "subject",
    "time": "time",
    "features": "feature",
    "include": "feature",
    "categorical": "category",
    "exclude": "ignore",
}
# Options that are a cell of each column's row.
PER_COLUMN = ("group", "label", "unit")
SHEET_OPTIONS = tuple(
    name
    for name, meta in OPTIONS.items()
    if meta.scope != "machine" and name not in (*ROLE_OF_OPTION, *PER_COLUMN)
)

_BETWEEN_CHOICES = r"\s*[,;+，；、＋\n]\s*"


@dataclass(frozen=True)
class RowWords:
    section: str
    label: str
    help: str
    # From a value as the command line takes it to its word, in the order of the drop-down list.
    choices: Mapping[str, str]


@cache
def row_words(lang: Language) -> dict[str, RowWords]:
    """The options that have a row, in the sheet's order."""
    return {
        name: RowWords(section, row["label"], row["help"], _choices(name, row, lang))
        for section, rows in entry("options.row", lang).items()
        for name, row in rows.items()
        if name in SHEET_OPTIONS
    }


def registered_name(code: str, lang: Language) -> str:
    """A model's or a scorer's name; any other text as it is."""
    area = "models" if code in FAMILIES else "scorers" if code in SCORERS else None
    return say(f"{area}.{code}.name", lang) if area else code


def codes(area: str, names: Iterable[str]) -> dict[str, str]:
    """From the words for `names`, in every language, back to the names."""
    return {say(f"{area}.{name}", lang).casefold(): name for name in names for lang in LANGUAGES}


def option_labelled(label: str) -> str | None:
    return _options_by_label().get(_key(label))


def as_text(value: Any) -> str:
    """An option's value as one cell would hold it, still in codes.

    >>> as_text(True), as_text({"C": (1, 10), "kernel": "rbf"}), as_text(None)
    ('yes', 'C=1,10; kernel=rbf', '')
    """
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, Mapping):
        items = (item if isinstance(item, tuple) else (item,) for item in value.values())
        joined = (",".join(map(str, item)) for item in items)
        return "; ".join(f"{name}={text}" for name, text in zip(value, joined, strict=True))
    if isinstance(value, tuple):
        return "; ".join(map(str, value))
    return "" if value is None else str(value)


def in_words(name: str, text: str, lang: Language) -> str:
    """A cell's text, whether in codes or in either language, in the words of `lang`.

    >>> in_words("model", "随机森林", "en"), in_words("format", "md, docx", "en")
    ('random forest', 'Markdown + Word')
    """
    words = row_words(lang)[name].choices
    if code := _codes_by_word(name).get(_key(text)):
        return words[code]
    if several := _several_choices(name, text):
        return " + ".join(words[code] for code in several)
    return _in_pairs(name, text, words)


def as_typed(name: str, text: str) -> Any:
    """A cell's text as `parse_option` takes it.

    >>> as_typed("missing", "drop their rows"), as_typed("param", "C=2, kernel=rbf")
    ('drop', ['C=2', 'kernel=rbf'])
    """
    if name not in row_words(LANGUAGES[0]):
        return text
    code = _codes_by_word(name).get(_key(text))
    if chosen := code.split("; ") if code else _several_choices(name, text):
        return chosen if len(chosen) > 1 else chosen[0]
    if isinstance(Options.model_fields[name].default, dict):
        # A comma may also stand between the values of one name.
        between_pairs = r"\s*(?:[;；\n]|[,，](?=\s*\w+\s*[=＝]|\s*$))\s*"
        return [pair for pair in re.split(between_pairs, text) if pair]
    return _in_pairs(name, text, {code: code for code in _codes_by_word(name).values()})


def _choices(name: str, row: Mapping[str, Any], lang: Language) -> dict[str, str]:
    if Options.model_fields[name].annotation is bool:
        return {code: say(f"common.{code}", lang) for code in ("yes", "no")}
    own = row.get("choice", {})
    others = (code for code in OPTIONS[name].choices if code not in own)
    return {**own, **{code: registered_name(code, lang) for code in others}}


def _key(text: str) -> str:
    """The same however a list is separated, and in any letter case."""
    return " ".join(re.sub(_BETWEEN_CHOICES, " ", text).casefold().split())


@cache
def _options_by_label() -> dict[str, str]:
    return {_key(row.label): name for lang in LANGUAGES for name, row in row_words(lang).items()}


@cache
def _codes_by_word(name: str) -> dict[str, str]:
    choices = (pair for lang in LANGUAGES for pair in row_words(lang)[name].choices.items())
    return {_key(spelling): code for code, word in choices for spelling in (word, code)}


def _several_choices(name: str, text: str) -> list[str]:
    """The codes, if the text is a list of nothing but the option's choices."""
    parts = [_key(part) for part in re.split(_BETWEEN_CHOICES, text) if part]
    known = _codes_by_word(name)
    return [known[part] for part in parts] if all(part in known for part in parts) else []


def _in_pairs(name: str, text: str, spelling: Mapping[str, str]) -> str:
    """Respells each choice that is the value of a pair, as in `age=none; dose=999`."""

    def respelt(value: re.Match[str]) -> str:
        code = _codes_by_word(name).get(_key(value[0]))
        return spelling[code] if code else value[0]

    return re.sub(r"(?:^|(?<=[=＝;；]))[^=＝;；]+(?=[;；]|$)", respelt, text)
