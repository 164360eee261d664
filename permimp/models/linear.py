"""Logistic regression for classes, and ridge regression for numbers."""

from typing import Any

from permimp.models.family import DOUBLE_PRECISION, FitSize, ModelFamily
from permimp.models.solvers import fit_in_background, stopped_before_the_limit
from permimp.task import Task


def _build(task: Task, seed: int) -> Any:
    from sklearn.linear_model import LogisticRegression, Ridge

    if task == "classification":
        return LogisticRegression(max_iter=5000, random_state=seed)
    return Ridge(random_state=seed)


def _stated_params(task: Task) -> tuple[str, ...]:
    return ("C", "alpha", "l1_ratio", "max_iter") if task == "classification" else ("alpha",)


def _seconds(size: FitSize) -> float:
    return max(1, size.classes) * (1e-7 * size.train * size.width + 5e-9 * size.shuffled)


LINEAR = ModelFamily(
    name="linear",
    position=50,
    build=_build,
    fit=fit_in_background,
    converged=stopped_before_the_limit,
    seconds=_seconds,
    stated_params=_stated_params,
    scaled_params={},
    needs_sizeable_target=False,
    gives_probabilities=True,
    largest_value=DOUBLE_PRECISION,
    fewest_rows=lambda estimator: 2,
)
