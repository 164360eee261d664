"""Nearest neighbours: which search serves, and which of its answers rest on a tie."""

import copy
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from permimp.engine.families.decisions import class_sum, first_largest
from permimp.engine.internals import FittedNeighbours, fitted_neighbours
from permimp.engine.kernels.loading import LOAD_SECONDS, worth_loading
from permimp.engine.predictor import ModelPredictor, model_response
from permimp.engine.strategy import Answer, Responder, Strategy, stacked_strategy
from permimp.engine.workload import Floats, Response, Tile, Workload, kind_of

KINDS = {"KNeighborsClassifier", "KNeighborsRegressor"}
WEIGHT_TOLERANCE = 1e-7


def serves(model: Any) -> bool:
    """Whether this is a fitted model of dense rows and one target, with a usual distance."""
    if kind_of(model) not in KINDS or not hasattr(model, "n_samples_fit_"):
        return False
    fitted = fitted_neighbours(model)
    rows, targets = fitted.rows, fitted.targets
    return (
        isinstance(rows, np.ndarray)
        and (rows.dtype == np.float64 or rows.dtype.kind == "i")
        and targets.ndim == 1
        and (targets.dtype == np.float64 or targets.dtype.kind in "iu")
        and model.weights in (None, "uniform", "distance")
        and model.effective_metric_ in ("euclidean", "manhattan", "chebyshev", "minkowski")
    )


def strategy_for(workload: Workload) -> Strategy | None:
    """The kernel where it pays, and otherwise the model's own search in stacks."""
    model, X = workload.model, workload.X
    fitted = fitted_neighbours(model)
    n_training, n_features = fitted.rows.shape
    brute = fitted.query_tree is None
    given = workload.input_format.convert(X[:1])
    if not isinstance(given, np.ndarray) or (brute and given.dtype != fitted.rows.dtype):
        return None  # scikit-learn then takes one large matrix product, with other roundings.
    if not max(np.abs(X).max(), np.abs(fitted.rows).max()) < 1e100:
        return None

    # A tree visits few training rows when there are few features.
    visited = n_training if brute else min(n_training, 20 * 2**n_features)
    by_product = brute and model.effective_metric_ == "euclidean"
    term_seconds = (
        1e-8 if model.effective_metric_ == "minkowski" else 3e-11 if by_product else 5e-10
    )
    row_seconds = 1e-6 + visited * (1e-9 + n_features * term_seconds)
    asked = workload
    if fitted.query_tree:
        asked = replace(workload, model=_without_joblib(model, fitted.query_tree))
    predictor = ModelPredictor(
        workload,
        partial(model_response, asked),
        row_seconds,
        by_product and given.dtype.kind == "f",
    )

    seconds = row_seconds * workload.distinct_cells()
    if workload.response is not Response.VALUE and model.weights != "distance":
        pays = worth_loading("neighbour_kernel", seconds, workload.expected_calls)
    else:
        # The two can differ in the last digit here, so the choice ignores what is loaded.
        pays = seconds * workload.expected_calls >= LOAD_SECONDS
    if (
        pays
        and model.effective_metric_ in ("euclidean", "manhattan")
        and model.effective_metric_params_.get("w") is None
        and model.n_neighbors < n_training <= 60 * visited
    ):
        return _kernel_strategy(workload, fitted, predictor)
    return stacked_strategy(predictor)


def _without_joblib(model: Any, query_tree: Callable[..., Any]) -> Any:
    """Query the model's tree directly: joblib's wrapper resets the process's warning filters."""
    direct = copy.copy(model)
    direct.kneighbors = lambda X, return_distance=True: query_tree(
        X, model.n_neighbors, return_distance
    )
    return direct


def _kernel_strategy(
    workload: Workload, fitted: FittedNeighbours, predictor: ModelPredictor
) -> Strategy:
    from permimp.engine.kernels.neighbour_kernel import Training, by_column, tallies

    model, X = workload.model, np.array(workload.X, order="C")
    training = Training(
        by_column(fitted.rows),
        fitted.targets.astype(np.float64),
        len(getattr(model, "classes_", ())),
        int(model.n_neighbors),
        squared=model.effective_metric_ == "euclidean",
        weighted=model.weights == "distance",
    )

    def respond(tile: Tile) -> Answer:
        totals, ties = tallies(training, X, list(workload.blocks[tile.blocks]), tile)
        if workload.response is Response.VALUE:
            return Answer(totals[..., 0], ties > 0)
        if workload.response is Response.PROBABILITY:
            return Answer(workload.scored_classes(_shares(totals)), ties > 0)
        if training.weighted:
            chosen = first_largest(_shares(totals), WEIGHT_TOLERANCE)
            return Answer(chosen.response, np.logical_or(ties > 0, np.asarray(chosen.doubts)))
        # A tie is harmless if the vote stands whoever replaces the tied neighbours.
        doubts = ties > 0
        ordered = np.sort(totals[doubts], axis=-1)
        if training.n_classes > 1:
            doubts[doubts] = ordered[:, -1] - ordered[:, -2] <= 2 * ties[doubts]
        return Answer(first_largest(totals).response, doubts)

    def prepare(_: slice) -> Responder:
        return respond

    n_blocks = max(1, min(len(workload.blocks), 512 // max(1, training.n_classes)))
    row_seconds = 1e-9 * (len(training.targets) + 4 * training.k**2) * (n_blocks + X.shape[1])
    rows = min(128, 2**13 // n_blocks, int(0.1 / row_seconds))
    return Strategy(
        "neighbour kernel",
        prepare,
        rows,
        n_blocks,
        predictor,
        tolerance=WEIGHT_TOLERANCE * training.weighted,
    )


def _shares(votes: Floats) -> Floats:
    with np.errstate(invalid="ignore"):  # A neighbour at distance zero is asked about anyway.
        votes /= class_sum(votes)
    return votes
