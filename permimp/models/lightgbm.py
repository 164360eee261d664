"""LightGBM's gradient boosting."""

from collections.abc import Sequence
from typing import Any

from numpy.typing import NDArray

from permimp.models.family import SINGLE_PRECISION, TREE_SPREAD, FitSize, Floats, ModelFamily, Tick
from permimp.models.search import InnerFold, SearchPlan, Setting, counts, no_units
from permimp.models.solvers import ROUNDS
from permimp.task import Task


def _build(task: Task, seed: int) -> Any:
    from lightgbm import LGBMClassifier, LGBMRegressor

    boosting = LGBMClassifier if task == "classification" else LGBMRegressor
    return boosting(
        # At the library's 0, a `subsample` that the user sets would be ignored.
        subsample_freq=1,
        # Otherwise it picks the order of its sums by timing them.
        force_col_wise=True,
        random_state=seed,
        n_jobs=1,
        verbose=-1,
    )


def _fit(boosting: Any, X: Floats, y: NDArray[Any], jobs: int, tick: Tick) -> None:
    from lightgbm.basic import LightGBMError

    try:
        boosting.fit(X, y, callbacks=[lambda state: tick(state.iteration / state.end_iteration)])
    except LightGBMError as error:
        raise ValueError(str(error).strip()) from error


def _seconds(size: FitSize) -> float:
    leaves = min(size.count("num_leaves", 31), size.train / size.count("min_child_samples", 20))
    growing = size.width * (6e-9 * size.train + 6e-9 * leaves * min(size.train / 3, 255))
    return size.boosted_trees * (5e-5 + growing + 5e-10 * size.shuffled)


def _stages(boosting: Any, settings: Sequence[Setting], fold: InnerFold) -> list[Floats] | None:
    """The first rounds of a long fit are a shorter fit."""
    rounds = counts(settings, "n_estimators")
    if not rounds or boosting.boosting_type != "gbdt":
        return None
    _fit(boosting.set_params(n_estimators=max(rounds)), fold.X, fold.y, 1, fold.tick)
    predict = boosting.predict_proba if fold.classes else boosting.predict
    return [predict(fold.X_test, num_iteration=count) for count in rounds]


LIGHTGBM = ModelFamily(
    name="lightgbm",
    position=70,
    build=_build,
    fit=_fit,
    converged=lambda boosting: True,
    seconds=_seconds,
    stated_params=lambda task: ("n_estimators", "learning_rate", "num_leaves", "min_child_samples"),
    scaled_params={},
    # With its leaves of 20 rows it could make no split, and would learn nothing.
    params_for_rows=lambda rows: {"min_child_samples": max(1, rows // 4)} if rows < 40 else {},
    standardises_target=False,
    workable_spread=TREE_SPREAD,
    gives_probabilities=True,
    largest_value=SINGLE_PRECISION,
    fewest_rows=lambda boosting: 2,
    needs_every_class=False,
    library="lightgbm",
    search=SearchPlan(
        grid=lambda task: {
            "n_estimators": ROUNDS,
            "learning_rate": (0.03, 0.1),
            "num_leaves": (4, 31),
            "min_child_samples": (20, 5),
        },
        units=no_units,
        shared=("n_estimators",),
        sweep=_stages,
        is_one_fit=lambda task: True,
    ),
)
