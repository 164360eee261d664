"""Survey answers that look like something else: ticked boxes, and ranges turned into dates."""

import re
from collections.abc import Sequence
from datetime import datetime
from itertools import pairwise
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from permimp.data.values.dates import read_dates

MOST_RANGES = 15

_CHOICES = re.compile(r"[1-9]\d?(?: ?[,，] ?[1-9]\d?)*")
# With this many pairs, real decimals would have shown one such as 2,2.
_MANY_PAIRS = 40


def are_choices(
    texts: Sequence[str], counts: NDArray[np.intp], usual_mark: str
) -> Literal["no", "perhaps", "surely"]:
    """Whether texts such as "2" and "1,3" list the boxes that were ticked, and are no decimals.

    No box is ticked twice, and boxes are listed in order, which decimals do not keep up.
    """
    if not all(map(_CHOICES.fullmatch, filter(None, texts))):
        return "no"
    ticks = [[int(box) for box in re.findall(r"\d+", text)] for text in texts]
    lists = [boxes for boxes in ticks if len(boxes) > 1]
    if not lists or any(len(set(boxes)) < len(boxes) for boxes in lists):
        return "no"
    if any(len(boxes) > 2 for boxes in lists):
        return "surely"
    # Halves: 1,5 and 2,5.
    if {second for _, second in lists} == {5} and usual_mark != ".":
        return "no"
    offered = {box for boxes in ticks for box in boxes}
    if max(offered) > 2 * len(offered):
        return "no"
    pairs = counts[[len(boxes) > 1 for boxes in ticks]].sum()
    in_order = all(first < second for first, second in lists)
    # In a table of decimal commas, a few pairs are in order by chance.
    is_telling = in_order and (usual_mark != "," or pairs >= 10)
    return "perhaps" if is_telling or pairs >= _MANY_PAIRS or usual_mark == "." else "no"


def restore_ranges(texts: Sequence[str]) -> dict[str, str]:
    """The ranges behind the dates among a column's few different texts, or nothing.

    Excel turns "1-2" into 2 January or 1 February of this year, and "11-50" into November 1950.
    Unlike real dates, ranges follow on from each other: 1-2, 3-5, 6-10.
    """
    dates = {text: day for text in texts if (day := _day(text))}
    if not dates:
        return {}
    this_year = min(dates.values(), key=lambda day: (day.day == 1, -day.year)).year
    ranges = {
        text: (min(day.month, day.day), max(day.month, day.day))
        if day.year == this_year
        else (day.month, day.year % 100 if day.day == 1 else 0)
        for text, day in dates.items()
    }
    ordered = sorted(ranges.values())
    if any(low >= high for low, high in ordered):
        return {}
    if any(not 0 <= following[0] - last[1] <= 1 for last, following in pairwise(ordered)):
        return {}
    # One date proves nothing, unless other answers such as 0 and "6+" stand beside it.
    others = [text for text in texts if text not in dates]
    if len(dates) == 1 and not any(re.fullmatch(r"\D*\d\d?(?:[-~]\d+)?\D*", t) for t in others):
        return {}
    return {text: f"{low}-{high}" for text, (low, high) in ranges.items()}


def _day(text: str) -> datetime | None:
    dates = read_dates([text])
    day: datetime | None = dates.values[0].item() if dates else None
    return day if day and day.time() == datetime.min.time() else None
