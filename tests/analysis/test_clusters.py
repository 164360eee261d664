import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform
from scipy.stats.contingency import association

from permimp.analysis import clusters
from permimp.output.charts.figures import draw_figures
from tests.samples import analyze

RNG = np.random.default_rng(6)
ROWS = 300
KIND = RNG.integers(3, size=ROWS)
OTHER, NOISE = RNG.normal(size=(2, ROWS))


def members(analysis):
    return {group.members: group.origin for group in analysis.results.groups}


@pytest.mark.parametrize("pairs_per_block", [50, 10**6])
def test_clusters_are_scipys_however_many_pairs_are_held(monkeypatch, pairs_per_block):
    monkeypatch.setattr(clusters, "_PAIRS_PER_BLOCK", pairs_per_block)
    X = RNG.normal(size=(80, 6))[:, RNG.integers(6, size=40)] + 0.45 * RNG.normal(size=(80, 40))
    distances = squareform(1 - pd.DataFrame(X).corr("spearman").abs().to_numpy(), checks=False)
    labels = fcluster(linkage(distances, "complete"), 0.2, "distance")
    expected = [tuple(np.flatnonzero(labels == it)) for it in set(labels)]
    found = clusters.correlated_clusters(X, [False] * 40)
    assert [cluster.members for cluster in found] == sorted(it for it in expected if len(it) > 1)


def test_two_categories_are_as_strong_as_cramers_v():
    twin = np.where(RNG.random(ROWS) < 0.1, RNG.integers(3, size=ROWS), KIND)
    (cluster,) = clusters.correlated_clusters(np.c_[KIND, twin].astype(float), [True, True])
    # The correction for chance is small with so many rows.
    assert cluster.rho == pytest.approx(association(pd.crosstab(KIND, twin)), abs=0.002)


def test_categories_with_many_levels_are_not_alike_by_chance():
    X = np.c_[RNG.integers(25, size=(40, 2)), OTHER[:40]]
    assert clusters.correlated_clusters(X, [True, True, False]) == []


def test_twin_categories_are_a_group_in_the_conclusion_console_and_figure():
    frame = pd.DataFrame({"kind": np.array(list("pqr"))[KIND], "code": KIND, "other": OTHER})
    frame = frame.assign(flag=np.where(KIND == 2, "y", "n"), y=3 * KIND + OTHER + NOISE)
    analysis = analyze(frame, cv_repeats=1)
    assert members(analysis) == {("kind", "code", "flag"): "cluster"}
    assert "Shuffling the correlated features kind, code, and flag together" in analysis.summary()
    assert "kind + code + flag" in repr(analysis)
    picture = draw_figures(analysis.results)["intervals"]
    assert (picture.shown, picture.groups) == (4, 1)


@pytest.mark.parametrize("drop_first", [False, True])
@pytest.mark.parametrize("dtype", [int, bool])
def test_ready_made_dummies_are_a_group(drop_first, dtype):
    level = RNG.integers(5, size=ROWS)
    dummies = pd.get_dummies(level, prefix="soil", drop_first=drop_first, dtype=dtype)
    flags = {"rare": np.arange(ROWS) % 97 == 0, "male": RNG.integers(2, size=ROWS)}
    frame = dummies.assign(other=OTHER, **flags, y=level % 2 + NOISE)
    assert members(analyze(frame)) == {tuple(dummies.columns): "dummies"}


def test_memory_grows_with_the_width_not_with_its_square():
    X = RNG.normal(size=(40, 6000))
    tracemalloc.start()
    clusters.correlated_clusters(X, [False] * 6000)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 6000**2 * 8 / 3
