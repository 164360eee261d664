"""Dates stored as text. Day and month order is decided for a whole column."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

import numpy as np
from numpy.typing import NDArray

from permimp.data.values.clock import CLOCK, seconds

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_NAME = (
    r"(?P<name>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\.?"
)
_YEAR = r"(?P<year>(?:1[6-9]|2[01])\d\d)"
_ANY_YEAR = r"(?P<year>(?:1[6-9]|2[01])?\d\d)"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_FORMS = [
    re.compile(form, re.IGNORECASE)
    for form in (
        rf"{_YEAR} ?[-/.年] ?(?P<month>\d\d?) ?[-/.月] ?{_DAY} ?[日号]?",
        rf"{_YEAR}(?:[-/](?=\d\d)|年(?=\d+月))(?P<month>\d\d?)月?",
        rf"{_YEAR}[- ]?q(?P<quarter>[1-4])",
        rf"(?P<day>\d\d?)\.(?P<month>\d\d?)\.{_YEAR}",
        rf"(?P<day>\d\d)\.(?P<month>\d\d)\.{_ANY_YEAR}",
        rf"(?P<first>\d\d?)[-/](?P<second>\d\d?)[-/]{_YEAR}",
        rf"(?P<first>\d\d?)/(?P<second>\d\d?)/{_ANY_YEAR}",
        rf"{_DAY}[- /]?{_NAME}[- /,]*{_ANY_YEAR}",
        rf"{_NAME} {_DAY},? {_YEAR}",
        rf"{_NAME}[- ]{_YEAR}",
    )
]
_STAMP = re.compile(
    rf"(?P<date>.{{6,24}}?)(?:[T ,]+{CLOCK} ?(?:z|utc|gmt)?(?P<zone>[-+]\d\d(?::?\d\d)?)?)?",
    re.IGNORECASE,
)
_ISO = re.compile(r"(?:1[6-9]|2[01])\d\d-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?)?", re.ASCII)
_ORDERS = ("dmy", "mdy", "ymd")
_SAMPLE = 200
_LONGEST_STUDY_DAYS = 15 * 365


@dataclass(frozen=True)
class Dates:
    # NaT where a text is no date.
    values: NDArray[np.datetime64]
    # A reading that fits as many texts but gives other dates.
    rival: NDArray[np.datetime64] | None = None


def read_dates(texts: Sequence[str]) -> Dates | None:
    """None where the texts are plainly not dates. Times with a zone become UTC."""
    sample = texts[:: len(texts) // _SAMPLE + 1]
    if sum(map(is_date, sample)) * 4 <= len(sample):
        return None
    if all(map(_ISO.fullmatch, texts)):
        with suppress(ValueError):
            return Dates(np.array(texts, dtype="datetime64[us]"))
    stamps = [_STAMP.fullmatch(text) for text in texts]
    codes: dict[str, int] = {}
    days = [codes.setdefault(stamp["date"] if stamp else "", len(codes)) for stamp in stamps]
    micros = [round(seconds(stamp) * 1e6) if stamp and stamp["hour"] else 0 for stamp in stamps]
    readings = [
        np.array([_date(text, order) for text in codes], dtype="datetime64[us]")[days]
        + np.array(micros, dtype="timedelta64[us]")
        for order in _ORDERS
    ]
    fewest = min(np.isnat(reading).sum() for reading in readings)
    best, *others = sorted((r for r in readings if np.isnat(r).sum() == fewest), key=_span)
    rivals = (other for other in others if not np.array_equal(best, other, equal_nan=True))
    return Dates(best, next(rivals, None))


def read_numbered_dates(values: NDArray[np.float64]) -> NDArray[np.datetime64] | None:
    """Excel's day numbers, or numbers such as 20240131, if all are like that.

    Day numbers lie between 1954 and 2036 and close together, unlike amounts of the same size.
    """
    blank = np.isnan(values)
    low, high = values[~blank].min(), values[~blank].max()
    if low >= 20_000 and high <= 50_000 and high - low <= _LONGEST_STUDY_DAYS:
        micros = np.round(values * 86_400_000).astype("timedelta64[ms]").astype("timedelta64[us]")
        return np.asarray(np.datetime64("1899-12-30") + micros)
    if low >= 19e6 and high <= 22e6 and not np.any(values[~blank] % 1):
        texts = [f"{v // 1e4:.0f}-{v // 100 % 100:02.0f}-{v % 100:02.0f}" for v in values]
        with suppress(ValueError):
            return np.where(blank, "", texts).astype("datetime64[us]")
    return None


def is_date(text: str) -> bool:
    stamp = _STAMP.fullmatch(text)
    return bool(stamp and any(_date(stamp["date"], order) for order in _ORDERS))


def _date(text: str, order: str) -> datetime | None:
    found = next(filter(None, (form.fullmatch(text) for form in _FORMS)), None)
    if not found:
        return None
    parts = found.groupdict()
    year, month, day = parts["year"], parts.get("month", "1"), parts.get("day", "1")
    if "first" in parts:
        if order == "ymd" and (len(year) > 2 or len(parts["first"]) < 2):
            return None
        fields = dict(zip(order, found.groups(), strict=True))
        year, month, day = fields["y"], fields["m"], fields["d"]
    elif "name" in parts:
        month = str(_MONTHS.index(parts["name"][:3].casefold()) + 1)
    elif "quarter" in parts:
        month = str(3 * int(parts["quarter"]) - 2)
    century = 0 if len(year) > 2 else 2000 if int(year) < 50 else 1900
    try:
        return datetime(century + int(year), int(month), int(day))
    except ValueError:
        return None


def _span(values: NDArray[np.datetime64]) -> int:
    known = values[~np.isnat(values)].astype(np.int64)
    return int(np.ptp(known)) if len(known) else 0
