"""Compare a strategy with the model itself on a few rows, in case scikit-learn has changed.

Asking a forest about even one row can take as long as a small workload does. What is tested is
the installed scikit-learn, so each sort of model needs to pass only once in a process.
"""

import copy
from dataclasses import replace

import numpy as np

from permimp.engine.predictor import BLAS_ROWS, model_response
from permimp.engine.strategy import Strategy
from permimp.engine.workload import Array, Response, Tile, Workload

SAMPLE_ROWS = 16
AGREEMENT = 1e-9

_passed: set[tuple[object, ...]] = set()


def agrees_with_model(strategy: Strategy, workload: Workload) -> bool:
    """Whether the first rows, as they are and with one block replaced, get the model's answers."""
    sort = _sort_of(strategy, workload)
    if sort in _passed:
        return True
    found, wanted = _sample(strategy, workload)
    if workload.response is Response.LABEL:
        slack = 0.0
    else:
        scale = np.abs(workload.y).max() if workload.response is Response.VALUE else 1.0
        slack = AGREEMENT * scale + strategy.tolerance
    agrees = found.shape == wanted.shape and np.allclose(
        found, wanted, rtol=AGREEMENT, atol=slack, equal_nan=True
    )
    # A sample that is all ties has shown nothing.
    if agrees and len(found):
        _passed.add(sort)
    return agrees


def _sort_of(strategy: Strategy, workload: Workload) -> tuple[object, ...]:
    """Words and switches, such as `loss` or `kernel`, choose the code that predicts."""
    model = workload.model
    switches = tuple(item for item in vars(model).items() if isinstance(item[1], str | bool))
    n_classes = len(getattr(model, "classes_", ()))
    return strategy.name, type(model), switches, n_classes, workload.response


def _sample(strategy: Strategy, workload: Workload) -> tuple[Array, Array]:
    """The strategy's and the model's responses, for the cells that rest on no tie."""
    n_rows = len(workload.X)
    rows = np.arange(min(n_rows, SAMPLE_ROWS))
    tile = Tile(slice(0, len(rows)), slice(0, 1), np.column_stack([rows, n_rows - 1 - rows]))
    answer = strategy.prepare(tile.blocks)(tile)
    found = answer.response
    if strategy.gives_residuals and workload.response is Response.VALUE:
        found = found + workload.y[rows, None, None]

    certain = np.ones(tile.shape, bool) if answer.doubts is None else ~answer.doubts
    if strategy.rounds_by_position:
        certain[n_rows - n_rows % BLAS_ROWS :] = False
    # The cells are padded for the same reason: the last few rows of a call may break ties anew.
    inputs = tile.cells(np.ones(tile.shape, bool)).inputs(workload)
    padded = np.vstack([inputs, inputs[: -len(inputs) % BLAS_ROWS]])
    wanted = model_response(_on_one_thread(workload), padded)[: len(inputs)]
    return found[certain], wanted[certain.ravel()]


def _on_one_thread(workload: Workload) -> Workload:
    """With several jobs a forest adds its trees in any order, which can turn a tied vote."""
    model = copy.copy(workload.model)
    model.n_jobs = 1
    return replace(workload, model=model)
