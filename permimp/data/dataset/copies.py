"""Recognises a column that is the target in another form. Close is not enough.

It must be exact, but for rounding and a few slips.
"""

import re
from collections.abc import Callable, Iterator

import numpy as np

from permimp.data.dataset.association import Floats, both_known, centred_ranks, codes_of
from permimp.data.dataset.records import Variable
from permimp.data.dataset.variables import ROWS_PER_LEVEL, is_whole
from permimp.data.values.labels import MOST_CLASSES
from permimp.data.values.numbers import decimals

FEWEST_ROWS = 8
# The share of the rows in which a copy may have been mistyped.
SLIPS = 0.02
# Most columns are ruled out on so many rows.
_SAMPLE = 500
_FEWEST_VALUES_IN_BANDS = 15
_ROWS_PER_BAND = 20
# Order alone proves no copy, since a response may rise with every dose. With such a name it does.
_RANK = re.compile(r"(?i)rank|percentile|quantile|quartile|decile|排名|名次|排序|分位")
_TRANSFORMS: tuple[Callable[[Floats], Floats], ...] = (np.log, np.log1p, np.sqrt, np.reciprocal)


def is_copy(feature: Variable, target: Variable) -> bool:
    x, y = feature.values, target.values
    numeric = (feature.levels is None, target.levels is None)
    step = len(x) // _SAMPLE
    if _might_be_relabelling(*both_known(x[:: step + 1], y[:: step + 1])) and _is_relabelling(
        *both_known(x, y)
    ):
        return True
    if step > 1 and not _might_be_copy(*both_known(x[::step], y[::step]), all(numeric)):
        return False
    x, y = both_known(x, y)
    if len(x) < FEWEST_ROWS or not (np.ptp(x) and np.ptp(y)):
        return bool(len(x) == len(feature.values) and all(numeric) and np.array_equal(x, y))
    if not _might_be_copy(x, y, all(numeric)):
        return False
    if all(numeric) and (
        any(_is_linear(*pair) for pair in _forms(x, y))
        or any(_is_logarithm(*pair) for pair in ((x, y), (y, x)))
        or (_RANK.search(feature.name) and _is_monotonic(x, y))
    ):
        return True
    if not numeric[0] and not numeric[1]:
        return feature.levels == target.levels and np.array_equal(x, y)
    return numeric[1] and len(np.unique(x)) <= len(x) / _ROWS_PER_BAND and _are_bands(x, y)


def rounding_step(values: Floats) -> float:
    """The step that the values were rounded to."""
    return float(10.0 ** -decimals(values))


def _might_be_relabelling(x: Floats, y: Floats) -> bool:
    """A quick test: in the target's order, such a column changes little oftener than it does."""
    order = np.argsort(y)
    changes = np.sum((np.diff(x[order]) != 0) != (np.diff(y[order]) != 0))
    return bool(changes <= 6 * SLIPS * len(x) + 2) and len(np.unique(x)) * 2 <= len(x)


def _is_relabelling(x: Floats, y: Floats) -> bool:
    """Whether each value of one column stands for one value of the other, in nearly all rows."""
    if len(x) < FEWEST_ROWS:
        return False
    x_codes, y_codes = codes_of(x), codes_of(y)
    levels = y_codes.max() + 1
    if not 1 < x_codes.max() + 1 == levels <= len(x) / ROWS_PER_LEVEL:
        return False
    # Many fractions are measurements, not labels. Any two pair up where whole rows are repeated.
    if levels > MOST_CLASSES and not (is_whole(x) and is_whole(y)):
        return False
    pairs, counts = np.unique(x_codes * levels + y_codes, return_counts=True)
    usual = np.argsort(-counts)[:levels]
    is_one_to_one = all(len(set(part)) == levels for part in np.divmod(pairs[usual], levels))
    # Two rare things agree on nearly every row without being the same.
    allowed = min(max(SLIPS * len(x), len(x) >= 30), 0.2 * (len(x) - counts.max()))
    return is_one_to_one and len(x) - counts[usual].sum() <= allowed


def _might_be_copy(x: Floats, y: Floats, numeric: bool) -> bool:
    """A quick test: in the target's order, a copy keeps rising or falling, or seldom changes."""
    if len(x) < FEWEST_ROWS:
        return True
    ordered = x[np.argsort(y, kind="stable")]
    levels = len(np.unique(x))
    if np.count_nonzero(np.diff(ordered)) < levels and (not numeric or levels * 2 <= len(x)):
        return True
    if not numeric or not np.ptp(x):
        return False
    return bool(abs(np.corrcoef(centred_ranks(ordered), np.arange(len(x)))[0, 1]) > 0.95)


def _determines(x: Floats, y: Floats) -> bool:
    order = np.argsort(x)
    return not np.any((np.diff(x[order]) == 0) & (np.diff(y[order]) != 0))


def _forms(x: Floats, y: Floats) -> Iterator[tuple[Floats, Floats, Floats]]:
    """Each column against the other as it is and transformed, with the transform's rounding."""
    for a, b in ((x, y), (y, x)):
        unit = rounding_step(b)
        yield a, b, np.full(len(b), unit)
        for transform in _TRANSFORMS:
            with np.errstate(all="ignore"):
                changed = transform(b)
                steps = np.abs(transform(b + unit) - changed)
            if np.isfinite(changed).all() and np.isfinite(steps).all():
                yield a, changed, steps


def _is_linear(x: Floats, y: Floats, y_units: Floats) -> bool:
    """Whether x is a straight line in y, but for rounding."""
    centred_x, centred_y = x - x.mean(), y - y.mean()
    if not (spread := centred_y @ centred_y):
        return False
    slope = centred_x @ centred_y / spread
    misses = np.abs(centred_x - slope * centred_y)
    if misses.max() <= 1e-6 * centred_x.std():
        return True
    unit, carried = rounding_step(x), abs(slope) * y_units
    coarsest = max(unit, np.median(carried)) / centred_x.std()
    if coarsest > 0.2:
        return False
    # Half a step of rounding, and room for the line's own error.
    slack = min(0.5 + 3 / np.sqrt(len(x)), 0.7)
    if np.all(misses <= slack * np.minimum(unit, carried)):
        return True
    # A measured response to whole-numbered doses also lies within half a dose of a line, but its
    # misses crowd around 0, where those of rounding spread evenly. Few rows cannot show that.
    is_even = np.sqrt(np.mean(misses**2)) >= 0.24 * max(unit, np.sqrt(np.mean(carried**2)))
    is_fine = coarsest <= 0.02 or len(x) >= 100
    return bool(is_even and is_fine and np.all(misses <= slack * (unit + carried)))


def _is_logarithm(x: Floats, y: Floats) -> bool:
    half = 0.5001 * rounding_step(x)
    logarithms = (np.log, np.log1p, np.log2, np.log10) if y.min() > 0 and half < 0.5 else ()
    return any(np.all(np.abs(x - log(y)) <= half) for log in logarithms)


def _is_monotonic(x: Floats, y: Floats) -> bool:
    return any(np.all(np.diff(signed[np.lexsort((signed, y))]) >= 0) for signed in (x, -x))


def _are_bands(x: Floats, y: Floats) -> bool:
    """Whether x cuts the target into ranges that touch, as grades do marks.

    Groups that really differ may not overlap either, but then values thin out between them.
    """
    values, first = np.unique(y, return_index=True)
    cuts = np.flatnonzero(np.diff(x[first]))
    if len(values) < _FEWEST_VALUES_IN_BANDS or not _determines(y, x):
        return False
    if len(cuts) + 1 != len(np.unique(x)):
        return False
    gaps = np.diff(values)
    within = np.delete(gaps, cuts)
    if len(within) < 2 * len(cuts):
        return False
    usual = within[len(within) // 20 : len(within) - len(within) // 20].mean()
    near = [gaps[max(at - 5, 0) : at + 6].mean() for at in cuts]
    return bool(np.median(gaps[cuts]) <= 4 * usual and np.median(near) <= 1.7 * usual)
