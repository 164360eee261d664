"""Tunes, fits and shuffles every model on every split."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from permimp.analysis.plan import Plan
from permimp.fitting.fit import Fit, fit_model
from permimp.fitting.grid import stated_grid
from permimp.fitting.preparation import Observations
from permimp.fitting.recipe import Recipe
from permimp.fitting.splits import Split
from permimp.fitting.spreading import spread
from permimp.fitting.tuning import Choice, inner_folds, tune
from permimp.messages import refuse
from permimp.methods import permutation
from permimp.methods.method import ModelRuns
from permimp.methods.permutation import FeatureSet, Shuffled
from permimp.models.family import Tick
from permimp.progress import Progress

# The share of a trial's progress that its fit makes.
_FITTING = 0.8


@dataclass(frozen=True)
class Trial:
    recipe: Recipe
    split: Split
    groups: Sequence[FeatureSet]
    # Only the chosen model's fits are measured further, so the others are let go at once.
    is_chosen: bool
    choice: Choice | None = None


def run_trials(
    plan: Plan, repeats: int, jobs: int, progress: Progress
) -> tuple[list[Fit], list[ModelRuns]]:
    """The chosen model's fits, and each model's numbers: the hold-out split, then the folds."""
    chosen, *others = plan.recipes
    splits = [plan.hold_out, *(split for repetition in plan.folds for split in repetition)]
    trials = [Trial(chosen, split, list(plan.groups.values()), True) for split in splits]
    trials += [Trial(recipe, split, (), False) for recipe in others for split in splits]
    trials = _tuned(plan, trials, jobs, progress)

    def tell(done: float) -> None:
        if len(trials) > 1:
            progress("compare" if others else "folds", done)
        elif done <= _FITTING:
            progress("fit", done / _FITTING)
        else:
            progress("shuffle", (done - _FITTING) / (1 - _FITTING))

    done = spread(partial(_try, plan.observations, repeats, len(trials)), trials, jobs, tell)
    by_model = [
        ModelRuns(
            recipe,
            [shuffled for _, shuffled in done[start : start + len(splits)]],
            [it.choice for it in trials[start : start + len(splits)] if it.choice],
            plan.fold_splitter.by,
        )
        for recipe, start in zip(plan.recipes, range(0, len(done), len(splits)), strict=True)
    ]
    return [fit for fit, _ in done if fit], by_model


def _tuned(plan: Plan, trials: list[Trial], jobs: int, progress: Progress) -> list[Trial]:
    """The trials with the hyperparameters that each one's own training rows choose."""
    searches = [
        (trial, inner_folds(plan.fold_splitter, trial.split.train, trial.recipe))
        for trial in trials
        if stated_grid(trial.recipe)
    ]
    if not searches:
        return trials
    if lacking := [len(trial.split.train) for trial, folds in searches if not folds]:
        raise refuse("tuning.few_rows", rows=min(lacking))
    work = partial(_search, plan.observations)
    found = iter(spread(work, searches, jobs, lambda done: progress("tune", done)))
    return [next(found) if stated_grid(trial.recipe) else trial for trial in trials]


def _search(
    observations: Observations, search: tuple[Trial, list[Split]], jobs: int, tick: Tick
) -> Trial:
    trial, folds = search
    rows = trial.split.train
    part = replace(observations, X=observations.take(rows), y=observations.y[rows])
    choice = tune(part, folds, trial.recipe, jobs, tick)
    return replace(trial, recipe=trial.recipe.with_params(choice.chosen), choice=choice)


def _try(
    observations: Observations, repeats: int, trials: int, trial: Trial, jobs: int, tick: Tick
) -> tuple[Fit | None, Shuffled]:
    fit = fit_model(observations, trial.recipe, trial.split, jobs, lambda it: tick(_FITTING * it))
    shuffled = permutation.measure(
        fit,
        jobs,
        lambda it: tick(_FITTING + (1 - _FITTING) * it),
        groups=trial.groups,
        repeats=repeats,
        fits=trials,
    )
    return fit if trial.is_chosen else None, shuffled
