"""Results that a release wrote, kept unchanged in tests/formats/, still open and reproduce."""

import runpy
import shutil

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import brier_score_loss
from sklearn.model_selection import train_test_split

from permimp.data.sources.workbooks import sheet_names
from permimp.output import names
from permimp.output.workbook.layout import BASE_SHEETS
from permimp.output.workbook.parameters import FORMAT_VERSION
from permimp.output.workbook.reading import read_results
from permimp.workflow.saved import export, report_saved
from permimp.workflow.settings import options_for
from tests.reference import assert_close, fit_and_shuffle
from tests.samples import ROOT

NOT_OF_METHODS = (
    *BASE_SHEETS,
    "Summary",
    "Stability",
    "Groups",
    "Checks",
    "Columns",
    "Folds",
    "Models",
)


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


@pytest.mark.parametrize("name", [names.WORKBOOK, "classes_results.xlsx"])
def test_the_methods_sheets_are_all_read(name):
    workbook = ROOT / "tests/formats/v2" / name
    assert set(read_results(workbook).further) == set(sheet_names(workbook)) - set(NOT_OF_METHODS)


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_a_tuned_classification_with_its_own_test_set_gives_a_report(tmp_path, lang):
    workbook = shutil.copy(ROOT / "tests/formats/v2/classes_results.xlsx", tmp_path / "saved.xlsx")
    results = report_saved(workbook, {"lang": lang, "format": "md"}).results
    tested = pd.read_excel(workbook, "Predictions", engine="openpyxl")
    expected = brier_score_loss(tested.y_true == "yes", tested["probability yes"])
    assert_close(results.run.baseline_score, expected)
