"""scikit-learn's HistGradientBoosting."""

from typing import Any

import numpy as np
from scipy.special import expit

from permimp.engine import internals
from permimp.engine.families.boosters.booster import Booster, identity, set_bits, stepwise_softmax
from permimp.engine.kernels.cut_trees import SplitTrees
from permimp.engine.workload import Array

KINDS = ("HistGradientBoostingClassifier", "HistGradientBoostingRegressor")


def _probabilities(sums: Array) -> Array:
    return np.asarray(expit(sums)) if sums.shape[-1] == 1 else stepwise_softmax(sums, np.exp)


LINKS: dict[str, Any] = {
    **dict.fromkeys(("squared_error", "absolute_error", "quantile"), identity),
    **dict.fromkeys(("poisson", "gamma"), np.exp),
    "log_loss": _probabilities,
}


def row_seconds(model: Any) -> float:
    return float(4e-8 * model.n_iter_ * model.n_trees_per_iteration_)


def read(model: Any, rows: Any) -> Booster | None:
    """None for a loss that is given as an object."""
    if not isinstance(model.loss, str) or model.loss not in LINKS:
        return None
    fitted = internals.histogram_trees(model)
    # The model moves its categorical columns to the front.
    columns = np.arange(model.n_features_in_)
    if model.is_categorical_ is not None:
        columns = np.argsort(~model.is_categorical_, kind="stable")
    table = internals.histogram_rows(model, rows)[:, np.argsort(columns)]

    nodes, sizes = fitted.nodes, np.array(fitted.node_counts)
    owners = np.repeat(np.arange(len(sizes)), sizes)
    leaves = nodes["is_leaf"] > 0
    categories = {
        node: set_bits(fitted.left_categories[owners[node]][nodes["bitset_idx"][node]])
        for node in np.flatnonzero((nodes["is_categorical"] > 0) & ~leaves).tolist()
    }
    trees = SplitTrees(
        sizes=sizes,
        outputs=np.arange(len(sizes)) % len(fitted.start),
        features=columns[nodes["feature_idx"]],
        thresholds=nodes["num_threshold"],
        blanks_go_left=nodes["missing_go_to_left"] > 0,
        lefts=np.where(leaves, -1, nodes["left"].astype(np.intp)),
        rights=nodes["right"],
        values=nodes["value"],
        categories=categories,
    )
    return Booster(trees, table, fitted.start, LINKS[model.loss], labels_from_sums=True)
