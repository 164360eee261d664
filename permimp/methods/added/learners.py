"""Two ways to predict some columns of a table from others, for rows that were not learned from.

Rows come in *units*, numbered from 0 and in no order, which are learned from or predicted whole.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from permimp.fitting.preparation import Floats
from permimp.models.family import Tick

Flags = NDArray[np.bool_]
Indices = NDArray[np.intp]

PARTS = 5
# For each row learned from. The first is all but none, and the last leaves only the mean.
PENALTIES = (1e-6, 1e-3, 1e-2, 0.1, 1, 10, 1e3)
# Each grows a tree on either half of the units.
ROUNDS = 20
TRIAL_ROUNDS = 2
LEAF_ROWS = 3
MOST_TREE_ROWS = 1_000
MOST_TREE_COLUMNS = 20


@dataclass(frozen=True)
class Question:
    """What one feature's columns are, given all that are not hidden."""

    columns: Sequence[int]
    # Its own, and those of the rest of its group.
    hidden: Sequence[int]
    # The rows in which it is not blank.
    known: Flags

    def error(self, table: Floats, predicted: Floats) -> float:
        return float(np.square(table[:, self.columns] - predicted)[self.known].mean())


class Ridges:
    """Ridge regressions of any columns on the rest, from one decomposition for each part.

    With P the inverse of the penalised Gram matrix, the residuals of the columns H on all others
    are Z P[:, H] P[H, H]⁻¹. The third column here is the sum of the other two:

    >>> table = np.random.default_rng(0).normal(size=(20, 2)) @ [[1, 0, 1], [0, 1, 1]]
    >>> known = np.ones(20, bool)
    >>> predicted = Ridges(table, np.arange(20), known, int).closest(Question([2], [2], known))
    >>> np.allclose(predicted, table[:, [2]], atol=1e-4)
    True
    """

    def __init__(self, table: Floats, units: Indices, known: Flags, tick: Tick) -> None:
        self.table = table
        self.parts = []
        for part in range(min(PARTS, units.max() + 1)):
            tick(0)
            is_out = units % PARTS == part
            learned = table[known & ~is_out]
            centre = learned.sum(axis=0) / max(1, len(learned))
            variances, axes = _principal_axes(learned - centre)
            rows = table[is_out] - centre
            self.parts.append((np.flatnonzero(is_out), rows, rows @ axes, variances, axes))

    def closest(self, question: Question) -> Floats:
        """Shape (rows, the question's columns), under the penalty with the least error."""
        predictions = (self.predicted(question, penalty) for penalty in PENALTIES)
        return min(predictions, key=lambda it: question.error(self.table, it))

    def predicted(self, question: Question, penalty: float) -> Floats:
        hidden, predicted = question.hidden, self.table[:, question.columns]
        asked = np.equal.outer(hidden, question.columns).astype(np.float64)
        for positions, rows, along_axes, variances, axes in self.parts:
            # Up to a factor, P = I - axes · shrinkage · axes'.
            shrunk = (axes[hidden] * (variances / (variances + penalty))).T
            weights = np.linalg.solve(np.eye(len(hidden)) - axes[hidden] @ shrunk, asked)
            predicted[positions] -= rows[:, hidden] @ weights - along_axes @ (shrunk @ weights)
        return predicted


def _principal_axes(centred: Floats) -> tuple[Floats, Floats]:
    """The variances along them, and the axes as columns."""
    rows, columns = centred.shape
    if rows > columns:
        variances, axes = np.linalg.eigh(centred.T @ centred / rows)
        return np.maximum(variances, 0), axes
    _, lengths, axes = np.linalg.svd(centred, full_matrices=False)
    return lengths**2 / max(1, rows), axes.T


def by_extra_trees(
    table: Floats, units: Indices, question: Question, to_beat: float, seed: int, tick: Tick
) -> Floats | None:
    """Shape (rows, the question's columns), or None if the error is not below `to_beat`."""
    total = squares = np.zeros((len(table), len(question.columns)))
    for done, predicted in enumerate(_rounds(table, units, question, seed), start=1):
        tick(done / ROUNDS)
        total, squares = total + predicted, squares + predicted**2
        error = question.error(table, total / done)
        if done >= TRIAL_ROUNDS:
            # More trees can only remove the part of the error that is their own scatter.
            variance = (squares - total**2 / done)[question.known].mean() / (done - 1)
            if error - variance * (1 / done - 1 / ROUNDS) >= to_beat:
                return None
    return total / ROUNDS


def _rounds(table: Floats, units: Indices, question: Question, seed: int) -> Iterator[Floats]:
    """In each, every row is predicted by a tree that was grown on the other half of the units."""
    from sklearn import config_context
    from sklearn.tree import ExtraTreeRegressor

    generator, for_trees = np.random.default_rng(seed), np.random.RandomState(seed)
    tree = ExtraTreeRegressor(min_samples_leaf=LEAF_ROWS, max_features=None, random_state=for_trees)
    wanted, given = table[:, question.columns], np.delete(table, question.hidden, axis=1)
    given = given.astype(np.float32, order="C")
    for _ in range(ROUNDS):
        predicted = np.zeros(wanted.shape)
        half = (generator.permutation(units.max() + 1) % 2 == 0)[units]
        for is_out in (half, ~half):
            rows = generator.permutation(np.flatnonzero(question.known & ~is_out))[:MOST_TREE_ROWS]
            if not len(rows):
                continue
            learned = given[rows]
            columns = _most_related(learned, wanted[rows])
            # scikit-learn's checks take longer than a small tree does.
            with config_context(skip_parameter_validation=True):
                tree.fit(learned[:, columns], wanted[rows], check_input=False)
            answers = tree.predict(given[:, columns][is_out], check_input=False)
            predicted[is_out] = answers.reshape(len(answers), -1)
        yield predicted


def _most_related(given: Floats, wanted: Floats) -> Indices | slice:
    if given.shape[1] <= MOST_TREE_COLUMNS:
        return slice(None)
    covariances = (wanted - wanted.mean(axis=0)).astype(np.float32).T @ given
    return np.argsort(-np.abs(covariances).max(axis=0), kind="stable")[:MOST_TREE_COLUMNS]
