import re

import pytest

from permimp.messages import InputError
from permimp.report.write import write_reports
from tests.report.conftest import blank_figures, with_options
from tests.report.readers import read


@pytest.fixture
def write_with(classification, tmp_path):
    def write(name, text):
        path = tmp_path / "own" / name
        path.parent.mkdir(parents=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        (tmp_path / "out").mkdir()
        results = with_options(classification, templates=tmp_path / "own")
        return write_reports(results, blank_figures(results), tmp_path / "out")

    return write


@pytest.mark.parametrize("name", ["en/limitations.j2", "report/en/limitations.j2"])
def test_one_template_changes_all_three_formats(write_with, name):
    own = (
        '\ufeff<h2>Caveats</h2><p>Only {{ run.n_rows|whole }} rows:\n see <ref to="metrics"/>.</p>'
    )
    for path in write_with(name, own):
        assert "Only 160 rows: see Table 2." in read(path).paragraphs


def test_a_layout_can_be_replaced(write_with):
    html, *_ = write_with("layout/style.css.j2", "body { color: teal; }")
    assert "color: teal" in html.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("fault", "told"),
    [
        ("{% if %}", "expression"),
        ("{{ run.rows }}", "rows"),
        ("{{ 1|nonesuch }}", "nonesuch"),
        ("{{ 1 / 0 }}", "division by zero"),
        ("<p>{{ the.listed(3) }}</p>", "not iterable"),
        ('{% include "en/absent.j2" %}', "absent"),
        ("<p><i>open</p>", "<i> is not closed"),
        ("<p>text</i></p>", "</i> closes"),
        ("<p><blink>a</blink></p>", "<blink>"),
        ('<p><ref to="absent"/></p>', "absent"),
        ('<p><cite of="nobody"/></p>', "nobody"),
        ('<table name="groups"></table>', "groups"),
        ('<table name="metrics"></table>', "name of its own"),
        (r"<p><m>\nonesuch x</m></p>", r"\nonesuch"),
        ("<p>a</p> stray", "stray"),
    ],
)
def test_a_fault_is_named_with_its_file_and_line(write_with, tmp_path, fault, told):
    with pytest.raises(InputError) as caught:
        write_with("en/limitations.j2", f"<h2>Caveats</h2>\n{{# one\ntwo #}}\n{fault}\n")
    facts = caught.value.problems[0].facts
    assert (facts["file"], facts["line"]) == (str(tmp_path / "own/en/limitations.j2"), "4")
    assert told in caught.value.words("en")
    assert "第 4 行" in caught.value.words("zh")
    assert not any((tmp_path / "out").iterdir())


@pytest.mark.parametrize(
    ("name", "text", "told"),
    [
        ("word/footer.xml.j2", "<w:p>\n<w:r></w:p>", r"footer\.xml\.j2.* line 2"),
        ("en/data.j2", "<p>\n数据</p>".encode("gbk"), r"data\.j2.* line 2.*UTF-8"),
        ("method.j2", "", "en/method.j2"),
    ],
)
def test_other_mistakes_name_the_file(write_with, name, text, told):
    with pytest.raises(InputError) as caught:
        write_with(name, text)
    assert re.search(told, caught.value.words("en"))


@pytest.mark.parametrize(
    "reach",
    [
        "{{ run.__class__.__init__.__globals__ }}",
        "{{ options.templates.iterdir() }}",
        "{{ metrics.clear() }}",
        '{% include "../outside.txt" %}',
    ],
)
def test_the_sandbox_keeps_a_template_from_python_and_files(write_with, tmp_path, reach):
    (tmp_path / "outside.txt").write_text("text", encoding="utf-8")
    with pytest.raises(InputError):
        write_with("en/limitations.j2", f"<p>{reach}</p>")


def test_a_missing_folder_is_refused(classification, tmp_path):
    results = with_options(classification, templates=tmp_path / "absent")
    with pytest.raises(InputError, match="absent"):
        write_reports(results, blank_figures(results), tmp_path)
