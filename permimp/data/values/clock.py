"""Times of day and durations, as the fractions of a day that Excel holds."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

SECONDS_PER_DAY = 86_400

# 8:30, 1:06:17.5, 6:00 PM
CLOCK = (
    r"(?P<hour>\d{1,3}):(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d(?:\.\d+)?))? ?(?P<half>[ap]m)?"
)
_CLOCK_ALONE = re.compile(CLOCK, re.IGNORECASE)
# 2:05.31 can only be minutes and seconds.
_STOPWATCH = re.compile(r"\d\d?:[0-5]\d\.\d+")


def read_clock_times(texts: Sequence[str]) -> tuple[NDArray[np.float64], bool] | None:
    """Texts such as 8:30 in days, if all are like that, and whether some were minutes.

    "53:17" is hours and minutes, unless as minutes and seconds it is nearer to the column's
    complete times, such as "1:06:17".
    """
    times = []
    for text in texts:
        hours = ("0:0" if text[1] == ":" else "0:") if _STOPWATCH.fullmatch(text) else ""
        if not (found := _CLOCK_ALONE.fullmatch(hours + text)):
            return None
        times.append(found)
    # 1:10, 1:20 and 1:40 are dilutions.
    if all(found["hour"] == "1" and not found["second"] for found in times):
        return None
    values = np.array([seconds(found) for found in times])
    is_short = np.array([not found["second"] for found in times])
    are_minutes = not any(found["half"] for found in times) and _are_minutes(values, is_short)
    if are_minutes:
        values[is_short] /= 60
    return values / SECONDS_PER_DAY, are_minutes


@np.errstate(over="ignore", invalid="ignore")
def mistaken_for_hours(days: NDArray[np.float64]) -> NDArray[np.bool_]:
    """Where Excel took a typed 53:17 for 53 hours, among durations such as 1:06:17."""
    values = np.round(days * SECONDS_PER_DAY, 3)
    has_seconds = values % 60 > 0
    if has_seconds.sum() < 2:
        return np.zeros(len(days), dtype=bool)
    is_short = (values % 60 == 0) & (values > 5 * values[has_seconds].max())
    known = has_seconds | is_short
    return np.asarray(is_short & _are_minutes(values[known], is_short[known]))


def seconds(found: re.Match[str]) -> float:
    """Since midnight, for a match of CLOCK; in UTC if the match has a zone."""
    hours, minutes = int(found["hour"]), int(found["minute"])
    if found["half"]:
        hours = hours % 12 + 12 * (found["half"].lower() == "pm")
    if zone := found.groupdict().get("zone"):
        offset = 60 * int(zone[1:3]) + int(zone[3:].lstrip(":") or 0)
        minutes += offset if zone[0] == "-" else -offset
    return 3600 * hours + 60 * minutes + float(found["second"] or 0)


def _are_minutes(values: NDArray[np.float64], is_short: NDArray[np.bool_]) -> bool:
    """Whether the short times, taken as hours, are nearer to 60 times the others than to once."""
    if is_short.all() or not is_short.any():
        return False
    return bool(np.median(values[is_short]) > np.sqrt(60) * np.median(values[~is_short]))
