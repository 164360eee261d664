"""A method that the output package has never heard of gets its sheet and its figure."""

import math
from dataclasses import dataclass, field, replace
from types import SimpleNamespace
from typing import Literal

import numpy as np
import openpyxl
import pytest

from permimp import InputError
from permimp.charts import Axis, Chart, Line, Panel
from permimp.messages import Message, catalogue
from permimp.methods import METHODS
from permimp.output.charts.figures import draw_figures
from permimp.output.workbook.reading import read_results
from permimp.output.workbook.writing import write_workbook
from permimp.results import Label
from tests.output.test_reading import edited
from tests.samples import analyze, make_frame


@dataclass(frozen=True)
class Taste:
    name: str
    label: Label | None
    count: int
    share: float = field(metadata={"number_format": "0.0%"})
    adjusted_p: float | None
    is_sweet: bool
    kind: Literal["fruit", "nut"]
    others: tuple[str, ...]
    values: tuple[Label, ...]
    reason: Message | None = None


@dataclass(frozen=True)
class LaterTaste(Taste):
    colour: str = "green"


ROWS = (
    Taste("pear", 1, 3, 0.1 + 0.2, 1e-9, True, "fruit", ("a, b", "c"), (1, "1", 2.5, True)),
    Taste(
        "=A1",
        "1",
        0,
        math.inf,
        None,
        False,
        "nut",
        (),
        (),
        Message("output.not_xlsx", {"path": "p"}),
    ),
    Taste("", True, np.int64(7), np.float64(-2), 0.5, np.True_, "nut", ("007",), (np.float64(2),)),
    Taste("pear", None, 1, 0.25, 0.5, False, "nut", (), (), Message("output.omitted")),
)


def declare(monkeypatch, record):
    def charts(results):
        line = Line([0, 1], [row.count for row in results.further["Tastes"][:2]])
        return {"tastes": Chart([Panel(Axis("x"), Axis("y"), [line])])}

    method = SimpleNamespace(name="tasting", sheets={"Tastes": record}, charts=charts)
    monkeypatch.setitem(METHODS, "tasting", method)


@pytest.fixture(scope="module")
def plain():
    return analyze(make_frame(), lang="zh").results


@pytest.fixture
def tasted(plain, monkeypatch, tmp_path):
    def load(lang, area, real=catalogue._load):
        headings = {name: f"{name} {lang}" for name in LaterTaste.__dataclass_fields__}
        return {"Tastes": headings} if area == "tasting" else real(lang, area)

    monkeypatch.setattr(catalogue, "_load", load)
    declare(monkeypatch, Taste)
    results = replace(plain, further={**plain.further, "Tastes": ROWS})
    write_workbook(tmp_path / "results.xlsx", results)
    return tmp_path / "results.xlsx"


def test_its_records_come_back_with_their_types(tasted):
    back = read_results(tasted).further["Tastes"]
    assert back == ROWS
    assert [type(row.label) for row in back] == [int, str, bool, type(None)]
    assert list(map(type, back[0].values)) == [int, str, float, bool]


def test_its_sheet_has_its_own_headings_words_and_formats(tasted):
    sheet = openpyxl.load_workbook(tasted)["Tastes"]
    assert [cell.value for cell in sheet[1]] == [f"{it} zh" for it in Taste.__dataclass_fields__]
    assert sheet["J3"].value == ROWS[1].reason.words("zh")
    assert sheet["D2"].number_format.startswith("0.0%")
    assert "<0.0001" in sheet["E2"].number_format


def test_its_figure_is_drawn_from_the_saved_sheet(tasted):
    figures = draw_figures(read_results(tasted))
    assert figures["tastes"].png.startswith(b"\x89PNG")


def test_a_field_that_is_younger_than_the_workbook_takes_its_default(tasted, monkeypatch):
    declare(monkeypatch, LaterTaste)
    assert read_results(tasted).further["Tastes"] == tuple(LaterTaste(**vars(it)) for it in ROWS)


def test_sorted_rows_go_back_into_their_order(tasted, tmp_path):
    def reverse(book):
        book["Tastes"].move_range("A2:J2", rows=4)
        book["Tastes"].delete_rows(2)

    back = read_results(edited(tasted, tmp_path, reverse)).further["Tastes"]
    assert [row.count for row in back] == [3, 0, 7, 1]


@pytest.mark.parametrize(
    "edit",
    [
        lambda book: book["Tastes"].delete_rows(3),
        lambda book: book["Tastes"].delete_cols(10),
        lambda book: book["Tastes"].cell(2, 7, "stone"),
        lambda book: book.remove(book["Tastes"]),
    ],
)
def test_a_damaged_sheet_is_refused_by_name(tasted, tmp_path, edit):
    with pytest.raises(InputError, match="Tastes"):
        read_results(edited(tasted, tmp_path, edit))
