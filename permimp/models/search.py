"""What tuning tries for a family, and how its candidates share work."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from permimp.task import Task

Floats = NDArray[np.float64]
# Called with the fraction done; raises to cancel.
Tick = Callable[[float], None]
# Hyperparameters by name.
Setting = Mapping[str, Any]


@dataclass(frozen=True)
class InnerFold:
    """Encoded rows from within one training part. `y` holds every class."""

    X: Floats
    y: NDArray[Any]
    X_test: Floats
    # 0 for a regression.
    classes: int
    # If not, the scorer needs only the likeliest class or the order of the rows.
    needs_probabilities: bool
    tick: Tick


# From an unfitted estimator and several settings of it to each one's response on the test rows:
# values shaped (rows,), or (rows, classes) that are higher for a likelier class.
# None if these settings cannot share work, so that each is fitted alone.
Sweep = Callable[[Any, Sequence[Setting], InnerFold], Sequence[Floats] | None]


def no_units(task: Task, X: Floats, y: NDArray[Any]) -> Mapping[str, float]:
    return {}


@dataclass(frozen=True, kw_only=True)
class SearchPlan:
    # Each hyperparameter's values. The simplest model's come first, and win a tie.
    grid: Callable[[Task], Mapping[str, tuple[Any, ...]]]
    # What some of those values are multiples of, from the encoded training part.
    units: Callable[[Task, Floats, NDArray[Any]], Mapping[str, float]]
    # Candidates that differ only in these go into one sweep.
    shared: tuple[str, ...]
    sweep: Sweep
    # Whether a sweep is a single fit, so that dropping some of its candidates would save nothing.
    is_one_fit: Callable[[Task], bool]


def response(model: Any, fold: InnerFold) -> Floats:
    """A fitted model's response on the test rows."""
    if not fold.classes:
        return np.asarray(model.predict(fold.X_test))
    if hasattr(model, "predict_proba"):
        return np.asarray(model.predict_proba(fold.X_test))
    # An SVM could be set to give a column for each pair of classes.
    model.decision_function_shape = "ovr"
    return by_class(model.decision_function(fold.X_test))


def by_class(decisions: Floats) -> Floats:
    """A model of two classes gives only the second's decision values.

    >>> by_class(np.array([2.0, -1.0])).tolist()
    [[-2.0, 2.0], [1.0, -1.0]]
    """
    return np.column_stack([-decisions, decisions]) if decisions.ndim == 1 else decisions


def counts(settings: Sequence[Setting], name: str) -> list[int]:
    """Each setting's value of a hyperparameter, or none of them unless all are counts.

    >>> counts([{"k": 3}, {"k": 5}], "k"), counts([{"k": 3}, {"k": 0.5}], "k")
    ([3, 5], [])
    """
    values = [setting[name] for setting in settings]
    return values if all(type(value) is int and value > 0 for value in values) else []
