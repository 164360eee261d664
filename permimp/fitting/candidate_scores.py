"""Fits the candidates of a search on one inner fold, with as much shared work as can be."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from permimp.fitting.fit import rejecting_params
from permimp.fitting.grid import Candidate, sweeps
from permimp.fitting.preparation import Floats, Observations, learn_encoder
from permimp.fitting.recipe import Recipe
from permimp.fitting.splits import Split
from permimp.fitting.spreading import spread_within
from permimp.models.family import Tick
from permimp.models.search import InnerFold, response

# On easy classes all candidates reach an AUC of 1, even those whose probabilities are useless.
# This much of the Brier score settles a tie, and nothing else.
_TIE_BREAK = 1e-10


def fold_scores(
    part: Observations,
    split: Split,
    recipe: Recipe,
    settings: Sequence[Candidate],
    jobs: int,
    tick: Tick,
) -> Floats:
    """Each candidate's score on one inner fold; higher is better."""
    from permimp.fitting.inner_scores import inner_scores, needs_probabilities

    y, classes = part.y * (part.target_scale if recipe.rescales else 1), 0
    if recipe.scorer.task == "classification":
        # An outer fold may lack a class.
        codes, y = np.unique(part.y, return_inverse=True)
        classes = len(codes)
    encoder = learn_encoder(part, split.train)
    train, test = (encoder.encode(part.take(rows)) for rows in (split.train, split.test))
    fold = InnerFold(
        train, y[split.train], test, classes, needs_probabilities(recipe.scoring), tick
    )
    sets = sweeps(recipe, settings)
    work = [[settings[index] for index in members] for members in sets]
    found = spread_within(partial(_responses, recipe, fold), work, jobs, tick)
    responses = np.concatenate(found, dtype=np.float64)[np.argsort(np.concatenate(sets))]
    # As in the outer score: only average precision tells the two classes apart.
    event = 1 if recipe.scorer.event is None else recipe.scorer.event
    scores = inner_scores(recipe.scoring, y[split.test], responses, event)
    if classes and recipe.family.gives_probabilities:
        scores += _TIE_BREAK * inner_scores("neg_brier_score", y[split.test], responses, event)
    return scores


def _responses(
    recipe: Recipe, fold: InnerFold, settings: Sequence[Candidate], tick: Tick
) -> Sequence[Floats]:
    from sklearn import config_context

    search, fold = recipe.family.search, replace(fold, tick=tick)
    estimator = recipe.with_params(settings[0]).estimator(fold.y)
    fixed = {name: it for name, it in vars(estimator).items() if name in search.shared}
    # Every value was checked before the first fit.
    unchecked = config_context(assume_finite=True, skip_parameter_validation=True)
    with rejecting_params(recipe), unchecked, np.errstate(all="ignore"):
        shared = [{name: it.get(name, fixed[name]) for name in fixed} for it in settings]
        if (found := search.sweep(estimator, shared, fold)) is not None:
            return found
        return [
            _alone(recipe.with_params(it), fold, done / len(settings))
            for done, it in enumerate(settings)
        ]


def _alone(recipe: Recipe, fold: InnerFold, done: float) -> Floats:
    is_uncalibrated = recipe.calibrated and not fold.needs_probabilities
    model = recipe.estimator(fold.y) if is_uncalibrated else recipe.build(fold.y)
    recipe.family.fit(model, fold.X, fold.y, 1, lambda _: fold.tick(done))
    fold.tick(done)
    return response(model, fold)
