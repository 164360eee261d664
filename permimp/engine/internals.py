"""Every read of scikit-learn's private attributes and classes.

scikit-learn may change these in any release. Each function here then raises `InternalsChanged`,
and the engine leaves the predicting to the model. A change of meaning under the same name is for
`spot_check` to find.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Any, ParamSpec, TypeVar

import numpy as np

from permimp.engine.workload import Array, Floats, dense

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_NODE_FIELDS = {"left_child", "right_child", "feature", "threshold"}
_HISTOGRAM_FIELDS = ("value", "feature_idx", "num_threshold", "missing_go_to_left", "left", "right")
_HISTOGRAM_FLAGS = ("is_leaf", "is_categorical", "bitset_idx")


class InternalsChanged(Exception):
    """A library does not hold something where, or in the form in which, it used to."""


def guarded(read: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Make a function that reads a library's inner form raise `InternalsChanged`."""

    @wraps(read)
    def checked(*arguments: Arguments.args, **options: Arguments.kwargs) -> Result:
        try:
            return read(*arguments, **options)
        except (AttributeError, LookupError, TypeError) as error:
            raise InternalsChanged(str(error)) from error

    return checked


@dataclass(frozen=True)
class FittedTrees:
    trees: list[Any]
    """scikit-learn's `Tree` objects, for `tree_arrays` and `add_leaf_values`."""
    node_counts: list[int]
    n_values: int
    """In each leaf: one per class in a classification tree, and otherwise one."""


@guarded
def fitted_trees(estimators: Any) -> FittedTrees:
    """The trees inside a sequence of decision tree estimators."""
    trees = [estimator.tree_ for estimator in estimators]
    return FittedTrees(trees, [tree.node_count for tree in trees], trees[0].max_n_classes)


@guarded
def tree_arrays(tree: Any) -> tuple[Array, Floats]:
    """A record for each node, and the nodes' values as (nodes, values). Neither is a copy."""
    state = tree.__getstate__()
    if missing := _NODE_FIELDS.difference(state["nodes"].dtype.names):
        raise InternalsChanged(f"A tree's nodes lack {missing}.")
    return state["nodes"], state["values"][:, 0]


@guarded
def add_leaf_values(trees: list[Any], rows: Array, sums: Floats) -> None:
    """Add the leaves that float32 rows reach to `sums`, shape (rows, values), in tree order."""
    for tree in trees:
        sums += tree.predict(rows)


@guarded
def boosting_sums(model: Any, rows: Array) -> tuple[Floats, Floats]:
    """The sums before the first tree, shape (outputs,), and after the last, (rows, outputs)."""
    return model._raw_predict_init(rows[:1])[0], model._raw_predict(rows)


@dataclass(frozen=True)
class HistogramTrees:
    nodes: dict[str, Array]
    """Each field for all the nodes, tree after tree."""
    node_counts: list[int]
    left_categories: list[Array]
    """For each tree, the bits of the categories that go left, shape (categorical splits, 8)."""
    start: Floats


@guarded
def histogram_trees(model: Any) -> HistogramTrees:
    """The trees of a HistGradientBoosting model, stage by stage and class by class."""
    trees = [tree for stage in model._predictors for tree in stage]
    kind, fields = trees[0].nodes.dtype, _HISTOGRAM_FIELDS + _HISTOGRAM_FLAGS
    if missing := set(fields).difference(kind.names):
        raise InternalsChanged(f"A tree's nodes lack {missing}.")
    nodes = np.frombuffer(b"".join(tree.nodes.tobytes() for tree in trees), kind)
    return HistogramTrees(
        {name: np.array(nodes[name]) for name in fields},
        [len(tree.nodes) for tree in trees],
        [tree.raw_left_cat_bitsets for tree in trees],
        np.array(model._baseline_prediction).ravel(),
    )


@guarded
def histogram_rows(model: Any, rows: Any) -> Floats:
    """The rows as its trees are given them: the categorical columns coded, and first."""
    return np.asarray(model._preprocess_X(rows, reset=False))


@dataclass(frozen=True)
class FittedNeighbours:
    rows: Any
    """The training rows, dense or sparse."""
    targets: Array
    """Values, or positions in `classes_`."""
    query_tree: Callable[..., Any] | None
    """Takes rows, k and whether to give distances. None if the model compares all rows."""


@guarded
def fitted_neighbours(model: Any) -> FittedNeighbours:
    query_tree = None if model._fit_method == "brute" else model._tree.query
    return FittedNeighbours(model._fit_X, model._y, query_tree)


@dataclass(frozen=True)
class LibsvmSolution:
    """With libsvm's own signs, which the public attributes flip for two classes."""

    coefficients: Floats
    """Shape (support vectors, classes - 1), and one column for a regression."""
    intercepts: Floats
    """One per pair of classes."""
    gamma: float


@guarded
def libsvm_solution(machine: Any) -> LibsvmSolution:
    return LibsvmSolution(dense(machine._dual_coef_).T, machine._intercept_, machine._gamma)


@guarded
def calibrated_estimator(model: Any) -> Any:
    """The fitted estimator in a `CalibratedClassifierCV` that has only one."""
    return model.calibrated_classifiers_[0].estimator


@guarded
def calibration_sigmoids(model: Any) -> list[tuple[float, float]]:
    """Each (a, b) of 1 / (1 + exp(a * decision + b)). Empty for other kinds of calibration."""
    calibrated = model.calibrated_classifiers_[0]
    if calibrated.method != "sigmoid":
        return []
    return [(calibrator.a_, calibrator.b_) for calibrator in calibrated.calibrators]


@guarded
def one_hot_widths(encoder: Any) -> list[int]:
    """How many columns a `OneHotEncoder` makes of each of its own."""
    return list(encoder._n_features_outs)


@guarded
def part_inputs(transformer: Any, name: str) -> list[int]:
    """The positions of the columns that one part of a `ColumnTransformer` is given."""
    return list(transformer._transformer_to_input_indices[name])
