"""A rough forecast of a run's time, good to a factor of about three."""

import math

from permimp.data.dataset.records import Dataset
from permimp.inference.thresholds import CV_REPEATS_BY_ROWS, FOLDS
from permimp.options import DEFAULT_SCORING, MODELS, Model, Options


def cv_repeats(dataset: Dataset, options: Options) -> int:
    """Repetitions asked for, or the default for this size. Forward folds have nothing to repeat."""
    by_size = (repeats for most, repeats in CV_REPEATS_BY_ROWS if len(dataset.rows) <= most)
    # Only folds keep identical rows together, so even a large table then needs them.
    fewest = 1 if dataset.identical else 0
    repeats = next(by_size, fewest) if options.cv_repeats is None else options.cv_repeats
    return min(repeats, 1) if dataset.time else repeats


def encoded_width(dataset: Dataset) -> int:
    return sum(len(feature.levels or [0]) for feature in dataset.features)


def estimated_seconds(dataset: Dataset, options: Options) -> float:
    """Processor seconds for all fits and shuffles, on one core of a current desktop."""
    models = MODELS if options.compare else (options.model,)
    splits = 1 + FOLDS * cv_repeats(dataset, options)
    return splits * sum(_one_split(model, dataset, options) for model in models)


def _one_split(model: Model, dataset: Dataset, options: Options) -> float:
    test = options.test_size * len(dataset.rows)
    train, width = len(dataset.rows) - test, encoded_width(dataset)
    classes = len(dataset.target.levels or ())
    shuffled = test * len(dataset.features) * options.repeats
    sorting = train * math.log2(train + 2)
    asked = options.param.get("n_estimators") if model == options.model else None
    trees = asked if isinstance(asked, int) else 100
    if model == "random_forest":
        tried = math.sqrt(width) if classes else width
        return trees * (1e-3 + 2.2e-8 * sorting * tried + 2e-9 * shuffled)
    if model == "gboost":
        per_class = classes if classes > 2 else 1
        return trees * per_class * (5e-4 + 1.5e-8 * sorting * width + 3e-10 * shuffled)
    if model == "svm":
        calibration = (
            4 if (options.scoring or DEFAULT_SCORING[dataset.task]) == "roc_auc_ovr" else 1
        )
        # Beyond some 20,000 rows the kernel's cache no longer holds what the solver asks for.
        pairs = train**2 * (2 if train > 20_000 else 1)
        return calibration * pairs * (2e-8 + 1e-9 * width) + 2e-10 * test * train * width
    if model == "knn":
        return 1e-9 * test * train * width + 1e-7 * shuffled
    return max(1, classes) * (1e-7 * train * width + 5e-9 * shuffled)
