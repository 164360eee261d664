"""Answers from the model itself."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from permimp.engine.workers import check_cancelled, one_openmp_thread
from permimp.engine.workload import (
    Array,
    CellList,
    Floats,
    Response,
    Workload,
    slices,
    with_feature_names,
)

STACK_VALUES = 2**20
STACK_SECONDS = 0.1
BLAS_ROWS = 4
"""BLAS multiplies rows in fours, and rounds the rows left over differently."""


class UnusualResponse(Exception):
    """The model gave answers that the fast scorers would not treat as scikit-learn's do."""


def model_response(workload: Workload, X: Floats) -> Array:
    """Call the model as the scorer would. Shape (rows,), or (rows, scored classes)."""
    model = workload.model
    rows = with_feature_names(model, workload.input_format.convert(X))
    with one_openmp_thread():
        if workload.response is Response.PROBABILITY:
            probabilities = np.asarray(model.predict_proba(rows))
            if not (probabilities.min() >= 0 and probabilities.max() <= 1):
                raise UnusualResponse("Probabilities are out of range or not numbers.")
            return workload.scored_classes(probabilities)
        if workload.response is Response.DECISION:
            decisions = np.asarray(model.decision_function(rows)).reshape(len(X), -1)
            if decisions.shape[1] != len(workload.positives) or not np.isfinite(decisions).all():
                raise UnusualResponse("Decisions are not one number for each class.")
            return workload.for_event(decisions)
        predicted = np.asarray(model.predict(rows)).reshape(len(X))
    if workload.response is Response.LABEL:
        # `suits` has seen to it that the classes are sorted.
        positions = np.searchsorted(model.classes_, predicted)
        if not np.array_equal(model.classes_.take(positions, mode="clip"), predicted):
            raise UnusualResponse("A label is not among the model's classes.")
        return np.asarray(positions)
    return predicted


@dataclass(frozen=True)
class ModelPredictor:
    """Predicts cells in stacks, for a model that treats each row on its own."""

    workload: Workload
    respond: Callable[[Floats], Array]
    """From (rows, columns) to each row's response."""
    row_seconds: float
    """The rough cost of one prediction."""
    rounds_by_position: bool = False
    """Whether the last rows of a call may get other answers: see `BLAS_ROWS`."""

    @property
    def stack_rows(self) -> int:
        """How many cells go into one call."""
        by_memory = STACK_VALUES // self.workload.X.shape[1]
        return max(BLAS_ROWS, min(by_memory, int(STACK_SECONDS / self.row_seconds)))

    def ask(self, cells: CellList) -> Array:
        """The response of each cell, shape (cells,) or (cells, classes).

        Each distinct cell is predicted once: a rating has few values, however often it moves.
        """
        n_rows, n_blocks = self.workload.levels.shape
        # Cells share a key if they are the same row, unchanged or changed in the same way.
        level = self.workload.levels[cells.donors, cells.blocks]
        changed = level != self.workload.levels[cells.rows, cells.blocks]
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

    def _stacked(self, cells: CellList) -> Array:
        check_cancelled()
        padding = -len(cells) % BLAS_ROWS if self.rounds_by_position else 0
        padded = cells[np.arange(len(cells) + padding) % len(cells)]
        return self.respond(padded.inputs(self.workload))[: len(cells)]

    def _in_place(self, cells: CellList, first_spare: int) -> Array:
        """Predict the last rows of the table as the last rows of a call, one version at a time."""
        start = max(0, first_spare - BLAS_ROWS)
        versions = np.arange(len(cells)) - np.searchsorted(cells.rows, cells.rows)
        answers = []
        for version in range(versions.max() + 1):
            check_cancelled()
            chosen = cells[versions == version]
            tail = self.workload.X[start:].copy()
            tail[chosen.rows - start] = chosen.inputs(self.workload)
            answers.append(self.respond(tail))
        return np.asarray(np.stack(answers)[versions, cells.rows - start])
