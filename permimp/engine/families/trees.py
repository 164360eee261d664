"""Forests, gradient boosting and single trees: sums of leaf values."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from scipy.special import expit

from permimp.engine.families.decisions import first_largest, softmax
from permimp.engine.kernels.loading import worth_loading
from permimp.engine.predictor import ModelPredictor, model_response, scored_classes
from permimp.engine.strategy import TILE_ROWS, Answer, Responder, Strategy, stacked_strategy
from permimp.engine.workload import Array, Floats, Response, Tile, Workload, kind_of

SINGLE = {"DecisionTreeClassifier", "DecisionTreeRegressor"}
FORESTS = {"RandomForestClassifier", "RandomForestRegressor"}
FORESTS |= {"ExtraTreesClassifier", "ExtraTreesRegressor"}
BOOSTED = {"GradientBoostingClassifier", "GradientBoostingRegressor"}
SAMPLE_ROWS = 32
STEP_SECONDS = 2.5e-9
"""The rough cost of one row at one node, in scikit-learn."""


def serves(model: Any) -> bool:
    kind = kind_of(model)
    if kind in BOOSTED:
        return hasattr(model, "estimators_") and model.init in (None, "zero")
    return kind in SINGLE | FORESTS and getattr(model, "n_outputs_", None) == 1


@dataclass(frozen=True)
class Ensemble:
    workload: Workload
    trees: list[Any]
    boosted: bool

    def finish(self, sums: Floats) -> Array:
        """scikit-learn's own steps from the sums to the response, in place."""
        model, response = self.workload.model, self.workload.response
        if not self.boosted:
            if response is Response.PROBABILITY:
                sums = scored_classes(sums)
            # Dividing can make two sums equal, so it also comes before picking a class.
            sums /= len(self.trees)
        if response is Response.VALUE:
            return sums[..., 0]
        binary = self.boosted and sums.shape[-1] == 1
        if response is Response.LABEL:
            return (sums[..., 0] >= 0).view(np.uint8) if binary else first_largest(sums).response
        if binary:
            return np.asarray(expit(2 * sums if model.loss == "exponential" else sums))
        return softmax(sums) if self.boosted else sums

    def predict_forest(self, X: Floats) -> Array:
        """A forest's own `predict` adds in no fixed order if it has several jobs."""
        rows = X.astype(np.float32, order="C")
        sums = np.zeros((len(X), self.trees[0].max_n_classes))
        for tree in self.trees:
            sums += tree.predict(rows)
        return self.finish(sums)


def strategy_for(workload: Workload) -> Strategy | None:
    model = workload.model
    boosted = kind_of(model) in BOOSTED
    members = np.ravel(model.estimators_) if boosted else getattr(model, "estimators_", [model])
    ensemble = Ensemble(workload, [member.tree_ for member in members], boosted)
    complete = bool(max(workload.X.max(), -workload.X.min()) <= np.finfo(np.float32).max)
    if not complete:
        model_response(workload, workload.X)  # Raises unless the model accepts these blanks.

    depth = 1 + np.log2(max(tree.node_count for tree in ensemble.trees))
    row_seconds = STEP_SECONDS * len(ensemble.trees) * depth * (0.5 if boosted else 1)
    seconds = row_seconds * workload.distinct_cells()
    if complete and worth_loading("tree_kernel", seconds, workload.expected_calls):
        strategy = _kernel_strategy(ensemble)
        if strategy:
            return strategy
    respond = partial(model_response, workload) if boosted else ensemble.predict_forest
    return stacked_strategy(ModelPredictor(workload, respond, row_seconds))


def _kernel_strategy(ensemble: Ensemble) -> Strategy | None:
    from permimp.engine.kernels.flat_trees import flatten
    from permimp.engine.kernels.tree_kernel import leaf_sums

    workload, model, trees = ensemble.workload, ensemble.workload.model, ensemble.trees
    X = workload.X.astype(np.float32, order="C")
    if ensemble.boosted:
        start, rate = model._raw_predict_init(X[:1])[0], float(model.learning_rate)
        outputs = list(range(len(start))) * len(model.estimators_)
        # scikit-learn's compiler decides whether "sum += rate * leaf" rounds twice or once.
        n_rows = min(len(X), SAMPLE_ROWS)
        sample = Tile(slice(0, n_rows), slice(0, 1), np.arange(n_rows)[:, None])
        expected = model._raw_predict(X[:n_rows])
        for factor, scale in ((rate, 1.0), (1.0, rate)):
            flat = flatten(trees, outputs, factor)
            found = leaf_sums(flat, X, workload.members[:1], sample, start, scale)
            if np.array_equal(found[:, 0, 0], expected):
                break
        else:
            return None
    else:
        flat = flatten(trees, [0] * len(trees), 1.0)
        start, scale = np.zeros(trees[0].max_n_classes), 1.0

    def prepare(blocks: slice) -> Responder:
        members = workload.members[blocks]
        return lambda tile: Answer(ensemble.finish(leaf_sums(flat, X, members, tile, start, scale)))

    # The second limit keeps a tile of a very large ensemble short enough to cancel.
    return Strategy(prepare, TILE_ROWS, min(512 // len(start), 2**18 // len(trees)))
