"""A large workbook's data is copied without being read, and must come out as if it had been."""

import datetime as dt
from zipfile import ZipFile

import pandas as pd
import pytest
from openxml_audit import OpenXmlValidator

from permimp.output.workbook import draft, exporting
from permimp.workflow.saved import export
from tests.output.test_reading import edited
from tests.samples import analyze, make_frame


@pytest.fixture
def exported(tmp_path, monkeypatch):
    """Exports a workbook that counts as large. Gives its sheets, and the names of those read."""
    monkeypatch.setattr(draft, "_MOST_CELLS_IN_MEMORY", 100)
    read, read_rows = set(), exporting.read_rows
    monkeypatch.setattr(
        exporting, "read_rows", lambda book, it, **how: read.add(it) or read_rows(book, it, **how)
    )

    def run(frame, edit=None, **flags):
        source = analyze(frame, effects=0).save(tmp_path / "run", format="none").workbook
        source = edited(source, tmp_path, edit) if edit else source
        path = export(source, tmp_path / "copy.xlsx", flags).workbook
        assert ZipFile(path).testzip() is None
        return pd.read_excel(path, sheet_name=None, engine="openpyxl"), read

    return run


def test_data_is_copied_whole_while_the_rest_is_translated(exported, tmp_path):
    frame = make_frame().assign(site=["north", "=south"] * 80)
    sheets, read = exported(frame, lang="zh")
    pd.testing.assert_frame_equal(sheets["RawData"], frame, check_exact=True)
    assert sheets["ProcessedData"].shape == frame.shape
    assert (len(sheets["Predictions"]), sheets["Predictions"].columns[1]) == (32, "真实值")
    assert read == {"Predictions"}
    assert OpenXmlValidator().validate(tmp_path / "copy.xlsx").errors == []


def test_a_format_that_the_first_rows_lack_is_kept(exported):
    seen = [None] * 159 + [dt.datetime(2020, 1, 2, 3, 4)]
    sheets, _ = exported(make_frame().assign(seen=seen))
    assert sheets["RawData"].seen.iloc[-1] == seen[-1]


def test_a_workbook_that_was_saved_again_is_read(exported):
    sheets, _ = exported(make_frame(), lambda book: book["RawData"].cell(161, 1, "mine"))
    assert sheets["RawData"].x1.iloc[-1] == "mine"


def test_omitted_data_is_not_copied(exported):
    sheets, _ = exported(make_frame(), omit_data=True)
    assert [len(sheets[name]) for name in ("RawData", "ProcessedData", "Predictions")] == [0, 0, 0]
