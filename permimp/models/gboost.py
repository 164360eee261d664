"""scikit-learn's gradient boosting."""

from typing import Any

from numpy.typing import NDArray

from permimp.models.family import SINGLE_PRECISION, FitSize, Floats, ModelFamily, Tick
from permimp.task import Task


def _build(task: Task, seed: int) -> Any:
    from sklearn.ensemble import GradientBoostingClassifier, GradientBoostingRegressor

    boosting = GradientBoostingClassifier if task == "classification" else GradientBoostingRegressor
    return boosting(random_state=seed)


def _fit(boosting: Any, X: Floats, y: NDArray[Any], jobs: int, tick: Tick) -> None:
    boosting.fit(X, y, monitor=lambda stage, *_: tick((stage + 1) / boosting.n_estimators))


def _seconds(size: FitSize) -> float:
    trees = size.trees * (size.classes if size.classes > 2 else 1)
    return trees * (5e-4 + 1.5e-8 * size.sorting * size.width + 3e-10 * size.shuffled)


GBOOST = ModelFamily(
    name="gboost",
    position=20,
    build=_build,
    fit=_fit,
    converged=lambda boosting: True,
    seconds=_seconds,
    stated_params=lambda task: ("n_estimators", "learning_rate", "max_depth", "subsample"),
    scaled_params={},
    needs_sizeable_target=True,
    gives_probabilities=True,
    largest_value=SINGLE_PRECISION,
    fewest_rows=lambda boosting: 2,
)
