import zipfile

import numpy as np
import pytest

from permimp import InputError
from permimp.data.sources.workbooks import read_sheet, sheet_names
from permimp.output import names
from permimp.output.workbook.reading import read_results
from permimp.workflow.saved import export, report_saved
from tests.samples import analyze, files_in, make_frame


@pytest.fixture
def saved(tmp_path):
    return analyze(make_frame(), cv_repeats=1).save(tmp_path / "out", format="none").workbook


def test_an_export_has_the_same_sheets_and_its_charts_point_to_a_file(saved, tmp_path):
    destination = tmp_path / "寄出 [1]" / "第4章 [final].xlsx"
    export(saved, destination, {})
    [(name, path)] = read_sheet(destination, "Charts").rows[1:]
    assert (name, path) == (names.FIGURE, f"第4章 [final]_plots/{names.FIGURE}.png")
    assert (destination.parent / path).read_bytes() == (
        saved.parent / names.FIGURE_PATH
    ).read_bytes()
    assert sheet_names(destination) == sheet_names(saved)
    for sheet in set(sheet_names(saved)) - {"Charts"}:
        assert read_sheet(destination, sheet).rows == read_sheet(saved, sheet).rows
    with pytest.raises(InputError, match="--overwrite"):
        export(saved, destination, {})


@pytest.mark.parametrize(
    ("name", "words"), [(f"out/{names.WORKBOOK}", "being read"), ("copy.xls", "must end in .xlsx")]
)
def test_a_bad_destination_is_refused(saved, tmp_path, name, words):
    before = files_in(tmp_path)
    with pytest.raises(InputError, match=words):
        export(saved, tmp_path / name, {"overwrite": True})
    assert files_in(tmp_path) == before


def test_a_report_goes_beside_the_workbook_with_new_words(saved):
    outcome = report_saved(saved, {"lang": "zh", "label": "X1=体重", "chapter": 4})
    assert outcome.folder.parent == saved.parent
    assert [path.suffix for path in outcome.reports] == [".html", ".md", ".docx"]
    text = outcome.reports[1].read_text(encoding="utf-8")
    assert "体重" in text
    assert "表4-1" in text


@pytest.mark.parametrize(
    ("flags", "words"), [({"model": "svm"}, "--model cannot apply"), ({"label": "z=a"}, "“z”")]
)
def test_a_flag_that_cannot_apply_to_saved_results_is_refused(saved, flags, words):
    with pytest.raises(InputError, match=words):
        report_saved(saved, flags)


def all_text(folder):
    texts = []
    for path in (path for path in folder.rglob("*") if path.is_file()):
        if path.suffix in (".xlsx", ".docx"):
            with zipfile.ZipFile(path) as archive:
                texts += [archive.read(name) for name in archive.namelist()]
        else:
            texts.append(path.read_bytes())
    return b"".join(texts)


def test_omit_data_leaves_no_row_anywhere(tmp_path):
    frame = make_frame().assign(patient=[f"Person{row // 4}" for row in range(160)])
    frame["remark"] = [f"Secret{row}" for row in range(160)]
    frame.loc[0, "x1"] = np.round(frame.x1.quantile(0.3)) + 0.123456789
    private = [b"Person1", b"Secret1", b"123456789"]

    whole = analyze(frame, subject="patient").save(tmp_path / "whole")
    assert all(text in all_text(whole.folder) for text in private)
    shared = analyze(frame, subject="patient", omit_data=True).save(tmp_path / "shared")
    assert "output.omitted" in [notice.code for notice in shared.notices]
    assert not list(shared.folder.glob("repro*"))
    assert read_results(shared.workbook).importance == whole.results.importance
    later = [
        report_saved(whole.workbook, {"omit_data": True, "out": tmp_path / "report"}),
        export(whole.workbook, tmp_path / "export" / "shared.xlsx", {"omit_data": True}),
    ]
    for outcome in (shared, *later):
        assert not [text for text in private if text in all_text(outcome.folder)]
