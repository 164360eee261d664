"""A laboratory's results below the limit of detection: ND, <LOD, 未检出, <0.01."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from permimp.data.names import loose
from permimp.data.values.numbers import read_numbers
from permimp.options import BelowLimit

# Texts are compared in lower case and without spaces.
_WORDS = (
    r"n\.?[dnq]\.?|n/d|b\.?d\.?l?\.?|b?l?l[od][dq]|bl[dq]|bql|mdl|trace|tr\.?|[<≤][a-z.]{0,6}"
    r"|(?:not|non|un)-?detect(?:ed|able|s)?|below(?:the)?(?:lo[dq]|detection|limit)\w*"
    r"|未检出|未檢出|未测出|不検出|痕量|[<低小]于?检[出测]限"
)
_LIMIT = r"(?:<=?|≤|小于|低于)(?P<limit>[\d.,]+(?:e-?\d+)?%?)"
# A word, a limit, or both, as in "ND (<0.01)".
_BELOW_LIMIT = re.compile(rf"(?:{_WORDS})?\(?{_LIMIT}\)?[lu]?|{_WORDS}")


def is_below_limit(text: str) -> bool:
    return bool(_BELOW_LIMIT.fullmatch(loose(text)))


def stand_ins(
    texts: Sequence[str], measured: NDArray[np.float64], rule: BelowLimit, mark: str
) -> NDArray[np.float64]:
    """The number that each such text counts as, given the column's numbers and decimal mark.

    Under "half", "<0.1" is 0.05, and "ND" is half the smallest positive number measured.
    """
    if rule == "zero":
        return np.zeros(len(texts))
    found = (_BELOW_LIMIT.fullmatch(loose(text)) for text in texts)
    limits = read_numbers([(it and it["limit"]) or "" for it in found], mark).values
    positive = measured[measured > 0]
    return np.where(np.isnan(limits), positive.min() if len(positive) else 0, limits) / 2
