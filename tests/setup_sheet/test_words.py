"""Every option and choice has its words, none of them is a code, and each leads back."""

import re
from collections import Counter

import openpyxl
import pytest

from permimp.data.sources.workbooks import read_sheet
from permimp.messages import LANGUAGES
from permimp.options import OPTIONS, Options, parse_option, parse_options
from permimp.setup_sheet import SETUP_SHEET, with_setup
from permimp.setup_sheet.answering import with_answer
from permimp.setup_sheet.form import TARGET_CELL, write_form
from permimp.setup_sheet.rows import ColumnRow, OptionRow, Setup, read_setup
from permimp.setup_sheet.words import SHEET_OPTIONS, as_text, as_typed, option_labelled, row_words
from permimp.workflow.settings import options_for
from tests.samples import ROOT

CODE = re.compile(r"--[a-z]|[a-z]_[a-z]")
# Ordinary words, which are their own translation in English.
PLAIN = {"yes", "no", "zero", "point", "comma", "accuracy"}
in_each_language = pytest.mark.parametrize("lang", LANGUAGES)


@in_each_language
def test_every_option_has_a_row_and_every_choice_a_word(lang):
    rows = row_words(lang)
    assert set(rows) == set(SHEET_OPTIONS)
    assert list(rows) == list(row_words("en"))
    for name, row in rows.items():
        assert option_labelled(row.label) == name
        assert set(OPTIONS[name].choices) <= set(row.choices)
        assert {code for code, word in row.choices.items() if code == word} <= PLAIN, name
        assert not CODE.search(" ".join([row.label, row.help, *row.choices.values()])), name
        # What a drop-down list can hold.
        assert len(",".join(row.choices.values())) <= 255
        assert "," not in "".join(row.choices.values())
        for code, word in row.choices.items():
            expected = parse_option(name, code.split("; ") if ";" in code else code)
            assert parse_option(name, as_typed(name, word)) == expected


def form(tmp_path, setup, lang="en"):
    write_form(tmp_path / "form.xlsx", setup, lang)
    return tmp_path / "form.xlsx"


def columns(*names):
    return tuple(ColumnRow(name, "feature", "feature") for name in names)


@in_each_language
def test_a_new_form_has_the_defaults_and_shows_only_the_main_rows(tmp_path, lang):
    path = form(tmp_path, Setup(columns(*(f"Item {n}" for n in range(1000)))), lang)
    assert options_for(path, {}) == Options(lang=lang)
    sheet = openpyxl.load_workbook(path)[SETUP_SHEET]
    assert not [cell.value for row in sheet for cell in row if CODE.search(str(cell.value))]
    shown = [cell.value for cell in sheet["A"] if not sheet.row_dimensions[cell.row].hidden]
    options = [option_labelled(text) for text in shown if text and option_labelled(text)]
    assert options == ["target", "model", "lang", "format"]
    assert shown.index("Item 0") < 16
    assert read_setup(read_sheet(path, SETUP_SHEET)).option("target").cell == TARGET_CELL


def test_a_section_that_holds_a_choice_is_not_folded_away(tmp_path):
    path = form(tmp_path, Setup(columns("a"), (OptionRow("missing", "drop"),)))
    sheet = openpyxl.load_workbook(path)[SETUP_SHEET]
    hidden = {cell.value for cell in sheet["A"] if sheet.row_dimensions[cell.row].hidden}
    assert {"Blank cells", "Random seed"} & hidden == {"Random seed"}


@in_each_language
def test_a_sheet_of_version_1_keeps_every_choice_in_the_new_form(tmp_path, lang):
    released = ROOT / "tests/formats/v1/data.xlsx"
    old = read_setup(read_sheet(released, SETUP_SHEET))
    typed = {"format": "docx,md", "blank_codes": "x1=none; x2=9,99", "normalize": "否"}
    typed |= {"scoring": "neg_mean_absolute_error", "param": "alpha=2, tol=0.1", "seed": "7"}
    rows = [row for row in old.options if row.name not in typed]
    rows += [*map(OptionRow, typed, typed.values()), OptionRow("param", "solver=svd")]
    changes = {"format": ("docx", "md"), "blank_codes": ("x1=none; x2=9,99",), "normalize": False}
    changes |= {"scoring": "neg_mean_absolute_error", "seed": 7}
    changes |= {"param": {"alpha": 2, "tol": 0.1, "solver": "svd"}}
    path = form(tmp_path, Setup(old.columns, tuple(rows)), lang)
    assert options_for(path, {}) == options_for(released, {}).model_copy(update=changes)
    cells = Counter(str(cell) for row in read_sheet(path, SETUP_SHEET).rows for cell in row)
    assert not list(filter(CODE.search, cells))
    assert cells["Word + Markdown"] == cells["MAE"] == 1


@pytest.mark.parametrize(
    ("name", "text", "value"),
    [
        (
            "levels",
            "age=1:<=20,2:>=21; sex=1:男,2:女",
            {"age": "1:<=20,2:>=21", "sex": "1:男,2:女"},
        ),
        ("test_where", "site=north,east", {"site": "north,east"}),
        ("format", "word＋HTML", ("docx", "html")),
        ("blank_codes", "999,-3; 年龄=均为真实值", ("999,-3; 年龄=none",)),
    ],
)
def test_cells_as_people_type_them(name, text, value):
    assert parse_option(name, as_typed(name, text)) == value


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ({"independent": True}, {"subject": None, "exclude": ("id",), "subject_prefix": False}),
        ({"time": "b"}, {"time": "b", "subject": None, "subject_prefix": False}),
        ({"include": ("a",)}, {"include": ("a",), "subject": "id"}),
        ({"exclude": ("a", "new")}, {"exclude": ("a", "new")}),
        ({"categorical": ("y", "b")}, {"target": "y", "categorical": ("b",)}),
        ({"target": "a"}, {"target": "a", "exclude": ("y",)}),
        ({"test_size": 0.35, "allow_slow": True}, {"test_size": 0.35, "allow_slow": True}),
    ],
)
def test_an_answer_written_on_the_sheet_means_what_the_option_does(tmp_path, answer, expected):
    roles = (ColumnRow("id", "subject", "ignore"), ColumnRow("y", "target", "feature"))
    setup = Setup((*roles, *columns("a", "b")), (OptionRow("subject_prefix", "yes"),))
    path = form(tmp_path, with_answer(setup, answer), "zh")
    options = parse_options(with_setup(read_sheet(path, SETUP_SHEET), {}))
    assert {name: getattr(options, name) for name in expected} == expected


@in_each_language
def test_lists_and_grids_come_back_from_the_form(tmp_path, lang):
    given = {"compare": "svm,knn", "tune": True, "grid": ["max_depth=2,None", "max_features=0.5,1"]}
    given |= {"figure_format": "tiff,pdf", "figure_width": "single", "threshold": 0.25}
    options = parse_options(given | {"positive": "1", "test_where": "site=a,b", "lang": lang})
    rows = (OptionRow(name, as_text(getattr(options, name)) or None) for name in SHEET_OPTIONS)
    assert options_for(form(tmp_path, Setup(columns("a"), tuple(rows)), lang), {}) == options
