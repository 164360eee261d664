"""How many fits a run will make, and how large each is, before any split is drawn."""

from permimp.data.dataset.records import Dataset
from permimp.fitting.families import recipe_for
from permimp.fitting.recipe import Recipe
from permimp.inference.thresholds import CV_REPEATS_BY_ROWS, FOLDS
from permimp.models.family import FitSize
from permimp.options import Model, Options
from permimp.scorers import DEFAULT_SCORERS


def cv_repeats(dataset: Dataset, options: Options) -> int:
    """Repetitions asked for, or the default for this size. Forward folds have nothing to repeat."""
    dataset = dataset.development
    by_size = (repeats for most, repeats in CV_REPEATS_BY_ROWS if len(dataset.rows) <= most)
    # Only folds keep identical rows together, or serve `also`: even a large table then needs them.
    fewest = 1 if dataset.identical or options.also else 0
    repeats = next(by_size, fewest) if options.cv_repeats is None else options.cv_repeats
    return min(repeats, 1) if dataset.time else repeats


def split_count(dataset: Dataset, options: Options) -> int:
    return 1 + FOLDS * cv_repeats(dataset, options)


def encoded_width(dataset: Dataset) -> int:
    return sum(len(feature.levels or [0]) for feature in dataset.features)


def likely_recipe(model: Model, dataset: Dataset, options: Options) -> Recipe:
    return recipe_for(model, options.scoring or DEFAULT_SCORERS[dataset.task].name, options)


def fit_size(recipe: Recipe, dataset: Dataset, options: Options) -> FitSize:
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
