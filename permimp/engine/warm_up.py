"""Compile the kernels ahead of the first analysis."""

from importlib import import_module

import numpy as np

from permimp.engine.importance import block_importances


def compile_kernels() -> None:
    """Fill numba's cache by running each kernel on a toy table."""
    from sklearn.neighbors import KNeighborsClassifier
    from sklearn.tree import DecisionTreeClassifier

    X, y = np.arange(16.0).reshape(8, 2), np.arange(8) % 2
    for module, model in (
        ("tree_kernel", DecisionTreeClassifier()),
        ("neighbour_kernel", KNeighborsClassifier()),
    ):
        import_module(f"{__package__}.kernels.{module}")  # A loaded kernel serves jobs of any size.
        block_importances(
            model.fit(X, y), X, y, blocks=[[0]], scoring="accuracy", n_repeats=1, random_state=0
        )
