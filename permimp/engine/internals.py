"""Every read of scikit-learn's private attributes and classes.

scikit-learn may change these in any release. Each function here then raises `InternalsChanged`,
and the engine leaves the predicting to the model. A change of meaning under the same name is for
`spot_check` to find.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from permimp.engine.workload import Array, Floats, dense

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_NODE_FIELDS = {"left_child", "right_child", "feature", "threshold"}


class InternalsChanged(Exception):
    """scikit-learn does not hold something where, or in the form in which, it used to."""


def _private(read: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    @wraps(read)
    def guarded(*arguments: Arguments.args, **options: Arguments.kwargs) -> Result:
        try:
            return read(*arguments, **options)
        except (AttributeError, LookupError, TypeError) as error:
            raise InternalsChanged(str(error)) from error

    return guarded


@dataclass(frozen=True)
class FittedTrees:
    trees: list[Any]
    """scikit-learn's `Tree` objects, for `tree_arrays` and `add_leaf_values`."""
    node_counts: list[int]
    n_values: int
    """In each leaf: one per class in a classification tree, and otherwise one."""


@_private
def fitted_trees(estimators: Any) -> FittedTrees:
    """The trees inside a sequence of decision tree estimators."""
    trees = [estimator.tree_ for estimator in estimators]
    return FittedTrees(trees, [tree.node_count for tree in trees], trees[0].max_n_classes)


@_private
def tree_arrays(tree: Any) -> tuple[Array, Floats]:
    """A record for each node, and the nodes' values as (nodes, values). Neither is a copy."""
    state = tree.__getstate__()
    if missing := _NODE_FIELDS.difference(state["nodes"].dtype.names):
        raise InternalsChanged(f"A tree's nodes lack {missing}.")
    return state["nodes"], state["values"][:, 0]


@_private
def add_leaf_values(trees: list[Any], rows: Array, sums: Floats) -> None:
    """Add the leaves that float32 rows reach to `sums`, shape (rows, values), in tree order."""
    for tree in trees:
        sums += tree.predict(rows)


@_private
def boosting_sums(model: Any, rows: Array) -> tuple[Floats, Floats]:
    """The sums before the first tree, shape (outputs,), and after the last, (rows, outputs)."""
    return model._raw_predict_init(rows[:1])[0], model._raw_predict(rows)


@dataclass(frozen=True)
class FittedNeighbours:
    rows: Any
    """The training rows, dense or sparse."""
    targets: Array
    """Values, or positions in `classes_`."""
    query_tree: Callable[..., Any] | None
    """Takes rows, k and whether to give distances. None if the model compares all rows."""


@_private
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


@_private
def libsvm_solution(machine: Any) -> LibsvmSolution:
    return LibsvmSolution(dense(machine._dual_coef_).T, machine._intercept_, machine._gamma)


@_private
def calibrated_estimator(model: Any) -> Any:
    """The fitted estimator in a `CalibratedClassifierCV` that has only one."""
    return model.calibrated_classifiers_[0].estimator


@_private
def calibration_sigmoids(model: Any) -> list[tuple[float, float]]:
    """Each (a, b) of 1 / (1 + exp(a * decision + b)). Empty for other kinds of calibration."""
    calibrated = model.calibrated_classifiers_[0]
    if calibrated.method != "sigmoid":
        return []
    return [(calibrator.a_, calibrator.b_) for calibrator in calibrated.calibrators]


@_private
def one_hot_widths(encoder: Any) -> list[int]:
    """How many columns a `OneHotEncoder` makes of each of its own."""
    return list(encoder._n_features_outs)


@_private
def part_inputs(transformer: Any, name: str) -> list[int]:
    """The positions of the columns that one part of a `ColumnTransformer` is given."""
    return list(transformer._transformer_to_input_indices[name])
