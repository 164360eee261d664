"""Predicts each feature from the others: once for a run, out of sample, and without the target."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from permimp.data.dataset.records import Dataset
from permimp.fitting.preparation import Encoder, Floats, Observations, learn_encoder
from permimp.fitting.spreading import spread
from permimp.methods.added.learners import Indices, Question, Ridges, by_extra_trees
from permimp.methods.added.residuals import NumberResiduals, Residuals, category_residuals
from permimp.models.family import Tick

# The positions of features that are replaced or dropped together.
Members = tuple[int, ...]

PERIODS = 10
# Below this share of a feature's variance, a residual is what the least penalty and rounding left.
_NOTHING_LEFT = 1e-8
_SHARE_OF_RIDGE = 0.2


@dataclass(frozen=True)
class _Features:
    columns: Sequence[Floats]
    # The values of a category, or of a number that has only two. None for any other number.
    levels: Sequence[Floats | None]
    encoder: Encoder
    # Filled in, standardised and one-hot encoded.
    table: Floats


def residuals_of(
    dataset: Dataset, sets: Sequence[Members], seed: int, jobs: int, tick: Tick
) -> list[dict[int, Residuals]]:
    """For each set, the residuals of its members given the features outside it."""
    features, units = _encoded(dataset), _units(dataset, seed)
    blocks = features.encoder.blocks
    questions = {
        (members, j): Question(
            blocks[j], [it for k in members for it in blocks[k]], ~np.isnan(features.columns[j])
        )
        for members in sets
        for j in members
    }
    asked = list(questions.values())
    by_ridge = _by_ridge(features.table, units, asked, lambda it: tick(_SHARE_OF_RIDGE * it))
    closest = spread(
        partial(_closer, features.table, units, seed),
        list(zip(asked, by_ridge, strict=True)),
        jobs,
        lambda it: tick(_SHARE_OF_RIDGE + (1 - _SHARE_OF_RIDGE) * it),
    )
    predicted = dict(zip(questions, closest, strict=True))
    return [{j: _residuals(features, j, predicted[it, j], seed) for j in it} for it in sets]


def _encoded(dataset: Dataset) -> _Features:
    columns = [feature.values for feature in dataset.features]
    seen = [np.unique(column[~np.isnan(column)]) for column in columns]
    levels = [
        values if feature.levels or len(values) == 2 else None
        for feature, values in zip(dataset.features, seen, strict=True)
    ]
    coded = [
        column
        if values is None
        else np.where(np.isnan(column), np.nan, values.searchsorted(column))
        for column, values in zip(columns, levels, strict=True)
    ]
    X, rows = np.array(coded).T, np.arange(len(dataset.rows))
    without_target = Observations(X, np.zeros(len(X)), [it is not None for it in levels], True, 1)
    encoder = learn_encoder(without_target, rows)
    return _Features(columns, levels, encoder, encoder.encode(X))


def _units(dataset: Dataset, seed: int) -> Indices:
    """A row is not predicted from its subject, period or copies, which would give it away."""
    if dataset.time:
        times = np.unique(dataset.time.values, return_inverse=True)[1]
        keys = times * PERIODS // (times.max() + 1)
    elif dataset.subject:
        keys = dataset.subject.values.astype(np.intp)
    else:
        keys = dataset.identical.first if dataset.identical else np.arange(len(dataset.rows))
    distinct, units = np.unique(keys, return_inverse=True)
    return np.random.default_rng(seed).permutation(len(distinct))[units]


def _by_ridge(
    table: Floats, units: Indices, questions: Sequence[Question], tick: Tick
) -> list[Floats]:
    """Features that are blank in the same rows, or in none, share their decompositions."""
    alike: dict[bytes, list[int]] = {}
    for index, question in enumerate(questions):
        alike.setdefault(question.known.tobytes(), []).append(index)
    predicted: dict[int, Floats] = {}

    def tell(_: float = 0) -> None:
        tick(len(predicted) / len(questions))

    for indices in alike.values():
        ridges = Ridges(table, units, questions[indices[0]].known, tell)
        for index in indices:
            predicted[index] = ridges.closest(questions[index])
            tell()
    return [predicted[index] for index in range(len(questions))]


def _closer(
    table: Floats, units: Indices, seed: int, item: tuple[Question, Floats], jobs: int, tick: Tick
) -> Floats:
    question, by_ridge = item
    own, error = table[:, question.columns], question.error(table, by_ridge)
    if len(question.hidden) == table.shape[1]:
        closest = np.broadcast_to(own[question.known].mean(axis=0), own.shape)
    elif error <= _NOTHING_LEFT * own.var(axis=0).mean():
        closest = np.where(question.known[:, None], own, by_ridge)
    else:
        by_trees = by_extra_trees(table, units, question, error, seed, tick)
        closest = by_ridge if by_trees is None else by_trees
    tick(1)
    return closest


def _residuals(features: _Features, j: int, predicted: Floats, seed: int) -> Residuals:
    column, levels, encoder = features.columns[j], features.levels[j], features.encoder
    if levels is None:
        return NumberResiduals(column, predicted[:, 0] * encoder.scales[j] + encoder.means[j])
    return category_residuals(column, levels, predicted, [seed, j])
