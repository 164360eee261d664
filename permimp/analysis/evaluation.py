"""Fits and shuffles one model on one split, and spreads many such trials over joblib."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from joblib import Parallel, delayed
from numpy.typing import NDArray
from sklearn.exceptions import ConvergenceWarning

from permimp.analysis.scores import shown, training_score
from permimp.engine.importance import block_importances
from permimp.engine.workers import one_thread
from permimp.fitting.preparation import prepare
from permimp.fitting.recipe import Recipe
from permimp.fitting.splits import Split
from permimp.messages import refuse
from permimp.models.solvers import converged, fit
from permimp.options import is_error_scorer
from permimp.progress import Progress, Stage, no_progress


@dataclass(frozen=True)
class Problem:
    """What all trials share."""

    # One column per feature: numbers or codes, with NaN for blanks.
    X: NDArray[np.float64]
    y: NDArray[Any]
    categorical: Sequence[bool]
    normalize: bool
    repeats: int
    target_scale: float


@dataclass(frozen=True)
class Trial:
    recipe: Recipe
    split: Split
    # Sets of features that are shuffled together, after each feature alone.
    groups: Sequence[Sequence[int]] = ()
    with_predictions: bool = False


@dataclass(frozen=True)
class Evaluation:
    score: float
    # (features and then groups, repeats)
    importances: NDArray[np.float64]
    converged: bool
    predictions: NDArray[Any] | None
    train_score: float | None


def evaluate_all(
    problem: Problem, trials: Sequence[Trial], stage: Stage | None, jobs: int, progress: Progress
) -> list[Evaluation]:
    """Progress is told as one `stage`, or as the fit and the shuffles when that is None."""
    tracker = _Tracker(len(trials), stage, progress)
    inner_jobs = -(-jobs // len(trials))
    with one_thread(), warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        parallel = Parallel(n_jobs=min(jobs, len(trials)), prefer="threads")
        return list(
            parallel(
                delayed(_evaluate)(problem, trial, inner_jobs, tracker, index)
                for index, trial in enumerate(trials)
            )
        )


class _Tracker:
    """Adds up the trials' progress."""

    def __init__(self, trials: int, stage: Stage | None, progress: Progress) -> None:
        self.done = [0.0] * trials
        self.stage = stage
        self.progress = progress

    def __reduce__(self) -> tuple[Any, ...]:
        # A worker in another process cannot reach the user's progress bar.
        return _Tracker, (len(self.done), None, no_progress)

    def ticker(self, trial: int, step: Stage) -> Callable[[float], None]:
        def tick(done: float) -> None:
            self.done[trial] = 0.8 * done if step == "fit" else 0.8 + 0.2 * done
            overall = sum(self.done) / len(self.done)
            self.progress(self.stage or step, overall if self.stage else done)

        return tick


def _evaluate(
    problem: Problem, trial: Trial, jobs: int, tracker: _Tracker, index: int
) -> Evaluation:
    recipe, split = trial.recipe, trial.split
    scale = problem.target_scale if recipe.splits_on_variance else 1
    y_train, y_test = problem.y[split.train] * scale, problem.y[split.test] * scale
    # Again, because OpenMP counts per thread, and a cluster's worker is another process.
    with one_thread():
        prepared = prepare(problem.X, problem.categorical, split, normalize=problem.normalize)
        model = recipe.build(y_train)
        try:
            fit(model, prepared.train, y_train, jobs, tracker.ticker(index, "fit"))
            predictions = model.predict(prepared.test) if trial.with_predictions else None
        except (ValueError, TypeError) as error:
            if not recipe.params:
                raise
            raise refuse("analysis.rejected_param", detail=str(error)) from error
        joint = [[c for j in group for c in prepared.blocks[j]] for group in trial.groups]
        importances = block_importances(
            model,
            prepared.test,
            y_test,
            blocks=prepared.blocks + joint,
            scoring=recipe.scoring,
            n_repeats=problem.repeats,
            random_state=recipe.seed,
            jobs=jobs,
            expected_calls=len(tracker.done),
            on_progress=tracker.ticker(index, "shuffle"),
        )
        if not np.isfinite(importances.values).all():
            raise refuse("analysis.not_finite")
        train_score = None
        if trial.with_predictions:
            train_score = training_score(model, recipe.scoring, prepared.train, y_train)
    unit = scale if is_error_scorer(recipe.scoring) else 1
    score = shown(recipe.scoring, importances.baseline) / unit
    if predictions is not None and scale != 1:
        predictions = predictions / scale
    return Evaluation(score, importances.values / unit, converged(model), predictions, train_score)
