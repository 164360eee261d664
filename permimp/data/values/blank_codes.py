"""Values such as 999 that stand for "no answer": those the user names, and those that look so."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from permimp.data.cells import cell_text
from permimp.data.names import Header, loose
from permimp.data.values.texts import floats
from permimp.messages import InputError

# 99, 888, 9999, 97, 998, 999.9, 99.99, and their negatives.
_USUAL_CODE = re.compile(r"-?(?:([6-9])\1+|9[6-8]|99+[0-8]|9+\.9+)")
_MOST_CODES = 4
_FEWEST_VALUES = 10


@dataclass(frozen=True)
class BlankCodes:
    """What `--blank-codes` says about one column."""

    # In their loose form, so that "n/a" also means "N/A".
    texts: frozenset[str] = frozenset()
    # Whether all other values are real, however much they look like codes.
    rest_is_real: bool = False

    @property
    def numbers(self) -> NDArray[np.float64]:
        return floats(list(self.texts))


def parse_blank_codes(items: Sequence[str], names: Sequence[str]) -> list[BlankCodes]:
    """Each column's codes, from items such as "999,-3", "age=999" and "a=9,99; b=none".

    A column has the codes given for all besides its own, unless its own include "none".
    """
    header = Header(names)
    general: set[str] = set()
    own: dict[int, set[str]] = {}
    for item in items:
        is_single = header.matches(re.sub("[=＝][^=＝]*$", "", item))
        for part in [item] if is_single else re.split("[;；\n]", item):
            name, *rest = re.split("[=＝]", part, maxsplit=1)
            if not rest:
                general |= _listed(part)
                continue
            for at, text in header.texts({name.strip(): rest[0]}, "--blank-codes").items():
                own.setdefault(at, set()).update(_listed(text))
    if header.problems:
        raise InputError(*header.problems)
    codes = []
    for at in range(len(names)):
        given = own.get(at, set())
        given = given if "none" in given else given | general
        # In quotation marks, "None" is a code like any other.
        texts = frozenset(text.strip("\"'") for text in given - {"none"})
        codes.append(BlankCodes(texts, rest_is_real="none" in given))
    return codes


def as_typed(code: str) -> str:
    """The code as `--blank-codes` takes it."""
    return f"'{code}'" if loose(code) == "none" else code


def is_usual_code(text: str) -> bool:
    return bool(_USUAL_CODE.fullmatch(text))


@np.errstate(over="ignore")
def suspected_codes(values: NDArray[np.float64]) -> list[float]:
    """The values at either end of a column that stand too far from the rest to be answers.

    Ratings from 1 to 5 with some 9 and -3 give [-3, 9]. Scores from 40 to 99 give nothing.
    """
    known = values[np.isfinite(values)]
    if len(known) < _FEWEST_VALUES:
        return []
    ends = known.min(), known.max()
    if not any(np.sum(known == end) > 1 or is_usual_code(cell_text(end)) for end in ends):
        return []
    levels, counts = np.unique(known, return_counts=True)
    found: list[float] = []
    while len(found) < 2 * _MOST_CODES and (cut := _outer_codes(levels, counts)):
        rest = slice(cut[0], len(levels) - cut[1])
        found += [*levels[: rest.start].tolist(), *levels[rest.stop :].tolist()]
        levels, counts = levels[rest], counts[rest]
    return sorted(found)


def _listed(text: str) -> set[str]:
    # The whole counts too, for a text such as "no, refused".
    parts = re.split("[,，、]", text)
    is_text = np.isnan(floats(parts)).all()
    return set(map(loose, [*parts, text] if is_text else parts)) - {""}


def _outer_codes(levels: NDArray[np.float64], counts: NDArray[np.intp]) -> tuple[int, int] | None:
    """How many of the lowest and of the highest levels are codes; None if none is."""
    size = len(levels)
    for number in range(1, min(_MOST_CODES, size - 2) + 1):
        if _stand_apart(levels, counts, number):
            return 0, number
        if _stand_apart(levels[::-1], counts[::-1], number):
            return number, 0
    return None


def _stand_apart(levels: NDArray[np.float64], counts: NDArray[np.intp], number: int) -> bool:
    """Whether the last `number` levels are codes. The levels run towards them, up or down."""
    codes, rest, rest_counts = levels[-number:], levels[:-number], counts[:-number]
    repeats, gap = int(counts[-number:].sum()), abs(codes[0] - rest[-1])
    span, tail = abs(rest[-1] - rest[0]), _tail_length(rest, rest_counts)
    is_whole = not np.any(codes % 1)
    if all(is_usual_code(cell_text(code)) for code in codes.tolist()):
        if repeats == 1:
            return bool(gap > 3 * span)
        # The more often it comes, the less an ordinary tail explains it.
        return bool(gap > (3 if repeats > 4 else 6) * tail and abs(codes[0]) > abs(rest[-1]))
    if not is_whole or counts[-1] < 2 or repeats < 3:
        return False
    if codes[0] < 0 <= rest[-1] and codes[-1] >= -9:
        # Small negative numbers under values that are never negative, but not -2 to 2.
        is_scale = len(rest) < _FEWEST_VALUES and codes[-1] == -rest[0]
        is_next = gap <= 1 and not np.any(rest % 1) and repeats <= 3 * rest_counts[-1]
        # Readings around zero thin out downwards, and none of them piles up.
        is_tail = number > 1 and gap <= 1 and counts[-number:].max() <= 2 * rest_counts[-3:].max()
        return not (is_scale or is_next or is_tail)
    if codes[0] >= 7 and codes[-1] == 9 and not np.any(rest % 1):
        # After a rating scale, which ends abruptly where counts would thin out.
        return bool(gap >= 3 * tail and rest_counts[-1] >= 5 and span == len(rest) - 1)
    # Any other number has to be far out. Zero often is, and means zero.
    is_far = gap > 3 * span and len(rest) >= _FEWEST_VALUES // 2 and gap > 30 * tail
    return bool(is_far and number == 1 and codes[0] and repeats * 2 < counts.sum())


def _tail_length(levels: NDArray[np.float64], counts: NDArray[np.intp]) -> float:
    """How far the outermost values reach beyond the next ones, on average; at least one step."""
    outer, weights = levels[::-1][:11], counts[::-1][:11]
    inner = int(np.clip(np.searchsorted(np.cumsum(weights), 10) + 1, 1, len(outer) - 1))
    return float(np.average(np.abs(outer[:inner] - outer[inner]), weights=weights[:inner]))
