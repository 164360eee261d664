"""XGBoost, from its saved model. It compares, adds and answers in float32."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from permimp.engine.families.boosters import booster, ubjson
from permimp.engine.internals import guarded
from permimp.engine.kernels.cut_trees import SplitTrees
from permimp.engine.workload import Array

KINDS = ("XGBClassifier", "XGBRegressor", "XGBRFClassifier", "XGBRFRegressor")
PLAIN = ("squarederror", "squaredlogerror", "absoluteerror", "pseudohubererror", "quantileerror")
LINKS: dict[str, Callable[[Array], Array]] = {
    **{f"reg:{name}": booster.identity for name in PLAIN},
    **dict.fromkeys(("count:poisson", "reg:gamma", "reg:tweedie"), booster.c_exp),
    **dict.fromkeys(("binary:logistic", "reg:logistic"), partial(booster.c_sigmoid, largest=88.7)),
    "multi:softprob": booster.stepwise_softmax,
}


def row_seconds(model: Any) -> float:
    n_classes = getattr(model, "n_classes_", 1)
    rounds = model.get_booster().num_boosted_rounds() * (model.num_parallel_tree or 1)
    return float(3e-7 + 1e-8 * rounds * (n_classes if n_classes > 2 else 1))


@guarded
def read(model: Any, rows: Any) -> booster.Booster | None:
    """None for linear and dropout boosters, leaves that hold vectors, and other objectives."""
    learner = ubjson.parse(bytes(model.get_booster().save_raw("ubj")))[0]["learner"]
    link = LINKS.get(learner["objective"]["name"])
    if link is None or learner["gradient_booster"]["name"] != "gbtree":
        return None
    saved = learner["gradient_booster"]["model"]
    # Like `predict`, stop at the best iteration.
    rounds = int(learner["attributes"].get("best_iteration", -2)) + 1
    trees = saved["trees"][: saved["iteration_indptr"][rounds]]
    if not trees or any(int(tree["tree_param"]["size_leaf_vector"]) > 1 for tree in trees):
        return None

    categories = []
    for column in booster.categorical_columns(rows):
        categories.append(_categories(saved["cats"]["enc"][column]))
        if not rows.dtypes.iloc[column].categories.isin(categories[-1]).all():
            return None
    with np.errstate(over="ignore"):
        table = booster.as_numbers(rows, categories).astype(np.float32)
    if np.isinf(table).any() or model.missing is None:
        return None
    table[table == np.float32(model.missing)] = np.nan
    if hasattr(rows, "toarray"):
        table[table == 0] = np.nan  # What a sparse matrix leaves out is blank.

    # No round lies in this range, so the sums are those before the first tree.
    start = model.predict(rows[:1], output_margin=True, iteration_range=(1, 1)).ravel()
    if len(start) == 2:
        return None
    split_trees = _trees(trees, saved["tree_info"][: len(trees)])
    return booster.Booster(split_trees, table.astype(np.float64), start, link)


def _categories(saved: dict[str, Any]) -> list[Any]:
    if "offsets" not in saved:
        return list(saved["values"].tolist())
    names = saved["values"].tobytes()
    return [names[a:b].decode("utf-8", "replace") for a, b in pairwise(saved["offsets"].tolist())]


def _trees(trees: list[dict[str, Any]], outputs: list[int]) -> SplitTrees:
    def joined(key: str, kind: type) -> Array:
        return np.concatenate([tree[key] for tree in trees], dtype=kind)

    sizes = np.array([len(tree["left_children"]) for tree in trees])
    categories = {
        int(root + node): tree["categories"][first : first + size]
        for root, tree in zip(np.cumsum(sizes) - sizes, trees, strict=True)
        if len(tree["categories_nodes"])
        for node, first, size in zip(
            *(tree[f"categories_{key}"] for key in ("nodes", "segments", "sizes")), strict=True
        )
    }
    conditions = joined("split_conditions", np.float64)
    return SplitTrees(
        sizes=sizes,
        outputs=np.array(outputs),
        features=joined("split_indices", np.intp),
        thresholds=np.nextafter(conditions, -np.inf),  # XGBoost asks for "less than".
        blanks_go_left=joined("default_left", np.intp) > 0,
        lefts=joined("left_children", np.intp),
        rights=joined("right_children", np.intp),
        values=conditions,
        categories=categories,
        categories_go_left=False,
    )
