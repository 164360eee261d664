"""95% intervals of a metric on one test set, in closed form."""

import math

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, ndtri, stdtrit

from permimp.fitting.preparation import Floats
from permimp.inference.thresholds import ALPHA

Interval = tuple[float, float]

Z = float(ndtri(1 - ALPHA / 2))


def t_quantile(units: float) -> float:
    return float(stdtrit(units - 1, 1 - ALPHA / 2))


def wilson(share: float, rows: float, quantile: float = Z) -> Interval:
    """The score interval of a proportion.

    >>> [round(limit, 4) for limit in wilson(81 / 263, 263)]
    [0.2553, 0.3662]
    """
    prior = quantile**2 / rows
    centre = (share + prior / 2) / (1 + prior)
    margin = math.sqrt(prior * share * (1 - share) + prior**2 / 4) / (1 + prior)
    return 0.0 if share == 0 else centre - margin, 1.0 if share == 1 else centre + margin


def of_mean_share(shares: Floats, rows: NDArray[np.intp]) -> Interval:
    """For the mean of independent proportions: Wilson's margins, squared and added.

    >>> [round(limit, 3) for limit in of_mean_share(np.array([1.0, 0.8]), np.array([10, 90]))]
    [0.753, 0.935]
    """
    limits = np.array([wilson(share, count) for share, count in zip(shares, rows, strict=True)])
    below, above = np.linalg.norm(limits - shares[:, None], axis=0) / len(shares)
    return max(float(shares.mean() - below), 0), min(float(shares.mean() + above), 1)


def delong_error(scores: Floats, is_event: NDArray[np.bool_]) -> float:
    """The standard error of an AUC, from each row's place among the rows of the other class."""

    def variance(own: Floats, others: Floats) -> float:
        ordered = np.sort(others)
        places = np.searchsorted(ordered, own, "left") + np.searchsorted(ordered, own, "right")
        return float(np.var(places / (2 * len(others)), ddof=1)) / len(own)

    events, others = scores[is_event], scores[~is_event]
    return math.sqrt(variance(events, others) + variance(others, events))


def within(value: float, margin: float, lowest: float, highest: float) -> Interval:
    """`value` ± `margin`, on a scale that has no ends: the logit, or the log of the way to an end.

    >>> [round(limit, 3) for limit in within(0.95, 0.06, 0, 1)]
    [0.843, 0.985]
    """
    below, above = value - lowest, highest - value
    if math.isinf(below) and math.isinf(above):
        return value - margin, value + margin
    if math.isinf(above):
        return lowest + below * math.exp(-margin / below), lowest + below * math.exp(margin / below)
    if math.isinf(below):
        low, high = within(above, margin, 0, math.inf)
        return highest - high, highest - low
    steps = np.array([-1, 1]) * margin * (1 / below + 1 / above)
    low, high = lowest + (highest - lowest) * expit(math.log(below / above) + steps)
    return float(low), float(high)
