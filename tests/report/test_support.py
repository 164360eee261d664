"""Text, table and figure agree on which importances the folds support."""

from dataclasses import replace

import numpy as np

import permimp
from permimp.analysis.conclusions import find
from permimp.charts import Dots
from permimp.output.charts.figures import charts_of
from tests.report.conftest import signal, tables_of


def test_in_time_order_only_what_is_positive_beyond_rounding_is_marked():
    frame = signal([3, 2, 1]).assign(t=np.arange(160))
    options = {"model": "linear", "repeats": 3, "time": "t", "also": "drop_column", "lang": "en"}
    results = permimp.analyze(frame, target="y", **options).results
    first, second, third = results.stability
    stability = (first, replace(second, low=1e-16), replace(third, low=-0.01))
    results = replace(results, stability=stability)
    expected = [True, False, False]
    assert [it.supported for it in find(results).ranking] == expected
    assert [row[1].endswith("*") for row in tables_of(results)["added"].rows] == expected
    for name in ("intervals", "added_importance"):
        layers = charts_of(results)[name].panels[0].layers
        assert next(it for it in layers if isinstance(it, Dots)).filled == expected
