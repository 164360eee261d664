"""Linear models: a shuffle swaps one block's share of the decision value.

Under 2a + 3b, the row (a=1, b=1) has the value 5, of which a's share is 2. With a donor whose
a is 4, it has 5 - 2 + 8: one addition per cell, however many columns there are.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy.special import expit

from permimp.engine.families.decisions import from_logits, softmax
from permimp.engine.shuffles import LANES
from permimp.engine.strategy import Responder, Strategy
from permimp.engine.workload import Array, Floats, Response, Tile, Workload, kind_of

KINDS = {
    *("LogisticRegression", "RidgeClassifier", "RidgeClassifierCV"),
    *("LinearRegression", "Ridge", "RidgeCV", "Lasso", "LassoCV", "ElasticNet", "ElasticNetCV"),
    *("LinearSVC", "LinearSVR", "HuberRegressor"),
}
SUM_ERROR = 1e-13
"""A generous bound on the error of a sum, relative to the size of its terms."""
TILE_VALUES = 2**19
LINE_VALUES = 2**18
HELD_SHARES = 2**22


def serves(model: Any) -> bool:
    """Whether this is a fitted linear model with one target, in double precision."""
    coefficients = getattr(model, "coef_", None)
    return (
        kind_of(model) in KINDS
        and isinstance(coefficients, np.ndarray)
        and coefficients.dtype == np.float64
        and (hasattr(model, "classes_") or coefficients.size == model.n_features_in_)
    )


def strategy_for(workload: Workload) -> Strategy | None:
    """None if the rows hold blanks or infinities."""
    weights = np.atleast_2d(workload.model.coef_)
    error = decision_error(workload.X, weights, workload.model.intercept_)
    if not np.isfinite(error):
        return None

    decisions = workload.X @ weights.T + workload.model.intercept_
    if workload.response is Response.VALUE:
        decisions -= workload.y[:, None]

    def prepare(blocks: slice) -> Responder:
        decide = shuffled_decisions(workload, weights, decisions, blocks)
        return lambda tile: from_logits(workload, decide(tile), error)

    rows, blocks = tile_size(workload, len(weights))
    whole = partial(_whole, workload)
    return Strategy(
        "linear", prepare, rows, blocks, whole=whole, tolerance=4 * error, gives_residuals=True
    )


def decision_error(X: Floats, weights: Floats, intercepts: Floats) -> float:
    """How far a shuffled row's decision value can be from the model's own."""
    largest = max(X.max(), -X.min())
    rough = SUM_ERROR * (1 + largest * np.abs(weights).sum(axis=1) + np.abs(intercepts)).max()
    if rough < 1e-9:
        return float(rough)
    # Columns of very different sizes need the slower bound, column by column.
    terms = np.abs(weights) @ np.abs(X).max(axis=0)
    return float(SUM_ERROR * (1 + terms + np.abs(intercepts)).max())


def tile_size(workload: Workload, n_outputs: int) -> tuple[int, int]:
    """The rows and the blocks of a tile."""
    by_memory = HELD_SHARES // (len(workload.X) * n_outputs)
    per_row = min(workload.n_repeats + 1, LANES) * n_outputs
    if _by_line(workload):
        rows = min(len(workload.X), HELD_SHARES // per_row)
        return rows, max(1, LINE_VALUES // (rows * per_row))
    blocks = max(1, min(len(workload.blocks), 64, by_memory))
    rows = TILE_VALUES // (blocks * per_row)
    # Two tiles are done sooner than threads can be started.
    return len(workload.X) if len(workload.X) <= 2 * rows else rows, blocks


def _by_line(workload: Workload) -> bool:
    """Probabilities and decisions may be sorted, which needs each line in one run of memory."""
    return workload.response in (Response.PROBABILITY, Response.DECISION)


def shuffled_decisions(
    workload: Workload, weights: Floats, unshuffled: Floats, blocks: slice
) -> Callable[[Tile], Floats]:
    """A function from a tile of these blocks to its decisions, (rows, blocks, lanes, outputs).

    `weights` has the shape (outputs, columns), and `unshuffled` (rows, outputs).
    """
    members = workload.members(blocks)
    used = np.flatnonzero(members.any(axis=0))
    X = workload.X if len(used) == members.shape[1] else workload.X[:, used]
    # The shares have the shape (outputs, rows, blocks). One column per block needs no sums.
    if len(used) == len(members) and np.array_equal(members[:, used], np.eye(len(used))):
        shares = np.multiply(X, weights[:, None, used], order="C")
    else:
        shares = X @ (members[:, used] * weights[:, None, used]).transpose(0, 2, 1)

    def decide_by_line(tile: Tile) -> Floats:
        by_block = np.ascontiguousarray(shares.swapaxes(1, 2))
        decisions = by_block.take(tile.donors.T, axis=2, mode="clip")
        decisions += (unshuffled.T[:, None, tile.rows] - by_block[..., tile.rows])[:, :, None]
        return np.asarray(decisions.transpose(3, 1, 2, 0))

    def decide(tile: Tile) -> Floats:
        # With the blocks innermost, a donor's shares are one run of memory. Errors are summed
        # quickest with the lanes outermost, and labels counted quickest with the rows there.
        rests = unshuffled.T[:, tile.rows, None] - shares[:, tile.rows]
        if workload.response is Response.VALUE:
            decisions = shares.take(tile.donors.T, axis=1).swapaxes(1, 2)
        else:
            decisions = shares.take(tile.donors, axis=1)
        decisions += rests[:, :, None]
        return np.asarray(decisions.transpose(1, 3, 2, 0))

    return decide_by_line if _by_line(workload) else decide


def _whole(workload: Workload, X: Floats) -> Array:
    """A whole table's response, by the model's own steps."""
    decisions = (
        workload.input_format.convert(X) @ workload.model.coef_.T + workload.model.intercept_
    )
    decisions = decisions.reshape(len(X), -1)
    binary = decisions.shape[1] == 1
    if workload.response is Response.PROBABILITY:
        return np.asarray(expit(decisions)) if binary else softmax(decisions)
    if workload.response is Response.DECISION:
        return workload.for_event(decisions)
    return np.asarray(decisions[:, 0] > 0 if binary else decisions.argmax(axis=1), np.intp)
