"""Fits and shuffles every model on every split."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from permimp.analysis.plan import Plan
from permimp.fitting.fit import Fit, fit_model
from permimp.fitting.preparation import Observations
from permimp.fitting.recipe import Recipe
from permimp.fitting.splits import Split
from permimp.fitting.spreading import spread
from permimp.methods import permutation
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


def run_trials(
    plan: Plan, repeats: int, jobs: int, progress: Progress
) -> tuple[list[Fit], list[list[Shuffled]]]:
    """The chosen model's fits, and each model's numbers: the hold-out split, then the folds."""
    chosen, *others = plan.recipes
    splits = [plan.hold_out, *(split for repetition in plan.folds for split in repetition)]
    trials = [Trial(chosen, split, list(plan.groups.values()), True) for split in splits]
    trials += [Trial(recipe, split, (), False) for recipe in others for split in splits]

    def tell(done: float) -> None:
        if len(trials) > 1:
            progress("compare" if others else "folds", done)
        elif done <= _FITTING:
            progress("fit", done / _FITTING)
        else:
            progress("shuffle", (done - _FITTING) / (1 - _FITTING))

    done = spread(partial(_try, plan.observations, repeats, len(trials)), trials, jobs, tell)
    numbers = [shuffled for _, shuffled in done]
    by_model = [numbers[start : start + len(splits)] for start in range(0, len(done), len(splits))]
    return [fit for fit, _ in done if fit], by_model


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
