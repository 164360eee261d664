"""Results that a release wrote, kept unchanged in tests/formats/, still open and reproduce."""

import runpy
import shutil

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import train_test_split

from permimp.data.sources.workbooks import sheet_names
from permimp.output import names
from permimp.output.workbook.parameters import FORMAT_VERSION
from permimp.output.workbook.reading import read_results
from permimp.workflow.saved import export, report_saved
from permimp.workflow.settings import options_for
from tests.reference import assert_close, fit_and_shuffle
from tests.samples import ROOT


@pytest.fixture(params=range(1, FORMAT_VERSION + 1))
def released(request, tmp_path):
    return shutil.copytree(ROOT / f"tests/formats/v{request.param}", tmp_path / "released")


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_the_workbook_opens_whole(released, lang):
    workbook = released / names.WORKBOOK
    results = report_saved(workbook, {"lang": lang}).results
    data = pd.read_excel(workbook, "ProcessedData", engine="openpyxl")
    X, y = data.drop(columns="y"), data.y.to_numpy()
    train, test = train_test_split(np.arange(len(y)), test_size=0.2, random_state=42)
    expected = fit_and_shuffle(X, y, train, test, "linear", "r2")[1].importances_mean
    means = {row.feature: row.mean for row in results.importance}
    assert_close([means[name] for name in X.columns], expected)
    assert all(
        [results.stability, results.groups, results.checks, results.models, results.run.notes]
    )
    exported = export(workbook, released / "copy.xlsx", {}).workbook
    assert set(sheet_names(exported)) == {*sheet_names(workbook), "Summary"}


def test_the_setup_sheet_gives_its_choices(released):
    options = options_for(released / "data.xlsx", {})
    assert (options.target, options.model, options.repeats) == ("y", "linear", 5)
    assert (options.group, options.label) == ({"pair": ("x2", "x3")}, {"x1": "剂量"})
    assert (options.exclude, options.missing, options.compare) == (("ID",), "drop", True)


def test_the_script_reproduces(released):
    with pytest.raises(SystemExit, match=r"^0$"):
        runpy.run_path(str(released / names.REPRO_SCRIPT), run_name="__main__")
    if "format_version" not in (released / names.REPRO_SCRIPT).read_text(encoding="utf-8"):
        # Its `compare: True` means the five families of its own day.
        assert len(read_results(released / names.REPRO_WORKBOOK).models) == 5
