"""XGBoost's gradient boosting, with that library's defaults spelt out."""

from collections.abc import Sequence
from typing import Any

from numpy.typing import NDArray

from permimp.models.family import SINGLE_PRECISION, FitSize, Floats, ModelFamily, Tick
from permimp.models.search import InnerFold, SearchPlan, Setting, counts, no_units
from permimp.models.solvers import ROUNDS
from permimp.task import Task

# The library leaves these at None, which would tell a reader nothing.
_DEFAULTS = {
    "n_estimators": 100,
    "learning_rate": 0.3,
    "max_depth": 6,
    "subsample": 1.0,
    "colsample_bytree": 1.0,
    "min_child_weight": 1.0,
    "reg_lambda": 1.0,
}


def _build(task: Task, seed: int) -> Any:
    from xgboost import XGBClassifier, XGBRegressor

    boosting = XGBClassifier if task == "classification" else XGBRegressor
    # On several threads its sums would be formed in another order.
    return boosting(**_DEFAULTS, tree_method="hist", random_state=seed, n_jobs=1, verbosity=0)


def _fit(boosting: Any, X: Floats, y: NDArray[Any], jobs: int, tick: Tick) -> None:
    from xgboost.callback import TrainingCallback

    if (rounds := boosting.get_num_boosting_rounds()) < 1:
        raise ValueError("n_estimators must be at least 1.")

    class Ticking(TrainingCallback):  # type: ignore[misc]
        def after_iteration(self, model: Any, epoch: int, evals_log: Any) -> bool:
            tick((epoch + 1) / rounds)
            return False

    boosting.callbacks = [Ticking()]
    boosting.fit(X, y)
    boosting.callbacks = None


def _seconds(size: FitSize) -> float:
    levels = min(size.count("max_depth", 6), 12)
    nodes = min(2**levels, size.train / 4)
    growing = size.width * (2e-9 * levels * size.train + 3e-9 * nodes * min(size.train, 256))
    return size.boosted_trees * (1e-4 + growing + 5e-10 * size.shuffled)


def _stages(boosting: Any, settings: Sequence[Setting], fold: InnerFold) -> list[Floats] | None:
    """The first rounds of a long fit are a shorter fit."""
    rounds = counts(settings, "n_estimators")
    if not rounds or boosting.booster not in (None, "gbtree"):
        return None
    _fit(boosting.set_params(n_estimators=max(rounds)), fold.X, fold.y, 1, fold.tick)
    predict = boosting.predict_proba if fold.classes else boosting.predict
    return [predict(fold.X_test, iteration_range=(0, count)) for count in rounds]


XGBOOST = ModelFamily(
    name="xgboost",
    position=60,
    build=_build,
    fit=_fit,
    converged=lambda boosting: True,
    seconds=_seconds,
    stated_params=lambda task: ("n_estimators", "learning_rate", "max_depth", "subsample"),
    scaled_params={},
    params_for_rows=lambda rows: {},
    standardises_target=False,
    # It makes no split that gains less than 1e-6, whatever the unit, and gains overflow at 1e38.
    workable_spread=(2.0**-6, 2.0**40),
    gives_probabilities=True,
    largest_value=SINGLE_PRECISION,
    fewest_rows=lambda boosting: 2,
    needs_every_class=True,
    library="xgboost",
    search=SearchPlan(
        grid=lambda task: {
            "n_estimators": ROUNDS,
            "learning_rate": (0.03, 0.1, 0.3),
            "max_depth": (2, 4, 6),
        },
        units=no_units,
        shared=("n_estimators",),
        sweep=_stages,
        is_one_fit=lambda task: True,
    ),
)
