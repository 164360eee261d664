"""Finds the header: its row, a second row of names, and a row of units."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from permimp.data.names import loose
from permimp.data.table.profile import SAMPLE_ROWS, Profile, texts
from permimp.data.values.marks import DASHES, is_blank_mark
from permimp.data.values.numbers import is_number
from permimp.data.values.texts import floats
from permimp.data.values.units import bare_unit, is_unit

_YEAR = re.compile(r"(?:19|20)\d\d")
ROWS_SEARCHED_FOR_TARGET = 50
_MOST_TITLES = 10


@dataclass(frozen=True)
class HeaderRows:
    """The rows above the data that name the columns, and what they say."""

    names: list[str]
    units: list[str]
    # The grid rows that it starts on, that hold the names, and that it ends on.
    first: int
    row: int
    last: int
    # Codes under data.note, each with its grid row.
    notes: tuple[tuple[str, int], ...] = ()
    # Whether only the target's name made the row a header.
    by_target: bool = False


def find_header_rows(cells: NDArray[Any], rows: list[int], target: str | None) -> HeaderRows | None:
    """`rows` are the first filled rows. None if they start with data."""
    profile = Profile(cells, rows)
    for upper, lower in pairwise(rows[:_MOST_TITLES]):
        if profile.compare(upper).is_data:
            break
        if names := _numbered_replicates(texts(cells, upper), texts(cells, lower)):
            return HeaderRows(names, [""] * len(names), upper, lower, lower, (("two_rows", lower),))
    row = _header_row(cells, rows[:SAMPLE_ROWS], profile, target)
    if row is None:
        return None
    names = texts(cells, row)
    by_target = row != _header_row(cells, rows[:SAMPLE_ROWS], profile, None)
    header = HeaderRows(names, [""] * len(names), row, row, row, by_target=by_target)
    if row - 1 in rows and len(set(filter(None, above := texts(cells, row - 1)))) > 1:
        joined = _join(above, names)
        if joined != names:
            header = replace(header, names=joined, first=row - 1, notes=(("two_rows", row - 1),))
    # The last row is data, whatever it looks like.
    for below in rows[rows.index(row) + 1 : -1][:3]:
        if not (longer := _extend(header, texts(cells, below), below, profile)):
            break
        header = longer
    return header


def _header_row(
    cells: NDArray[Any], rows: list[int], profile: Profile, target: str | None
) -> int | None:
    top, first_data = [], None
    for row in rows:
        likeness = profile.compare(row)
        if likeness.is_data and likeness.filled >= profile.width:
            first_data = row
            break
        if not likeness.is_data:
            top.append(row)
    wide = [row for row in top if profile.is_wide(profile.compare(row).filled)]

    def richest(candidates: Sequence[int]) -> int | None:
        return max(candidates, key=lambda at: len(set(texts(cells, at)) - {""}), default=None)

    def is_header(row: int) -> bool:
        likeness, names = profile.compare(row), list(filter(None, texts(cells, row)))
        if not profile.is_wide(likeness.filled):
            return False
        if not likeness.is_data or (likeness.misfits and len(set(names)) == len(names)):
            return True
        return row != rows[-1] and _are_names(names, texts(cells, rows[rows.index(row) + 1]))

    if target:
        key = loose(target)
        # Further down, a row of data may hold the same word as a label.
        lower = (
            at
            for at in rows[:ROWS_SEARCHED_FOR_TARGET]
            if at == first_data or not profile.compare(at).is_data or _are_years(texts(cells, at))
        )
        for candidates in (wide, lower):
            naming = [at for at in candidates if key in map(loose, texts(cells, at))]
            if (found := richest([at for at in naming if is_header(at)])) is not None:
                return found
    if first_data is not None and _are_years(texts(cells, first_data)) and is_header(first_data):
        wide.append(first_data)
    if wide:
        return richest(wide)
    first = next(row for row in rows if profile.is_wide(profile.compare(row).filled))
    return next((row for row in (first, first_data) if row is not None and is_header(row)), None)


def _are_years(row: Sequence[str]) -> bool:
    numbers = [text for text, value in zip(row, floats(row), strict=True) if value == value]
    return len(set(numbers)) == len(numbers) > 0 and all(map(_YEAR.fullmatch, numbers))


def _are_names(row: Sequence[str], following: Sequence[str]) -> bool:
    """Whether a row's numbers name columns: years, or a scale such as 400, 402, 404."""
    if _are_years(row):
        return not _are_years(following)
    steps, next_steps = (np.diff(v[np.isfinite(v)]) for v in (floats(row), floats(following)))
    if len(steps) < 2 or not (np.all(steps > 0) or np.all(steps < 0)):
        return False
    is_even = bool(np.allclose(steps, steps[0]))
    return is_even or (len(steps) >= 5 and not np.all(next_steps * steps[0] > 0))


def _extend(header: HeaderRows, row: list[str], at: int, profile: Profile) -> HeaderRows | None:
    """The header with the row below it, unless that is data."""
    likeness = profile.compare(at)
    lower = ["" if text in DASHES else text for text in row]
    said = [text for text in lower if text and not is_blank_mark(text)]
    named = [name for name in header.names if name]
    first = header.names.index(named[0])
    has_gaps = any(b and not a for a, b in zip(header.names[first:], lower[first:], strict=True))
    needs_more = has_gaps or len(set(named)) < len(named)
    units = [is_unit(text) for text in said]

    def longer(note: str, **changes: Any) -> HeaderRows:
        return replace(header, last=at, notes=(*header.notes, (note, at)), **changes)

    if not any(text.strip("-:") for text in lower):
        return longer("units_row")
    if needs_more and _are_years(lower) and len(said) > 1:
        return longer("two_rows", names=_join(header.names, lower), row=at)
    # 1 is the unit of a pure number.
    if likeness.words and likeness.fits <= lower.count("1") and sum(units) * 2 >= len(units):
        return longer("units_row", units=["" if text == "1" else bare_unit(text) for text in lower])
    if likeness.fits or not likeness.words:
        return None
    if needs_more and header.first == header.last:
        pairs = list(zip(header.names, lower, strict=True))
        under = [bare_unit(b) if a and is_unit(b) else "" for a, b in pairs]
        names = ["" if unit else text for unit, text in zip(under, lower, strict=True)]
        return longer("two_rows", names=_join(header.names, names), units=under, row=at)
    # Names in a second language, or descriptions: all different, unlike "absent, absent, absent".
    is_complete = profile.is_wide(likeness.filled) and likeness.words > 1
    if is_complete and len(set(said)) == len(said) and not any("<" in text for text in said):
        return longer("description_row")
    return None


def spanning_names(upper: Sequence[str]) -> list[str]:
    """The name that stands over each column: a, "", b gives a, a, b."""
    return list(accumulate(upper[1:], lambda last, text: text or last, initial=upper[0]))


def _numbered_replicates(upper: Sequence[str], lower: Sequence[str]) -> list[str] | None:
    """Names such as "pH 1" and "pH 2", if the lower row counts the columns under each name."""
    names, seen = list(upper), Counter[str]()
    for at, (name, text) in enumerate(zip(spanning_names(upper), lower, strict=True)):
        if is_number(text):
            seen[name] += 1
            if not name or text != str(seen[name]):
                return None
            names[at] = f"{name} {text}"
    # A title over a header of 1, 2, 3 names nothing.
    return names if seen and min(seen.values()) > 1 and len(set(upper) - {""}) > 1 else None


def _join(upper: Sequence[str], lower: Sequence[str]) -> list[str]:
    """The lower names; the upper one stands in for a blank, and tells equal ones apart."""
    groups = spanning_names(upper)
    counts = Counter(lower)
    return [
        f"{group} {name}".strip() if name and (counts[name] > 1) else name or above
        for above, group, name in zip(upper, groups, lower, strict=True)
    ]
