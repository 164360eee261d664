"""Finds the columns that a user means by the names they typed."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches
from itertools import pairwise

from permimp.data.cells import PLAIN_FORMS, column_number
from permimp.messages import Message

_COMMA = re.compile(r"([,，、])")
_MOST_COMMAS_IN_A_NAME = 8
_LETTERS = re.compile("[A-Z]{1,3}")


def loose(name: str) -> str:
    """What is left of a name without spaces, letter case and Unicode variants."""
    plain = unicodedata.normalize("NFKC", name).translate(PLAIN_FORMS)
    return "".join(plain.casefold().split())


def unnamed(column_letter: str) -> str:
    """What a column with a blank header is called."""
    return f"({column_letter})"


def nearest(typed: str, names: Sequence[str]) -> list[str]:
    by_key = {loose(name): name for name in names}
    containing = [key for key in by_key if loose(typed) in key]
    close = get_close_matches(loose(typed), by_key, n=3, cutoff=0)
    return [by_key[key] for key in dict.fromkeys(containing + close)][:3]


class Header:
    """Looks up typed names among a table's, and collects a problem for each that fails."""

    def __init__(self, names: Sequence[str]) -> None:
        self.names = names
        self.problems: list[Message] = []
        self._by_key: dict[str, list[int]] = defaultdict(list)
        for position, name in enumerate(names):
            self._by_key[loose(name)].append(position)

    def matches(self, typed: str) -> list[int]:
        """The columns of exactly that name or, failing that, those that fit it loosely."""
        similar = self._by_key.get(loose(typed), [])
        if not similar and re.fullmatch("[0-9]{1,5}", loose(typed)):
            return self._numbered(int(loose(typed)))
        return [at for at in similar if self.names[at] == typed.strip()] or similar

    def one(self, typed: str | None, flag: str) -> int | None:
        found = self._resolve(typed, flag) if typed else []
        return found[0] if found else None

    def many(self, items: Iterable[str], flag: str) -> list[int]:
        """The columns in items such as "A,B", in order and each once."""
        names = (name for item in items for name in self._split(item))
        return list(dict.fromkeys(at for name in names for at in self._resolve(name, flag)))

    def texts(self, pairs: Mapping[str, str], flag: str) -> dict[int, str]:
        """COLUMN=TEXT pairs by column. They come cut at the first "=", which may be a name's."""
        found = {}
        for name, text in pairs.items():
            whole = f"{name}={text}"
            cuts = [(whole[: m.start()], whole[m.end() :]) for m in re.finditer("[=＝]", whole)]
            options = [(name, text), *cuts]
            name, text = next((cut for cut in options if self.matches(cut[0])), options[0])
            found.update(dict.fromkeys(self._resolve(name, flag), text.strip()))
        return found

    def _numbered(self, number: int) -> list[int]:
        """Among columns named by their letters, 4 is the fourth or D: both, where they differ."""
        if not all(map(_LETTERS.fullmatch, self.names)):
            return []
        numbers = list(map(column_number, self.names))
        if not all(0 < after - before <= 3 for before, after in pairwise(numbers)):
            return []
        return [at for at, on_sheet in enumerate(numbers) if number in (at + 1, on_sheet)]

    def _split(self, item: str) -> list[str]:
        """Cuts at commas, except those inside a column's name."""
        if self.matches(item):
            return [item]
        pieces, names = _COMMA.split(item), []
        while pieces:
            lengths = range(min(len(pieces), 2 * _MOST_COMMAS_IN_A_NAME + 1), 0, -2)
            length = next((n for n in lengths if self.matches("".join(pieces[:n]))), 1)
            names.append("".join(pieces[:length]).strip())
            pieces = pieces[length + 1 :]
        return [name for name in names if name]

    def _resolve(self, typed: str, flag: str) -> list[int]:
        found = self.matches(typed)
        names = list(dict.fromkeys(self.names[at] for at in found))
        if len(names) == 1:
            return found
        code = "data.ambiguous_name" if names else "data.unknown_name"
        facts = {"flag": flag, "name": typed, "nearest": names or nearest(typed, self.names)}
        self.problems.append(Message(code, facts))
        return []
