"""When numba is loaded, and where its code is kept."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from permimp.engine.kernels import loading

SMALL_JOB = """
import sys
import numpy as np
from sklearn.ensemble import RandomForestRegressor
from permimp.engine.dropin import permutation_importance
X = np.random.default_rng(0).normal(size=(100, 8))
model = RandomForestRegressor(20).fit(X, X[:, 0])
before = set(sys.modules)
permutation_importance(model, X, X[:, 0], n_repeats=30)
print([name for name in set(sys.modules) - before if name.startswith(("numba", "sklearn"))])
"""

NOWHERE_TO_WRITE = """
import numba.core.caching
def refuse(self):
    raise PermissionError
numba.core.caching._CacheLocator.ensure_cache_path = refuse
import numpy as np
from sklearn.tree import DecisionTreeRegressor
from permimp.engine.internals import fitted_trees
from permimp.engine.kernels import flat_trees
fitted = fitted_trees([DecisionTreeRegressor().fit([[0], [1]], [3, 4])])
print(flat_trees.flatten(fitted, [0], 2.0).values[:2].tolist())
"""


def run(script):
    root = Path(loading.__file__).parents[3]
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=root, capture_output=True, encoding="utf-8", check=True
    )
    return done.stdout.strip()


def test_a_small_job_imports_nothing_heavy():
    assert run(SMALL_JOB) == "[]"


def test_kernels_work_without_a_cache_folder():
    assert run(NOWHERE_TO_WRITE) == "[6.0, 8.0]"


def test_warming_up_compiles_all_that_later_calls_need(use_kernels):
    from permimp.engine.kernels import (
        exponential,
        flat_trees,
        neighbour_kernel,
        network_kernel,
        tree_kernel,
    )
    from permimp.engine.warm_up import compile_kernels
    from tests.engine.reference import make_case, make_model, measure

    compile_kernels()
    kernels = [flat_trees._append, tree_kernel._walk, neighbour_kernel._search_rows]
    kernels += [network_kernel._forward, exponential.exponentiate]
    assert [len(kernel.signatures) for kernel in kernels] == [1, 2, 1, 1, 2]
    if os.access(Path(loading.__file__).parent, os.W_OK):
        assert loading._is_cached("tree_kernel")
        assert loading._is_cached("neighbour_kernel")

    use_kernels(True)
    for family in ("forest", "boosting", "knn", "histogram", "mlp"):
        for scoring in ("r2", "roc_auc_ovr"):
            model = make_model(family, scoring)
            X, y, blocks = make_case(model, "categorical", scoring)
            measure(model, X.copy("F"), y, blocks, scoring)
    assert [len(kernel.signatures) for kernel in kernels] == [1, 2, 1, 1, 2]


@pytest.fixture
def unloaded(monkeypatch):
    for module in ("lanes", "tree_kernel"):
        monkeypatch.delitem(sys.modules, f"permimp.engine.kernels.{module}", raising=False)
    monkeypatch.setattr(loading, "_seconds_without", {"tree_kernel": 0.0})


@pytest.mark.usefixtures("unloaded")
@pytest.mark.parametrize(
    ("cached", "seconds", "calls", "loads"),
    [(True, 0.1, 1, False), (True, 0.1, 16, True), (False, 0.1, 16, False), (False, 9, 1, True)],
)
def test_the_kernel_is_loaded_when_it_pays(monkeypatch, cached, seconds, calls, loads):
    monkeypatch.setattr(loading, "_is_cached", lambda _: cached)
    assert loading.worth_loading("tree_kernel", seconds, calls) is loads


@pytest.mark.usefixtures("unloaded")
def test_many_small_calls_end_up_with_the_kernel():
    answers = [loading.worth_loading("tree_kernel", 0.1, 1) for _ in range(100)]
    assert (answers[0], answers[-1]) == (False, True)
