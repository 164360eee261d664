"""Nearest neighbours."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from permimp.models.family import ANY_SPREAD, DOUBLE_PRECISION, FitSize, Floats, ModelFamily
from permimp.models.search import InnerFold, SearchPlan, Setting, no_units
from permimp.models.solvers import fit_in_background
from permimp.task import Task

_ROWS_PER_TICK = 2_000


def _build(task: Task, seed: int) -> Any:
    from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

    return KNeighborsClassifier() if task == "classification" else KNeighborsRegressor()


def _seconds(size: FitSize) -> float:
    return 1e-9 * size.test * size.train * size.width + 1e-7 * size.shuffled


def _neighbours(estimator: Any) -> int:
    # Any other value is refused as a wrong hyperparameter.
    return estimator.n_neighbors if isinstance(estimator.n_neighbors, int) else 0


def _one_query(estimator: Any, settings: Sequence[Setting], fold: InnerFold) -> list[Floats]:
    """The nearest few are the first of the nearest many."""
    most = max(setting["n_neighbors"] for setting in settings)
    estimator.set_params(n_neighbors=most).fit(fold.X, fold.y)
    parts = []
    for start in range(0, len(fold.X_test), _ROWS_PER_TICK):
        parts.append(estimator.kneighbors(fold.X_test[start : start + _ROWS_PER_TICK]))
        fold.tick(start / len(fold.X_test))
    distances, rows = map(np.concatenate, zip(*parts, strict=True))
    # (test rows, neighbours, outputs)
    votes = np.eye(fold.classes)[fold.y[rows]] if fold.classes else fold.y[rows, None]
    weights = {"uniform": np.ones_like(distances), "distance": _closeness(distances)}
    means = []
    for setting in settings:
        count = setting["n_neighbors"]
        near = weights[setting["weights"] or "uniform"][:, :count, None]
        means.append((near * votes[:, :count]).sum(axis=1) / near.sum(axis=1))
    return means if fold.classes else [mean[:, 0] for mean in means]


def _closeness(distances: Floats) -> Floats:
    """A row that has copies among its neighbours listens to those alone.

    >>> _closeness(np.array([[1.0, 2.0], [0.0, 2.0]])).tolist()
    [[1.0, 0.5], [1.0, 0.0]]
    """
    copies = distances == 0
    return np.where(copies[:, :1], copies, 1 / np.where(copies, 1, distances))


KNN = ModelFamily(
    name="knn",
    position=40,
    build=_build,
    fit=fit_in_background,
    converged=lambda estimator: True,
    seconds=_seconds,
    stated_params=lambda task: ("n_neighbors", "weights", "metric", "p"),
    scaled_params={},
    params_for_rows=lambda rows: {},
    standardises_target=False,
    workable_spread=ANY_SPREAD,
    gives_probabilities=True,
    largest_value=DOUBLE_PRECISION,
    fewest_rows=_neighbours,
    needs_every_class=False,
    library=None,
    search=SearchPlan(
        grid=lambda task: {
            "n_neighbors": (51, 35, 25, 17, 11, 7, 5, 3),
            "weights": ("uniform", "distance"),
        },
        units=no_units,
        shared=("n_neighbors", "weights"),
        sweep=_one_query,
        is_one_fit=lambda task: True,
    ),
)
