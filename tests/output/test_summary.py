from dataclasses import replace

import numpy as np
import openpyxl
import pytest
from openxml_audit import OpenXmlValidator

from permimp.analysis.conclusions import find
from permimp.messages import LANGUAGES
from permimp.output.verdict import qualifications
from permimp.output.workbook.reading import read_results
from permimp.output.workbook.writing import write_workbook
from permimp.results import Estimate
from tests.output.test_reading import edited
from tests.samples import HOSTILE_NAMES, analyze, make_frame


def summary_of(tmp_path, frame, **options):
    write_workbook(tmp_path / "results.xlsx", analyze(frame, effects=0, **options).results)
    assert OpenXmlValidator().validate(tmp_path / "results.xlsx").errors == []
    return openpyxl.load_workbook(tmp_path / "results.xlsx")["Summary"]


def text_of(sheet):
    return "\n".join(str(cell) for row in sheet.values for cell in row if cell is not None)


def test_the_workbook_opens_on_the_ranking_the_checks_and_links(rich):
    book = openpyxl.load_workbook(rich.workbook)
    sheet, rows = book.active, list(book.active.values)
    assert (sheet.title, book.index(sheet)) == ("Summary", 7)
    start = 1 + [row[0] for row in rows].index("feature")
    for row, stability in zip(rows[start:], book["Stability"].iter_rows(2, values_only=True)):  # noqa: B905
        assert row[2:6] == (*stability[1:4], stability[5])
    assert rows[start][0] in ("X", "x2", "twin, of x1")
    assert rich.results.checks
    for check in rich.results.checks:
        assert check.message.words("en") in text_of(sheet)
    links = {cell.value: cell.hyperlink.location for cell in sheet["A"] if cell.hyperlink}
    assert links == {name: f"'{name}'!A1" for name in book.sheetnames if name != "Summary"}


def test_the_verdict_names_the_true_features(tmp_path):
    sheet = summary_of(tmp_path, make_frame(), cv_repeats=2)
    assert sheet["A3"].value.endswith(": “x1”, “x2”.")
    assert [row[0] for row in sheet.values if "important" in row] == ["x1", "x2"]


@pytest.mark.parametrize(("lang", "words"), [("en", "No conclusion"), ("zh", "无法得出结论")])
def test_noise_gets_no_conclusion_and_no_important_feature(tmp_path, lang, words):
    frame = make_frame().assign(y=np.random.default_rng(5).normal(size=160))
    sheet = summary_of(tmp_path, frame, cv_repeats=1, lang=lang)
    assert sheet["A3"].value.startswith(words)
    assert not {"important", "重要"} & {cell for row in sheet.values for cell in row}


@pytest.mark.parametrize("lang", LANGUAGES)
def test_folds_in_time_order_claim_no_interval(tmp_path, lang):
    frame = make_frame().assign(day=range(160))
    assert "95%" not in text_of(summary_of(tmp_path, frame, time="day", cv_repeats=1, lang=lang))


def test_an_interval_stays_within_the_scorers_range():
    results = analyze(make_frame("binary"), cv_repeats=1).results
    run = replace(results.run, cv_score=Estimate(0.96, 0.91, 1.01))
    results = replace(results, run=run)
    said = qualifications(results, find(results))
    assert any("0.910 to 1.000" in message.words("en") for message in said)


def test_users_text_stays_text(tmp_path):
    names = [*HOSTILE_NAMES, "</t>&amp;", "a\x01b"]
    frame = make_frame(features=len(names)).set_axis([*names, "y"], axis="columns")
    sheet = summary_of(tmp_path, frame, results_in="this_workbook")
    assert set(names[:-1]) <= {cell.value for cell in sheet["A"] if cell.data_type == "s"}
    assert not any(cell.hyperlink for cell in sheet["A"])


def test_a_workbook_is_whole_without_it(rich, tmp_path):
    workbook = edited(rich.workbook, tmp_path, lambda book: book.remove(book["Summary"]))
    assert read_results(workbook).run.features == rich.results.run.features
