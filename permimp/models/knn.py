"""Nearest neighbours."""

from typing import Any

from permimp.models.family import DOUBLE_PRECISION, FitSize, ModelFamily
from permimp.models.solvers import fit_in_background
from permimp.task import Task


def _build(task: Task, seed: int) -> Any:
    from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

    return KNeighborsClassifier() if task == "classification" else KNeighborsRegressor()


def _seconds(size: FitSize) -> float:
    return 1e-9 * size.test * size.train * size.width + 1e-7 * size.shuffled


def _neighbours(estimator: Any) -> int:
    # Any other value is refused as a wrong hyperparameter.
    return estimator.n_neighbors if isinstance(estimator.n_neighbors, int) else 0


KNN = ModelFamily(
    name="knn",
    position=40,
    build=_build,
    fit=fit_in_background,
    converged=lambda estimator: True,
    seconds=_seconds,
    stated_params=lambda task: ("n_neighbors", "weights", "metric", "p"),
    scaled_params={},
    needs_sizeable_target=False,
    gives_probabilities=True,
    largest_value=DOUBLE_PRECISION,
    fewest_rows=_neighbours,
)
