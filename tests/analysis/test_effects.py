"""The Effects sheet equals scikit-learn's partial dependence, and directions are the true ones."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.inspection import partial_dependence
from sklearn.linear_model import Ridge
from sklearn.model_selection import GroupKFold, RepeatedKFold, TimeSeriesSplit, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from benchmarks.effects import SHAPES, simulated, stated_shapes
from permimp.engine.workers import one_thread
from permimp.fitting.recipe import Recipe
from permimp.methods.effects.directions import legs_of_curve
from permimp.methods.effects.grid import grid_of
from permimp.models import FAMILIES
from permimp.output.workbook.reading import read_results
from tests.samples import analyze, make_frame

FEW_TREES = {"n_estimators": 8}


def mixed_frame(kind):
    frame = make_frame(kind, features=3)
    frame.insert(3, "site", np.random.default_rng(1).choice(["a", "b", "c"], len(frame)))
    frame.loc[::17, "x2"] = np.nan
    return frame


def curve_by_scikit_learn(pipeline, test, feature, values):
    values = {feature: np.array(values, object if feature == "site" else float)}
    categories = ["site"] if feature == "site" else None
    with one_thread():
        return partial_dependence(
            pipeline,
            test,
            [feature],
            custom_values=values,
            categorical_features=categories,
            method="brute",
        )["average"]


def assert_equals_scikit_learn(frame, model, **options):
    params = FEW_TREES if "n_estimators" in FAMILIES[model].stated_params("regression") else {}
    analysis = analyze(frame, model=model, missing="impute", param=params, **options)
    run, effects = analysis.results.run, analysis.sheet("Effects")
    y = frame.y if run.task == "regression" else np.unique(frame.y, return_inverse=True)[1]
    classes = None if run.task == "regression" else y
    train, test, y_train, _ = train_test_split(
        frame.drop(columns="y"), y, test_size=0.2, random_state=42, stratify=classes
    )
    numbers = make_pipeline(SimpleImputer(strategy="median"), StandardScaler())
    encoder = make_column_transformer((numbers, ["x1", "x2", "x3"]), (OneHotEncoder(), ["site"]))
    estimator = Recipe(model, run.scoring, 42, params).build(np.asarray(y_train))
    with one_thread():
        pipeline = make_pipeline(encoder, estimator).fit(train, y_train)
    assert set(effects.feature) == {"x1", "x2", "x3", "site"}
    for feature, rows in effects.groupby("feature"):
        wanted = curve_by_scikit_learn(pipeline, test, feature, rows.value.unique())
        assert_allclose(rows.test.to_numpy().reshape(wanted.shape), wanted, rtol=0, atol=1e-9)
    return effects


@pytest.mark.parametrize("kind", ["regression", "multiclass"])
@pytest.mark.parametrize("model", FAMILIES)
def test_the_test_curve_is_scikit_learns(model, kind):
    assert_equals_scikit_learn(mixed_frame(kind), model)


@pytest.mark.parametrize("scoring", ["roc_auc_ovr", "accuracy"])
def test_two_classes_have_one_curve_even_without_probabilities(scoring):
    effects = assert_equals_scikit_learn(mixed_frame("binary"), "svm", scoring=scoring)
    assert set(effects["class"]) == {"yes"}


def test_the_curve_is_that_of_the_event():
    yes, no = (analyze(make_frame("binary"), positive=it).effects for it in ("yes", "no"))
    assert set(no["class"]) == {"no"}
    assert_allclose(no.test, 1 - yes.test)


@pytest.mark.parametrize(
    ("options", "folds"),
    [
        ({"cv_repeats": 2}, RepeatedKFold(n_splits=5, n_repeats=2, random_state=42)),
        ({"cv_repeats": 1, "subject": "key"}, GroupKFold(5, shuffle=True, random_state=42)),
        ({"cv_repeats": 1, "time": "key"}, TimeSeriesSplit(5)),
    ],
)
def test_the_band_is_the_interval_of_the_folds_curves(options, folds):
    frame = make_frame()
    X, keys = frame.drop(columns="y"), np.arange(160) // (4 if "subject" in options else 1)
    table = frame.assign(key=keys) if len(options) > 1 else frame
    rows = analyze(table, effects=1, **options).sheet("Effects")
    model = make_pipeline(StandardScaler(), Ridge())
    curves = np.array(
        [
            curve_by_scikit_learn(
                clone(model).fit(X.iloc[train], frame.y[train]), X.iloc[test], "x1", rows.value
            )[0]
            for train, test in folds.split(X, groups=keys if "subject" in options else None)
        ]
    )
    mean, repetitions = curves.mean(axis=0), options["cv_repeats"]
    variance = curves.reshape(repetitions, 5, -1).var(axis=1, ddof=1).mean(axis=0)
    margin = stats.t.ppf(0.975, 4 * repetitions) * np.sqrt((1 / 5 + 1 / 4) * variance)
    ends = (curves.min(0), curves.max(0)) if "time" in options else (mean - margin, mean + margin)
    assert_allclose(rows[["cv mean", "cv low", "cv high"]].T, [mean, *ends], atol=1e-9)


def test_a_tiny_target_keeps_its_unit():
    frame, options = make_frame(), {"model": "gboost", "param": FEW_TREES, "effects": 1}
    usual = analyze(frame, **options).sheet("Effects")
    tiny = analyze(frame.assign(y=frame.y * 2.0**-40), **options).sheet("Effects")
    assert_allclose(tiny.test * 2.0**40, usual.test)


def test_an_own_test_set_is_averaged_over_and_chooses_no_value():
    frame = make_frame().assign(cohort=["old"] * 110 + ["new"] * 50)
    frame.loc[110:, ["x1", "x2"]] += 3
    rows = (
        analyze(frame, test_where="cohort=new", effects=2).sheet("Effects").query("feature=='x1'")
    )
    X = frame.filter(like="x")
    model = make_pipeline(StandardScaler(), Ridge()).fit(X[:110], frame.y[:110])
    assert_allclose(rows.test, curve_by_scikit_learn(model, X[110:], "x1", rows.value)[0])
    assert_allclose(rows.value, X.x1[:110].quantile(np.arange(1, 20) / 20), atol=0.02)


def test_a_class_that_early_folds_never_saw_has_no_probability_there():
    frame = make_frame("multiclass", 240).assign(day=np.arange(240))
    frame.loc[(frame.day < 60) & (frame.y == "low"), "y"] = "mid"
    rows = analyze(frame, time="day", scoring="accuracy", cv_repeats=1, effects=1).sheet("Effects")
    assert_allclose(rows.groupby("value")["cv mean"].sum(), 1)
    assert not rows[rows["class"] == "low"]["cv low"].any()


@pytest.mark.parametrize(("count", "features"), [(0, []), (2, ["x1", "x2"])])
def test_the_option_sets_how_many_leading_features_get_a_curve(count, features):
    further = analyze(make_frame(), effects=count).results.further
    assert list(dict.fromkeys(it.feature for it in further.get("Effects", ()))) == features


def test_no_value_of_a_small_table_is_its_extreme():
    values = np.r_[np.arange(15.0), 1e6]
    assert grid_of(values, False).min() >= 2
    assert grid_of(values, False).max() <= 13


def test_the_stated_shapes_are_the_true_ones():
    truth = {name: shape for name, (_, shape) in SHAPES.items() if shape}
    assert stated_shapes(simulated(0, classifying=False), "svm") == truth


GRID = np.linspace(0, 1, 19)
NOISE = np.random.default_rng(0).normal(size=(3, 5, 19))


@pytest.mark.parametrize(
    ("curves", "legs"),
    [
        (GRID + 0.01 * NOISE, [(0, 18, None)]),
        ((GRID > 0.52) + 0.01 * NOISE, [(0, 18, (9, 10))]),
        (abs(GRID - 0.5) + 0.001 * NOISE, [(0, 9, None), (9, 18, None)]),
        (np.sin(7 * GRID) + 0.01 * NOISE, []),
        (np.ones_like(NOISE), []),
        # Every fold rises, but models that share most of their rows say little by that.
        (GRID * (1 + 0.4 * np.array([[-2.0, -1, 0, 1, 2]] * 3))[..., None], []),
    ],
)
def test_legs_of_known_curves(curves, legs):
    found = legs_of_curve(curves, GRID, in_time_order=False)
    assert [(it.start, it.end, it.steep) for it in found] == legs


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    generator = np.random.default_rng(0)
    frame = pd.DataFrame(generator.normal(size=(200, 3)), columns=["dose (mg)", "age", "noise"])
    frame["adviser"] = generator.choice([f"Adviser {it}" for it in "ABCDEFG"], 200)
    frame["y"] = 3 * frame["dose (mg)"] - 2 * frame.age + generator.normal(size=200)
    frame["y"] += frame.adviser.map({"Adviser C": 6, "Adviser F": -6}).fillna(0)
    return analyze(frame, cv_repeats=1), tmp_path_factory.mktemp("effects")


@pytest.mark.parametrize(
    ("lang", "phrases"),
    [
        (
            "en",
            [
                "rose with increasing *dose*",
                "fell with increasing *age*",
                "highest for “Adviser C”",
            ],
        ),
        ("zh", ["随 dose 的增加而上升", "随 age 的增加而下降", "以“Adviser C”最高"]),
    ],
)
def test_the_report_states_the_directions(saved, lang, phrases):
    analysis, folder = saved
    outcome = analysis.save(folder / lang, lang=lang, format="md")
    text = outcome.reports[0].read_text(encoding="utf-8")
    assert [it for it in phrases if it not in text] == []
    assert read_results(outcome.workbook).further == analysis.results.further


def test_shared_results_keep_no_curve_of_many_labels(saved):
    shared = saved[0].results.without_rows().further
    assert {it.feature for it in shared["Effects"]} == {"dose (mg)", "age", "noise"}
    assert {it.feature for it in shared["Directions"]} == {"dose (mg)", "age"}


def test_two_named_codes_are_compared_as_levels(tmp_path):
    frame = make_frame().assign(sex=np.random.default_rng(1).integers(1, 3, 160))
    frame["y"] -= 60 * frame.sex
    analysis = analyze(frame, cv_repeats=1, effects=1, levels={"sex": "1:Male,2:Female"})
    text = analysis.save(tmp_path, format="md").reports[0].read_text(encoding="utf-8")
    assert "highest for “Male” and lowest for “Female”" in text
