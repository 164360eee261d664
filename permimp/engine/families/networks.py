"""Multi-layer perceptrons of rectified units, also with a standardised target."""

from itertools import pairwise
from typing import Any

import numpy as np

from permimp.engine.families.decisions import from_logits
from permimp.engine.families.linear import SUM_ERROR
from permimp.engine.kernels.loading import LOAD_SECONDS
from permimp.engine.strategy import TILE_ROWS, Answer, Responder, Strategy
from permimp.engine.workload import Floats, Tile, Workload, kind_of

KINDS = {"MLPClassifier", "MLPRegressor"}
CALL_SECONDS, WEIGHT_SECONDS = 4e-4, 5e-11
"""The rough cost of asking the model and scoring once, and of one row at one weight."""
TILE_PRODUCTS = 2**26


def serves(model: Any) -> bool:
    """Whether this is a fitted network of one target, in double precision."""
    network = _network_of(model)
    return (
        kind_of(network) in KINDS
        and hasattr(network, "coefs_")
        and network.coefs_[0].dtype == np.float64
        and (network.n_outputs_ == 1 or network.out_activation_ == "softmax")
    )


def _network_of(model: Any) -> Any:
    wrapped = kind_of(model) == "TransformedTargetRegressor" and hasattr(model, "regressor_")
    return (
        model.regressor_ if wrapped and kind_of(model.transformer_) == "StandardScaler" else model
    )


def strategy_for(workload: Workload) -> Strategy | None:
    """None for a small job, and for smooth units, whose cost is the function itself."""
    network = _network_of(workload.model)
    if network.activation != "relu" or network.out_activation_ == "exp" or network.n_layers_ < 3:
        return None
    seconds = CALL_SECONDS + WEIGHT_SECONDS * len(workload.X) * sum(w.size for w in network.coefs_)
    # The model's own sums differ in the last digit, so the choice ignores what is loaded.
    if (
        seconds * len(workload.blocks) * workload.n_repeats * workload.expected_calls
        < LOAD_SECONDS / 2
    ):
        return None
    weights, intercepts = _layers(workload.model, network)
    sizes = np.abs(workload.X).max(axis=0)
    for layer, intercept in zip(weights, intercepts, strict=True):
        sizes = sizes @ np.abs(layer) + np.abs(intercept)
    error = float(SUM_ERROR * (1 + sizes.max()))
    if not np.isfinite(error):
        return None

    from permimp.engine.kernels.network_kernel import output_sums, pack

    packed, X = pack(weights, intercepts), np.array(workload.X, order="C")

    def prepare(part: slice) -> Responder:
        blocks = list(workload.blocks[part])

        def respond(tile: Tile) -> Answer:
            first_sums = X[tile.rows] @ weights[0] + intercepts[0]
            return from_logits(workload, output_sums(packed, X, first_sums, blocks, tile), error)

        return respond

    products = sum(a * b for a, b in pairwise([1, *packed.widths.tolist()]))
    n_blocks = min(64, 512 // network.n_outputs_, TILE_PRODUCTS // (TILE_ROWS * products))
    return Strategy("network kernel", prepare, TILE_ROWS, n_blocks, tolerance=4 * error)


def _layers(model: Any, network: Any) -> tuple[list[Floats], list[Floats]]:
    """The weights and intercepts, with the target's scaling undone in the last layer."""
    weights, intercepts = list(network.coefs_), list(network.intercepts_)
    if network is not model:
        scaler = model.transformer_
        scale = scaler.scale_ if scaler.with_std else 1.0
        weights[-1] = weights[-1] * scale
        intercepts[-1] = intercepts[-1] * scale + (scaler.mean_ if scaler.with_mean else 0.0)
    return weights, intercepts
