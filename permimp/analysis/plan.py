"""Everything that is decided before the first fit."""

import math
from dataclasses import dataclass, replace
from functools import partial
from itertools import count
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from permimp.analysis import refusals
from permimp.analysis.clusters import Cluster, correlated_clusters, dummy_sets
from permimp.analysis.event import event_code, event_problems
from permimp.data.dataset.records import Dataset
from permimp.fitting.families import families_to_fit, recipe_for
from permimp.fitting.preparation import Observations
from permimp.fitting.recipe import Recipe
from permimp.fitting.sizes import cv_repeats
from permimp.fitting.splits import Split, Splitter
from permimp.messages import InputError, refuse
from permimp.methods.permutation import FeatureSet
from permimp.options import Options, Scoring
from permimp.results import SplitBy
from permimp.scorers import DEFAULT_SCORERS
from permimp.spreadsheet import MOST_FOLD_COLUMNS


@dataclass(frozen=True)
class Plan:
    observations: Observations
    # The chosen model first.
    recipes: list[Recipe]
    hold_out: Split
    split_by: SplitBy
    # By repetition.
    folds: list[list[Split]]
    folds_by: SplitBy | None
    # Tuning splits each training part with it too.
    fold_splitter: Splitter
    cv_skipped: Literal["off", "large", "small"] | None
    clusters: list[Cluster]
    # The user's groups, then the clusters, then the sets of dummies.
    groups: dict[str, FeatureSet]


def make_plan(dataset: Dataset, options: Options, target_scale: float | None = None) -> Plan:
    """Raises InputError with every reason why this analysis cannot be run.

    `target_scale` repeats an earlier run's; by default it follows from the target.
    """
    classifying = dataset.task == "classification"
    y = dataset.target.values.astype(np.intp if classifying else np.float64)
    # Everything is decided without an own test set. Its rows come last, so positions hold for both.
    development = dataset.development
    known = y[: len(development.rows)]
    splitter = Splitter(known, classifying, options.seed)
    if keys := development.subject or development.time:
        splitter = replace(splitter, by="time" if dataset.time else "subject", keys=keys.values)
    given = Split(*np.split(np.arange(len(y)), [len(known)])) if len(known) < len(y) else None

    scoring = options.scoring or DEFAULT_SCORERS[dataset.task].name
    event = event_code(development, options)
    recipes = _recipes(options, scoring, event)
    problems = list(refusals.setting_problems(dataset, options, recipes))
    try:
        hold_out = given or splitter.hold_out(options.test_size)
    except ValueError:
        raise InputError(*problems, refusals.too_few_rows(dataset, options, y)) from None
    if classifying and not options.scoring and not refusals.has_auc(recipes, y, hold_out):
        recipes = _recipes(options, "f1_macro", event)
    problems += event_problems(dataset, options, recipes[0])
    if problems := [*problems, *refusals.hold_out_problems(dataset, options, recipes, y, hold_out)]:
        raise InputError(*problems)

    columns = [feature.values for feature in dataset.features]
    fold_splitter = splitter
    if development.identical and splitter.by == "row":
        fold_splitter = replace(splitter, by="duplicates", keys=development.identical.first)
    folds: list[list[Split]] = []
    skipped: Literal["off", "large", "small"] = "off" if options.cv_repeats == 0 else "large"
    if repetitions := cv_repeats(dataset, options):
        folds = fold_splitter.folds(repetitions, partial(refusals.is_sound_fold, recipes, y))
        skipped = "small"
    if options.also and not folds:
        raise refuse("added.no_folds")

    categorical = [feature.levels is not None for feature in dataset.features]
    recipes = [replace(recipe, rescales=recipe.needs_rescaling(known)) for recipe in recipes]
    is_scaled = any(recipe.rescales for recipe in recipes)
    scale = target_scale or (_target_scale(known) if is_scaled else 1.0)
    X = np.array(columns).T
    clusters = correlated_clusters(X[: len(known)], categorical)
    groups = _groups(development, clusters)
    if folds and len(columns) + len(groups) > MOST_FOLD_COLUMNS:
        raise refuse("analysis.too_wide", count=len(columns) + len(groups), limit=MOST_FOLD_COLUMNS)
    return Plan(
        observations=Observations(X, y, categorical, options.normalize, scale),
        recipes=recipes,
        hold_out=hold_out,
        split_by="given" if given else splitter.by,
        folds=folds,
        folds_by=fold_splitter.by if folds else None,
        fold_splitter=fold_splitter,
        cv_skipped=None if folds else skipped,
        clusters=clusters,
        groups=groups,
    )


def _target_scale(y: NDArray[Any]) -> float:
    """A power of two, which changes no digit, that brings the target to about unit spread."""
    spread = float(np.std(y))
    return 2.0 ** -round(math.log2(spread)) if spread else 1.0


def _recipes(options: Options, scoring: Scoring, event: int) -> list[Recipe]:
    return [recipe_for(model, scoring, options, event) for model in families_to_fit(options)]


def _groups(dataset: Dataset, clusters: list[Cluster]) -> dict[str, FeatureSet]:
    position = {feature.name: j for j, feature in enumerate(dataset.features)}
    groups = {
        label: FeatureSet(tuple(position[name] for name in names), "user")
        for label, names in dataset.groups.items()
    }
    found = [FeatureSet(cluster.members, "cluster") for cluster in clusters]
    known = [set(it.members) for it in (*groups.values(), *found)]
    dummies = dummy_sets(dataset.features)
    found += [FeatureSet(members, "dummies") for members in dummies if set(members) not in known]
    taken = {*groups, *position}
    free_names = (name for number in count(1) if (name := f"C{number}") not in taken)
    return groups | dict(zip(free_names, found, strict=False))
