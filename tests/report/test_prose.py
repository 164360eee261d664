import re
import tomllib
from dataclasses import replace
from itertools import cycle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import permimp.messages
from permimp.models import FAMILIES
from permimp.report.document.blocks import (
    Equation,
    Figure,
    Heading,
    Label,
    Paragraph,
    TableBlock,
    plain,
)
from permimp.report.summary import summary_paragraph
from permimp.report.write import build_document
from permimp.results import Check, Rows
from permimp.scorers import SCORERS
from tests.report.conftest import (
    analyse,
    blank_figures,
    document_of,
    signal,
    tables_of,
    thesis_text,
    with_options,
)

NO_CONCLUSION = {"en": "no conclusion is drawn", "zh": "[作得]出结论"}
IMPORTANT = {"en": "met the criterion for importance", "zh": "达到重要特征的判定标准"}
SLIPS = {
    "en": r"  | [,;:)]| \.(?!\d)|\( |[a-z][,;][a-z]|\.\.|,\."
    r"|\b(?:a a|the the|one rows|one features)\b",
    "zh": r"[一-鿿] [一-鿿]|[，。；：（）“”、] | [，。；：（）“”、]|[，。；、]{2}|[一-鿿][,;:]"
    r"|[一-鿿][A-Za-z]|[A-Za-z][一-鿿]|(?<![表图])(?<=[一-鿿])\d",
}
FACTS = {
    "score": 0.5, "chance": 0.5, "train_score": 1.0, "subjects": 12, "flags": "--subject x1",
    "autocorrelation": 0.8, "rows": 3, "fits": 1, "label": "low", "smallest": "low",
    "smallest_rows": 9, "largest": "high", "largest_rows": 99, "rho": 0.9, "classes": ["low"],
    "limit": 10,
}  # fmt: skip
CHECKS = tomllib.loads(
    (Path(permimp.messages.__file__).parent / "en" / "checks.toml").read_text(encoding="utf-8")
)


def assert_well_made(document):
    """Every exhibit is numbered in turn and mentioned first, and the spacing has no slip."""
    mentioned, counts = set(), {}
    for block in document.blocks:
        if isinstance(block, Paragraph) and block.style != "advice":
            mentioned |= {item for item in block.text if isinstance(item, Label)}
        if isinstance(block, TableBlock | Figure):
            assert block.label in mentioned
            assert block.caption
        if isinstance(block, TableBlock | Figure | Equation):
            counts[block.label.series] = counts.get(block.label.series, 0) + 1
            assert block.label.count == counts[block.label.series]
    assert 3 <= sum(isinstance(block, Equation) for block in document.blocks) <= 5
    parts = [it for it in document.blocks if isinstance(it, Heading) and it.level == 1]
    assert [part.advice for part in parts] == [False] * (len(parts) - 1) + [True]
    exhibits = [it for it in document.blocks if isinstance(it, TableBlock | Figure)]
    texts = [thesis_text(document), *(plain(it.caption) + "\n" + plain(it.note) for it in exhibits)]
    # Symbols stand in the text as LaTeX, which has its own spacing.
    prose = re.sub(r"\\\w+\S*?}(?:_\w)?", "x", "\n".join(texts))
    assert not re.findall(f".{{0,12}}(?:{SLIPS[document.lang]}).{{0,12}}", prose)


def classes(frame, count=2):
    return frame.assign(y=[f"c{n:02}" for n in pd.qcut(frame.y, count, labels=False)])


def with_blanks(frame):
    return frame.assign(x1=frame.x1.mask(frame.index < 3), y=frame.y.mask(frame.index == 9))


DESIGNS = {
    "one_feature": lambda: analyse(signal([1])),
    "one_feature_one_split": lambda: analyse(signal([1]), cv_repeats=0, repeats=1),
    "many_features": lambda: analyse(signal([3, 2, *[1] * 8, *[0] * 190], rows=300), cv_repeats=1),
    "many_classes": lambda: analyse(classes(signal([1, 0], 400, 0.01), 40), cv_repeats=0),
    "useless": lambda: analyse(signal([0, 0])),
    "time": lambda: analyse(signal([2, 1, 0]).assign(t=np.arange(160)), time="t"),
    "subjects": lambda: analyse(signal([2, 1]).assign(s=np.arange(160) // 4), subject="s"),
    "dropped": lambda: analyse(with_blanks(signal([2, 1])), missing="drop"),
    "imputed": lambda: analyse(with_blanks(signal([2, 1])), missing="impute"),
    "left_out": lambda: analyse(signal([2, 1, 1]).assign(k=1, id=np.arange(160)), exclude=["x3"]),
    "tiny_unit": lambda: analyse(signal([2, 1]) * 1e-12, scoring="neg_mean_absolute_error"),
    "no_rows": lambda: analyse(signal([2, 1]), omit_data=True),
}


@pytest.mark.parametrize("design", DESIGNS)
def test_every_design_gives_a_well_made_report(design):
    results = DESIGNS[design]()
    for lang in ("en", "zh"):
        assert_well_made(document_of(results, lang=lang))


@pytest.mark.parametrize(("scoring", "model"), list(zip(SCORERS, cycle(FAMILIES))))
def test_every_scorer_and_model_gives_a_well_made_report(scoring, model):
    frame = signal([2, 1], rows=60)
    frame = classes(frame, 3) if SCORERS[scoring].task == "classification" else frame
    results = analyse(frame, scoring=scoring, model=model, cv_repeats=0)
    for lang in ("en", "zh"):
        assert_well_made(document_of(results, lang=lang))


def test_groups_and_other_models_give_a_well_made_report(regression, lang):
    assert_well_made(document_of(regression, lang=lang, chapter=4))


@pytest.mark.parametrize("code", CHECKS)
def test_every_check_that_bears_on_the_result_is_a_limitation(classification, code, lang):
    def limitations(checks):
        blocks = (document := document_of(replace(classification, checks=checks), lang=lang)).blocks
        assert_well_made(document)
        parts = [n for n, it in enumerate(blocks) if isinstance(it, Heading) and it.level == 1]
        # The closing section, the references, the appendix and the advice follow.
        return parts[-4] - parts[-5]

    # Columns that were left out are reported with the data.
    for kind in (kind for kind in CHECKS[code] if not kind.endswith("left_out")):
        assert limitations((Check(code, kind, ("x1", "x2"), FACTS),)) == 3


@pytest.mark.parametrize(
    "check",
    [
        Check("no_better_than_chance", "interval", facts=FACTS),
        Check("leakage", "sum_kept", ("x3", "x4")),
        Check("leakage", "copy_kept", ("x3",)),
    ],
    ids=lambda check: check.kind,
)
def test_a_void_ranking_names_no_leader_in_report_or_summary(classification, check, lang):
    void = with_options(replace(classification, checks=(check,)), lang=lang)
    for text in (thesis_text(document_of(void)), summary_paragraph(void)):
        assert re.search(NO_CONCLUSION[lang], text)
        assert IMPORTANT[lang] not in text
        assert "x1" not in text


def test_the_summary_is_made_of_the_reports_sentences(classification, lang):
    results = with_options(classification, lang=lang)
    summary, report = summary_paragraph(results), thesis_text(document_of(results))
    assert IMPORTANT[lang] in summary
    assert not re.search(NO_CONCLUSION[lang], summary)
    assert all(sentence in report for sentence in re.split(r"(?<=\.) (?=[A-Z])|(?<=。)", summary))


def test_an_error_scorer_reads_as_a_rise_in_the_targets_unit(regression):
    assert re.search(r"raised RMSE by an average of [\d.]+ points", summary_paragraph(regression))
    chinese = summary_paragraph(with_options(regression, lang="zh"))
    assert re.search(r"RMSE 平均增加 [\d.]+ points", chinese)


def test_folds_in_time_order_claim_no_test():
    text = thesis_text(document_of(DESIGNS["time"]()))
    assert "descriptive" in text
    assert not re.search("95%|adjusted p|Nadeau|Benjamini", text)


def test_references_are_those_cited_in_each_languages_order(regression):
    def sources(lang):
        blocks = document_of(regression, lang=lang).blocks
        return [plain(it.text) for it in blocks if getattr(it, "style", "") == "source"]

    authors = [
        "Breiman",
        "Fisher",
        "Nadeau",
        "Molnar",
        "Benjamini",
        "Pedregosa",
        "Strobl",
        "Hooker",
    ]
    assert [source.split(",")[0] for source in sources("en")] == sorted(authors)
    numbered = [[f"[{n}]", author.upper()] for n, author in enumerate(authors, start=1)]
    assert [source.split()[:2] for source in sources("zh")] == numbered


def test_chinese_captions_are_the_customary_ones(classification):
    blocks = document_of(classification, lang="zh", chapter=4).blocks
    assert {f"{it.label} {plain(it.caption)}" for it in blocks if hasattr(it, "caption")} >= {
        "表4-2 基准模型测试集性能指标汇总",
        "表4-4 特征置换重要度均值、标准差与排名结果",
        "图4-2 特征置换重要度条形图",
        "表4-5 置换重要度分析参数设置与评分口径",
        "表4-6 原始输入数据预览",
        "表4-7 测试集真实值与预测值对照",
        "表4-8 基准模型测试集性能与置换重要度对照表",
        "表4-9 图表索引与文件路径清单",
    }


def test_a_figure_without_a_font_says_what_its_numbers_mean(classification, lang):
    results = with_options(classification, lang=lang)
    blocks = build_document(results, blank_figures(results, keyed=True)).blocks
    keys = [
        [item.anchor for item in block.note if isinstance(item, Label)]
        for block in blocks
        if isinstance(block, Figure) and "#1" in plain(block.note)
    ]
    assert keys == [["stability"], ["importance"]]


def test_the_appendix_has_every_feature_when_the_body_cannot():
    tables = tables_of(DESIGNS["many_features"]())
    lengths = [len(tables[name].rows) for name in ("importance", "all_importance", "all_stability")]
    assert lengths == [20, 200, 200]


def test_the_raw_preview_shows_no_column_that_could_name_a_person():
    frame = signal([2, 1]).assign(patient=[f"Name {n // 4}" for n in range(160)], phone=13800138000)
    raw = tables_of(analyse(frame, subject="patient", exclude=["phone"]))["raw"]
    assert [plain(column.header) for column in raw.columns] == ["x1", "x2", "y"]


@pytest.mark.parametrize(
    ("cell", "text"),
    [(-20166606902332.45, "−2.0167×10¹³"), (np.inf, "inf"), (2019.0, "2019"), (np.nan, "—")],
)
def test_a_preview_shows_any_number_as_a_resaved_workbook_would(classification, cell, text):
    for value in (cell, float(f"{cell:.15g}")):
        raw = Rows(("x1",), (np.array([value]),))
        assert tables_of(replace(classification, raw=raw))["raw"].rows == ((text,),)


def test_without_rows_there_is_no_preview_and_no_script():
    results = DESIGNS["no_rows"]()
    assert not {"raw", "processed", "predictions"} & set(tables_of(results))
    assert "repro_" not in thesis_text(document_of(results))
