"""A rough forecast of a run's time, good to a factor of about three."""

from dataclasses import replace

from permimp.data.dataset.records import Dataset
from permimp.fitting.families import families_to_fit, recipe_for
from permimp.fitting.grid import candidates, stated_grid, teams
from permimp.fitting.race import field_sizes
from permimp.fitting.recipe import Recipe
from permimp.inference.thresholds import CV_REPEATS_BY_ROWS, FOLDS
from permimp.methods import METHODS
from permimp.models.family import FitSize
from permimp.options import Model, Options
from permimp.scorers import DEFAULT_SCORERS


def cv_repeats(dataset: Dataset, options: Options) -> int:
    """Repetitions asked for, or the default for this size. Forward folds have nothing to repeat."""
    dataset = dataset.development
    by_size = (repeats for most, repeats in CV_REPEATS_BY_ROWS if len(dataset.rows) <= most)
    # Only folds keep identical rows together, so even a large table then needs them.
    fewest = 1 if dataset.identical else 0
    repeats = next(by_size, fewest) if options.cv_repeats is None else options.cv_repeats
    return min(repeats, 1) if dataset.time else repeats


def encoded_width(dataset: Dataset) -> int:
    return sum(len(feature.levels or [0]) for feature in dataset.features)


def estimated_seconds(dataset: Dataset, options: Options) -> float:
    """Processor seconds for all fits and shuffles, on one core of a current desktop."""
    recipes = [_recipe(model, dataset, options) for model in families_to_fit(options)]
    sizes = [_size(recipe, dataset, options) for recipe in recipes]
    fits = [recipe.family.seconds(size) for recipe, size in zip(recipes, sizes, strict=True)]
    further = sum(method.seconds(dataset, options, fits[0]) for method in METHODS.values())
    one_split = sum(fits) + sum(map(_search_seconds, recipes, sizes)) + further
    return (1 + FOLDS * cv_repeats(dataset, options)) * one_split


def _recipe(model: Model, dataset: Dataset, options: Options) -> Recipe:
    return recipe_for(model, options.scoring or DEFAULT_SCORERS[dataset.task].name, options)


def _size(recipe: Recipe, dataset: Dataset, options: Options) -> FitSize:
    test = options.test_size * len(dataset.rows)
    return FitSize(
        train=len(dataset.rows) - test,
        test=test,
        width=encoded_width(dataset),
        classes=len(dataset.target.levels or ()),
        shuffled=test * len(dataset.features) * options.repeats,
        params=recipe.params,
        is_calibrated=recipe.calibrated,
    )


def _search_seconds(recipe: Recipe, size: FitSize) -> float:
    """Each fit of the race costs as much as the dearest candidate that it serves."""
    if not (grid := stated_grid(recipe)):
        return 0
    entrants, test = candidates(grid), size.train / FOLDS
    inner = replace(size, train=size.train - test, test=test, shuffled=0, is_calibrated=False)
    each = [recipe.family.seconds(replace(inner, params={**size.params, **it})) for it in entrants]
    fits = [max(each[index] for index in team) for team in teams(recipe, entrants)]
    return sum(field_sizes(len(fits), FOLDS)) * sum(fits) / len(fits)
