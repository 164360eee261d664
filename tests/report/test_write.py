import re
import subprocess
import sys
from zipfile import ZipFile

import pytest
from openpyxl import load_workbook

from permimp.options import FORMATS, parse_options
from permimp.report.write import write_reports
from permimp.workflow.run import run
from permimp.workflow.saved import report_saved
from tests.report.conftest import HOSTILE, blank_figures, with_options
from tests.report.readers import read, tree_of

HEADERS = {
    "en": [
        ("Feature", "Mean importance"),
        ("Feature", "Fold mean"),
        ("Metric", "Value"),
        ("Variable",),
    ],
    "zh": [("特征", "重要度均值"), ("特征", "各折均值"), ("指标", "数值"), ("变量",)],
}
NUMBER = re.compile(r"(?<![\w.])−?\d*\.\d+(?![\d.]\d)")


@pytest.fixture(scope="module", params=["en", "zh"])
def outcome(request, diabetes, tmp_path_factory):
    options = {"target": "y", "model": "linear", "repeats": 4, "lang": request.param}
    options |= {"categorical": "sex", "chapter": 3, "out": tmp_path_factory.mktemp("run") / "out"}
    return run(diabetes, parse_options(options))


@pytest.fixture(scope="module")
def sheets(outcome):
    return {sheet.title: list(sheet.values)[1:] for sheet in load_workbook(outcome.workbook)}


def is_rounding_of(text, value):
    if text.startswith("<"):
        return value < float(text[1:])
    decimals = len(text.partition(".")[2])
    return abs(float(text.replace("−", "-")) - value) <= 0.5001 * 10**-decimals


@pytest.mark.parametrize("position", range(3), ids=FORMATS)
def test_the_tables_hold_the_workbooks_numbers(outcome, sheets, diabetes, position):
    seen = read(outcome.reports[position])
    headers = HEADERS[outcome.results.options.lang]
    importance, stability, metrics, described = (seen.table(*header) for header in headers)
    pairs = []
    for row, saved in zip(importance, sheets["Importance"], strict=True):
        assert row[0] == saved[0]
        pairs += zip(row[1:], saved[1:4], strict=True)
    for row, saved in zip(stability, sheets["Stability"], strict=True):
        assert row[0] == saved[0]
        ranks = re.findall(r"\d+", row[5])
        texts = [row[1], *row[2].strip("[]").split(", "), *row[3:5], ranks[0], ranks[-1]]
        pairs += zip(texts, saved[1:8], strict=True)
    pairs += [(row[1], saved[1]) for row, saved in zip(metrics, sheets["Metrics"], strict=True)]
    for name, *texts in described:
        statistics = diabetes[name].agg(["count", "mean", "std", "min", "median", "max"])
        pairs += zip(texts, statistics, strict=True)
    assert len(pairs) == 10 * 3 + 10 * 7 + 3 + 10 * 6
    assert [pair for pair in pairs if not is_rounding_of(*pair)] == []


@pytest.mark.parametrize("position", range(3), ids=FORMATS)
def test_the_prose_quotes_the_workbooks_numbers(outcome, sheets, position):
    paragraphs = read(outcome.reports[position]).paragraphs
    saved = {row[0]: row[1] for row in sheets["Parameters"]}

    def assert_quoted(opening, values):
        paragraph = next(text for text in paragraphs if re.search(opening, text))
        texts = NUMBER.findall(paragraph[re.search(opening, paragraph).end() :])[: len(values)]
        assert all(is_rounding_of(*pair) for pair in zip(texts, values, strict=True)), paragraph

    estimates = ("cv_score", "cv_rmse_reduction")
    cv = [[saved[f"{of}.{it}"] for it in ("mean", "low", "high")] for of in estimates]
    scores = [saved["baseline_score"], saved["chance_score"], *cv[0], saved["cv_chance"], *cv[1]]
    assert_quoted("For the 89 observations|在测试集的 89 个样本中", scores)
    top = sheets["Importance"][:3]
    opening = f"(were those of |依次为 ){top[0][0]}"
    assert_quoted(opening, [value for row in top for value in row[1:3]])
    leader = sheets["Stability"][0]
    assert_quoted(f"{leader[0]}(: shuffling it| 的估计值最大)", leader[1:4])


def test_a_saved_workbook_gives_the_same_files(outcome, tmp_path):
    again = report_saved(outcome.workbook, {"out": tmp_path / "again"})
    assert [path.read_bytes() for path in again.reports] == [
        path.read_bytes() for path in outcome.reports
    ]


def test_markdowns_figures_exist_with_vector_copies(outcome):
    sources = [image.get("src") for image in tree_of(outcome.reports[1]).iter("img")]
    assert len(sources) >= 2
    for source in sources:
        assert (outcome.folder / source).read_bytes().startswith(b"\x89PNG")
        assert b"<svg" in (outcome.folder / source).with_suffix(".svg").read_bytes()


def test_only_the_formats_asked_for_are_written(classification, tmp_path):
    figures = blank_figures(classification)
    assert write_reports(with_options(classification, format=()), figures, tmp_path) == []
    assert not any(tmp_path.iterdir())
    written = write_reports(with_options(classification, format=("md",)), figures, tmp_path)
    assert written == [path for path in tmp_path.iterdir() if path.is_file()]


def test_users_text_stays_text_in_every_format(hostile, lang, tmp_path):
    html, markdown, word = write_reports(
        with_options(hostile, lang=lang), blank_figures(hostile), tmp_path
    )
    names = {name.strip() for name in HOSTILE}
    for path in (html, markdown, word):
        seen = read(path)
        cells = {row[0].strip() for row in seen.table(*HEADERS[lang][0])}
        assert cells == names | {"W" * 150, "kind", "bell ring"}
        assert all(name in seen.prose for name in names)
        assert set(HOSTILE[:5]) <= {row[1] for table in seen.tables for row in table}
    for path in (html, markdown):
        tree = tree_of(path)
        assert not tree.xpath("//script | //s | //a[not(starts-with(@href, '#'))]")
        assert (len(tree.xpath("//img")), len(tree.xpath("//h2"))) == (3, 9)
    with ZipFile(word) as archive:
        assert b"External" not in archive.read("word/_rels/document.xml.rels")


def test_the_report_needs_neither_scikit_learn_nor_pandas():
    code = "import sys, permimp.report.write, permimp.report.render.word, permimp.report.summary;"
    code += "sys.exit(bool({'sklearn', 'pandas', 'numba'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
