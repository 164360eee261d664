"""The test intervals, against closed forms and published values."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit
from scipy.stats import binomtest, norm, t

from benchmarks.metric_coverage import SETTINGS, coverage, population
from permimp.methods.performance.intervals import wilson
from permimp.methods.performance.metrics import metrics_for
from permimp.methods.performance.predictions import Predictions, called
from permimp.methods.performance.resampling import Units
from permimp.methods.performance.uncertainty import intervals_on_test
from tests.performance.samples import close, rare_frame, table
from tests.samples import analyze, make_frame

Z = norm.ppf(0.975)


def intervals(y, chance, units=None):
    found = called(np.array(y), np.column_stack([1 - np.array(chance), chance]), 1, 0.5)
    units = Units(np.arange(len(y)) if units is None else units)
    return intervals_on_test(metrics_for(2), found, units, 0)


@pytest.mark.parametrize(("right", "rows"), [(81, 263), (15, 148), (0, 20), (1, 29), (7, 7)])
def test_wilsons_interval_is_scipys(right, rows):
    assert wilson(right / rows, rows) == close(
        binomtest(right, rows).proportion_ci(method="wilson")
    )


def test_sensitivity_has_wilsons_interval_on_the_sheet():
    analysis = analyze(rare_frame())
    cases = analysis.confusion.query("observed == 'case'").set_index("predicted").rows
    wanted = binomtest(int(cases.case), int(cases.sum())).proportion_ci(method="wilson")
    assert tuple(table(analysis).loc["sensitivity", ["test low", "test high"]]) == close(wanted)


def test_balanced_accuracy_has_newcombes_interval_of_a_difference():
    """It is (1 + sensitivity - false alarms) / 2; 56/70 - 48/80 has 0.0524 to 0.3339."""
    y, chance = (
        np.repeat([1, 1, 0, 0], [56, 14, 48, 32]),
        np.repeat([0.9, 0.1] * 2, [56, 14, 48, 32]),
    )
    difference = 2 * np.array(intervals(y, chance)["balanced_accuracy"]) - 1
    assert difference == pytest.approx([0.0524, 0.3339], abs=5e-5)


def test_the_auc_has_delongs_variance_on_the_logit_scale():
    generator = np.random.default_rng(0)
    y = generator.integers(2, size=60)
    chance = expit(y + generator.normal(size=60)).round(1)
    wins = (np.sign(chance[y == 1][:, None] - chance[y == 0]) + 1) / 2
    variance = sum(wins.mean(axis).var(ddof=1) / len(wins.mean(axis)) for axis in (0, 1))
    auc = wins.mean()
    wanted = expit(logit(auc) + np.array([-Z, Z]) * variance**0.5 / (auc * (1 - auc)))
    assert intervals(y, chance)["roc_auc"] == close(wanted)


def test_two_probabilities_give_the_slope_of_a_two_by_two_table():
    """The log odds ratio, with Woolf's standard error, over the distance between the log odds."""
    cells = np.array([40, 10, 12, 38])
    y, chance = np.repeat([0, 1, 0, 1], cells), np.repeat([0.1, 0.1, 0.8, 0.8], cells)
    limits = np.log(40 * 38 / (10 * 12)) + np.array([-Z, Z]) * np.sum(1 / cells) ** 0.5
    assert intervals(y, chance)["calibration_slope"] == close(limits / (logit(0.8) - logit(0.1)))


def test_one_probability_gives_the_intercept_of_a_proportion_and_no_slope():
    found = intervals([1] * 30 + [0] * 70, [0.1] * 100)
    wanted = logit(0.3) - logit(0.1) + np.array([-Z, Z]) * (1 / 30 + 1 / 70) ** 0.5
    assert found["calibration_intercept"] == close(wanted)
    assert "calibration_slope" not in found


def test_the_bootstrap_of_a_mean_error_approaches_students_interval_of_the_subjects():
    errors = np.random.default_rng(0).exponential(size=25)
    found = Predictions(errors.repeat(4), np.zeros(100))
    low, high = intervals_on_test(metrics_for(0), found, Units(np.arange(100) // 4), 0)["mae"]
    assert low * high == close(errors.mean() ** 2)
    wanted = t.ppf(0.975, 24) * errors.std(ddof=1) / 5 / errors.mean()
    assert np.log(high / low) / 2 == pytest.approx(wanted, rel=0.06)


def test_copies_of_a_subjects_row_narrow_no_interval():
    generator = np.random.default_rng(1)
    chance = generator.uniform(0.05, 0.95, 60)
    y = 1 * (generator.random(60) < chance)
    once, copied = (
        intervals(y, chance),
        intervals(y.repeat(9), chance.repeat(9), np.arange(540) // 9),
    )
    assert len(copied) == 13
    for name, limits in copied.items():
        assert 0.85 < np.ptp(limits) / np.ptp(once[name]) < 1.3, name


def test_a_perfect_score_has_an_interval_within_its_range():
    found = intervals([0] * 10 + [1] * 10, [0.1] * 10 + [0.9] * 10)
    for name in ("roc_auc", "accuracy", "mcc", "average_precision", "sensitivity"):
        assert 0.5 < found[name][0] < 0.9
        assert found[name][1] == 1


@pytest.mark.parametrize("split", ["subject", "time"])
def test_a_run_resamples_its_subjects_or_periods(split):
    """Errors are shared by ten rows at a time, which a bootstrap of the rows would miss."""
    frame = make_frame(rows=500)
    frame["y"] += np.random.default_rng(0).normal(scale=40, size=50).repeat(10)
    frame["key"] = (
        np.arange(500) // 10 if split == "subject" else pd.date_range("2020", periods=500)
    )
    analysis = analyze(frame, **{split: "key"}, cv_repeats=1)
    errors, mae = analysis.predictions.residual.abs(), table(analysis).loc["mae"]
    assert mae["test high"] - mae["test low"] > 2 * (2 * Z * errors.sem())


def test_two_test_subjects_give_no_interval_and_say_why():
    frame = make_frame().assign(key=np.arange(160) // 16)
    mae = table(analyze(frame, subject="key")).loc["mae"]
    assert mae[["test low", "test high"]].isna().all()
    assert "too few" in mae.note


@pytest.mark.parametrize("name", ["numbers, 20 subjects", "few classes"])
def test_intervals_cover_the_truth(name):
    setting = SETTINGS[name]
    covered = coverage(setting, population(setting, "linear", rows=30_000), 150)
    assert np.mean(np.concatenate(list(covered.values()))) >= 0.9
