"""Compile the kernels ahead of the first analysis."""

from importlib import import_module

import numpy as np

from permimp.engine.importance import block_importances
from permimp.engine.workload import Tile


def compile_kernels() -> None:
    """Fill numba's cache by running each kernel on a toy table."""
    from sklearn.neighbors import KNeighborsClassifier
    from sklearn.tree import DecisionTreeClassifier

    from permimp.engine.internals import fitted_trees
    from permimp.engine.kernels import exponential, flat_trees, network_kernel, tree_kernel

    X, y = np.arange(16.0).reshape(8, 2), np.arange(8) % 2
    tree = DecisionTreeClassifier()
    import_module(f"{__package__}.kernels.neighbour_kernel")
    # A loaded kernel serves jobs of any size.
    for model in (tree, KNeighborsClassifier()):
        block_importances(
            model.fit(X, y), X, y, blocks=[[0]], scoring="accuracy", n_repeats=1, random_state=0
        )

    tile, members = Tile(slice(0, 1), slice(0, 1), np.zeros((1, 1), np.intp)), np.ones((1, 2), bool)
    network = network_kernel.pack([np.eye(2)] * 2, [np.zeros(2)] * 2)
    network_kernel.output_sums(network, X, X[:1], [np.arange(2)], tile)
    for precision in (np.float32, np.float64):
        exponential.exponentiate(np.zeros(1, precision))
    # XGBoost's sums are float32.
    flat = flat_trees.flatten(fitted_trees([tree]), [0], 1.0)
    flat = flat_trees.FlatTrees(*flat[:-1], np.zeros(len(flat.values), np.float32))
    tree_kernel.leaf_sums(flat, X.astype(np.float32), members, tile, np.zeros(2, np.float32), 1.0)
