"""Messages are written with flags. In Excel they name a Setup row, or a formula's option.

    with naming(as_setup_row):
        say("data.no_complete_rows", "en")   # … Use “Blank cells: fill them in” …

The catalogue's pattern is reworded before the facts go in, so the user's own text is never changed.
"""

import re
import shlex
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from typing import Any

from permimp.messages import Language, say
from permimp.messages.answers import Answer
from permimp.messages.catalogue import rewording
from permimp.options import OPTIONS
from permimp.setup_sheet.words import (
    PER_COLUMN,
    ROLE_OF_OPTION,
    as_text,
    in_words,
    registered_name,
    row_words,
)

# An option's name and its value ("" for none) to words.
Spelling = Callable[[str, str, Language], str]

_CHINESE = "[\u3000-\u303f\u4e00-\u9fff\uff00-\uffef]"
# A fact, a number, a pair or a range, a placeholder such as NAME, or else perhaps a choice.
_VALUE = r"\{\w+(?::arg)?\}|\w+=\w+(?:[,.]\w+)*|\d+(?:\.\d+)?\b|[A-Z]{2,}\b|列名"
_FLAG = re.compile(rf"( ?)(?<![a-z\d-])--([a-z][a-z-]*[a-z])(?: ({_VALUE})| ([a-z][a-z_\d]*))?")
_FLAG_FACTS = ("flag", "flags")


def naming(spelling: Spelling) -> AbstractContextManager[None]:
    """Meanwhile, every message of this process spells options that way."""
    return rewording(lambda pattern, facts, lang: _reworded(pattern, facts, lang, spelling))


def as_setup_row(name: str, value: str, lang: Language) -> str:
    """
    >>> print(as_setup_row("missing", "drop", "en"), as_setup_row("exclude", "ID", "en"))
    “Blank cells: drop their rows” the role “ignore” for “ID”
    """
    if name in ROLE_OF_OPTION:
        role = say(f"setup.role.{ROLE_OF_OPTION[name]}", lang)
        return say(f"excel.name.role{'_for' if value else ''}", lang, role=role, column=value)
    if name in PER_COLUMN:
        return say("excel.name.field", lang, field=say(f"setup.field.{name}", lang))
    if name not in row_words(lang):
        return say("excel.name.elsewhere", lang)
    return say("common.quoted", lang, text=_row(name, value, lang))


def as_formula_option(name: str, value: str, lang: Language) -> str:
    """
    >>> print(as_formula_option("cv_repeats", "0", "en"))
    “cv_repeats=0”
    """
    return say("common.quoted", lang, text=f"{name}={value}" if value else name)


def answer_words(answer: Answer, lang: Language) -> str:
    """What a button says.

    >>> answer_words({"subject": "PID", "missing": "drop"}, "en")
    'Give “PID” the role “subject”; Blank cells: drop their rows'
    """
    parts = []
    for name, value in answer.items():
        if name in ROLE_OF_OPTION:
            role = say(f"setup.role.{ROLE_OF_OPTION[name]}", lang)
            parts.append(say("excel.name.give_role", lang, columns=value, role=role))
        else:
            parts.append(_row(name, as_text(value), lang))
    return say("excel.name.and_also", lang).join(parts)


def _row(name: str, value: str, lang: Language) -> str:
    label = row_words(lang)[name].label
    if not value:
        return label
    return say("excel.name.row", lang, label=label, value=in_words(name, value, lang))


def _reworded(
    pattern: str, facts: Mapping[str, Any], lang: Language, spelling: Spelling
) -> tuple[str, dict[str, Any]]:
    def named(found: re.Match[str]) -> str:
        space, flag, value, word = found.groups("")
        name = flag.replace("-", "_")
        if name not in OPTIONS:
            return found[0]
        if word and _is_choice(name, word, lang):
            value, word = word, ""
        elif value.startswith("{"):
            value = str(facts[value.strip("{}").removesuffix(":arg")])
        elif re.fullmatch("[A-Z]+|列名", value) or name in PER_COLUMN:
            value = ""
        words = spelling(name, value, lang).replace("{", "{{").replace("}", "}}")
        return f"{space}{words}{f' {word}' if word else ''}"

    new_facts = {key: _flags(facts[key], lang, spelling) for key in _FLAG_FACTS if key in facts}
    if spelling is as_setup_row and "choices" in facts:
        new_facts["choices"] = [registered_name(code, lang) for code in facts["choices"]]
    reworded = _FLAG.sub(named, pattern)
    if lang == "zh" and (reworded != pattern or new_facts):
        # Chinese leaves a space around Latin text only.
        edge = rf"{_CHINESE}|[“”]|\{{flags?\}}"
        reworded = re.sub(rf"({edge}) (?={edge})", r"\1", reworded)
    return reworded, {**facts, **new_facts}


def _is_choice(name: str, word: str, lang: Language) -> bool:
    return name in row_words(lang) and word in row_words(lang)[name].choices


def _flags(fact: Any, lang: Language, spelling: Spelling) -> Any:
    """A fact that is a flag, a list of flags, or flags with their values."""
    if isinstance(fact, list | tuple):
        return [_flags(item, lang, spelling) for item in fact]
    if not str(fact).startswith("--"):
        return fact
    pairs: list[list[str]] = []
    for word in shlex.split(fact):
        if word.startswith("--") and (name := word[2:].replace("-", "_")) in OPTIONS:
            pairs.append([name, ""])
        elif pairs:
            pairs[-1][1] = word
    return say("common.separator", lang).join(spelling(name, it, lang) for name, it in pairs)
