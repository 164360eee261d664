import joblib
import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import metrics, model_selection
from sklearn.datasets import make_friedman1
from sklearn.dummy import DummyClassifier, DummyRegressor

from permimp.inference.intervals import corrected_t
from permimp.scorers import SCORERS
from tests.reference import MODELS, assert_close, fit_and_shuffle
from tests.samples import analyze, codes, make_frame


def per_fold(frame, splits, model="linear", scoring="r2"):
    X, y = frame.filter(like="x"), frame.y.to_numpy()
    return np.array(
        [fit_and_shuffle(X, y, *split, model, scoring)[1].importances_mean for split in splits]
    )


def t_distribution(values):
    """For one quantity in 3 repetitions of 5 folds."""
    variance = np.mean([np.var(repetition, ddof=1) for repetition in values.reshape(3, 5)])
    return stats.t(df=12, loc=values.mean(), scale=np.sqrt((1 / 5 + 1 / 4) * variance))


@pytest.mark.parametrize(
    ("kind", "model", "scoring", "folds"),
    [
        ("regression", "linear", "r2", model_selection.RepeatedKFold),
        ("regression", "knn", "neg_mean_absolute_error", model_selection.RepeatedKFold),
        ("multiclass", "svm", "f1_macro", model_selection.RepeatedStratifiedKFold),
    ],
)
def test_intervals_p_values_and_ranks_equal_an_independent_computation(kind, model, scoring, folds):
    frame = make_frame(kind)
    splits = folds(n_splits=5, n_repeats=3, random_state=42).split(frame, frame.y)
    values = per_fold(frame, splits, model, scoring).T
    analysis = analyze(frame, model=model, scoring=scoring, cv_repeats=None)
    ours = analysis.stability.set_index("feature").loc[frame.columns[:-1]]

    assert_close(analysis.sheet("Folds")[frame.columns[:-1]].T, values)
    assert_close(ours["mean"], values.mean(axis=1))
    intervals = [t_distribution(feature).interval(0.95) for feature in values]
    assert_close(ours[["interval low", "interval high"]], intervals)
    p = [t_distribution(feature).cdf(0) for feature in values]
    assert_close(ours.p, p)
    assert_close(ours["adjusted p"], stats.false_discovery_control(p))
    above = np.array(
        [[i != j and t_distribution(a - b).ppf(0.025) > 0 for j, b in enumerate(values)]
         for i, a in enumerate(values)]
    )  # fmt: skip
    assert list(ours["best rank"]) == list(1 + above.sum(axis=0))
    assert list(ours["worst rank"]) == list(4 - above.sum(axis=1))

    sheet, run = analysis.sheet("Folds"), analysis.results.run
    lead = (sheet["model score"] - sheet["chance score"]).to_numpy()
    lead = -lead if scoring.startswith("neg_") else lead
    assert_close([run.cv_gain.low, run.cv_gain.high], t_distribution(lead).interval(0.95))
    score = t_distribution(sheet["model score"].to_numpy())
    assert_close([run.cv_score.low, run.cv_score.high], score.interval(0.95))


def test_values_without_spread_give_a_point_and_no_nan():
    mean, low, high, p = corrected_t(np.tile([0.0, 0.25, -0.25], (3, 5, 1)))
    assert list(mean) == list(low) == list(high) == [0, 0.25, -0.25]
    assert list(p) == [1, 0, 1]


def test_folds_and_comparison_leave_the_base_sheets_as_they_are():
    plain, full = analyze(make_frame()), analyze(make_frame(), cv_repeats=1, group={"g": "x1,x2"})
    for sheet in ("Importance", "Metrics", "Predictions", "ProcessedData"):
        pd.testing.assert_frame_equal(plain.sheet(sheet), full.sheet(sheet), rtol=1e-12)


@pytest.mark.parametrize(
    ("scoring", "dummy"),
    [
        ("accuracy", DummyClassifier()),
        ("roc_auc_ovr", DummyClassifier()),
        ("f1_weighted", DummyClassifier()),
        ("r2", DummyRegressor()),
        ("neg_root_mean_squared_error", DummyRegressor()),
        ("neg_mean_absolute_error", DummyRegressor(strategy="median")),
    ],
)
def test_chance_is_the_score_of_a_dummy(scoring, dummy):
    train, test = np.repeat([0, 1, 2], [90, 6, 4]), np.repeat([0, 1, 2], [25, 2, 1])
    score = metrics.get_scorer(scoring)(dummy.fit(train[:, None], train), test[:, None], test)
    assert_close(SCORERS[scoring].chance(train, test), -score if "neg_" in scoring else score)


def test_chance_under_f1_is_guessing_in_proportion_where_that_is_better():
    y = np.repeat([0, 1, 2], [50, 30, 20])
    assert_close(SCORERS["f1_macro"].chance(y, y), 1 / 3)
    assert_close(SCORERS["f1_weighted"].chance(y, y), 0.5**2 + 0.3**2 + 0.2**2)


@pytest.mark.parametrize(
    ("kind", "scoring", "splitter"),
    [
        ("regression", "r2", model_selection.GroupKFold),
        ("binary", "f1_macro", model_selection.StratifiedGroupKFold),
    ],
)
def test_a_subject_stays_on_one_side(kind, scoring, splitter):
    frame = make_frame(kind).assign(person=[f"P{row // 4:02}" for row in range(160)])
    splits = [
        split
        for seed in (42, 43)
        for split in splitter(5, shuffle=True, random_state=seed).split(
            frame, frame.y, frame.person
        )
    ]
    analysis = analyze(frame, subject="person", cv_repeats=2, scoring=scoring)
    assert list(analysis.predictions.row - 2) == list(splits[0][1])
    assert_close(analysis.sheet("Folds").filter(like="x"), per_fold(frame, splits, scoring=scoring))


def test_time_tests_the_latest_rows_and_validates_forward():
    days = np.random.default_rng(0).permutation(np.repeat(np.arange(80), 2))
    frame = make_frame().assign(day=days, x4=np.where(days < 40, 1.0, 2.0))
    order = np.argsort(days, kind="stable")
    splits = [
        (order[np.isin(days[order], train)], order[np.isin(days[order], test)])
        for train, test in model_selection.TimeSeriesSplit(5).split(np.arange(80))
    ]
    analysis = analyze(frame, time="day", cv_repeats=3)
    assert sorted(analysis.predictions.row - 2) == list(np.flatnonzero(days >= 64))
    values = per_fold(frame, splits)
    ours = analysis.stability.set_index("feature").sort_index()
    assert_close(ours[["interval low", "interval high"]].T, [values.min(0), values.max(0)])
    assert ours.p.isna().all()
    assert [c.columns for c in analysis.checks if c.kind == "test_period"] == [("x4",)]


def test_identical_rows_share_a_fold():
    once = make_frame(rows=80)
    frame = pd.concat([once, once], ignore_index=True)
    splitter = model_selection.GroupKFold(5, shuffle=True, random_state=42)
    expected = per_fold(frame, splitter.split(frame, groups=frame.index % 80), "knn")
    assert_close(
        analyze(frame, model="knn", cv_repeats=1).sheet("Folds").filter(like="x"), expected
    )


@pytest.mark.parametrize(("rare_rows", "folds"), [(4, 4), (3, 3)])
def test_a_small_class_lowers_the_number_of_folds(rare_rows, folds):
    frame = make_frame("binary")
    frame.loc[: rare_rows - 1, "y"] = "rare"
    run = analyze(frame, scoring="roc_auc_ovr", test_size=0.4, cv_repeats=1).results.run
    assert (run.cv_folds, run.cv_skipped) == (folds, None)


def test_below_three_folds_there_is_no_interval():
    frame = make_frame("binary")
    frame.loc[:1, "y"] = "rare"
    analysis = analyze(frame, test_size=0.5, cv_repeats=1)
    assert analysis.stability.empty
    assert analysis.results.run.cv_skipped == "small"


@pytest.mark.parametrize(("rows", "repetitions"), [(2000, 3), (2001, 1), (20_001, 0)])
def test_larger_tables_get_fewer_repetitions(rows, repetitions):
    assert analyze(make_frame(rows=rows), cv_repeats=None).results.run.cv_repeats == repetitions


def test_a_group_is_shuffled_as_a_whole():
    frame = make_frame()
    frame["x5"] = frame.x1 + np.random.default_rng(1).normal(scale=0.05, size=160)
    X, y = frame.filter(like="x"), frame.y.to_numpy()
    train, test = model_selection.train_test_split(np.arange(160), test_size=0.2, random_state=42)
    pipeline, _ = fit_and_shuffle(X, y, train, test, "linear", "r2")

    def joint_importance(members):
        # scikit-learn shuffles row numbers, and the scorer fetches the members' values by them.
        from sklearn.inspection import permutation_importance

        def scorer(_, donors, truth):
            moved = {name: X[name].to_numpy()[donors[:, 0]] for name in members}
            return pipeline.score(X.iloc[test].assign(**moved), truth)

        settings = {"scoring": scorer, "n_repeats": 5, "random_state": 42}
        result = permutation_importance(pipeline, test[:, None], y[test], **settings)
        return result.importances_mean[0], result.importances_std[0]

    groups = analyze(frame, group={"mine": "x2,x3"}).results.groups
    assert [(g.name, g.members) for g in groups] == [("mine", ("x2", "x3")), ("C1", ("x1", "x5"))]
    for group in groups:
        assert_close([group.mean, group.std], joint_importance(group.members))


def test_compared_models_are_those_runs_on_the_same_splits():
    frame = make_frame(rows=60)
    alone = {model: analyze(frame, model=model) for model in MODELS}
    means = {model: run.importance.sort_values("feature")["mean"] for model, run in alone.items()}
    rows = analyze(frame, compare=MODELS).results.models
    assert [row.model for row in rows] == ["linear", "random_forest", "gboost", "svm", "knn"]
    for row in rows:
        assert_close(row.score, alone[row.model].baseline_score)
        assert_close(row.agreement, stats.spearmanr(means["linear"], means[row.model]).statistic)
        assert row.top_features[:2] == ("x1", "x2")


def test_friedman_1_is_ranked_as_its_formula_says():
    X, y = make_friedman1(500, noise=1, random_state=0)
    frame = pd.DataFrame(X, columns=[f"x{j}" for j in range(1, 11)]).assign(y=y)
    analysis = analyze(frame, model="random_forest", cv_repeats=1)
    for ranking in (analysis.importance.feature, analysis.stability.feature):
        assert (set(ranking[:3]), set(ranking[3:5])) == ({"x4", "x1", "x2"}, {"x3", "x5"})


@pytest.mark.parametrize("kind", ["regression", "binary"])
def test_a_shuffled_target_is_no_better_than_chance(kind):
    frame = make_frame(kind)
    shuffled = (frame.assign(y=frame.y.sample(frac=1, random_state=s).values) for s in range(20))
    runs = (analyze(each, cv_repeats=None, repeats=1) for each in shuffled)
    assert sum(("no_better_than_chance", "interval") in codes(run) for run in runs) >= 18


@pytest.mark.parametrize("model", MODELS)
def test_the_number_of_jobs_changes_nothing(model):
    param = {"n_estimators": 10} if model in ("random_forest", "gboost") else {}
    frame = make_frame("multiclass").round()
    one, many = (analyze(frame, model=model, param=param, cv_repeats=1, jobs=n) for n in (1, 13))
    for sheet in ("Importance", "Folds", "Predictions"):
        pd.testing.assert_frame_equal(one.sheet(sheet), many.sheet(sheet), check_exact=True)


def test_folds_and_their_searches_run_on_a_dask_cluster():
    from distributed import Client, get_task_stream

    here = analyze(make_frame(), cv_repeats=1, tune=True)
    cluster = {"n_workers": 1, "threads_per_worker": 2, "host": "127.0.0.1"}
    with (
        Client(dashboard_address=None, **cluster),
        joblib.parallel_config(backend="dask"),
        get_task_stream() as stream,
    ):
        there = analyze(make_frame(), cv_repeats=1, tune=True, jobs=1)
    # Six searches and six fits.
    assert sum("_on_one_split" in str(task["key"]) for task in stream.data) >= 12
    pd.testing.assert_frame_equal(here.sheet("Folds"), there.sheet("Folds"), check_exact=True)
