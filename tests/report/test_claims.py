"""No sentence says more than its table, or other than it."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import binomtest

import permimp
from permimp.output.charts.figures import charts_of
from permimp.report.document.blocks import Figure, Heading, plain
from tests.report.conftest import analyse, document_of, signal, tables_of, thesis_text


def whole_run(frame, **options):
    quick = {"target": "y", "model": "linear", "repeats": 3, "cv_repeats": 1, "lang": "en"}
    return permimp.analyze(frame, **quick | options).results


@pytest.fixture(scope="module")
def rare():
    """One feature matters, and the test set has eight events in 100 rows."""
    frame = signal([1, 0, 0], rows=400, noise=0.8)
    frame["centre"] = np.where(frame.index < 300, "A", "B")
    frame["y"] = np.where(frame.groupby("centre").y.rank(pct=True) > 0.92, "yes", "no")
    return whole_run(frame, test_where="centre=B")


def test_a_leader_is_called_largest_only_among_those_that_met_the_criterion(classification):
    first, second, third, *rest = classification.stability
    unsteady = replace(third, mean=2 * first.mean, low=-1, adjusted_p=0.3)
    results = replace(classification, stability=(unsteady, first, second, *rest))
    assert "Of the two, the larger estimate was that of x1" in thesis_text(document_of(results))


def test_a_group_above_the_score_is_explained_once():
    results = analyse(signal([1, 1, 1, 1, 0]), group={"A": ["x1", "x2", "x3", "x4"], "B": ["x5"]})
    assert results.stability[0].mean < results.run.cv_score.mean < results.groups[0].stability.mean
    text = thesis_text(document_of(results))
    assert text.count("can exceed the score itself") == 1


def test_mcc_is_not_said_to_have_no_lower_bound(classification):
    first, *rest = classification.stability
    run = replace(classification.run, scoring="matthews_corrcoef")
    results = replace(classification, run=run, stability=(replace(first, mean=1.2), *rest))
    assert "because MCC can fall below zero" in thesis_text(document_of(results))


def test_one_leader_is_no_ranking_that_held(rare):
    text = thesis_text(document_of(rare))
    assert "In the separate test set, x1 kept a positive importance." in text
    assert "ranking" not in text


def test_few_events_are_a_limitation_and_a_low_accuracy_is_called_low(rare):
    text = thesis_text(document_of(rare))
    assert "The test set held only eight events" in text
    assert "was lower than that of always predicting the most frequent class (0.920)" in text


def test_classes_that_ignore_the_threshold_say_so(rare, lang):
    tables = tables_of(rare, lang=lang)
    assert all("0.080" in plain(tables[name].note) for name in ("metrics", "predictions"))
    by_accuracy = replace(rare, run=replace(rare.run, scoring="accuracy"))
    said = {"en": "more probable class", "zh": "概率较大的类别"}[lang]
    assert said in thesis_text(document_of(by_accuracy, lang=lang))
    assert said not in thesis_text(document_of(rare, lang=lang))


def test_the_calibration_points_have_wilsons_intervals_unless_rows_are_related(rare):
    def whiskers(results):
        return [it.y for it in charts_of(results)["performance"].panels[2].layers[2:]]

    points = [it for it in rare.further["GroupedCurves"] if it.curve == "calibration"]
    expected = [
        binomtest(round(it.y * it.rows), it.rows).proportion_ci(method="wilson") for it in points
    ]
    np.testing.assert_allclose(whiskers(rare), expected, atol=1e-12)
    assert whiskers(replace(rare, run=replace(rare.run, subject="centre"))) == []


def test_curves_of_no_important_feature_are_only_looked_up(rare):
    stability = tuple(replace(it, adjusted_p=0.2) for it in rare.stability)
    blocks = document_of(replace(rare, stability=stability)).blocks
    order = [
        plain(it.text) if isinstance(it, Heading) else it.label.anchor
        for it in blocks
        if isinstance(it, Heading | Figure)
    ]
    assert order.index("effects") > order.index("Appendix")


def test_imputation_is_described_as_it_was_done():
    frame = signal([2, 1])
    frame.loc[:2, ["x1", "x2"]] = np.nan
    text = thesis_text(document_of(analyse(frame, missing="impute", cv_repeats=0)))
    assert "six values of x1 and x2 were missing" in text
    assert "most frequent" not in text


def test_a_measurement_with_whole_extremes_is_not_printed_as_a_count():
    frame = signal([2, 1], rows=61).assign(x2=[1, 5, 9, *[2.37, 7.41] * 29])
    row = tables_of(analyse(frame, cv_repeats=0))["numeric"].rows[2]
    assert row[4:] == ("1.00", "5.00", "9.00")


def test_the_summary_names_the_group_that_is_ahead():
    results = analyse(signal([3, 3, 1, 1]), group={"A": ["x1", "x2"], "B": ["x3", "x4"]})
    assert "relied on “A” more than on any other group" in thesis_text(document_of(results))
