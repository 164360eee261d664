"""The whole chapter of a default run, with every method's part in it."""

import re
import shutil
import subprocess

import numpy as np
import pytest

import permimp
from permimp.output.charts.figures import draw_figures
from permimp.report.document.blocks import Document, Figure, Heading, Label, Paragraph, Span
from permimp.report.render.floats import floated
from permimp.report.write import write_reports
from tests.report.conftest import document_of, signal, thesis_text, with_options
from tests.report.test_prose import assert_well_made


@pytest.fixture(scope="module")
def longest():
    """A rare event, two cohorts and a cluster each add a figure or a table."""
    frame = signal([2, 2, 1.5, 1, 1, 0, 0, 0, 0, 0], rows=600, noise=1)
    frame["x10"] = frame.x1 + 0.1 * frame.x10
    frame["y"] = np.where(frame.y > 4, "yes", "no")
    frame["centre"] = np.where(frame.index < 420, "A", "B")
    options = {"model": "linear", "repeats": 3, "test_where": "centre=B"}
    return permimp.analyze(frame, target="y", **options).results


def test_the_parts_make_one_well_made_chapter(longest, lang):
    document = document_of(longest, lang=lang)
    assert_well_made(document)
    sentences = re.split(r"(?<=[a-z)]\.) (?=[A-Z])|(?<=。)|\n", thesis_text(document))
    long = [it for it in sentences if len(it) > 30]
    assert [it for it in long if long.count(it) > 1] == []


def test_the_body_with_ten_features_has_at_most_twelve_pages(longest, lang, tmp_path, require):
    office = require(shutil.which("soffice"), "LibreOffice")
    to_text = require(shutil.which("pdftotext"), "pdftotext")
    results = with_options(longest, lang=lang, format=("docx",))
    (path,) = write_reports(results, draw_figures(results), tmp_path)
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    convert = [office, profile, "--headless", "--convert-to", "pdf", "--outdir", tmp_path, path]
    subprocess.run(convert, check=True, capture_output=True, timeout=120)
    read = [to_text, "-enc", "UTF-8", path.with_suffix(".pdf"), "-"]
    text = subprocess.check_output(read, encoding="utf-8")
    body, _ = re.split(r"(?m)^\f?(?:References|参考文献)$", text)
    assert 6 < body.count("\f") + 1 <= 12


HALF_A_PAGE = Paragraph((Span("word " * 260),))


def figure_of(inches):
    return Figure(Label("a", "Figure ", 1, "", "Figure"), (), (), "a.png", b"", 6, inches)


@pytest.mark.parametrize(("level", "order"), [(2, [0, 2, 3, 1]), (1, [0, 1, 2, 3])])
def test_text_runs_ahead_of_a_figure_that_has_no_room_but_only_within_its_part(level, order):
    heading = Heading(level, (Span("Next"),))
    blocks = (HALF_A_PAGE, figure_of(6), heading, Paragraph((Span("More."),)))
    assert floated(Document("en", None, True, (), blocks)) == [blocks[at] for at in order]


def test_a_figure_that_almost_has_room_shrinks_a_little():
    _, figure = floated(Document("en", None, True, (), (HALF_A_PAGE, figure_of(4.5))))
    assert 0.8 <= figure.width / 6 < 1
    assert figure.height / figure.width == pytest.approx(4.5 / 6)
