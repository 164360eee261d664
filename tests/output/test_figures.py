import io
import re
import warnings

import numpy as np
import pytest
from matplotlib import font_manager
from PIL import Image, ImageColor

from permimp.output import names
from permimp.output.charts import style
from permimp.output.charts.figures import draw_figures, font_notices
from permimp.output.charts.fonts import choose_fonts
from permimp.output.workbook.reading import read_results
from tests.samples import HOSTILE_NAMES, analyze, make_frame

BAR = ImageColor.getrgb(style.ink(0).colour)


def drawn(frame, **options):
    results = analyze(frame, **options).results
    with warnings.catch_warnings():
        warnings.filterwarnings("error", "Glyph")
        return results, draw_figures(results)


def bar_lengths(picture):
    is_bar = (np.asarray(Image.open(io.BytesIO(picture.png)).convert("RGB")) == BAR).all(axis=2)
    widths = is_bar.sum(axis=1)
    # A little below each bar's top edge, clear of its whisker.
    tops = np.flatnonzero((widths[1:] > 50) & (widths[:-1] == 0))
    return widths[tops[np.diff(tops, prepend=0) > 90] + 5]


def test_bars_are_as_long_as_the_means_even_under_equal_labels():
    results, figures = drawn(make_frame(features=2), label={"x1": "same", "x2": "same"})
    first, second = bar_lengths(figures["bars"])
    assert second / first == pytest.approx(
        results.importance[1].mean / results.importance[0].mean, abs=0.005
    )


def test_the_top_twenty_fit_a_page_at_600_dpi():
    frame = make_frame(features=25).rename(
        columns=lambda name: name.replace("x", "long name " * 20)
    )
    options = {"scoring": "neg_mean_absolute_error", "unit": "y=mg per litre of blood"}
    picture = drawn(frame, **options)[1]["bars"]
    image = Image.open(io.BytesIO(picture.png))
    pixels = np.asarray(image.convert("L"))
    assert pixels[-1].min() == pixels[:, 0].min() == pixels[:, -1].min() == 255
    assert picture.shown == 20
    assert round(image.info["dpi"][0]) == 600
    assert image.height / 600 < 8.5


def test_chinese_and_hostile_labels_are_drawn_as_they_are(require):
    require(choose_fonts(["体重"]).can_draw("体重"), "A Chinese font")
    frame = make_frame(features=8).set_axis([*HOSTILE_NAMES, r"$\frac$", "y"], axis="columns")
    figures = drawn(frame, lang="zh", cv_repeats=1, scoring="neg_mean_absolute_error")[1]
    assert font_notices(figures) == ()
    for picture in (figures["bars"], figures["intervals"]):
        assert "<!-- 体重 -->" in picture.svg.decode()
        assert "MAE 增加量" in picture.svg.decode()


def test_without_a_chinese_font_features_are_numbered_and_the_axis_is_english(monkeypatch):
    own = [font for font in font_manager.fontManager.ttflist if "mpl-data" in font.fname]
    monkeypatch.setattr(font_manager.fontManager, "ttflist", own)
    figures = drawn(make_frame().rename(columns={"x1": "体重"}), lang="zh")[1]
    assert "<!-- #1 -->" in figures["bars"].svg.decode()
    assert "drop in R²" in figures["bars"].svg.decode()
    assert [notice.code for notice in font_notices(figures)] == ["output.no_font"]


def test_values_stand_beside_the_bars_in_the_reports_typefaces(require):
    require(choose_fonts(["体重"]).can_draw("体重"), "A Chinese font")
    results, figures = drawn(make_frame(), lang="zh")
    for row in results.importance[:2]:
        assert f"<!-- {row.mean:.3f} -->" in figures["bars"].svg.decode()
    assert all(re.search("Times|Serif|STIX|Song|Sun", it) for it in choose_fonts(["a体"]).families)


@pytest.mark.parametrize(("width", "millimetres"), [("1", 85), ("double", 175)])
def test_a_journal_gets_its_width_as_pdf_and_tiff_even_without_a_report(
    tmp_path, width, millimetres
):
    analysis = analyze(make_frame(), format="none", figure_width=width, figure_format="PDF, tif")
    workbook = analysis.save(tmp_path).workbook
    stem = tmp_path / names.REPORT_FILES / names.FIGURE
    with Image.open(stem.with_suffix(".tiff")) as tiff:
        assert (tiff.mode, tiff.info["dpi"]) == ("RGB", (600, 600))
        assert round(tiff.width / 600 * 25.4) == millimetres
    pdf = stem.with_suffix(".pdf").read_bytes()
    assert round(float(re.search(rb"MediaBox \[ 0 0 ([\d.]+)", pdf)[1]) / 72 * 25.4) == millimetres
    assert b"/Type3" not in pdf
    assert read_results(workbook).options.figure_format == ("pdf", "tiff")

    analysis.save(tmp_path, figure_format="pdf", overwrite=True)
    assert not stem.with_suffix(".tiff").exists()
