"""Numbers stored as text. The decimal mark is decided for a whole column at once."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from permimp.data.cells import PLAIN_FORMS
from permimp.data.values.texts import Texts, floats, is_padded, joined, packed

_CURRENCY = r"(?:US\$|HK\$|[$€£¥])"
# -1,234.5   (¥1 200)   $-3   4.5-   12 %   1.5E-2; always with a decimal point.
_FORMATTED = re.compile(
    rf"(?P<open>\()?(?P<sign>[-+])? ?(?P<before>{_CURRENCY})? ?(?P<inner>-)?"
    r"(?P<digits>(?:[1-9]\d{0,2}(?:[, ']\d{3})+|\d+)(?:\.\d*)?|\.\d+)"
    r"(?:[eE](?P<power>[-+]?\d{1,3}))?"
    rf" ?(?P<after>%|{_CURRENCY})?(?(open)\)|(?P<trailing>-)?)",
    re.ASCII,
)


def _proof_of(mark: str, other: str) -> re.Pattern[str]:
    """Finds `mark` where it cannot be separating thousands. The examples are for a comma."""
    # Each is tried just after the mark, which is the "." of a look-behind.
    signs = {
        "one or two decimals: 1,5": r"\d\d?(?!\d)",
        "four or more decimals: 1,2345": r"\d{4}",
        "after a lone zero: 0,125": r"(?<=\D0.)\d",
        "after four digits: 1234,567": r"(?<=\d{4}.)\d",
        "after no digit: ,125": r"(?<=\D.)\d",
        "after thousands set off by a space: 1 234,567": r"(?<=[ '\xa0\u202f]\d{3}.)\d",
        "after thousands set off by the other mark: 1.234,567": rf"(?<=[{other}]\d{{3}}.)\d",
        "in a power or a percentage: 1,234E5": r"\d+[eE%]",
    }
    return re.compile(f"[{mark}](?:{'|'.join(signs.values())})")


_PROOF = {".": _proof_of(".", ","), ",": _proof_of(",", ".")}
# The other mark twice in one number: 1,234,567 proves a decimal point.
_MILLIONS = {".": re.compile(r",\d{3},\d"), ",": re.compile(r"\.\d{3}\.\d")}
# These currencies are written with a decimal point: $1,200.
_POINT_CURRENCY = re.compile(r"[$£¥￥]")


@dataclass(frozen=True)
class Numbers:
    # NaN where a text is no number.
    values: NDArray[np.float64]
    # Positions of the texts that needed more than a decimal mark: signs, separators, percent.
    formatted: Sequence[int]
    mark: str
    # False where the texts would also be numbers, but other ones, under the other mark.
    certain: bool
    # Whether the texts themselves show which mark the table uses.
    proof: bool
    # Whether a text has a leading zero, as 007 has.
    is_padded: bool


def read_numbers(texts: Texts, usual_mark: str = "") -> Numbers:
    """`usual_mark` settles a column like 1,234 that fits both marks."""
    cells = packed(texts)
    whole = joined(cells)
    if not whole.isascii():
        whole = whole.replace("，", ",").replace("．", ".")
    proven = _proven_mark(whole)
    mark = proven or usual_mark or "."
    if mark == ",":
        cells = texts = [_swap_marks(text) for text in texts]
    values = floats(cells)
    if "_" in whole:
        values[["_" in text for text in texts]] = np.nan
    formatted = _read_formatted(texts, values)
    certain = bool(proven) or ("," not in whole and "." not in whole)
    return Numbers(values, formatted, mark, certain, bool(proven), is_padded(cells))


def likelier_mark(with_point: NDArray[np.float64], with_comma: NDArray[np.float64]) -> str:
    """The decimal mark under which a column's numbers are clearly more alike in size, or "".

    "2.143" beside "425" is 2143 under a decimal comma, and so gives ",".
    """
    known = np.isfinite(with_point) & np.isfinite(with_comma) & (with_point != 0)
    point, comma = (np.log10(np.abs(values[known])).var() for values in (with_point, with_comma))
    return "." if 2 * point < comma else "," if 2 * comma < point else ""


def is_number(text: str) -> bool:
    """Whether the text is a number under either decimal mark."""
    return bool(_match(text) or _match(_swap_marks(text)))


def decimals(values: NDArray[np.float64]) -> int:
    """The places that these finite numbers are rounded to, up to 12."""
    for places in range(12):
        if np.all(np.abs(values - np.round(values, places)) <= 1e-13 * np.abs(values)):
            return places
    return 12


def _proven_mark(whole: str) -> str:
    marks = [mark for mark in ".," if mark in whole and _PROOF[mark].search(whole)]
    if len(marks) == 2:
        return max(marks, key=lambda mark: len(_PROOF[mark].findall(whole)))
    marks = marks or [mark for mark in ".," if _MILLIONS[mark].search(whole)]
    if marks:
        return marks[0]
    return "." if "," in whole and _POINT_CURRENCY.search(whole) else ""


def _swap_marks(text: str) -> str:
    return text.replace(".", "\0").replace(",", ".").replace("，", ".").replace("\0", ",")


def _match(text: str) -> re.Match[str] | None:
    if not text.isascii():
        # NFKC would also turn 10² into 102 and ① into 1.
        if any(char.isdigit() and not char.isdecimal() for char in text):
            return None
        text = unicodedata.normalize("NFKC", text).translate(PLAIN_FORMS)
    return _FORMATTED.fullmatch(text.strip())


def _read_formatted(texts: Texts, values: NDArray[np.float64]) -> list[int]:
    """Fills in what `float` could not read, and returns where."""
    plain = values[np.isfinite(values)]
    symbols = {}
    for at in np.flatnonzero(np.isnan(values)).tolist():
        if found := _match(texts[at]):
            negative = found["sign"] == "-" or found["open"] or found["inner"] or found["trailing"]
            digits = re.sub("[, ']", "", found["digits"])
            power = int(found["power"] or 0) - 2 * (found["after"] == "%")
            values[at] = float(f"{'-' if negative else ''}{digits}e{power}")
            symbols[at] = found["before"] or found["after"] or ""
    counts = Counter(filter(None, symbols.values()))
    usual = max(counts, key=counts.__getitem__, default="")
    # Beside 12%, a plain 15 could be 15% or 1,500%; beside dollars, euros are another scale.
    if usual == "%" and np.any(np.abs(plain) > 1):
        if len(plain) < counts["%"]:
            values[[at for at in range(len(texts)) if at not in symbols]] = np.nan
        else:
            usual = ""
    values[[at for at, symbol in symbols.items() if symbol not in ("", usual)]] = np.nan
    return list(symbols)
