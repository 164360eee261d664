"""LightGBM, from the text in which it saves a model. The text keeps every digit."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from permimp.engine.families.boosters import booster
from permimp.engine.kernels.cut_trees import SplitTrees
from permimp.engine.workload import Array, Floats

KINDS = ("LGBMClassifier", "LGBMRegressor")
PLAIN = ("regression", "regression_l1", "huber", "fair", "quantile", "mape")
LINKS: dict[str, Callable[[Array], Array]] = {
    **dict.fromkeys(PLAIN, booster.identity),
    **dict.fromkeys(("poisson", "gamma", "tweedie"), booster.c_exp),
}
ZERO = float(np.float32(1e-35))
"""LightGBM reads anything as small as this as zero."""
# The bits of a split's `decision_type`.
CATEGORICAL, DEFAULT_LEFT, ZERO_IS_BLANK, NAN_IS_BLANK = 1, 2, 4, 8


def row_seconds(model: Any) -> float:
    return float(5e-8 * model.booster_.num_trees())


def read(model: Any, rows: Any) -> booster.Booster | None:
    """None for forests, linear leaves, other objectives and predictions that stop early."""
    # Like `predict`, this stops at the best iteration.
    text = model.booster_.model_to_string().partition("\nend of trees")[0]
    link = _link("".join(_lines(text, "objective")))
    unusual = "\naverage_output\n" in text or "\nis_linear=1" in text
    if link is None or unusual or model.get_params().get("pred_early_stop"):
        return None
    categories = model.booster_.pandas_categorical or []
    if hasattr(rows, "iloc") and len(booster.categorical_columns(rows)) != len(categories):
        return None
    if not hasattr(rows, "iloc") and rows.dtype != np.float64:
        rows = rows.astype(np.float32)
    table = booster.as_numbers(rows, categories)
    table[np.abs(table) <= ZERO] = 0

    n_outputs = int(_lines(text, "num_tree_per_iteration")[0])
    trees, zero_is_blank = _trees(text, n_outputs)
    table[(table == 0) & np.isin(np.arange(table.shape[1]), zero_is_blank)] = np.nan
    return booster.Booster(trees, table, np.zeros(n_outputs), link)


def _link(objective: str) -> Callable[[Array], Array] | None:
    if objective.startswith("binary sigmoid:"):
        return partial(booster.c_sigmoid, slope=float(objective.partition(":")[2]))
    if objective.startswith("multiclass num_class:") and not objective.endswith(":2"):
        return booster.stepwise_softmax
    return LINKS.get(objective)


def _lines(text: str, key: str) -> list[str]:
    return re.findall(f"\n{key}=(.*)", text)


def _numbers(text: str, key: str, kind: type = np.intp) -> Array:
    """A key's numbers in all the trees."""
    return np.fromstring(" ".join(_lines(text, key)).strip(), kind, sep=" ")


def _trees(text: str, n_outputs: int) -> tuple[SplitTrees, Array]:
    """The trees, each with its splits before its leaves, and the columns whose zeros are blanks."""
    n_leaves = _numbers(text, "num_leaves")
    sizes = 2 * n_leaves - 1
    splits = np.repeat(np.tile([True, False], len(sizes)), np.c_[n_leaves - 1, n_leaves].ravel())

    def per_node(values: Array, where: Array = splits) -> Array:
        filled = np.full(len(splits), -1, values.dtype)
        filled[where] = values
        return filled

    def children(key: str) -> Array:
        """A leaf is written as the complement of its number."""
        codes = _numbers(text, key)
        return per_node(np.where(codes < 0, ~codes + np.repeat(n_leaves - 1, n_leaves - 1), codes))

    features, kinds = _numbers(text, "split_feature"), _numbers(text, "decision_type")
    thresholds = _numbers(text, "threshold", np.float64)
    categorical = kinds & CATEGORICAL > 0
    # A split that knows no blanks reads them as zero.
    knows_blanks = kinds & (ZERO_IS_BLANK | NAN_IS_BLANK) > 0
    left = np.where(knows_blanks, kinds & DEFAULT_LEFT > 0, thresholds >= 0) & ~categorical
    sets = _category_sets(text, thresholds[categorical])
    trees = SplitTrees(
        sizes=sizes,
        outputs=np.arange(len(sizes)) % n_outputs,
        features=per_node(features),
        thresholds=per_node(thresholds),
        blanks_go_left=per_node(left),
        lefts=children("left_child"),
        rights=children("right_child"),
        values=per_node(_numbers(text, "leaf_value", np.float64), ~splits),
        categories=dict(zip(np.flatnonzero(splits)[categorical].tolist(), sets, strict=True)),
    )
    return trees, features[(kinds & ZERO_IS_BLANK > 0) & ~categorical]


def _category_sets(text: str, numbers: Floats) -> list[Array]:
    """The left side of each categorical split, whose threshold numbers a set within its tree."""
    sets: list[Array] = []
    for bounds, bits in zip(
        _lines(text, "cat_boundaries"), _lines(text, "cat_threshold"), strict=True
    ):
        words = np.split(np.array(bits.split(), np.int64), np.array(bounds.split()[1:-1], np.intp))
        own = numbers[len(sets) : len(sets) + len(words)]
        sets += [booster.set_bits(words[int(number)]) for number in own]
    return sets
