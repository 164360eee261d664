"""Finds the columns that a user means by the names they typed.

>>> header = Header(["N1", "N2", "age", "N3", "dose (mg)"])
>>> [header.many([typed], "--features") for typed in ("N2:N3", "N*", "dose")]
[[1, 2, 3], [0, 1, 3], [4]]
"""

import glob
import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from difflib import get_close_matches
from fnmatch import fnmatchcase
from functools import cached_property
from itertools import pairwise

from permimp.data.cells import PLAIN_FORMS, column_number
from permimp.data.values.units import is_unit
from permimp.messages import Message

_COMMA = re.compile(r"([,，、])")
_MOST_COMMAS_IN_A_NAME = 8
# At the end of a loose name.
_UNIT = re.compile(r"(?<=.)(?:\(.*\)|\[.*\]|【.*】)$")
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
        self._with_role: set[int] = set()
        for position, name in enumerate(names):
            self._by_key[loose(name)].append(position)

    def matches(self, typed: str) -> list[int]:
        """The columns of exactly that name or, failing that, those that fit it loosely."""
        similar = self._by_key.get(loose(typed), [])
        if not similar and re.fullmatch("[0-9]{1,5}", loose(typed)):
            return self._numbered(int(loose(typed)))
        return [at for at in similar if self.names[at] == typed.strip()] or similar

    def fitting(self, typed: str) -> list[int]:
        """The columns that match or, failing that, those of that name before their unit."""
        return self.matches(typed) or self._without_unit.get(loose(typed), [])

    def one(self, typed: str | None, flag: str) -> int | None:
        """The column for a role, such as the target. Later ranges and patterns pass over it."""
        found = self._resolve(typed, flag) if typed else []
        self._with_role.update(found)
        return found[0] if found else None

    def many(self, items: Iterable[str], flag: str) -> list[int]:
        """The columns in items such as "A,B", "N1:N5" and "N*", in order and each once."""
        names = (name for item in items for name in self._split(item))
        found = (self._listed(name, flag, but=self._with_role) for name in names)
        return list(dict.fromkeys(at for positions in found for at in positions))

    def texts(self, pairs: Mapping[str, str], flag: str) -> dict[int, str]:
        """COLUMN=TEXT pairs by column. They come cut at the first "=", which may be a name's."""
        found = {}
        for name, text in pairs.items():
            whole = f"{name}={text}"
            cuts = [(whole[: m.start()], whole[m.end() :]) for m in re.finditer("[=＝]", whole)]
            options = [(name, text), *cuts]
            name, text = next((cut for cut in options if self.fitting(cut[0])), options[0])
            found.update(dict.fromkeys(self._listed(name, flag), text.strip()))
        return found

    @cached_property
    def _without_unit(self) -> dict[str, list[int]]:
        found: dict[str, list[int]] = defaultdict(list)
        for at, name in enumerate(self.names):
            # "dose (mg)" and "dose [mg]", or "dose/mg" and "dose, mg".
            if (bare := _UNIT.sub("", loose(name))) != loose(name):
                found[bare].append(at)
            elif (parts := re.fullmatch(r"(.+?)[/,，](.+)", name)) and is_unit(parts[2].strip()):
                found[loose(parts[1])].append(at)
        return found

    def _listed(self, typed: str, flag: str, but: Collection[int] = ()) -> list[int]:
        """A column's own name comes first, whatever it has in it."""
        if not self.fitting(typed) and (several := self._range(typed) or self._pattern(typed)):
            return [at for at in several if at not in but] or several
        return self._resolve(typed, flag)

    def _range(self, typed: str) -> list[int]:
        """From one column to another, with all that lie between."""
        for colon in re.finditer("[:：]", typed):
            ends = self.fitting(typed[: colon.start()]), self.fitting(typed[colon.end() :])
            if len(ends[0]) == len(ends[1]) == 1:
                first, last = sorted(end[0] for end in ends)
                return list(range(first, last + 1))
        return []

    def _pattern(self, typed: str) -> list[int]:
        """* stands for any characters."""
        if "*" not in loose(typed):
            return []
        pattern = "*".join(map(glob.escape, loose(typed).split("*")))
        return [at for at, name in enumerate(self.names) if fnmatchcase(loose(name), pattern)]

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
        if self._is_one_item(item):
            return [item]
        pieces, names = _COMMA.split(item), []
        while pieces:
            lengths = range(min(len(pieces), 2 * _MOST_COMMAS_IN_A_NAME + 1), 0, -2)
            length = next((n for n in lengths if self._is_one_item("".join(pieces[:n]))), 1)
            names.append("".join(pieces[:length]).strip())
            pieces = pieces[length + 1 :]
        return [name for name in names if name]

    def _is_one_item(self, typed: str) -> bool:
        return bool(self.fitting(typed) or self._range(typed))

    def _resolve(self, typed: str, flag: str) -> list[int]:
        found = self.fitting(typed)
        names = list(dict.fromkeys(self.names[at] for at in found))
        if len(names) == 1:
            return found
        code = "data.ambiguous_name" if names else "data.unknown_name"
        facts = {"flag": flag, "name": typed, "nearest": names or nearest(typed, self.names)}
        self.problems.append(Message(code, facts))
        return []
