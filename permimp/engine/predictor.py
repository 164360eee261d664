"""Answers from the model itself."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from sklearn.base import is_classifier

from permimp.engine.workers import one_openmp_thread, pulse
from permimp.engine.workload import Array, Cells, Floats, Problem, Response, slices

STACK_VALUES = 2**20
STACK_SECONDS = 0.1
BLAS_ROWS = 4
"""BLAS multiplies rows in fours, and rounds the rows left over differently."""


def model_response(problem: Problem, X: Floats) -> Array:
    """Call the model as the scorer would."""
    model, rows = problem.model, problem.delivery.convert(X)
    if hasattr(model, "feature_names_in_"):
        import pandas as pd

        rows = pd.DataFrame(rows, columns=model.feature_names_in_, copy=False)
    with one_openmp_thread():
        if problem.response is Response.PROBABILITY:
            probabilities = np.asarray(model.predict_proba(rows), np.float64)
            if not probabilities.min() >= 0:
                raise ValueError("The model's probabilities are negative or not numbers.")
            return scored_classes(probabilities)
        predicted = np.asarray(model.predict(rows)).reshape(len(X))
    if problem.response is Response.LABEL and is_classifier(model):
        order = np.argsort(model.classes_)
        return np.asarray(order[np.searchsorted(model.classes_, predicted, sorter=order)])
    return predicted


def scored_classes(probabilities: Array) -> Array:
    return probabilities[..., 1:] if probabilities.shape[-1] == 2 else probabilities


@dataclass(frozen=True)
class Oracle:
    """Predicts cells in stacks, for a model that treats each row on its own."""

    problem: Problem
    respond: Callable[[Floats], Array]
    row_seconds: float
    """The rough cost of one prediction."""
    rounds_by_position: bool = False

    @property
    def stack_rows(self) -> int:
        by_memory = STACK_VALUES // self.problem.X.shape[1]
        return max(BLAS_ROWS, min(by_memory, int(STACK_SECONDS / self.row_seconds)))

    def ask(self, cells: Cells) -> Array:
        """Predict each distinct cell once: a rating has few values, however often it moves."""
        n_rows, n_blocks = self.problem.levels.shape
        level = self.problem.levels[cells.donors, cells.blocks]
        changed = level != self.problem.levels[cells.rows, cells.blocks]
        change = changed * (1 + cells.blocks * n_rows + level)
        keys = cells.rows * (1 + n_blocks * n_rows) + change
        _, first, copies = np.unique(keys, return_index=True, return_inverse=True)
        cells = cells[first]

        spare_rows = n_rows % BLAS_ROWS if self.rounds_by_position else 0
        split = int(np.searchsorted(cells.rows, n_rows - spare_rows))
        answers = [self._stacked(cells[part]) for part in slices(split, self.stack_rows)]
        if split < len(cells):
            answers.append(self._in_place(cells[split:], n_rows - spare_rows))
        return np.concatenate(answers)[copies]

    def _stacked(self, cells: Cells) -> Array:
        pulse()
        padding = -len(cells) % BLAS_ROWS if self.rounds_by_position else 0
        padded = cells[np.arange(len(cells) + padding) % len(cells)]
        return self.respond(padded.inputs(self.problem))[: len(cells)]

    def _in_place(self, cells: Cells, first_spare: int) -> Array:
        """Predict the last rows of the table as the last rows of a call, one version at a time."""
        start = max(0, first_spare - BLAS_ROWS)
        versions = np.arange(len(cells)) - np.searchsorted(cells.rows, cells.rows)
        answers = []
        for version in range(versions.max() + 1):
            pulse()
            chosen = cells[versions == version]
            tail = self.problem.X[start:].copy()
            tail[chosen.rows - start] = chosen.inputs(self.problem)
            answers.append(self.respond(tail))
        return np.asarray(np.stack(answers)[versions, cells.rows - start])
