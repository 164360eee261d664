"""The rows of the Effects and Directions sheets."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, TypeVar

from permimp.models import FAMILIES
from permimp.results import Label, Results

# What a curve shows: the target's value, a class's probability, or an SVM's score for a class.
Quantity = Literal["value", "probability", "decision"]


@dataclass(frozen=True)
class OnCurve:
    feature: str
    # The class; None for a regression.
    label: Label | None

    @property
    def labels_of(self) -> str:
        """A category's values are its labels, which `omit_data` may have to leave out."""
        return self.feature


@dataclass(frozen=True)
class Effect(OnCurve):
    """The mean prediction when all test rows are given one value of the feature."""

    value: Label
    test: float
    # As in `Estimate`; None without folds.
    cv_mean: float | None
    cv_low: float | None
    cv_high: float | None


@dataclass(frozen=True)
class Direction(OnCurve):
    """A change of the folds' mean curve that they agree on. A peak or a trough is two of them.

    For a category it runs from the lowest level to the highest.
    """

    start: Label
    end: Label
    change: float
    # A short stretch that holds most of the change, if there is one.
    steep_start: Label | None
    steep_end: Label | None


Row = TypeVar("Row", bound=OnCurve)


def by_curve(rows: Iterable[Row]) -> dict[str, dict[Label | None, list[Row]]]:
    """The rows of each feature and class, in their order."""
    curves: dict[str, dict[Label | None, list[Row]]] = {}
    for row in rows:
        curves.setdefault(row.feature, {}).setdefault(row.label, []).append(row)
    return curves


def quantity_of(results: Results) -> Quantity:
    """As in scikit-learn, a model without probabilities gives its decision function."""
    if results.run.task == "regression":
        return "value"
    is_calibrated = results.run.calibration_folds is not None
    gives_probabilities = is_calibrated or FAMILIES[results.options.model].gives_probabilities
    return "probability" if gives_probabilities else "decision"


def is_category(results: Results, feature: str) -> bool:
    """Two numbers that `--levels` has named are read as a category too."""
    column = results.column(feature)
    return column.type == "category" or (column.distinct == 2 and bool(column.level_names))
