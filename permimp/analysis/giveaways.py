"""Features that give the target away although no arithmetic ties them to it."""

import math
from collections.abc import Iterator

import numpy as np

from permimp.data.dataset import association
from permimp.data.dataset.choice import blank_share
from permimp.data.dataset.records import Dataset, Variable
from permimp.data.dataset.variables import ROWS_PER_LEVEL
from permimp.inference import thresholds
from permimp.results import Check

_FEWEST_ROWS, _MOST_ROWS = 20, 5_000


def giveaways(dataset: Dataset) -> Iterator[Check]:
    """Only the user knows whether such a feature was there before the outcome."""
    leaks = (check for check in dataset.checks if check.code == "leakage")
    known = {name for check in leaks for name in check.columns}
    luck = thresholds.SEPARATION_LUCK / len(dataset.features)
    by_kind: dict[str, list[str]] = {}
    for feature in dataset.features:
        if feature.name not in known and (kind := _kind(feature, dataset.target, luck)):
            by_kind.setdefault(kind, []).append(feature.name)
    return (Check("leakage", kind, tuple(names)) for kind, names in by_kind.items())


def _kind(feature: Variable, target: Variable, luck: float) -> str | None:
    if target.levels and _separates(feature, target, luck):
        return "separates"
    if _share_given(feature, target) >= thresholds.NEARLY_THE_TARGET:
        return "near"
    return "blanks" if blank_share(feature, target) >= thresholds.TELLING_BLANKS else None


def _separates(feature: Variable, target: Variable, luck: float) -> bool:
    values, labels = association.both_known(feature.values, target.values)
    classes = labels.astype(np.intp)
    counts = np.bincount(classes, minlength=len(target.levels or ()))
    if not counts.all():
        return False
    # The chance that a random order keeps each class in one run.
    ways = math.lgamma(len(counts) + 1) + sum(math.lgamma(count + 1) for count in counts)
    if ways - math.lgamma(len(values) + 1) > math.log(luck):
        return False
    if feature.levels is not None:
        pairs, levels = len(np.unique(values * len(counts) + classes)), len(np.unique(values))
        # Levels of a row or two each are pure whatever the target is.
        return pairs == levels and ROWS_PER_LEVEL * levels <= len(values)
    low, high = np.full(len(counts), np.inf), np.full(len(counts), -np.inf)
    np.minimum.at(low, classes, values)
    np.maximum.at(high, classes, values)
    order = np.argsort(low)
    return bool((high[order][:-1] < low[order][1:]).all())


def _share_given(feature: Variable, target: Variable) -> float:
    """About how much of the target's variation this one feature accounts for."""
    step = len(target.values) // _MOST_ROWS + 1
    x, y = association.both_known(feature.values[::step], target.values[::step])
    if len(x) < _FEWEST_ROWS:
        return 0.0
    if feature.levels is not None:
        return association.explained_share(x.astype(np.intp), y, are_labels=bool(target.levels))
    if target.levels:
        return association.likeness_of_neighbours(x, y, are_labels=True)
    return max(association.correlation(x, y) ** 2, association.rank_correlation(x, y) ** 2)
