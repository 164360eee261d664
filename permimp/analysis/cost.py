"""A rough forecast of a run's time, good to a factor of about three."""

from permimp.data.dataset.records import Dataset
from permimp.inference.thresholds import CV_REPEATS_BY_ROWS, FOLDS
from permimp.methods import METHODS
from permimp.models import FAMILIES
from permimp.models.family import FitSize
from permimp.options import Model, Options
from permimp.scorers import DEFAULT_SCORERS, SCORERS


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
    models = FAMILIES if options.compare else (options.model,)
    one_split = {model: _one_split(model, dataset, options) for model in models}
    further = (it.seconds(dataset, options, one_split[options.model]) for it in METHODS.values())
    return (1 + FOLDS * cv_repeats(dataset, options)) * (sum(one_split.values()) + sum(further))


def _one_split(model: Model, dataset: Dataset, options: Options) -> float:
    family, test = FAMILIES[model], options.test_size * len(dataset.rows)
    scorer = SCORERS[options.scoring] if options.scoring else DEFAULT_SCORERS[dataset.task]
    size = FitSize(
        train=len(dataset.rows) - test,
        test=test,
        width=encoded_width(dataset),
        classes=len(dataset.target.levels or ()),
        shuffled=test * len(dataset.features) * options.repeats,
        params=options.param if model == options.model else {},
        is_calibrated=scorer.response == "probability" and not family.gives_probabilities,
    )
    return family.seconds(size)
