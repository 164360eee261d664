"""VIF equals its closed form, and a feature that others predict is never read as irrelevant."""

import math

import numpy as np
import openpyxl
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import LinearRegression

from permimp.output.workbook.reading import read_results
from tests.samples import analyze, codes, make_frame

GENERATOR = np.random.default_rng(0)
PARTS = pd.DataFrame(GENERATOR.normal(size=(200, 5)), columns=["a", "b", "c", "d", "other"])
# No pair correlates by more than about 0.5, yet each of five follows from the other four.
SUMMED = PARTS.assign(
    mix=PARTS[list("abcd")].sum(axis=1) + 0.1 * GENERATOR.normal(size=200),
    y=PARTS.a + 2 * PARTS.other + GENERATOR.normal(size=200),
)


def vif_by_regression(X, name):
    others = X.drop(columns=name)
    return 1 / (1 - LinearRegression().fit(others, X[name]).score(others, X[name]))


def vifs(analysis):
    return {it.feature: it.vif for it in analysis.results.further["Dependence"]}


def test_vif_is_that_of_the_regression_on_the_others_with_blanks_filled():
    frame = SUMMED.copy()
    frame.loc[::20, "b"] = np.nan
    X = frame.drop(columns="y").fillna(frame.median())
    wanted = {name: vif_by_regression(X, name) for name in X}
    assert vifs(analyze(frame, missing="impute")) == pytest.approx(wanted, rel=1e-9)


def test_a_category_has_the_generalised_vif_per_degree_of_freedom():
    frame = make_frame()
    frame["band"] = pd.qcut(frame.x3 + frame.x1, 4, labels=list("pqrs")).astype(str)
    X = pd.get_dummies(frame.drop(columns="y"), drop_first=True, dtype=float)
    own, rest, whole = (np.linalg.det(it.corr()) for it in (X.iloc[:, 4:], X.iloc[:, :4], X))
    found = vifs(analyze(frame))
    assert found["band"] == pytest.approx((own * rest / whole) ** (1 / 3), rel=1e-9)
    assert found["x3"] == pytest.approx(vif_by_regression(X, "x3"), rel=1e-9)


def test_an_exact_sum_is_infinite_and_leaves_the_others_as_they_are(tmp_path):
    frame = PARTS.assign(mix=PARTS.a + 0.01 * PARTS.b, same=1.0, y=SUMMED.y)
    analysis = analyze(frame, include="same")
    found = vifs(analysis)
    assert [found[it] for it in ("a", "b", "mix", "same")] == [math.inf] * 3 + [None]
    assert found["c"] == pytest.approx(vif_by_regression(PARTS, "c"), rel=1e-9)
    rows = analysis.results.further["Dependence"]
    assert next(it.predictors for it in rows if it.feature == "mix") == ("a", "b")
    assert read_results(analysis.save(tmp_path, format="md").workbook).further["Dependence"] == rows


def test_an_own_test_set_takes_no_part():
    frame = SUMMED.assign(cohort=["old"] * 150 + ["new"] * 50)
    found = vifs(analyze(frame, test_where="cohort=new"))
    assert found["a"] == pytest.approx(vif_by_regression(SUMMED.iloc[:150, :-1], "a"), rel=1e-9)


def test_correlations_are_spearmans_on_the_rows_that_both_have():
    frame = SUMMED.round(1)
    frame.loc[::7, "b"] = frame.loc[::9, "mix"] = np.nan
    rows = analyze(frame, missing="impute").results.further["Correlations"]
    wanted = frame.corr("spearman")
    assert len(rows) == 15
    assert_allclose([it.value for it in rows], [wanted.loc[it.feature, it.other] for it in rows])


@pytest.mark.parametrize(("lang", "phrase"), [("en", "does not show"), ("zh", "并不说明")])
def test_a_low_importance_is_nowhere_read_as_irrelevance(lang, phrase, tmp_path):
    analysis = analyze(SUMMED, lang=lang, cv_repeats=1)
    (check,) = analysis.results.fired("correlated")
    assert (check.kind, set(check.columns)) == ("vif", {"a", "b", "c", "d", "mix"})
    outcome = analysis.save(tmp_path, format="md")
    report = outcome.reports[0].read_text(encoding="utf-8")
    sheet = openpyxl.load_workbook(outcome.workbook)["Summary"]
    above_checks = "\n".join(str(cell.value) for cell in sheet["A"][:8])
    for text in (repr(analysis), analysis.summary(), report, above_checks):
        sentences = (
            text.replace("。", "\n").replace(". The model", "").replace("\n模型", "").splitlines()
        )
        assert any(phrase in it and "mix" in it for it in sentences)


def test_unrelated_features_fire_no_check():
    assert ("correlated", "vif") not in codes(analyze(make_frame()))


def test_with_more_features_than_rows_vif_is_said_to_be_undefined(tmp_path):
    analysis = analyze(make_frame(rows=40, features=60))
    assert set(vifs(analysis).values()) == {None}
    assert "VIF is undefined" in repr(analysis)
    report = analysis.save(tmp_path, format="md").reports[0].read_text(encoding="utf-8")
    assert "variance inflation factors are undefined" in report
    assert len(analysis.sheet("Correlations")) == 16 * 15 / 2
