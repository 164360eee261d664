"""Nested tuning, through `analyze`."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, KFold, RepeatedKFold, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import permimp
from permimp.analysis.cost import estimated_seconds
from permimp.analysis.plan import make_plan
from permimp.analysis.study import study
from permimp.analysis.trials import run_trials
from permimp.data.dataset.build import build_dataset
from permimp.data.load import load_table
from permimp.fitting.tuning import inner_folds
from permimp.options import parse_options
from permimp.output.workbook.reading import read_results
from permimp.progress import Cancelled, no_progress
from tests.reference import assert_close
from tests.samples import QUICK, analyze, make_frame

FEW_TREES = {"param": {"n_estimators": 4}}
SMALL = {
    "random_forest": FEW_TREES,
    "gboost": {"grid": {"n_estimators": (2, 5), "max_depth": (1, 2)}},
    "svm": {"grid": {"C": (1, 30)}},
    "knn": {},
    "linear": {},
    "xgboost": {"grid": "n_estimators=2,5", "param": {"learning_rate": 0.3}},
    "lightgbm": {"grid": "n_estimators=2,5", "param": {"learning_rate": 0.3}},
    "mlp": {"grid": "hidden_layer_sizes=4:3,3:2", "param": {"max_iter": 10}},
}


def prepared(frame, **given):
    options = parse_options({"target": "y", **QUICK, "tune": True, **given})
    return build_dataset(load_table(frame, options), options), options


def grouped(kind, rows=90):
    frame = make_frame(rows=rows)
    if kind == "duplicates":
        return pd.concat([frame[:70], frame[:20]]).sample(frac=1, random_state=0), {}
    if kind == "row":
        return frame, {}
    return frame.assign(key=np.arange(rows) // 3), {kind: "key"}


def test_every_split_chooses_and_scores_as_nested_grid_search_does():
    frame, penalties = make_frame(rows=60, features=20), (100, 30, 10, 3, 1, 0.1)
    results = analyze(frame, tune=True, grid={"alpha": penalties}, cv_repeats=1).results
    X, y = frame.drop(columns="y").to_numpy(), frame.y.to_numpy()
    hold_out = train_test_split(np.arange(60), test_size=0.2, random_state=42)
    choices, scores = [], []
    for train, test in [hold_out, *RepeatedKFold(n_repeats=1, random_state=42).split(X)]:
        inner = KFold(shuffle=True, random_state=42)
        model = make_pipeline(StandardScaler(), Ridge())
        search = GridSearchCV(model, {"ridge__alpha": penalties}, cv=inner).fit(X[train], y[train])
        choices.append(search.best_params_["ridge__alpha"])
        scores.append(search.score(X[test], y[test]))
    assert_close([results.run.baseline_score, *results.folds.score[0]], scores)
    (row,) = results.further["Tuning"]
    assert row.choice == results.run.hyperparameters["alpha"] == choices[0]
    assert 0 < row.agreement == choices[1:].count(choices[0]) / 5 < 1


@pytest.mark.parametrize("kind", ["row", "subject", "time", "duplicates"])
def test_no_outer_test_row_reaches_a_choice(kind, monkeypatch):
    """Every inner score stays the same to the bit when a split's test rows are spoilt."""
    from permimp.fitting import tuning

    seen, fold_scores = [], tuning.fold_scores
    monkeypatch.setattr(
        tuning, "fold_scores", lambda *it: seen.append(fold_scores(*it)) or seen[-1]
    )

    def inner_scores(plan, split, spoilt):
        X, y = plan.observations.X.copy(), plan.observations.y.copy()
        X[spoilt], y[spoilt] = 50 - 9 * X[spoilt], -y[spoilt]
        observations = replace(plan.observations, X=X, y=y)
        splitter = replace(plan.fold_splitter, y=y)
        one = replace(plan, observations=observations, fold_splitter=splitter, hold_out=split)
        seen.clear()
        run_trials(replace(one, folds=[]), 1, 1, no_progress)
        return np.concatenate(seen).tolist()

    frame, split_by = grouped(kind)
    # The values of gamma follow the training rows too.
    svm = {"model": "svm", "grid": {"C": (10,)}, "normalize": False}
    plan = make_plan(*prepared(frame, cv_repeats=1, **svm, **split_by))
    for split in (plan.hold_out, plan.folds[0][-1]):
        untouched = inner_scores(plan, split, [])
        assert inner_scores(plan, split, split.test) == untouched
        assert inner_scores(plan, split, split.train[:1]) != untouched


@pytest.mark.parametrize("kind", ["subject", "time", "duplicates"])
def test_inner_folds_are_of_the_outer_kind(kind):
    frame, split_by = grouped(kind)
    plan = make_plan(*prepared(frame, **split_by))
    keys = frame["key" if split_by else "x1"].to_numpy()[plan.hold_out.train]
    folds = inner_folds(plan.fold_splitter, plan.hold_out.train, plan.recipes[0])
    assert len(folds) == 5
    for fold in folds:
        assert not set(keys[fold.train]) & set(keys[fold.test])
        assert kind != "time" or keys[fold.train].max() < keys[fold.test].min()


@pytest.mark.parametrize("by_subject", [False, True])
def test_on_shuffled_targets_tuned_scores_average_to_chance(by_subject):
    scores = []
    for seed in range(8):
        generator = np.random.default_rng(seed)
        person = np.arange(120) // (4 if by_subject else 1)
        X = generator.normal(size=(120, 4))[person] + 0.1 * generator.normal(size=(120, 4))
        y = generator.permutation(np.arange(person.max() + 1) % 2)[person]
        frame = pd.DataFrame(X, columns=list("abcd")).assign(y=y)
        options = {"subject": "person"} if by_subject else {}
        frame = frame.assign(person=person) if by_subject else frame
        plan = make_plan(*prepared(frame, model="knn", cv_repeats=1, **options))
        _, (runs,) = run_trials(plan, 1, 1, no_progress)
        scores.append(np.mean([it.score for it in runs.shuffled[1:]]))
    assert abs(np.mean(scores) - 0.5) < 3 * np.std(scores, ddof=1) / np.sqrt(len(scores)) < 0.15


@pytest.mark.parametrize("model", SMALL)
def test_the_recorded_hyperparameters_repeat_the_numbers_and_jobs_change_none(model):
    frame = make_frame(rows=70)
    one, two = (analyze(frame, model=model, tune=True, jobs=n, **SMALL[model]) for n in (1, 2))
    recorded = one.sheet("Parameters").set_index("key")["value"].filter(regex=r"^model\.")
    typed = [f"{key.removeprefix('model.')}={value}" for key, value in recorded.items()]
    again = analyze(frame, model=model, param=typed)
    assert one.results.importance == two.results.importance == again.results.importance
    assert one.results.further["Tuning"] == two.results.further["Tuning"]
    assert "Tuning" not in again.results.further


def test_param_takes_a_hyperparameter_out_of_the_search_and_grid_adds_one():
    frame = make_frame(rows=40)
    found = analyze(frame, model="knn", tune=True, param="weights=uniform", grid="p=1,2")
    values = dict(found.sheet("Tuning")[["hyperparameter", "values"]].to_numpy().tolist())
    # An inner fold trains on 25 rows.
    assert values == {"n_neighbors": "25, 17, 11, 7, 5, 3", "p": "1, 2"}
    assert analyze(frame, tune=True, param="alpha=2").sheet("Tuning").empty


def test_a_tie_in_auc_goes_to_the_better_probabilities():
    frame = make_frame(rows=100).assign(y=np.arange(100) % 5 == 0)
    frame[["x1", "x2"]] += np.outer(frame.y, [4, 12])
    found = analyze(frame, tune=True, grid="C=0.0001,1", features=["x1", "x2"])
    assert analyze(frame, param="C=0.0001", features=["x1", "x2"]).metrics["accuracy"] == 0.8
    assert found.metrics["accuracy"] == found.baseline_score == 1


def test_a_refit_does_not_search_again():
    plan = make_plan(*prepared(make_frame(rows=60)))
    (fit,), (runs,) = run_trials(plan, 1, 1, no_progress)
    assert fit.refit([0], 1, lambda done: None).model.alpha == runs.choices[0].chosen["alpha"]


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ({"grid": "alpha=1,2"}, "Add --tune"),
        ({"tune": True, "grid": "alpha=1,2", "param": "alpha=1"}, "both name alpha"),
        ({"tune": True, "grid": "alpha="}, "NAME=a,b,c"),
        ({"tune": True, "grid": "alfa=1,2"}, "--grid alfa"),
        ({"tune": True, "grid": "alpha=1,-2"}, "accept the --grid"),
        ({"tune": True, "model": "knn", "grid": "n_neighbors=90,99"}, "at least 90 neighbours"),
        ({"tune": True, "model": "xgboost", "grid": "max_depth=deep"}, "max_depth"),
        ({"tune": True, "model": "xgboost", "grid": "n_estimators=0,2"}, "at least 1"),
        ({"tune": True, "model": "mlp", "grid": "hidden_layer_sizes=0:2"}, "must be > 0"),
        ({"tune": True, "model": "lightgbm", "grid": "n_estimators=0,2"}, "accept the --grid"),
    ],
)
def test_a_wrong_grid_is_refused(given, said):
    with pytest.raises(permimp.InputError, match=said):
        analyze(make_frame(rows=60), **given)


def test_a_class_with_one_training_row_cannot_be_tuned():
    frame = make_frame(rows=30).assign(y=["a"] * 28 + ["b"] * 2)
    with pytest.raises(permimp.InputError, match="cannot be split again"):
        analyze(frame, tune=True, test_size=0.5)


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_search_shows_progress_and_can_be_cancelled(jobs):
    told = []

    def progress(stage, done):
        told.append((stage, done))
        if done > 0.5:
            raise Cancelled

    with pytest.raises(Cancelled):
        study(*prepared(make_frame(), model="gboost", jobs=jobs, **SMALL["gboost"]), progress)
    assert {stage for stage, _ in told} == {"tune"}
    assert len(told) > 10
    assert told[-1][1] < 0.8


def test_the_forecast_counts_the_search():
    frame = make_frame()
    tuned, plain = (prepared(frame, model="gboost", tune=tune) for tune in (True, False))
    assert estimated_seconds(*tuned) > 10 * estimated_seconds(*plain)


def test_the_report_states_the_search_from_the_saved_workbook(tmp_path):
    given = {"tune": True, "grid": "p=1,2", "compare": "linear", "cv_repeats": 1, "format": "md"}
    found = analyze(make_frame(rows=70), model="knn", **given)
    for lang, nested, untuned in (
        ("en", "nested cross", "no search"),
        ("zh", "嵌套交叉验证", "未对该模型进行超参数搜索"),
    ):
        found.save(tmp_path / lang, lang=lang)
        text = (tmp_path / lang / "permutation_importance_report.md").read_text("utf-8")
        assert nested in text
        assert "uniform, distance" in text
        assert untuned not in text
        assert "not tuned" not in text
    saved = read_results(tmp_path / "en" / "permutation_importance_results.xlsx")
    assert (saved.options.grid, saved.options.compare) == ({"p": (1, 2)}, ("linear",))
    for sheet in ("Tuning", "ModelTuning", "ModelRanks"):
        assert saved.further[sheet] == found.results.further[sheet]
    assert saved.models == found.results.models
