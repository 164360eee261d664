"""What makes an analysis impossible, found before anything is fitted."""

import math
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from typing import Any

import numpy as np
from numpy.typing import NDArray

from permimp.analysis.cost import estimated_seconds
from permimp.data.dataset.records import Dataset
from permimp.fitting.recipe import Recipe, settable_names
from permimp.fitting.sizes import encoded_width
from permimp.fitting.splits import Split
from permimp.messages import InputError, Message
from permimp.messages.answers import Answer
from permimp.models.libraries import library_problem
from permimp.options import Options

_MOST_ENCODED_CELLS = 250_000_000
_LONGEST_SECONDS = 10 * 60


def setting_problems(
    dataset: Dataset, options: Options, recipes: Sequence[Recipe]
) -> Iterator[Message]:
    if problems := [it for recipe in recipes if (it := library_problem(recipe.family))]:
        raise InputError(*problems)
    yield from _param_problems(recipes[0])
    limit = min(recipe.family.largest_value for recipe in recipes)
    for variable in (*dataset.features, dataset.target):
        if len(huge := np.flatnonzero(np.abs(variable.values) > limit)):
            facts = {"column": variable.name, "row": int(dataset.rows[huge[0]]), "limit": limit}
            yield Message("analysis.too_large", facts)
    rows, width = len(dataset.rows), encoded_width(dataset)
    if rows * width > _MOST_ENCODED_CELLS:
        yield Message("analysis.too_many_levels", {"rows": rows, "columns": width})
    seconds = estimated_seconds(dataset, options)
    if seconds > _LONGEST_SECONDS and not options.allow_slow:
        quicker = f"models.{options.model}.quicker"
        if "drop_column" in options.also:
            quicker = "added.quicker"
        elif options.compare:
            quicker = "analysis.quicker_than_compare"
        elif options.tune:
            quicker = "tuning.quicker"
        elif options.also:
            quicker = "added.quicker_than_conditional"
        facts = {"minutes": round(seconds / 60), "rows": rows, "features": len(dataset.features)}
        advice = {"advice": Message(quicker)}
        yield Message("analysis.slow", facts | advice, answers=({"allow_slow": True},))


def _param_problems(recipe: Recipe) -> Iterator[Message]:
    estimator = recipe.default_estimator()
    known = settable_names(estimator)
    given = {**{name: (it,) for name, it in recipe.params.items()}, **(recipe.grid or {})}
    for name, values in given.items():
        flag = "--param" if name in recipe.params else "--grid"
        if name not in known:
            nearest = get_close_matches(name, known, cutoff=0)
            facts = {"name": name, "estimator": type(estimator).__name__, "nearest": nearest}
            yield Message("analysis.unknown_param", facts | {"flag": flag})
        # Another library judges its values when it fits.
        elif not recipe.family.library:
            try:
                for value in values:
                    # The check that `fit` begins with; scikit-learn has no public name for it.
                    recipe.default_estimator().set_params(**{name: value})._validate_params()
            except ValueError as error:
                yield Message("analysis.rejected_param", {"flag": flag, "detail": str(error)})


def too_few_rows(dataset: Dataset, options: Options, y: NDArray[Any]) -> Message:
    """Why scikit-learn could not split at all."""
    if dataset.subject:
        subjects = len(np.unique(dataset.subject.values))
        if subjects < (needed := max(2, round(1 / options.test_size))):
            facts = {"column": dataset.subject.name, "subjects": subjects, "needed": needed}
            larger = {"test_size": math.ceil(100 / subjects) / 100}
            return Message("analysis.few_subjects", facts, answers=(larger,))
    if dataset.target.levels:
        counts = np.bincount(y)
        return _missing_classes(dataset, options, y, np.flatnonzero(counts == counts.min()))
    return Message("analysis.few_rows", {"rows": len(y), "test_size": options.test_size})


def hold_out_problems(
    dataset: Dataset, options: Options, recipes: Sequence[Recipe], y: NDArray[Any], split: Split
) -> Iterator[Message]:
    train, test = y[split.train], y[split.test]
    if dataset.without_test_set and not _can_train(dataset, recipes, train):
        yield Message("cohorts.few_training_rows")
        return
    if len(test) < 2 or len(train) < 2:
        yield Message("analysis.few_rows", {"rows": len(y), "test_size": options.test_size})
        return
    if labels := dataset.target.levels:
        trained, tested = (np.bincount(part, minlength=len(labels)) for part in (train, test))
        lacking = (trained < _fewest_per_class(recipes)) | (tested == 0)
        if lacking.any():
            yield _missing_classes(dataset, options, y, np.flatnonzero(lacking))
    elif not _is_target_varied(recipes[0], train, test):
        yield Message("analysis.constant_part", {"target": dataset.target.name})
    if (neighbours := _fewest_rows(recipes)) > len(train):
        yield Message("analysis.neighbours", {"neighbours": neighbours, "rows": len(train)})


def has_auc(recipes: Sequence[Recipe], y: NDArray[Any], split: Split) -> bool:
    """An SVM gives probabilities only if each class has rows to calibrate them on."""
    return bool(np.bincount(y[split.train]).min() >= _fewest_per_class(recipes))


def is_sound_fold(recipes: Sequence[Recipe], y: NDArray[Any], split: Split) -> bool:
    """Whether every model can be fitted on this fold, and its score is defined."""
    train, test, scorer = y[split.train], y[split.test], recipes[0].scorer
    if len(test) < 2 or len(train) < max(2, _fewest_rows(recipes)):
        return False
    if scorer.task == "regression":
        return _is_target_varied(recipes[0], train, test)
    if not scorer.needs_varied_target:
        needs_every_class = any(recipe.family.needs_every_class for recipe in recipes)
        return len(np.unique(train)) >= (y.max() + 1 if needs_every_class else 2)
    trained, tested = (np.bincount(part, minlength=y.max() + 1) for part in (train, test))
    return bool(tested.all() and trained.min() >= _fewest_per_class(recipes))


def _can_train(dataset: Dataset, recipes: Sequence[Recipe], train: NDArray[Any]) -> bool:
    return not dataset.target.levels or bool(np.bincount(train).min() >= _fewest_per_class(recipes))


def _is_target_varied(recipe: Recipe, train: NDArray[Any], test: NDArray[Any]) -> bool:
    return bool(np.ptp(train) and (np.ptp(test) or not recipe.scorer.needs_varied_target))


def _fewest_per_class(recipes: Sequence[Recipe]) -> int:
    return 2 if any(recipe.calibrated for recipe in recipes) else 1


def _fewest_rows(recipes: Sequence[Recipe]) -> int:
    return max(recipe.fewest_rows() for recipe in recipes)


def _missing_classes(
    dataset: Dataset, options: Options, y: NDArray[Any], codes: NDArray[np.intp]
) -> Message:
    labels, counts = dataset.target.levels or (), np.bincount(y)
    numeric = not any(isinstance(label, str | bool) for label in labels)
    cause = "time" if dataset.time else "subject" if dataset.subject else "row"
    classes = [
        Message("analysis.class_size", {"label": labels[code], "rows": int(counts[code])})
        for code in codes
    ]
    name = dataset.target.name
    remedies: dict[str, Answer] = {}
    if numeric and not (options.task or options.scoring):
        remedies["or_regression"] = {"task": "regression"}
    if len(labels) - len(codes) > 1:
        remedies["or_leave_out"] = {"blank_codes": tuple(f"{name}={labels[it]}" for it in codes)}
    if dataset.subject and not options.subject:
        remedies["or_independent"] = {"independent": True}
    facts: dict[str, Any] = {"target": name, "classes": classes}
    for key in ("or_regression", "or_leave_out", "or_independent"):
        is_said = key in remedies or (key == "or_regression" and numeric)
        facts[key] = Message(f"analysis.{key}") if is_said else ""
    return Message(f"analysis.small_class.{cause}", facts, answers=tuple(remedies.values()))
