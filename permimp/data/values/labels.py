"""Class labels: one for each thing that the author meant, spelled as they wrote it."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from permimp.data.cells import PLAIN_FORMS, cell_text
from permimp.data.values.texts import is_padded
from permimp.results import Label

MOST_CLASSES = 10

_STOPS = ".,;。，；、．"
_WHOLE = re.compile(r"-?(?:0|[1-9]\d{0,14})(?:\.0+)?", re.ASCII)
_DECIMAL = re.compile(r"-?\d+(?:\.\d+)?", re.ASCII)
# Such as S017: each has one spelling only, and is no number.
_PLAIN_WORDS = re.compile(r"(?: *+[A-Za-z][!-~]*+)*+ *")


def number_label(value: float) -> int | float:
    return int(value) if value.is_integer() and abs(value) < 2**53 else value


def in_order(labels: Iterable[Label]) -> list[Label]:
    """By value when all are numbers, otherwise by code point."""
    listed: list[Any] = list(labels)
    return sorted(listed, key=str if any(isinstance(label, str) for label in listed) else None)


def spelling_matters(texts: Sequence[str]) -> bool:
    """Whether these numbers are codes that their values would not tell apart: 01, or 1.10."""
    spellings = {text for text in texts if _DECIMAL.fullmatch(text) and not _WHOLE.fullmatch(text)}
    return is_padded(texts) or len(set(map(float, spellings))) < len(spellings)


def read_labels(texts: Sequence[str], counts: NDArray[np.intp]) -> list[Label | None]:
    """A label for each text, or None for "". `counts` tells how often each text occurs."""
    if all(text.casefold() in ("true", "false", "") for text in texts):
        return [text.casefold() == "true" if text else None for text in texts]
    if _PLAIN_WORDS.fullmatch(" ".join(texts)) and " " not in "".join(texts):
        return [text or None for text in texts]
    totals: Counter[str] = Counter()
    for text, count in zip(texts, counts.tolist(), strict=True):
        totals[text] = totals.get(text, 0) + count
    del totals[""]
    labels: dict[str, Label]
    # Of spellings that differ only in spacing or Unicode form, the commonest names the class.
    first: dict[str, str] = {}
    plain = {text: _plain(text) for text, _ in totals.most_common()}
    labels = {t: first.setdefault(p, unicodedata.normalize("NFC", t)) for t, p in plain.items()}
    numeric = {t: _number(p) for t, p in plain.items() if _DECIMAL.fullmatch(p)}
    as_text = any(isinstance(label, str) for label in numeric.values())
    labels |= {text: cell_text(label) if as_text else label for text, label in numeric.items()}
    return [labels.get(text) for text in texts]


def near_twins(labels: Iterable[Label | None]) -> list[str]:
    """The labels that differ from another only in letter case, or in a stop at the end.

    >>> near_twins(["south", "east", "South."])
    ['south', 'South.']
    """
    texts = [label for label in dict.fromkeys(labels) if isinstance(label, str)]
    keys = [text.casefold().rstrip(_STOPS) for text in texts]
    if len(set(keys)) == len(texts):
        return []
    spellings = defaultdict(list)
    for key, text in zip(keys, texts, strict=True):
        spellings[key].append(text)
    return [text for twins in spellings.values() if len(twins) > 1 for text in twins]


def _plain(text: str) -> str:
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).translate(PLAIN_FORMS)
    return " ".join(text.split())


def _number(text: str) -> Label:
    """The number, unless it would be written differently."""
    if _WHOLE.fullmatch(text):
        return int(float(text))
    return float(text) if repr(float(text)) == text else text
