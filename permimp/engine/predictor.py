"""Answers from the model itself."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from sklearn.base import is_classifier

from permimp.engine.workers import check_cancelled, one_openmp_thread
from permimp.engine.workload import Array, CellList, Floats, Response, Workload, slices

STACK_VALUES = 2**20
STACK_SECONDS = 0.1
BLAS_ROWS = 4
"""BLAS multiplies rows in fours, and rounds the rows left over differently."""


def model_response(workload: Workload, X: Floats) -> Array:
    """Call the model as the scorer would."""
    model, rows = workload.model, workload.input_format.convert(X)
    if hasattr(model, "feature_names_in_"):
        import pandas as pd

        rows = pd.DataFrame(rows, columns=model.feature_names_in_, copy=False)
    with one_openmp_thread():
        if workload.response is Response.PROBABILITY:
            probabilities = np.asarray(model.predict_proba(rows), np.float64)
            if not probabilities.min() >= 0:
                raise ValueError("The model's probabilities are negative or not numbers.")
            return scored_classes(probabilities)
        predicted = np.asarray(model.predict(rows)).reshape(len(X))
    if workload.response is Response.LABEL and is_classifier(model):
        order = np.argsort(model.classes_)
        return np.asarray(order[np.searchsorted(model.classes_, predicted, sorter=order)])
    return predicted


def scored_classes(probabilities: Array) -> Array:
    return probabilities[..., 1:] if probabilities.shape[-1] == 2 else probabilities


@dataclass(frozen=True)
class ModelPredictor:
    """Predicts cells in stacks, for a model that treats each row on its own."""

    workload: Workload
    respond: Callable[[Floats], Array]
    row_seconds: float
    """The rough cost of one prediction."""
    rounds_by_position: bool = False

    @property
    def stack_rows(self) -> int:
        by_memory = STACK_VALUES // self.workload.X.shape[1]
        return max(BLAS_ROWS, min(by_memory, int(STACK_SECONDS / self.row_seconds)))

    def ask(self, cells: CellList) -> Array:
        """Predict each distinct cell once: a rating has few values, however often it moves."""
        n_rows, n_blocks = self.workload.levels.shape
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
