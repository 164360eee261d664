"""A rough forecast of a run's time, good to a factor of about three."""

from dataclasses import replace

from permimp.data.dataset.records import Dataset
from permimp.fitting.families import families_to_fit
from permimp.fitting.grid import candidates, stated_grid, teams
from permimp.fitting.race import field_sizes
from permimp.fitting.recipe import Recipe
from permimp.fitting.sizes import fit_size, likely_recipe, split_count
from permimp.inference.thresholds import FOLDS
from permimp.methods import METHODS
from permimp.models.family import FitSize
from permimp.options import Options


def estimated_seconds(dataset: Dataset, options: Options) -> float:
    """Processor seconds for all fits and shuffles, on one core of a current desktop."""
    recipes = [likely_recipe(model, dataset, options) for model in families_to_fit(options)]
    sizes = [fit_size(recipe, dataset, options) for recipe in recipes]
    fits = [recipe.family.seconds(size) for recipe, size in zip(recipes, sizes, strict=True)]
    further = sum(method.seconds(dataset, options, fits[0]) for method in METHODS.values())
    one_split = sum(fits) + sum(map(_search_seconds, recipes, sizes)) + further
    return split_count(dataset, options) * one_split


def _search_seconds(recipe: Recipe, size: FitSize) -> float:
    """Each fit of the race costs as much as the dearest candidate that it serves."""
    if not (grid := stated_grid(recipe)):
        return 0
    entrants, test = candidates(grid), size.train / FOLDS
    inner = replace(size, train=size.train - test, test=test, shuffled=0, is_calibrated=False)
    each = [recipe.family.seconds(replace(inner, params={**size.params, **it})) for it in entrants]
    fits = [max(each[index] for index in team) for team in teams(recipe, entrants)]
    return sum(field_sizes(len(fits), FOLDS)) * sum(fits) / len(fits)
