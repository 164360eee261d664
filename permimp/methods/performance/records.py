"""The rows of this method's sheets."""

from dataclasses import dataclass, field
from typing import Literal

from permimp.messages import Message
from permimp.results import Label, OfSingleRows

Curve = Literal["roc", "precision_recall", "calibration", "decision", "prediction"]


@dataclass(frozen=True)
class Performance:
    """One metric. Folds in time order give their range in place of an interval."""

    metric: str = field(metadata={"words": "performance.metric.{}"})
    training: float | None
    test: float | None
    test_low: float | None
    test_high: float | None
    cv_mean: float | None
    cv_low: float | None
    cv_high: float | None
    # On the test rows, without any feature.
    chance: float | None
    # Why a cell is blank.
    note: Message | None


@dataclass(frozen=True)
class Confusion:
    observed: Label
    predicted: Label
    rows: int


@dataclass(frozen=True)
class Point:
    """A point of a figure. docs/evaluation.md says what x and y are on each curve."""

    curve: Curve = field(metadata={"words": "performance.curve.{}"})
    # The class that is set against all others.
    label: Label | None
    x: float
    y: float


@dataclass(frozen=True)
class ExactPoint(Point, OfSingleRows):
    """It is one row, or a step that one row makes."""


@dataclass(frozen=True)
class GroupedPoint(Point):
    # Where x and y are the means of one group of rows: its size.
    rows: int | None = None


@dataclass(frozen=True)
class RelativeImportance:
    """The rise in an error, as a percentage of the error before shuffling."""

    feature: str
    test: float
    cv_mean: float | None
    cv_low: float | None
    cv_high: float | None
