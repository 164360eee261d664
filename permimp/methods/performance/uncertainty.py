"""Which interval each metric gets on the test set."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from permimp.methods.performance.intervals import Interval, Z, t_quantile, wilson, within
from permimp.methods.performance.metrics import Metric
from permimp.methods.performance.predictions import Predictions
from permimp.methods.performance.resampling import Units
from permimp.rounding import ROUNDING

# With fewer rows, subjects or periods than this, their spread says too little.
FEWEST_UNITS = 3


def intervals_on_test(
    metrics: Sequence[Metric], found: Predictions, units: Units, seed: int
) -> dict[str, Interval]:
    """By the metric's name. A metric that is undefined, or rests on too few units, has none."""
    values = {metric.name: metric.value(found) for metric in metrics}
    counts = {metric.name: _units_behind(metric, found, units) for metric in metrics}
    defined = [metric for metric in metrics if not math.isnan(values[metric.name])]
    if_independent = {it.name: it.interval(found) for it in defined if it.interval}
    intervals = dict(if_independent) if units.are_rows else {}
    rest = [it for it in defined if it.name not in intervals and counts[it.name] >= FEWEST_UNITS]
    exact = {
        it.name: it.standard_error(found) for it in rest if it.standard_error and units.are_rows
    }
    errors = _bootstrap_errors([it for it in rest if it.name not in exact], found, units, seed)
    for metric in rest:
        name, count = metric.name, counts[metric.name]
        if name in exact:
            intervals[name] = _around(metric, values[name], Z * exact[name], count)
        elif metric.among:
            rows = int(metric.among(found).sum())
            intervals[name] = _of_dependent_share(values[name], errors[name], rows, count)
        else:
            # A bootstrap's variance is too small by the same factor as a sample's own.
            error = errors[name] * math.sqrt(count / (count - 1))
            intervals[name] = _around(metric, values[name], t_quantile(count) * error, count)
        if name in if_independent:
            # Resamples miss the doubt about a rare class whose rows were all called rightly.
            limits = (*intervals[name], *if_independent[name])
            intervals[name] = min(limits), max(limits)
    return intervals


def _units_behind(metric: Metric, found: Predictions, units: Units) -> float:
    if metric.among:
        return units.among(metric.among(found))
    if not metric.needs_each_class:
        return units.count
    sizes = np.array([units.among(found.truth == code) for code in range(found.classes)])
    if sizes.min() < 2:
        return float(sizes.min())
    # Welch's degrees of freedom for a mean over classes: near the smallest class, if one is rare.
    freedom = np.sum(1 / sizes) ** 2 / np.sum(1 / (sizes**2 * (sizes - 1)))
    return min(float(freedom) + 1, units.count)


def _bootstrap_errors(
    metrics: Sequence[Metric], found: Predictions, units: Units, seed: int
) -> Mapping[str, float]:
    if not metrics:
        return {}
    pieces = [[it.formula(found, weights) for it in metrics] for weights in units.resamples(seed)]
    errors = np.nanstd(np.concatenate(pieces, axis=1), axis=1, ddof=1)
    return {metric.name: float(error) for metric, error in zip(metrics, errors, strict=True)}


def _around(metric: Metric, value: float, margin: float, units: float) -> Interval:
    lowest, highest = metric.lowest, metric.highest
    if math.isinf(span := highest - lowest):
        has_room = lowest < value < highest
        return within(value, margin, lowest, highest) if has_room else (value, value)
    share = min(max((value - lowest) / span, 0), 1)
    if margin > ROUNDING and 0 < share < 1:
        return within(value, margin, lowest, highest)
    # Every resample of a perfect score is perfect too, yet so few units do not prove it.
    low, high = wilson(share, units)
    return lowest + span * low, lowest + span * high


def _of_dependent_share(share: float, error: float, rows: int, units: float) -> Interval:
    """Wilson's interval for as many independent rows as would vary as much as the resamples do."""
    if share in (0, 1):
        return wilson(share, units)
    variance = error**2 * units / (units - 1)
    effective = share * (1 - share) / max(variance, share * (1 - share) / rows)
    return wilson(share, effective, t_quantile(units))
