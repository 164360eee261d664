"""The strategy for a `Booster`, and the check that each model must pass to get it."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from permimp.engine.families import trees
from permimp.engine.families.boosters import histogram_model, lightgbm_model, xgboost_model
from permimp.engine.families.boosters.booster import Booster
from permimp.engine.families.decisions import first_largest
from permimp.engine.kernels.cut_trees import cut_trees
from permimp.engine.kernels.loading import worth_loading
from permimp.engine.predictor import ModelPredictor, model_response
from permimp.engine.strategy import Strategy, stacked_strategy
from permimp.engine.workload import Array, Response, Tile, Workload, kind_of, with_feature_names

LIBRARIES: dict[str, Any] = {
    kind: library
    for library in (xgboost_model, lightgbm_model, histogram_model)
    for kind in library.KINDS
}
KINDS = set(LIBRARIES)
CHECKED_ROWS = 256


def serves(model: Any) -> bool:
    """Whether this is a fitted model of one of the libraries, with one of its own objectives."""
    return (
        kind_of(model) in KINDS
        and hasattr(model, "n_features_in_")
        and not callable(getattr(model, "objective", None))
    )


def strategy_for(workload: Workload) -> Strategy:
    """The kernel where it pays and is exact, and otherwise the model's own answers in stacks."""
    model = workload.model
    library = LIBRARIES[type(model).__name__]
    row_seconds = library.row_seconds(model)
    strategy = None
    if worth_loading(
        "tree_kernel", row_seconds * workload.distinct_cells(), workload.expected_calls
    ):
        rows = with_feature_names(model, workload.input_format.convert(workload.X))
        if not np.isinf(workload.X).any() and (booster := library.read(model, rows)):
            strategy = _kernel_strategy(workload, booster)
    predictor = ModelPredictor(workload, partial(model_response, workload), row_seconds)
    strategy = strategy or stacked_strategy(predictor)
    return replace(strategy, single_precision=library is xgboost_model)


def _kernel_strategy(workload: Workload, booster: Booster) -> Strategy | None:
    """None if an answer for the first rows differs from the model's in any bit.

    These libraries have many settings that change a prediction, so every model is checked.
    """
    cut = cut_trees(booster.trees, booster.table, booster.start.dtype)
    if cut is None:
        return None
    make = partial(trees.kernel_strategy, *cut, booster.start, 1.0)
    checked = workload
    if workload.response is Response.LABEL:
        checked = replace(workload, response=Response.PROBABILITY)
    n_rows = min(len(workload.X), CHECKED_ROWS)
    sample = Tile(slice(0, n_rows), slice(0, 1), np.arange(n_rows)[:, None])
    found = make(checked, partial(_finish, checked, booster)).prepare(sample.blocks)(sample)
    if not np.array_equal(found.response[:, 0, 0], model_response(checked, workload.X[:n_rows])):
        return None
    return make(workload, partial(_finish, workload, booster))


def _finish(workload: Workload, booster: Booster, sums: Array) -> Array:
    """The library's own steps from sums of shape (..., outputs) to the response."""
    response, binary = workload.response, sums.shape[-1] == 1
    if response is Response.DECISION:
        return workload.for_event(sums)
    by_sums = response is Response.LABEL and booster.labels_from_sums
    values = sums if by_sums else booster.link(sums)
    if response is Response.VALUE:
        return values[..., 0]
    if response is Response.PROBABILITY:
        return workload.for_event(values)
    if binary:
        return (values[..., 0] > (0 if by_sums else 0.5)).view(np.uint8)
    return first_largest(values).response
