"""scikit-learn's gradient boosting."""

from collections.abc import Sequence
from typing import Any

from numpy.typing import NDArray

from permimp.models.family import SINGLE_PRECISION, TREE_SPREAD, FitSize, Floats, ModelFamily, Tick
from permimp.models.search import InnerFold, SearchPlan, Setting, no_units
from permimp.models.solvers import ROUNDS
from permimp.task import Task


def _build(task: Task, seed: int) -> Any:
    from sklearn.ensemble import GradientBoostingClassifier, GradientBoostingRegressor

    boosting = GradientBoostingClassifier if task == "classification" else GradientBoostingRegressor
    return boosting(random_state=seed)


def _fit(boosting: Any, X: Floats, y: NDArray[Any], jobs: int, tick: Tick) -> None:
    boosting.fit(X, y, monitor=lambda stage, *_: tick((stage + 1) / boosting.n_estimators))


def _seconds(size: FitSize) -> float:
    levels = min(size.count("max_depth", 3), 12)
    growing = 5e-9 * levels * size.sorting * size.width
    return size.boosted_trees * (5e-4 + growing + 3e-10 * size.shuffled)


def _stages(boosting: Any, settings: Sequence[Setting], fold: InnerFold) -> list[Floats]:
    """The first rounds of a long fit are a shorter fit."""
    rounds = [setting["n_estimators"] for setting in settings]
    _fit(boosting.set_params(n_estimators=max(rounds)), fold.X, fold.y, 1, fold.tick)
    # Early stopping may have ended it sooner.
    rounds = [min(count, boosting.n_estimators_) for count in rounds]
    staged = boosting.staged_predict_proba if fold.classes else boosting.staged_predict
    kept = {count: it.copy() for count, it in enumerate(staged(fold.X_test), 1) if count in rounds}
    return [kept[count] for count in rounds]


GBOOST = ModelFamily(
    name="gboost",
    position=20,
    build=_build,
    fit=_fit,
    converged=lambda boosting: True,
    seconds=_seconds,
    stated_params=lambda task: ("n_estimators", "learning_rate", "max_depth", "subsample"),
    scaled_params={},
    params_for_rows=lambda rows: {},
    standardises_target=False,
    workable_spread=TREE_SPREAD,
    gives_probabilities=True,
    largest_value=SINGLE_PRECISION,
    fewest_rows=lambda boosting: 2,
    needs_every_class=False,
    library=None,
    search=SearchPlan(
        grid=lambda task: {
            "n_estimators": ROUNDS,
            "learning_rate": (0.03, 0.1),
            "max_depth": (2, 3, 5),
        },
        units=no_units,
        shared=("n_estimators",),
        sweep=_stages,
        is_one_fit=lambda task: True,
    ),
)
