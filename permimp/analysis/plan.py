"""Everything that is decided before the first fit."""

from dataclasses import dataclass, replace
from functools import partial
from itertools import count
from typing import Literal

import numpy as np

from permimp.analysis import refusals
from permimp.analysis.clusters import Cluster, correlated_clusters
from permimp.analysis.cost import cv_repeats
from permimp.analysis.duplicates import duplicate_sets, surplus_rows
from permimp.analysis.estimators import Recipe
from permimp.analysis.evaluation import Problem
from permimp.analysis.splits import Split, Splitter
from permimp.data.dataset.records import Dataset
from permimp.messages import InputError, refuse
from permimp.options import DEFAULT_SCORING, MODELS, Options
from permimp.results import SplitBy

# What a sheet has room for, after the first four columns of Folds.
_MOST_FOLD_COLUMNS = 16_380


@dataclass(frozen=True)
class Plan:
    problem: Problem
    # The chosen model first.
    recipes: list[Recipe]
    hold_out: Split
    split_by: SplitBy
    # By repetition.
    folds: list[list[Split]]
    folds_by: SplitBy | None
    cv_skipped: Literal["off", "large", "small"] | None
    clusters: list[Cluster]
    # The user's groups, then the clusters, as positions of features.
    groups: dict[str, tuple[int, ...]]
    duplicate_rows: int


def make_plan(dataset: Dataset, options: Options) -> Plan:
    """Raises InputError with every reason why this analysis cannot be run."""
    classifying = dataset.task == "classification"
    y = dataset.target.values.astype(np.intp if classifying else np.float64)
    recipes = _recipes(dataset, options)
    splitter = Splitter(y, classifying, options.seed)
    if keys := dataset.subject or dataset.time:
        splitter = replace(splitter, by="time" if dataset.time else "subject", keys=keys.values)

    problems = list(refusals.setting_problems(dataset, options, recipes))
    try:
        hold_out = splitter.hold_out(options.test_size)
    except ValueError:
        raise InputError(*problems, refusals.too_few_rows(dataset, options, y)) from None
    if problems := [*problems, *refusals.hold_out_problems(dataset, options, recipes, y, hold_out)]:
        raise InputError(*problems)

    columns = [feature.values for feature in dataset.features]
    identical = duplicate_sets([*columns, dataset.target.values], options.seed)
    fold_splitter = splitter
    if identical is not None and splitter.by == "row":
        fold_splitter = replace(splitter, by="duplicates", keys=identical)
    folds: list[list[Split]] = []
    skipped: Literal["off", "large", "small"] = "off" if options.cv_repeats == 0 else "large"
    if repetitions := cv_repeats(dataset, options):
        folds = fold_splitter.folds(repetitions, partial(refusals.is_sound_fold, recipes, y))
        skipped = "small"

    categorical = [feature.levels is not None for feature in dataset.features]
    problem = Problem(np.array(columns).T, y, categorical, options.normalize, options.repeats)
    clusters = correlated_clusters(problem.X, categorical)
    groups = _groups(dataset, clusters)
    if folds and len(columns) + len(groups) > _MOST_FOLD_COLUMNS:
        raise refuse(
            "analysis.too_wide", count=len(columns) + len(groups), limit=_MOST_FOLD_COLUMNS
        )
    return Plan(
        problem=problem,
        recipes=recipes,
        hold_out=hold_out,
        split_by=splitter.by,
        folds=folds,
        folds_by=fold_splitter.by if folds else None,
        cv_skipped=None if folds else skipped,
        clusters=clusters,
        groups=groups,
        duplicate_rows=0 if identical is None else surplus_rows(identical),
    )


def _recipes(dataset: Dataset, options: Options) -> list[Recipe]:
    scoring = options.scoring or DEFAULT_SCORING[dataset.task]
    chosen = Recipe(options.model, scoring, options.seed, options.param)
    others = [model for model in MODELS if options.compare and model != options.model]
    return [chosen, *(replace(chosen, model=model, params={}) for model in others)]


def _groups(dataset: Dataset, clusters: list[Cluster]) -> dict[str, tuple[int, ...]]:
    position = {feature.name: j for j, feature in enumerate(dataset.features)}
    groups = {
        label: tuple(position[name] for name in names) for label, names in dataset.groups.items()
    }
    taken = {*groups, *position}
    free_names = (name for number in count(1) if (name := f"C{number}") not in taken)
    return groups | {next(free_names): cluster.members for cluster in clusters}
