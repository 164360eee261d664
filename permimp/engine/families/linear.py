"""Linear models: a shuffle swaps one block's share of the decision value."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy.special import expit

from permimp.engine.families.decisions import above_zero, first_largest, quick_expit, softmax
from permimp.engine.shuffles import LANES
from permimp.engine.strategy import Answer, Path, Responder
from permimp.engine.workload import Array, Floats, Problem, Response, Tile, kind_of

KINDS = {
    *("LogisticRegression", "RidgeClassifier", "RidgeClassifierCV"),
    *("LinearRegression", "Ridge", "RidgeCV", "Lasso", "LassoCV", "ElasticNet", "ElasticNetCV"),
    *("LinearSVC", "LinearSVR", "HuberRegressor"),
}
ROUNDING = 1e-13
"""A generous bound on the error of a sum, relative to the size of its terms."""
TILE_VALUES = 2**19
HELD_SHARES = 2**22


def serves(model: Any) -> bool:
    coefficients = getattr(model, "coef_", None)
    return (
        kind_of(model) in KINDS
        and isinstance(coefficients, np.ndarray)
        and coefficients.dtype == np.float64
        and (hasattr(model, "classes_") or coefficients.size == model.n_features_in_)
    )


def path_for(problem: Problem) -> Path | None:
    weights = np.atleast_2d(problem.model.coef_)
    error = decision_error(problem.X, weights, problem.model.intercept_)
    if not np.isfinite(error):
        return None

    def answer(decisions: Floats) -> Answer:
        binary = decisions.shape[-1] == 1
        if problem.response is Response.VALUE:
            return Answer(decisions[..., 0])
        if problem.response is Response.PROBABILITY:
            return Answer(quick_expit(decisions) if binary else softmax(decisions))
        return above_zero(decisions[..., 0], error) if binary else first_largest(decisions, error)

    decisions = problem.X @ weights.T + problem.model.intercept_
    if problem.response is Response.VALUE:
        decisions -= problem.y[:, None]

    def prepare(blocks: slice) -> Responder:
        decide = shuffled_decisions(problem, weights, decisions, blocks)
        return lambda tile: answer(decide(tile))

    rows, blocks = tile_size(problem, len(weights))
    whole = partial(_whole, problem)
    return Path(prepare, rows, blocks, whole=whole, tolerance=4 * error, gives_residuals=True)


def decision_error(X: Floats, weights: Floats, intercepts: Floats) -> float:
    """How far a shuffled row's decision value can be from the model's own."""
    largest = max(X.max(), -X.min())
    rough = ROUNDING * (1 + largest * np.abs(weights).sum(axis=1) + np.abs(intercepts)).max()
    if rough < 1e-9:
        return float(rough)
    # Columns of very different sizes need the slower bound, column by column.
    terms = np.abs(weights) @ np.abs(X).max(axis=0)
    return float(ROUNDING * (1 + terms + np.abs(intercepts)).max())


def tile_size(problem: Problem, n_outputs: int) -> tuple[int, int]:
    by_memory = HELD_SHARES // (len(problem.X) * n_outputs)
    blocks = max(1, min(len(problem.blocks), 64, by_memory))
    rows = TILE_VALUES // (blocks * min(problem.n_repeats + 1, LANES) * n_outputs)
    # Two tiles are done sooner than threads can be started.
    return len(problem.X) if len(problem.X) <= 2 * rows else rows, blocks


def shuffled_decisions(
    problem: Problem, weights: Floats, unshuffled: Floats, blocks: slice
) -> Callable[[Tile], Floats]:
    members = problem.members[blocks]
    used = np.flatnonzero(members.any(axis=0))
    X = problem.X if len(used) == members.shape[1] else problem.X[:, used]
    if len(used) == len(members) and np.array_equal(members[:, used], np.eye(len(used))):
        shares = np.multiply(X, weights[:, None, used], order="C")
    else:
        shares = X @ (members[:, used] * weights[:, None, used]).transpose(0, 2, 1)

    def decide(tile: Tile) -> Floats:
        # With the blocks innermost, a donor's shares are one run of memory. Errors are summed
        # quickest with the lanes outermost, and labels counted quickest with the rows there.
        rests = unshuffled.T[:, tile.rows, None] - shares[:, tile.rows]
        if problem.response is Response.VALUE:
            decisions = shares.take(tile.donors.T, axis=1).swapaxes(1, 2)
        else:
            decisions = shares.take(tile.donors, axis=1)
        decisions += rests[:, :, None]
        return np.asarray(decisions.transpose(1, 3, 2, 0))

    return decide


def _whole(problem: Problem, X: Floats) -> Array:
    decisions = problem.delivery.convert(X) @ problem.model.coef_.T + problem.model.intercept_
    decisions = decisions.reshape(len(X), -1)
    binary = decisions.shape[1] == 1
    if problem.response is Response.PROBABILITY:
        return np.asarray(expit(decisions)) if binary else softmax(decisions)
    return np.asarray(decisions[:, 0] > 0 if binary else decisions.argmax(axis=1), np.intp)
