"""The points of the figures: row by row, and again from groups that tell of no single row."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from permimp.fitting.preparation import Floats
from permimp.methods.performance.predictions import Predictions
from permimp.methods.performance.records import Curve, ExactPoint, GroupedPoint, Point
from permimp.results import Label

FEWEST_GROUPED_ROWS = 5
MOST_SCATTERED_ROWS = 1_000
_MOST_GROUPS, _ROWS_PER_GROUP = 10, 10
_MOST_POINTS = 200
_THRESHOLDS = np.arange(1, 100) / 100


@dataclass(frozen=True)
class Tally:
    """Sets of rows, from the highest score down, with the mean score and outcome of each.

    >>> tally = Tally.of(np.array([0.2, 0.9, 0.2]), np.array([0.0, 1.0, 1.0]))
    >>> tally.scores.tolist(), tally.rows.tolist(), tally.outcomes.tolist()
    ([0.9, 0.2], [1, 2], [1.0, 0.5])
    """

    scores: Floats
    rows: NDArray[np.intp]
    outcomes: Floats

    @classmethod
    def of(cls, scores: Floats, outcomes: NDArray[Any]) -> "Tally":
        distinct, codes, rows = np.unique(-scores, return_inverse=True, return_counts=True)
        return cls(-distinct + 0.0, rows, np.bincount(codes, outcomes) / rows)

    def grouped(self) -> "Tally":
        """About equally large groups. Equal scores stay together."""
        passed = np.cumsum(self.rows)
        groups = max(1, min(_MOST_GROUPS, passed[-1] // _ROWS_PER_GROUP))
        starts, taken = [0], 0
        for wanted in np.arange(1, groups) * passed[-1] / groups:
            last = int(np.abs(passed - wanted).argmin())
            if min(passed[last] - taken, passed[-1] - passed[last]) >= FEWEST_GROUPED_ROWS:
                starts, taken = [*starts, last + 1], passed[last]
        rows = np.add.reduceat(self.rows, starts)
        means = [
            np.add.reduceat(it * self.rows, starts) / rows for it in (self.scores, self.outcomes)
        ]
        return Tally(means[0], rows, means[1])

    @property
    def passed(self) -> tuple[Floats, Floats]:
        """The events and the other rows that are called, from none of the sets to all."""
        events = np.round(self.rows * self.outcomes)
        return np.cumsum([0, *events]), np.cumsum([0, *(self.rows - events)])


def exact_points(
    found: Predictions, labels: Sequence[Label], unbalanced: bool
) -> Iterator[ExactPoint]:
    if not found.classes:
        kept = _evenly(len(found.truth), MOST_SCATTERED_ROWS)
        points = _points("prediction", None, found.predicted[kept], found.truth[kept])
    else:
        points = _curves(found, _tallies(found, labels), unbalanced)
    return (ExactPoint(**vars(point)) for point in points)


def grouped_points(
    found: Predictions, labels: Sequence[Label], unbalanced: bool
) -> Iterator[GroupedPoint]:
    if len(found.truth) < FEWEST_GROUPED_ROWS:
        return
    if not found.classes:
        yield from _groups("prediction", None, Tally.of(found.predicted, found.truth))
        return
    tallies = [(label, tally.grouped()) for label, tally in _tallies(found, labels)]
    yield from (GroupedPoint(**vars(point)) for point in _curves(found, tallies, unbalanced))
    if found.has_probabilities:
        yield from _calibration(found, labels)


def _tallies(found: Predictions, labels: Sequence[Label]) -> Iterator[tuple[Label, Tally]]:
    """The event, or each of many classes, against the rest."""
    if found.scores is not None:
        for code in [found.event] if found.classes == 2 else range(found.classes):
            if 0 < np.sum(found.truth == code) < len(found.truth):
                yield labels[code], Tally.of(found.score_of(code), found.truth == code)


def _curves(
    found: Predictions, tallies: Iterable[tuple[Label, Tally]], unbalanced: bool
) -> Iterator[Point]:
    for label, tally in tallies:
        yield from _roc(tally, label)
        if unbalanced:
            yield from _precision_recall(tally, label)
        if found.classes == 2 and found.has_probabilities:
            yield from _decision(tally, label)


def _points(curve: Curve, label: Label | None, x: Floats, y: Floats) -> Iterator[Point]:
    return (Point(curve, label, *pair) for pair in zip(x.tolist(), y.tolist(), strict=True))


def _evenly(count: int, most: int) -> NDArray[np.intp]:
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.intp)


def _roc(tally: Tally, label: Label) -> Iterator[Point]:
    events, others = tally.passed
    up, right = np.diff(events), np.diff(others)
    corners = np.flatnonzero([True, *(up[1:] * right[:-1] != up[:-1] * right[1:]), True])
    kept = corners[_evenly(len(corners), _MOST_POINTS)]
    return _points("roc", label, others[kept] / others[-1], events[kept] / events[-1])


def _precision_recall(tally: Tally, label: Label) -> Iterator[Point]:
    """Each precision holds back to the recall before it, as average precision has it."""
    events, others = tally.passed
    gains = np.flatnonzero(np.diff(events)) + 1
    kept = gains[_evenly(len(gains), _MOST_POINTS)]
    precision = events[kept] / (events + others)[kept]
    return _points("precision_recall", label, events[kept] / events[-1], precision)


def _decision(tally: Tally, label: Label) -> Iterator[Point]:
    events, others = tally.passed
    sets = np.searchsorted(-tally.scores, -_THRESHOLDS, "right")
    benefit = events[sets] - others[sets] * _THRESHOLDS / (1 - _THRESHOLDS)
    return _points("decision", label, _THRESHOLDS, benefit / tally.rows.sum())


def _calibration(found: Predictions, labels: Sequence[Label]) -> Iterator[GroupedPoint]:
    """Of the event; among more than two classes, of whichever class was called."""
    if found.classes == 2:
        tally = Tally.of(found.score_of(found.event), found.is_event)
        return _groups("calibration", labels[found.event], tally)
    assert found.scores is not None
    tally = Tally.of(found.scores.max(axis=1), found.truth == found.predicted)
    return _groups("calibration", None, tally)


def _groups(curve: Curve, label: Label | None, tally: Tally) -> Iterator[GroupedPoint]:
    groups = tally.grouped()
    columns = (it[::-1].tolist() for it in (groups.scores, groups.outcomes, groups.rows))
    return (GroupedPoint(curve, label, x, y, rows) for x, y, rows in zip(*columns, strict=True))
