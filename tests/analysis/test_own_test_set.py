import joblib
import numpy as np
import pandas as pd
import pytest

import permimp
from permimp.analysis.plan import make_plan
from permimp.data.dataset.build import build_dataset
from permimp.data.load import load_table
from permimp.fitting.fit import fit_model
from permimp.options import parse_options
from permimp.output import names
from permimp.workflow.saved import report_saved
from tests.reference import assert_close, fit_and_shuffle
from tests.samples import analyze, codes, make_frame, python

WHERE = {"test_where": "cohort=B"}


def cohorts(kind="binary", rows=150):
    """Rows 2, 5, 8, … are the test set."""
    frame = make_frame(kind, rows).round(6)
    frame["site"] = np.random.default_rng(2).choice(["north", "south", "east"], rows)
    frame["cohort"] = np.where(np.arange(rows) % 3 == 2, "B", "A")
    return frame


def parts(frame):
    return [frame[frame.cohort == it].drop(columns="cohort") for it in "AB"]


def two_sheets(folder, development, test):
    with pd.ExcelWriter(folder / "both.xlsx") as book:
        test.to_excel(book, sheet_name="External", index=False)
        development.to_excel(book, sheet_name="Main", index=False)
    return folder / "both.xlsx"


def by_file(folder, development, test, **options):
    test.to_csv(folder / "test.csv", index=False)
    return analyze(development, test_file=folder / "test.csv", **options)


def report(analysis, folder):
    return analysis.save(folder, format="md").reports[0].read_text(encoding="utf-8")


@pytest.mark.parametrize(("kind", "scoring"), [("binary", "roc_auc_ovr"), ("regression", "r2")])
def test_the_base_sheets_are_scikit_learns_on_the_given_rows(kind, scoring):
    frame = cohorts(kind).drop(columns="site")
    train, test = (np.flatnonzero(frame.cohort == it) for it in "AB")
    X, y = frame.filter(like="x"), frame.y.to_numpy()
    model, expected = fit_and_shuffle(X, y, train, test, "knn", scoring)
    ours = analyze(frame, model="knn", **WHERE)
    assert ours.results.run.features == tuple(X)
    assert_close(
        ours.importance.set_index("feature").iloc[:, 0][list(X)], expected.importances_mean
    )
    assert ours.predictions.row.tolist() == (test + 2).tolist()
    assert ours.predictions.y_pred.tolist() == pytest.approx(model.predict(X.iloc[test]).tolist())


def test_sheet_column_and_file_give_the_same_numbers(tmp_path):
    frame = cohorts()
    frame.loc[[3, 5], "x2"] = np.nan
    development, test = parts(frame)
    # In another order, under other spellings, and with a column that the table lacks.
    test = test.iloc[:, ::-1].assign(site=test.site.str.upper(), remark="-")
    test = test.rename(columns={"x1": " X1"})
    options = {"cv_repeats": 1, "missing": "impute"}
    by_column = analyze(frame, **WHERE, **options)
    by_sheet = analyze(two_sheets(tmp_path, development, test), test_sheet="external", **options)
    for other in (by_sheet, by_file(tmp_path, development, test, **options)):
        for sheet in ("Importance", "Metrics", "Folds", "ProcessedData", "Cohorts"):
            pd.testing.assert_frame_equal(other.sheet(sheet), by_column.sheet(sheet))
        assert other.predictions.row.tolist() == list(range(2, 52))


def test_other_test_rows_change_no_choice_no_model_and_no_fold():
    def fitted(frame):
        options = parse_options({"target": "y", "missing": "impute", "model": "svm", **WHERE})
        dataset = build_dataset(load_table(frame, options), options)
        plan = make_plan(dataset, options)
        splits = [plan.hold_out, *plan.folds[0]]
        fits = [fit_model(plan.observations, plan.recipes[0], it, 1, float) for it in splits]
        folds = [(it.train, it.test) for part in plan.folds for it in part]
        features = [it.name for it in dataset.features]
        return features, joblib.hash([folds, [it.model for it in fits], plan.groups])

    frame = cohorts("regression").assign(flat=1.0)
    changed, is_test = frame.copy(), frame.cohort == "B"
    changed.loc[is_test, ["x1", "x2", "flat"]] = np.outer(frame.y[is_test], [1e4, 1e4, 1])
    changed.loc[[2, 5], "site"], changed.loc[8, "x3"] = "aardvark", np.nan
    assert fitted(changed.drop([11, 14])) == fitted(frame)
    assert fitted(frame.assign(x1=frame.x1.where(is_test, frame.x1**2))) != fitted(frame)


def test_the_folds_are_those_of_the_development_rows_alone():
    frame = cohorts()
    alone = analyze(parts(frame)[0], cv_repeats=2).sheet("Folds")
    pd.testing.assert_frame_equal(analyze(frame, cv_repeats=2, **WHERE).sheet("Folds"), alone)


def with_patients(frame):
    return frame.assign(patient_id=[f"P{row // 2:03}" for row in range(len(frame))])


BAD_TEST_SETS = [
    (lambda dev, test: (dev, test.drop(columns="x2")), "no column “x2”"),
    (lambda dev, test: (dev, test.assign(y=["maybe", *test.y[1:]])), "“y” has “maybe”"),
    (lambda dev, test: (dev, test.assign(y="yes")), "never has “no”"),
    (lambda dev, test: (dev, test.assign(y=np.nan)), "“y”"),
    (lambda dev, test: (dev, test.assign(x1="high")), "“x1”"),
    (lambda dev, test: (dev, test.assign(x1=[np.nan, *test.x1[1:]])), "test.csv.*(?s:.*)A2"),
    (lambda dev, test: (dev, test.assign(site=test.site.str[0])), "--exclude site"),
    (lambda dev, test: (dev, dev[10:40]), "30 rows of the test set"),
    (lambda dev, test: (with_patients(dev), with_patients(test)), "25 subjects.*“P000”"),
    (
        lambda dev, test: (dev.assign(id=range(500, 600)), test.assign(id=range(590, 640))),
        "10 values.*“590”",
    ),
]


@pytest.mark.parametrize(("spoil", "words"), BAD_TEST_SETS)
def test_a_bad_test_set_is_named(tmp_path, spoil, words):
    with pytest.raises(permimp.InputError, match=words) as raised:
        by_file(tmp_path, *spoil(*parts(cohorts())))
    assert raised.value.words("zh") != raised.value.words("en")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"test_where": "cohort=C"}, "no row has “C”"),
        ({"test_where": "cohort=A,B"}, "none is left"),
        ({"test_where": "kohort=B"}, "kohort"),
        ({"features": "x1,cohort", **WHERE}, "marks the test rows"),
        ({"test_sheet": "External"}, "needs a workbook"),
        ({"test_file": "absent.csv"}, "absent.csv"),
        ({"test_file": "test.csv", **WHERE}, "one way"),
    ],
)
def test_a_bad_way_to_give_one_is_named(options, words):
    with pytest.raises(permimp.InputError, match=words):
        analyze(cohorts(), **options)


def test_what_is_harmless_passes(tmp_path):
    development, test = (it.assign(id=range(1, len(it) + 1)) for it in parts(cohorts()))
    test = test.assign(site=["west", *test.site[1:]])
    run = by_file(tmp_path, development.assign(flat=0), test).results.run
    assert (run.n_train, run.n_test) == (100, 50)
    assert "cohorts.note.new_labels" in [note.code for note in run.notes]


def test_labels_that_are_all_numbers_in_the_test_set_are_still_the_tables(tmp_path):
    frame = cohorts()
    frame["site"] = frame.site.map({"north": "1", "south": "2", "east": "other"})
    frame = frame[(frame.cohort == "A") | (frame.site != "other")]
    options = {"categorical": "site"}
    by_column, other = (
        analyze(frame, **WHERE, **options),
        by_file(tmp_path, *parts(frame), **options),
    )
    pd.testing.assert_frame_equal(other.importance, by_column.importance)


def test_the_report_says_whether_the_findings_held(tmp_path):
    frame = cohorts("regression", 450)
    is_test = frame.cohort == "B"
    text = report(analyze(frame, cv_repeats=1, **WHERE), tmp_path / "held")
    assert "In the separate test set, the leading features kept a positive importance." in text
    assert "no validation on an external" not in text
    frame.loc[is_test, "y"] = 200 - frame.y
    reversed_ = analyze(frame, cv_repeats=1, **WHERE)
    assert ("test_set", "no_skill") in codes(reversed_)
    assert "apply to the development set only" in report(reversed_, tmp_path / "lost")


@pytest.mark.parametrize("way", ["sheet", "where"])
def test_the_script_and_the_saved_workbook_need_no_source(tmp_path, way):
    frame = cohorts()
    source = two_sheets(tmp_path, *parts(frame))
    given = analyze(source, test_sheet="External") if way == "sheet" else analyze(frame, **WHERE)
    text = report(given, tmp_path / "out")
    source.unlink()
    ran = python(names.REPRO_SCRIPT, cwd=tmp_path / "out")
    assert ran.returncode == 0, ran.stderr
    flags = {"format": "md", "out": tmp_path / "again"}
    again = report_saved(tmp_path / "out" / names.WORKBOOK, flags).reports[0]
    assert again.read_text(encoding="utf-8") == text


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_omit_data_leaves_no_test_row(tmp_path, lang):
    frame = cohorts("regression")
    frame.loc[2, "x1"] = 7.654321
    outcome = analyze(frame, omit_data=True, lang=lang, **WHERE).save(tmp_path, format="md")
    sheets = pd.read_excel(outcome.workbook, sheet_name=None, engine="openpyxl")
    assert len(sheets["Cohorts"]) == 5
    assert all("7.654321" not in sheet.to_csv() for sheet in sheets.values())
    assert "7.654" not in outcome.reports[0].read_text(encoding="utf-8")
