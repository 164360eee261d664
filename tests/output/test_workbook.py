import datetime as dt

import numpy as np
import openpyxl
import pandas as pd
from openxml_audit import OpenXmlValidator

from permimp.data.sources.workbooks import read_sheet
from permimp.output.workbook.reading import read_results
from tests.samples import HOSTILE_NAMES, analyze, make_frame, make_rich_frame

OVER_FOLDS = ["interval low", "interval high", "p", "adjusted p", "best rank", "worst rank"]
HEADERS = {
    "Parameters": ["key", "value", "description"],
    "RawData": list(make_rich_frame().columns),
    "ProcessedData": ["x1", "x2", "x3", "x4", "twin, of x1", "site", "y"],
    "Importance": ["feature", "mean", "std", "rank"],
    "Metrics": ["key", "value"],
    "Predictions": ["row", "y_true", "y_pred"],
    "Charts": ["name", "path"],
    "Stability": ["feature", "mean", *OVER_FOLDS],
    "Groups": ["group", "members", "mean", "std", "cv mean", *OVER_FOLDS],
    "Checks": ["code", "columns", "message", "facts"],
    "Columns": ["name", "display name", "unit", "type", "role", "reason"],
    "Folds": ["repetition", "fold", "model score", "chance score", "x1"],
    "Models": ["model", "score"],
}


def test_the_sheets_and_their_headers(rich):
    book = openpyxl.load_workbook(rich.workbook)
    assert book.sheetnames[:14] == [*list(HEADERS)[:7], "Summary", *list(HEADERS)[7:]]
    for name, header in HEADERS.items():
        assert [cell.value for cell in book[name][1]][: len(header)] == header
        assert book[name].freeze_panes == "A2"
    # With two sheets selected, Excel would type into both.
    assert sum(bool(sheet.sheet_view.tabSelected) for sheet in book) == 1


def test_the_file_is_valid_open_xml(rich):
    assert OpenXmlValidator().validate(rich.workbook).errors == []


def test_cells_keep_full_precision_and_their_types(rich):
    sheets = pd.read_excel(rich.workbook, sheet_name=None, engine="openpyxl")
    assert list(sheets["Importance"]["mean"]) == [row.mean for row in rich.results.importance]
    frame = make_rich_frame()
    pd.testing.assert_frame_equal(sheets["RawData"], frame, check_dtype=False, check_exact=True)
    pd.testing.assert_frame_equal(sheets["ProcessedData"], frame[HEADERS["ProcessedData"]])
    parameters = sheets["Parameters"].set_index("key").value
    wanted = {"format_version": 2, "target": "y", "task": "classification", "model": "linear"}
    wanted |= {"scoring": "roc_auc_ovr", "test_size": 0.2, "n_repeats": 5, "random_state": 42}
    wanted |= {"normalize": True, "model.max_iter": 5000, "n_test": 24}
    assert dict(parameters[list(wanted)]) == wanted
    assert parameters["baseline_score"] == rich.results.run.baseline_score
    assert sheets["Charts"].values.tolist() == [
        ["permutation_importance_top20", "plots/permutation_importance_top20.png"]
    ]


def test_chinese_headers(tmp_path):
    outcome = analyze(make_frame(), lang="zh").save(tmp_path, format="none")
    header = read_sheet(outcome.workbook, "Importance").rows[0]
    assert list(header) == ["特征", "重要度均值", "重要度标准差", "排名"]
    book = openpyxl.load_workbook(outcome.workbook)
    for sheet in (book[name] for name in ("Parameters", "Metrics", "Predictions", "Charts")):
        assert not [cell.value for cell in sheet[1] if cell.value.isascii()]
    assert read_results(outcome.workbook).predictions.header == (
        *("row", "y_true", "y_pred", "residual"),
    )


def test_json_is_folded_away(rich):
    cells = [
        cell
        for sheet in openpyxl.load_workbook(rich.workbook)
        for row in sheet.iter_rows()
        for cell in row
        if str(cell.value).startswith(('{"', "[["))
    ]
    assert {"Parameters", "Checks", "Columns"} <= {cell.parent.title for cell in cells}
    for cell in cells:
        columns = [it for it in cell.parent.column_dimensions.values() if it.hidden]
        is_folded = any(it.min <= cell.column <= it.max for it in columns)
        assert is_folded or cell.parent.row_dimensions[cell.row].hidden


def test_users_text_stays_text(tmp_path):
    frame = make_frame("binary", features=len(HOSTILE_NAMES))
    frame.columns = [*HOSTILE_NAMES, "y"]
    frame["y"] = frame.y.map({"yes": "=1+1", "no": "#REF!"})
    odd = ["a\x01b", "_x0041_", 123456789012345678, 5, dt.date(2020, 1, 2), "x" * 40_000]
    frame["odd"] = pd.Series(odd, dtype=object)
    outcome = analyze(frame, exclude="odd", blank_codes="none")
    workbook = outcome.save(tmp_path, format="none").workbook

    book = openpyxl.load_workbook(workbook)
    cells = [cell for sheet in book for row in sheet.iter_rows() for cell in row]
    assert not [cell for cell in cells if cell.data_type in "fe"]
    assert {cell.value for cell in cells if cell.hyperlink} <= set(book.sheetnames)
    assert {cell.value for cell in book["Importance"]["A"][1:]} == set(HOSTILE_NAMES)
    assert {cell.value for cell in book["Predictions"]["B"][1:]} == {"=1+1", "#REF!"}
    kept = [row[-1] for row in read_sheet(workbook, "RawData").rows[1:7]]
    assert kept == ["a\x01b", "_x0041_", "123456789012345678", 5, "2020-01-02", "x" * 32_767]


def test_columns_of_the_same_name_both_reach_raw_data(tmp_path):
    frame = make_frame().set_axis(["x1", "x2", "same", "same", "y"], axis="columns")
    workbook = analyze(frame, features="x1,x2").save(tmp_path, format="none").workbook
    header, *rows = read_sheet(workbook, "RawData").rows
    assert list(header) == list(frame.columns)
    np.testing.assert_array_equal(rows, frame)
