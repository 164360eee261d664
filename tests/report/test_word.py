import re
import shutil
import subprocess

import docx
import pytest
from openxml_audit import OpenXmlValidator

from permimp.report.write import write_reports
from tests.report.conftest import blank_figures, with_options


def write_word(results, folder, **options):
    results = with_options(results, format=("docx",), **options)
    return write_reports(results, blank_figures(results), folder)[0]


def test_the_file_is_valid(hostile, lang, tmp_path):
    assert OpenXmlValidator().validate(write_word(hostile, tmp_path, lang=lang)).errors == []


def test_captions_count_themselves_and_references_find_them(regression, lang, tmp_path):
    file = docx.Document(write_word(regression, tmp_path, lang=lang))
    captions = [it for it in file.paragraphs if it.style.name == "Caption"]
    assert len(captions) == 16
    assert all(it._p.xpath(".//w:instrText[starts-with(., ' SEQ ')]") for it in captions)
    targets = {
        code.split()[1] for code in file.element.xpath("//w:instrText/text()") if "REF" in code
    }
    assert len(targets) > len(captions)
    assert targets <= set(file.element.xpath("//w:bookmarkStart/@w:name"))
    assert sum(it.style.name == "Heading 1" for it in file.paragraphs) == 9
    assert len(file.element.xpath("//m:oMathPara")) == 5


def test_chinese_tables_have_three_rules_and_a_repeating_header(regression, tmp_path):
    file = docx.Document(write_word(regression, tmp_path, lang="zh"))
    tables = [table._tbl for table in file.tables if table.style.name == "Three-Line Table"]
    assert len(tables) == 13
    for table in tables:
        # In eighths of a point.
        assert table.xpath("w:tblPr/w:tblBorders/*/@w:sz") == ["12", "12"]
        assert set(table.xpath("w:tr[1]//w:tcBorders/w:bottom/@w:sz")) == {"6"}
        assert not table.xpath("w:tr[position() > 1]//w:tcBorders")
        assert table.xpath("w:tr[1]/w:trPr/w:tblHeader")


@pytest.mark.parametrize(
    ("lang", "caption"), [("zh", "表4-6特征置换重要度均值"), ("en", "Table4.6Mean,")]
)
def test_libreoffice_shows_numbers_and_equations(regression, lang, caption, tmp_path, require):
    office = require(shutil.which("soffice"), "LibreOffice")
    to_text = require(shutil.which("pdftotext"), "pdftotext")
    path = write_word(regression, tmp_path, lang=lang, chapter=4)
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    convert = [office, profile, "--headless", "--convert-to", "pdf", "--outdir", tmp_path, path]
    subprocess.run(convert, check=True, capture_output=True, timeout=120)
    read = [to_text, "-enc", "UTF-8", path.with_suffix(".pdf"), "-"]
    text = subprocess.check_output(read, encoding="utf-8").replace("\u2011", "-")
    assert not re.search(r"4-\s*\n", text)
    text = re.sub(r"\s", "", text)
    assert caption in text
    assert re.search(r"4\.2\.2(置换重要度|PermutationImportance)", text)
    assert text.count("∑") == 3
    # LibreOffice's marks for a broken equation and a broken reference.
    assert "¿" not in text
    assert "Error:" not in text
