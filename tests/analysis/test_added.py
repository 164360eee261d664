import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import Ridge
from sklearn.model_selection import KFold, cross_val_score
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import permimp
from permimp.analysis.study import study
from permimp.data.dataset.build import build_dataset
from permimp.data.load import load_table
from permimp.excel.functions import BODIES
from permimp.methods.added.conditioning import residuals_of
from permimp.methods.added.learners import Question, Ridges
from permimp.options import parse_options
from permimp.output import names
from permimp.progress import Cancelled
from permimp.scorers import SCORERS
from permimp.setup_sheet.words import as_text, as_typed, in_words
from permimp.workflow.saved import report_saved
from tests.reference import assert_close
from tests.report.conftest import HOSTILE, document_of, thesis_text
from tests.samples import RICH, analyze, make_frame, make_rich_frame, python

BOTH = {"also": "conditional,drop_column", "cv_repeats": 1, "effects": 0, "jobs": 1}


def run(frame, **options):
    return analyze(frame, **BOTH | options)


def means(sheet):
    return sheet.set_index("feature")["mean"]


def dataset_of(frame, **options):
    options = parse_options({"target": "y", "model": "linear"} | BOTH | options)
    return build_dataset(load_table(frame, options), options), options


def residuals(frame, *sets, **options):
    return residuals_of(dataset_of(frame, **options)[0], sets, 0, 1, lambda done: None)


def with_stand_in(rows=300, correlation=0.9):
    generator = np.random.default_rng(0)
    frame = pd.DataFrame(generator.normal(size=(rows, 3)), columns=["true", "stand_in", "other"])
    frame["stand_in"] = correlation * frame.true + (1 - correlation**2) ** 0.5 * frame.stand_in
    return frame.assign(y=frame.true + frame.other + 0.3 * generator.normal(size=rows))


@pytest.mark.parametrize("shape", [(40, 6), (15, 30)])
def test_the_shared_decomposition_gives_scikit_learns_ridge(shape):
    table, units = np.random.default_rng(0).normal(3, 2, size=shape), np.arange(shape[0])
    known = units != 7
    found = Ridges(table, units, known, int).predicted(Question([1, 2], [0, 1, 2], known), 0.1)
    for part in range(5):
        out = units % 5 == part
        learned = table[known & ~out]
        ridge = Ridge(alpha=0.1 * len(learned)).fit(learned[:, 3:], learned[:, 1:3])
        assert_close(found[out], ridge.predict(table[out, 3:]))


def test_conditional_importance_is_twice_the_variance_that_is_a_features_own():
    analysis = run(with_stand_in(1500), scoring="mse", also="conditional")
    expected = {"true": 2 * (1 - 0.9**2), "stand_in": 0, "other": 2, "C1": 2}
    assert means(analysis.conditional).to_dict() == pytest.approx(expected, rel=0.1, abs=0.005)
    assert list(analysis.conditional) == list(analysis.stability)
    assert analysis.drop_column.empty


@pytest.mark.parametrize("scoring", SCORERS)
def test_with_nothing_to_condition_on_it_is_the_plain_importance(scoring):
    """With blanks, tied rows, and categories that must stay together."""
    kind = "regression" if SCORERS[scoring].task == "regression" else "binary"
    frame = make_frame(kind, 90, 2).round()
    frame["x2"] = np.where(frame.x2 > 5, "a", np.where(frame.x2 > 3, "b", "c"))
    frame["x3"] = np.resize([-1.5, 1, 1], 90)
    frame.loc[[3, 8], "x1"] = frame.loc[[4, 9], "x2"] = None
    group = {"all": ["x1", "x2", "x3"]}
    event = {"positive": "no"} if kind == "binary" else {}
    options = {"scoring": scoring, "missing": "impute", "independent": True, "also": "conditional"}
    results = run(frame, group=group, **options, **event).results
    ours, plain = results.further["Conditional"][3], results.groups[0].stability
    assert_close([ours.mean, ours.low, ours.p], [plain.mean, plain.low, plain.p])


@pytest.mark.parametrize(
    ("model", "kind", "options"),
    [
        ("random_forest", "regression", {"scoring": "mse", "param": {"n_estimators": 4}}),
        ("gboost", "multiclass", {"scoring": "neg_log_loss", "param": {"n_estimators": 3}}),
        ("svm", "multiclass", {}),
        ("knn", "multiclass", {"scoring": "f1_macro", "repeats": 40}),
    ],
)
def test_a_single_feature_has_its_plain_importance(model, kind, options):
    frame = make_frame(kind, 90)[["x1", "y"]]
    unit = 1e-9 if kind == "regression" else 1
    frame = frame.assign(y=frame.y * unit) if unit < 1 else frame
    analysis = run(frame, model=model, also="conditional", **options)
    assert_close(means(analysis.conditional) / unit**2, means(analysis.stability) / unit**2)


def test_drop_column_is_scikit_learns_loss_on_refitting():
    frame = make_frame(rows=100, features=3)
    groups = {"x1": ["x1", "x3"], "all": ["x1", "x2", "x3"]}
    analysis = run(frame, model="knn", scoring="rmse", param={"n_neighbors": 3}, group=groups)

    def score(*kept):
        knn = make_pipeline(StandardScaler(), KNeighborsRegressor(3))
        model, X = knn if kept else DummyRegressor(), frame[list(kept) or ["x1"]]
        folds = KFold(5, shuffle=True, random_state=42)
        return cross_val_score(model, X, frame.y, cv=folds, scoring="neg_root_mean_squared_error")

    rests = [("x2", "x3"), ("x1", "x3"), ("x1", "x2"), ("x2",), ()]
    losses = np.array([score("x1", "x2", "x3") - score(*kept) for kept in rests])
    sheet = analysis.drop_column
    assert sheet.feature.tolist() == ["x1", "x2", "x3", "x1", "all"]
    assert_close(sheet["mean"], losses.mean(axis=1))
    # Student's t for 4 degrees of freedom, and Nadeau and Bengio's factor.
    margin = 2.776445 * losses.std(axis=1, ddof=1) * (1 / 5 + 1 / 4) ** 0.5
    assert (sheet["interval high"] - sheet["mean"]).tolist() == pytest.approx(margin)


def test_refits_keep_the_tuned_hyperparameters():
    frame = make_frame(rows=80, features=2)
    tuned = run(frame, tune=True, grid={"alpha": [100, 1e6]})
    fixed = run(frame, param={"alpha": 100})
    assert_close(means(tuned.drop_column), means(fixed.drop_column))


def test_what_the_others_determine_exactly_adds_exactly_nothing():
    frame = make_frame(features=3)
    frame = frame.assign(
        total=frame.x1 + frame.x2, high=(frame.x3 > 5) * 1, low=(frame.x3 <= 5) * 1
    )
    found = means(run(frame, also="conditional").conditional)
    assert not found[["x1", "x2", "total", "high", "low"]].any()


def test_trees_predict_what_ridge_cannot():
    frame = make_frame(rows=300)
    frame["x2"] = abs(frame.x1 - 5) + 0.01 * frame.x2
    predicted = residuals(frame, (1,))[0][1].predicted
    assert np.var(frame.x2 - predicted) < 0.1 * np.var(frame.x2)


def test_a_shuffle_gives_only_values_that_the_rows_have():
    frame = with_stand_in().assign(stand_in=lambda it: np.exp(it.stand_in).round())
    rows = np.arange(100, 200)
    moved = residuals(frame, (1,))[0][1].shuffled(rows, rows[None, ::-1])[0]
    assert sorted(moved) == sorted(frame.stand_in[rows])
    assert 0.3 < np.corrcoef(moved, frame.stand_in[rows])[0, 1] < 0.95


def test_blanks_do_not_flatten_the_prediction():
    frame = with_stand_in()
    frame.loc[::2, "stand_in"] = np.nan
    predicted = residuals(frame, (1,), missing="impute")[0][1].predicted
    assert np.polyfit(frame.true, predicted, 1)[0] == pytest.approx(0.9, abs=0.1)


def test_a_category_is_drawn_from_its_probabilities():
    frame = make_frame(rows=600, features=2)
    frame["x1"] = np.resize(["a", "b"], 600)
    frame["x2"] = np.where(frame.x2.rank() / 600 < np.resize([0.9, 0.3], 600), "u", "v")
    rows = np.arange(600)
    donors = np.random.default_rng(0).permuted(np.tile(rows, (20, 1)), axis=1)
    drawn = residuals(frame, (1,), independent=True)[0][1].shuffled(rows, donors)
    assert [drawn[:, ::2].mean(), drawn[:, 1::2].mean()] == pytest.approx([0.1, 0.7], abs=0.05)


def test_a_subjects_trait_is_not_predicted_from_its_other_rows():
    frame = make_frame(rows=30).loc[np.arange(30).repeat(10)].reset_index(names="person")
    frame["y"] += np.random.default_rng(0).normal(size=300)
    predicted = residuals(frame, (0,), subject="person")[0][0].predicted
    assert np.var(frame.x1 - predicted) > 0.7 * np.var(frame.x1)


def test_nothing_of_an_own_test_set_enters():
    frame = with_stand_in(150).assign(cohort=np.resize(list("AAB"), 150))
    both = run(frame, test_where="cohort=B")
    alone = run(frame[frame.cohort == "A"].drop(columns="cohort"))
    for sheet in ("Conditional", "DropColumn"):
        assert both.results.further[sheet] == alone.results.further[sheet]


def test_threads_change_no_number_and_the_base_sheets_stay():
    frame = make_rich_frame()
    plain, one, two = (run(frame, **RICH | it) for it in ({"also": ()}, {}, {"jobs": 2}))
    assert one.results.further["Conditional"] == two.results.further["Conditional"]
    assert plain.results.importance == one.results.importance
    assert "Conditional" not in plain.results.further


@pytest.mark.parametrize(
    ("frame", "options", "code"),
    [
        (make_frame(), {"cv_repeats": 0}, "added.folds_off"),
        (make_frame(rows=5), {"test_size": 0.4}, "added.no_folds"),
        (make_frame(), {"also": "shap"}, "options.invalid"),
        (make_frame(rows=1500, features=150), {"model": "random_forest"}, "analysis.slow"),
    ],
)
def test_refusals(frame, options, code):
    with pytest.raises(permimp.InputError) as caught:
        run(frame, **options)
    assert [it.code for it in caught.value.problems] == [code]


def test_a_large_table_gets_the_folds_that_it_needs():
    analysis = run(make_frame(rows=20_100, features=2), cv_repeats=None, repeats=1)
    assert len(analysis.conditional) == 2


@pytest.mark.parametrize("stage", ["conditional", "drop_column"])
def test_progress_rises_and_can_cancel(stage):
    seen = []

    def progress(now, done):
        if now == stage:
            seen.append(done)
            if done > 0.8:
                raise Cancelled

    with pytest.raises(Cancelled):
        study(*dataset_of(make_frame()), progress)
    assert seen[0] < 0.1 < seen[-1] < 1
    assert (np.diff(seen) > -1e-9).all()


@pytest.fixture(scope="module")
def shared():
    frame = with_stand_in(correlation=0.999)
    return run(frame, param={"alpha": 30}, cv_repeats=2, group={HOSTILE[0]: ["true", "stand_in"]})


@pytest.mark.parametrize(
    ("lang", "phrases"),
    [
        ("en", ["above zero only for other", "does not make them irrelevant", "no single member"]),
        ("zh", ["显著大于 0 的特征只有", "不能据此认为这些特征无关紧要", "组内任何单个特征"]),
    ],
)
def test_the_report_does_not_call_shared_features_irrelevant(shared, lang, phrases):
    text = thesis_text(document_of(shared.results, lang=lang))
    assert [phrase for phrase in phrases if phrase not in text] == []


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_time_order_gives_ranges_and_no_significance(lang):
    results = run(with_stand_in(150).assign(day=np.arange(150)), time="day").results
    assert {row.p for row in results.further["DropColumn"]} == {None}
    text = thesis_text(document_of(results, lang=lang))
    assert "conditional importance was positive in every fold" in text or "条件重要度在各折" in text


@pytest.mark.parametrize(("lang", "phrase"), [("en", "For true, it was only"), ("zh", "仅为")])
def test_the_report_names_a_feature_that_mostly_shares_its_information(lang, phrase):
    results = run(with_stand_in(1500), also="conditional").results
    assert phrase in thesis_text(document_of(results, lang=lang))


def test_a_model_at_chance_is_not_interpreted():
    results = run(make_frame().drop(columns=["x1", "x2"])).results
    text = thesis_text(document_of(results))
    assert "beside the permutation importance, without interpretation" in text
    assert "conditional importance that was" not in text


def test_saved_results_and_the_script_keep_both_sheets(shared, tmp_path):
    saved = shared.save(tmp_path / "out", format="none")
    again = report_saved(saved.workbook, {"format": "md"}).results
    for sheet in ("Conditional", "DropColumn"):
        assert again.further[sheet] == shared.results.further[sheet]
    assert again.options.also == ("conditional", "drop_column")
    done = python(saved.folder / names.REPRO_SCRIPT, cwd=tmp_path)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "drop_column" in (saved.folder / names.REPRO_SCRIPT).read_text(encoding="utf-8")


@pytest.mark.parametrize("lang", ["en", "zh"])
@pytest.mark.parametrize("also", [("drop_column",), ("conditional", "drop_column")])
def test_the_setup_row_gives_the_option_back(also, lang):
    cell = in_words("also", as_text(also), lang)
    assert "_" not in cell
    assert parse_options({"also": as_typed("also", cell)}).also == also


def test_a_formula_sets_them_beside_the_plain_importance(shared):
    header, *rows = BODIES["PERMIMP_STABILITY"](shared.results)
    table = pd.DataFrame(rows[:3], columns=header).set_index("feature")
    for kind, sheet in (("Conditional", shared.conditional), ("Drop-column", shared.drop_column)):
        assert table[f"{kind}: mean"].to_dict() == means(sheet[:3]).to_dict()
