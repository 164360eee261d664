"""What a strict reader would circle."""

import re
from dataclasses import replace

import numpy as np
import pytest

from permimp.analysis.conclusions import find, state
from permimp.report.content.nouns import noun_for_cases
from permimp.report.document.blocks import Figure, Heading, Paragraph, TableBlock, plain
from permimp.report.summary import summary_paragraph
from permimp.results import Check, Estimate
from tests.report.conftest import analyse, document_of, signal, tables_of, thesis_text


def codes(results):
    return {it.code for it in state(results, find(results))}


def part(document, title):
    """The blocks from that heading up to the next part."""
    parts = [n for n, it in enumerate(document.blocks) if isinstance(it, Heading) and it.level == 1]
    start = next(n for n in parts if plain(document.blocks[n].text) == title)
    return document.blocks[start + 1 : parts[parts.index(start) + 1]]


def exhibits(blocks):
    return [it.label.anchor for it in blocks if isinstance(it, TableBlock | Figure)]


def test_the_results_lead_with_the_finding_and_what_it_rests_on(classification):
    document = document_of(classification)
    blocks = part(document, "Feature Importance")
    first = next(it for it in blocks if isinstance(it, Paragraph))
    assert plain(first.text).startswith("In cross-validation, two of the four features met")
    assert exhibits(blocks) == ["stability", "intervals", "importance", "bars"]
    assert "contrast" in exhibits(part(document, "Appendix"))
    assert "shown to rely on x1 and x2" in plain(part(document, "Summary")[0].text)


def test_groups_that_hold_most_features_are_the_first_result():
    scales = {"Trust": ["x1", "x2"], "Cost": ["x3", "x4"], "Risk": ["x5"]}
    results = analyse(signal([0.5, 0.5, 2, 2, 0]), group=scales)
    blocks = part(document_of(results), "Feature Importance")
    assert exhibits(blocks)[:2] == ["groups", "group_importance"]
    for text in (plain(blocks[1].text), summary_paragraph(results)):
        assert "two of the three groups met the criterion" in text
        assert "“Cost” was ahead of every other group" in text
        assert "“Risk” did not meet" in text


@pytest.mark.parametrize(("worst", "settled"), [(2, True), (4, False)])
def test_an_order_is_claimed_only_as_far_as_the_rank_ranges_allow(classification, worst, settled):
    first, second, *rest = classification.stability
    stability = (first, replace(second, worst_rank=worst), *rest)
    said = codes(replace(classification, stability=stability))
    assert ("ranking_order_settled" in said, "ranking_first_ahead" in said) == (
        settled,
        not settled,
    )


@pytest.mark.parametrize(("shift", "inflated"), [(-0.1, True), (0.01, False)])
def test_a_score_is_called_inflated_only_if_the_folds_score_worse(classification, shift, inflated):
    mean = classification.run.baseline_score + shift
    run = replace(classification.run, folds_by="duplicates", cv_score=Estimate(mean, 0.5, 1))
    results = replace(
        classification, run=run, checks=(Check("duplicates", "rows", (), {"rows": 9}),)
    )
    assert ("inflated" in thesis_text(document_of(results))) == inflated


def test_an_interval_that_excludes_zero_does_not_print_as_zero(classification):
    first, *rest = classification.stability
    results = replace(classification, stability=(replace(first, low=0.00004), *rest))
    assert tables_of(results)["stability"].rows[0][2].startswith("[0.00004, ")
    assert "CI [0.00004, " in thesis_text(document_of(results))


@pytest.mark.parametrize(
    ("lang", "cases", "said", "default"),
    [
        ("en", "patient", "160 patients", r"\brows?\b|160 observations"),
        ("zh", "患者", "160 例患者", "个样本，|全部样本"),
    ],
)
def test_rows_are_called_what_the_user_calls_them(classification, lang, cases, said, default):
    text = thesis_text(document_of(classification, lang=lang, cases=cases))
    body = re.split("Benjamini, Y|BREIMAN", text)[0]
    assert said in body
    assert not re.search(default, body)


@pytest.mark.parametrize(
    ("given", "lang", "forms"),
    [
        ("specimens", "en", ("specimen", "specimens", "")),
        ("company", "en", ("company", "companies", "")),
        ("pregnant women", "en", ("pregnant woman", "pregnant women", "")),
        ("larva/larvae", "en", ("larva", "larvae", "")),
        ("患者", "en", ("observation", "observations", "")),
        ("大学生", "zh", ("大学生", "大学生", "名")),
        ("根/试件", "zh", ("试件", "试件", "根")),
    ],
)
def test_the_users_noun_gets_its_forms(given, lang, forms):
    noun = noun_for_cases(given, lang)
    assert (noun.one, noun.many, noun.measure) == forms


def test_a_unit_follows_values_and_stays_out_of_names():
    frame = signal([2, 1]).rename(columns={"y": "early strength (MPa)", "x1": "age (d)"})
    results = analyse(frame, target="early strength (MPa)", scoring="neg_mean_absolute_error")
    document = document_of(results)
    assert plain(document.title).startswith("Predicting Early Strength:")
    assert re.search(r"MAE of [\d.]+ MPa", thesis_text(document))
    assert not re.search(r"\((MPa|d)\)", thesis_text(document).replace("MAE (MPa)", ""))
    assert [row[0] for row in tables_of(results)["numeric"].rows[:2]] == [
        "early strength (MPa)",
        "age (d)",
    ]


def test_the_processed_data_have_a_preview_only_where_they_differ():
    frame = signal([2, 1])
    assert "processed" not in tables_of(analyse(frame, cv_repeats=0))
    frame.loc[1, "x1"] = np.nan
    table = tables_of(analyse(frame, cv_repeats=0, missing="drop"), lang="zh")["processed"]
    assert plain(table.caption) == "置换重要度分析所用处理后数据"


def test_the_interval_of_a_score_stays_within_the_scorers_range(classification):
    run = replace(classification.run, cv_score=Estimate(0.9, 0.7, 1.1))
    assert "0.900 (95% CI [0.700, 1.000])" in thesis_text(
        document_of(replace(classification, run=run))
    )


def test_chinese_quotes_all_names_or_none(classification):
    def conclusion(label):
        columns = (
            replace(classification.columns[0], display_name=label),
            *classification.columns[1:],
        )
        return thesis_text(document_of(replace(classification, columns=columns), lang="zh"))

    assert "依赖年龄和 x2，" in conclusion("年龄")
    assert "依赖“您是否满意？”和“x2”，" in conclusion("您是否满意？")
