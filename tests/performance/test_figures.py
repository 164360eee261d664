"""The figures' points, what sharing leaves of them, and the report's words."""

import re
from dataclasses import replace

import numpy as np
import pytest
from sklearn import metrics

from permimp.charts import Scatter
from permimp.methods import METHODS
from permimp.output.workbook.reading import read_results
from permimp.report.document.blocks import Figure, TableBlock, plain
from permimp.workflow.saved import export, report_saved
from tests.performance.samples import close, rare_frame
from tests.report.conftest import HOSTILE, document_of, thesis_text
from tests.report.test_prose import SLIPS
from tests.samples import analyze, make_frame, python

charts = METHODS["performance"].charts


@pytest.fixture(scope="module")
def rare():
    return analyze(rare_frame(), scoring="brier", cv_repeats=1)


def curve(analysis, name, sheet="Curves"):
    return analysis.sheet(sheet).query("curve == @name")


def test_the_curves_enclose_scikit_learns_areas(rare):
    is_case, chance = rare.predictions.y_true == "case", rare.predictions["probability case"]
    roc, precision = curve(rare, "roc"), curve(rare, "precision_recall")
    assert metrics.auc(roc.x, roc.y) == close(metrics.roc_auc_score(is_case, chance))
    area = np.diff([0, *precision.x]) @ precision.y
    assert area == close(metrics.average_precision_score(is_case, chance))
    for threshold, benefit in curve(rare, "decision")[["x", "y"]].to_numpy():
        (_, false), (_, true) = metrics.confusion_matrix(is_case, chance >= threshold)
        assert benefit == close((true - false * threshold / (1 - threshold)) / len(chance))


def test_calibration_groups_are_scikit_learns(rare):
    from sklearn.calibration import calibration_curve

    rows, ours = rare.predictions, curve(rare, "calibration", "GroupedCurves")
    wanted = calibration_curve(
        rows.y_true == "case", rows["probability case"], n_bins=8, strategy="quantile"
    )
    assert close(np.array(wanted)) == ours[["y", "x"]].to_numpy().T


def test_the_panels_follow_the_task(rare):
    def panels(results):
        return {name: len(chart.panels) for name, chart in charts(results).items()}

    assert panels(rare.results) == {"performance": 4, "decision_curve": 1}
    assert panels(analyze(make_frame("binary")).results) == {"performance": 3, "decision_curve": 1}
    assert panels(analyze(make_frame("multiclass")).results) == {"performance": 3}
    assert panels(analyze(make_frame()).results) == {"performance": 2}
    assert panels(replace(rare.results, further={})) == {}


@pytest.mark.parametrize("when", ["run", "export"])
def test_shared_results_draw_groups_and_no_row(tmp_path, when):
    whole = analyze(make_frame())
    shared = analyze(make_frame(), omit_data=True).results
    if when == "export":
        saved = whole.save(tmp_path / "whole", format="none").workbook
        shared = read_results(export(saved, tmp_path / "copy.xlsx", {"omit_data": True}).workbook)
    assert "Curves" not in shared.further
    assert min(point.rows for point in shared.further["GroupedCurves"]) >= 5
    (drawn,) = (it for it in charts(shared)["performance"].panels[0].layers if type(it) is Scatter)
    assert len(drawn.y) == 3
    assert not set(drawn.y) & set(whole.predictions.y_true)


def test_a_saved_workbook_gives_the_same_report_and_its_script_the_same_sheets(tmp_path):
    options = {"scoring": "ap", "positive": "control", "threshold": 0.8, "format": "md"}
    first = analyze(rare_frame(), **options).save(tmp_path / "first")
    again = report_saved(first.workbook, {"out": tmp_path / "again", "format": "md"})
    assert again.reports[0].read_bytes() == first.reports[0].read_bytes()
    assert again.results.further == first.results.further
    done = python("repro_permutation_importance.py", cwd=first.folder)
    assert done.returncode == 0, done.stderr
    (repeated,) = set(first.folder.rglob("*.xlsx")) - {first.workbook}
    assert read_results(repeated).further["Performance"] == first.results.further["Performance"]


def with_key(frame):
    return frame.assign(key=np.arange(len(frame)) // 4)


RUNS = {
    "rare": (rare_frame(), {"scoring": "brier", "cv_repeats": 1}),
    "shared": (rare_frame(), {"omit_data": True, "threshold": 0.99999}),
    "svm": (make_frame("binary"), {"model": "svm", "scoring": "mcc"}),
    "many": (make_frame("multiclass"), {"scoring": "ap"}),
    "many by svm": (make_frame("multiclass"), {"model": "svm", "scoring": "bacc"}),
    "subjects": (with_key(make_frame("binary")), {"subject": "key", "scoring": "log_loss"}),
    "time": (with_key(make_frame()), {"time": "key", "scoring": "mse", "cv_repeats": 1}),
    "tiny": (make_frame(rows=15), {"omit_data": True, "unit": {"y": "MPa"}}),
}


@pytest.mark.parametrize("name", RUNS)
def test_the_report_is_well_made_in_both_languages(name):
    frame, options = RUNS[name]
    results = analyze(frame, **options).results
    for lang in ("en", "zh"):
        document = document_of(results, lang=lang)
        exhibits = [it for it in document.blocks if isinstance(it, TableBlock | Figure)]
        notes = (f"{plain(it.caption)}\n{plain(it.note)}" for it in exhibits)
        text = re.sub(r"\\\w+\S*?}(?:_\w)?", "x", "\n".join([thesis_text(document), *notes]))
        assert not re.findall(f".{{0,12}}(?:{SLIPS[lang]}|None|nan\\b|<verb).{{0,12}}", text)


def test_the_text_gives_the_event_and_the_counts_beside_chance(rare):
    rows = rare.predictions
    caught = np.sum((rows.y_true == "case") & (rows["probability case"] >= 1 / 8))
    text = thesis_text(document_of(rare.results))
    assert "The event was “case”" in text
    assert "40 events in the training set and 10 in the test set" in text
    assert f"identified {caught} of the 10 test events" in text
    assert "12.5% of the whole test set" in text


def test_miscalibration_is_named_only_when_the_interval_shows_it(rare):
    timid = analyze(rare_frame(), param={"C": 0.002}).results
    assert "too moderate" in thesis_text(document_of(timid))
    assert "Both intervals included the ideal value" in thesis_text(document_of(rare.results))


def test_a_class_stays_text():
    frame = rare_frame()
    frame["y"] = frame.y.map({"case": HOSTILE[7], "control": HOSTILE[6]})
    assert f"The event was “{HOSTILE[7]}”" in thesis_text(document_of(analyze(frame).results))
