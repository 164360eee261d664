"""Chooses hyperparameters within one training part.

`tune` is given that part's rows and no others, so no test row can reach a choice. Each inner fold
learns its own preprocessing.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from permimp.fitting.candidate_scores import fold_scores
from permimp.fitting.grid import (
    Grid,
    candidates,
    grid_units,
    scaled_grid,
    stated_grid,
    teams,
)
from permimp.fitting.preparation import Floats, Observations, learn_encoder
from permimp.fitting.race import field_sizes, race
from permimp.fitting.recipe import Recipe
from permimp.fitting.splits import Split, Splitter
from permimp.messages import refuse
from permimp.models.family import Tick
from permimp.options import Scalar


@dataclass(frozen=True)
class Choice:
    """What one search tried and chose."""

    grid: Grid
    chosen: Mapping[str, Scalar]
    # Each chosen value's place in the stated grid. Unlike a scaled value, it compares across folds.
    places: Mapping[str, int]
    # The hyperparameters whose values followed the training part's scale.
    scaled: tuple[str, ...]
    inner_folds: int


def inner_folds(splitter: Splitter, rows: NDArray[np.intp], recipe: Recipe) -> list[Split]:
    """Folds of the outer kind, as positions among `rows`. Empty if the rows allow none."""
    y, keys = splitter.y[rows], None if splitter.keys is None else splitter.keys[rows]
    if splitter.stratified:
        y = np.unique(y, return_inverse=True)[1]
    within, is_sound = replace(splitter, y=y, keys=keys), partial(_is_sound, recipe, y)
    # With a rare class or few subjects, only some folds may hold every class.
    repetitions = within.folds(1, is_sound) or within.folds(1, lambda split: True)
    folds = [split for repetition in repetitions for split in repetition if is_sound(split)]
    # The fold with the longest past is most like the final fit, and so should come first.
    return folds[::-1] if splitter.by == "time" else folds


def _is_sound(recipe: Recipe, y: NDArray[Any], split: Split) -> bool:
    train, test, scorer = y[split.train], y[split.test], recipe.scorer
    if len(test) < 2 or len(train) < 2 or not np.ptp(train):
        return False
    if scorer.task == "regression":
        return bool(np.ptp(test)) or not scorer.needs_varied_target
    trained, tested = (np.bincount(part, minlength=y.max() + 1) for part in (train, test))
    is_scored = tested.all() or not scorer.needs_varied_target
    return bool(is_scored and trained.min() >= (2 if recipe.calibrated else 1))


def tune(
    part: Observations, folds: Sequence[Split], recipe: Recipe, jobs: int, tick: Tick
) -> Choice:
    """The candidate with the best mean score over `folds`, which are positions in `part`."""
    everyone = np.arange(len(part.y))
    whole = learn_encoder(part, everyone).encode(part.X)
    units = grid_units(recipe, whole, part.y)
    stated = scaled_grid(stated_grid(recipe), units)
    grid = _feasible(recipe, stated, min(len(split.train) for split in folds))
    entrants = candidates(grid)
    fits = teams(recipe, entrants)
    milestones = np.cumsum([0, *field_sizes(len(fits), len(folds))])

    def score(fold: int, running: list[int]) -> Floats:
        start, stop = milestones[fold : fold + 2] / milestones[-1]
        settings = [entrants[index] for index in running]
        return fold_scores(
            part, folds[fold], recipe, settings, jobs, lambda it: tick(start + it * (stop - start))
        )

    chosen = entrants[race(fits, len(folds), score)]
    tick(1)
    # By spelling, because 1 == 1.0, which are different numbers of features.
    places = {name: [*map(repr, stated[name])].index(repr(it)) for name, it in chosen.items()}
    return Choice(grid, chosen, places, tuple(units), len(folds))


def _feasible(recipe: Recipe, grid: Grid, rows: int) -> Grid:
    """Without the values that need more rows than an inner fold has."""
    kept = {}
    for name, values in grid.items():
        needed = [recipe.with_params({name: value}).fewest_rows() for value in values]
        kept[name] = tuple(it for it, count in zip(values, needed, strict=True) if count <= rows)
        if not kept[name]:
            raise refuse("tuning.neighbours", neighbours=min(needed), rows=rows)
    return kept
