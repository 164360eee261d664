"""Logistic regression for classes, and ridge regression for numbers."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from permimp.models.family import ANY_SPREAD, DOUBLE_PRECISION, FitSize, Floats, ModelFamily
from permimp.models.search import InnerFold, SearchPlan, Setting, no_units, response
from permimp.models.solvers import fit_in_background, stopped_before_the_limit
from permimp.task import Task

_STEPS = (0.001, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0, 1000.0)


def _build(task: Task, seed: int) -> Any:
    from sklearn.linear_model import LogisticRegression, Ridge

    if task == "classification":
        return LogisticRegression(max_iter=5000, random_state=seed)
    return Ridge(random_state=seed)


def _stated_params(task: Task) -> tuple[str, ...]:
    return ("C", "alpha", "l1_ratio", "max_iter") if task == "classification" else ("alpha",)


def _seconds(size: FitSize) -> float:
    return max(1, size.classes) * (1e-7 * size.train * size.width + 5e-9 * size.shuffled)


def _sweep(estimator: Any, settings: Sequence[Setting], fold: InnerFold) -> list[Floats] | None:
    if fold.classes:
        return _logistic_path(estimator, settings, fold)
    if estimator.positive or not estimator.fit_intercept:
        return None
    return _ridge_path([setting["alpha"] for setting in settings], fold)


def _logistic_path(model: Any, settings: Sequence[Setting], fold: InnerFold) -> list[Floats]:
    """Each fit starts from the solution of the one before."""
    model.warm_start, responses = True, []
    for done, setting in enumerate(settings):
        fold.tick(done / len(settings))
        # `set_params` would take a good part of the time of so small a fit.
        vars(model).update(setting)
        responses.append(response(model.fit(fold.X, fold.y), fold))
    return responses


def _ridge_path(penalties: Sequence[float], fold: InnerFold) -> list[Floats]:
    """One singular value decomposition solves for every penalty."""
    centre, level = fold.X.mean(axis=0), fold.y.mean()
    left, sizes, right = np.linalg.svd(fold.X - centre, full_matrices=False)
    # The other directions are rounding errors, such as the sum of a category's columns.
    real = sizes > 1e-13 * sizes[0]
    along, test = (fold.y - level) @ left[:, real], (fold.X_test - centre) @ right[real].T
    sizes = sizes[real]
    return [level + test @ (along * sizes / (sizes**2 + penalty)) for penalty in penalties]


LINEAR = ModelFamily(
    name="linear",
    position=50,
    build=_build,
    fit=fit_in_background,
    converged=stopped_before_the_limit,
    seconds=_seconds,
    stated_params=_stated_params,
    scaled_params={},
    params_for_rows=lambda rows: {},
    standardises_target=False,
    workable_spread=ANY_SPREAD,
    gives_probabilities=True,
    largest_value=DOUBLE_PRECISION,
    fewest_rows=lambda estimator: 2,
    needs_every_class=False,
    library=None,
    search=SearchPlan(
        grid=lambda task: (
            {"C": _STEPS[1:-1]} if task == "classification" else {"alpha": _STEPS[::-1]}
        ),
        units=no_units,
        shared=("C", "alpha"),
        sweep=_sweep,
        is_one_fit=lambda task: task == "regression",
    ),
)
