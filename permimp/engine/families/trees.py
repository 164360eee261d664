"""Forests, gradient boosting and single trees: sums of leaf values."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.special import expit

from permimp.engine import internals
from permimp.engine.families.decisions import first_largest, softmax
from permimp.engine.kernels.loading import worth_loading
from permimp.engine.predictor import ModelPredictor, model_response
from permimp.engine.strategy import TILE_ROWS, Answer, Responder, Strategy, stacked_strategy
from permimp.engine.workload import Array, Floats, Response, Tile, Workload, kind_of

if TYPE_CHECKING:
    from permimp.engine.kernels.flat_trees import FlatTrees

SINGLE = {"DecisionTreeClassifier", "DecisionTreeRegressor"}
FORESTS = {"RandomForestClassifier", "RandomForestRegressor"}
FORESTS |= {"ExtraTreesClassifier", "ExtraTreesRegressor"}
BOOSTED = {"GradientBoostingClassifier", "GradientBoostingRegressor"}
SAMPLE_ROWS = 32
STEP_SECONDS = 2.5e-9
"""The rough cost of one row at one node, in scikit-learn."""


def serves(model: Any) -> bool:
    """Whether this is a fitted model of one target whose prediction comes from its trees alone."""
    kind = kind_of(model)
    if kind in BOOSTED:
        return hasattr(model, "estimators_") and model.init in (None, "zero")
    return kind in SINGLE | FORESTS and getattr(model, "n_outputs_", None) == 1


@dataclass(frozen=True)
class Ensemble:
    """A model's trees, and how their sums become the response."""

    workload: Workload
    fitted: internals.FittedTrees
    boosted: bool

    def finish(self, sums: Floats) -> Array:
        """scikit-learn's own steps from sums of shape (..., outputs) to the response, in place."""
        model, response = self.workload.model, self.workload.response
        if not self.boosted:
            if response is Response.PROBABILITY:
                sums = self.workload.scored_classes(sums)
            # Dividing can make two sums equal, so it also comes before picking a class.
            sums /= len(self.fitted.trees)
        if response is Response.VALUE:
            return sums[..., 0]
        if response is Response.DECISION:
            return self.workload.for_event(sums)
        binary = self.boosted and sums.shape[-1] == 1
        if response is Response.LABEL:
            return (sums[..., 0] >= 0).view(np.uint8) if binary else first_largest(sums).response
        if binary:
            return np.asarray(expit(2 * sums if model.loss == "exponential" else sums))
        return softmax(sums) if self.boosted else sums

    def predict_forest(self, X: Floats) -> Array:
        """A forest's own `predict` adds in no fixed order if it has several jobs."""
        rows = X.astype(np.float32, order="C")
        sums = np.zeros((len(X), self.fitted.n_values))
        internals.add_leaf_values(self.fitted.trees, rows, sums)
        return self.finish(sums)


def strategy_for(workload: Workload) -> Strategy | None:
    """The kernel where it pays, and otherwise the model's own trees in stacks."""
    model = workload.model
    boosted = kind_of(model) in BOOSTED
    members = np.ravel(model.estimators_) if boosted else getattr(model, "estimators_", [model])
    fitted = internals.fitted_trees(members)
    ensemble = Ensemble(workload, fitted, boosted)
    complete = bool(max(workload.X.max(), -workload.X.min()) <= np.finfo(np.float32).max)
    if not complete:
        model_response(workload, workload.X)  # Raises unless the model accepts these blanks.

    depth = 1 + np.log2(max(fitted.node_counts))
    row_seconds = STEP_SECONDS * len(fitted.trees) * depth * (0.5 if boosted else 1)
    seconds = row_seconds * workload.distinct_cells()
    if complete and worth_loading("tree_kernel", seconds, workload.expected_calls):
        strategy = _kernel_strategy(ensemble)
        if strategy:
            return strategy
    respond = partial(model_response, workload) if boosted else ensemble.predict_forest
    return stacked_strategy(ModelPredictor(workload, respond, row_seconds))


def _kernel_strategy(ensemble: Ensemble) -> Strategy | None:
    """None if the kernel's sums differ from a boosting model's in any bit."""
    from permimp.engine.kernels.flat_trees import flatten
    from permimp.engine.kernels.tree_kernel import leaf_sums

    workload, model, fitted = ensemble.workload, ensemble.workload.model, ensemble.fitted
    X = workload.X.astype(np.float32, order="C")
    if ensemble.boosted:
        n_rows, rate = min(len(X), SAMPLE_ROWS), float(model.learning_rate)
        start, expected = internals.boosting_sums(model, X[:n_rows])
        outputs = list(range(len(start))) * len(model.estimators_)
        sample = Tile(slice(0, n_rows), slice(0, 1), np.arange(n_rows)[:, None])
        # scikit-learn's compiler decides whether "sum += rate * leaf" rounds twice or once.
        for factor, scale in ((rate, 1.0), (1.0, rate)):
            flat = flatten(fitted, outputs, factor)
            found = leaf_sums(flat, X, workload.members(sample.blocks), sample, start, scale)
            if np.array_equal(found[:, 0, 0], expected):
                break
        else:
            return None
    else:
        flat = flatten(fitted, [0] * len(fitted.trees), 1.0)
        start, scale = np.zeros(fitted.n_values), 1.0

    return kernel_strategy(flat, X, start, scale, workload, ensemble.finish)


def kernel_strategy(
    flat: "FlatTrees",
    X: Array,
    start: Array,
    scale: float,
    workload: Workload,
    finish: Callable[[Array], Array],
) -> Strategy:
    """The first four are as for `leaf_sums`. `finish` turns its sums into the response."""
    from permimp.engine.kernels.tree_kernel import leaf_sums

    def prepare(blocks: slice) -> Responder:
        members = workload.members(blocks)
        return lambda tile: Answer(finish(leaf_sums(flat, X, members, tile, start, scale)))

    # The second limit keeps a tile of a very large ensemble short enough to cancel.
    n_blocks = min(512 // len(start), 2**18 // len(flat.roots))
    return Strategy("tree kernel", prepare, TILE_ROWS, n_blocks)
