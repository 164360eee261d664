import openpyxl
import pytest
from openxml_audit import OpenXmlValidator

from permimp.data.dataset.build import propose
from permimp.data.load import load_table
from permimp.data.records import Grid
from permimp.data.sources.workbooks import read_sheet
from permimp.messages import InputError
from permimp.messages.answers import flag
from permimp.options import OPTIONS, Options, parse_options
from permimp.setup_sheet import SETUP_SHEET, with_setup
from permimp.setup_sheet.form import write_form
from permimp.setup_sheet.proposal import proposed_setup
from permimp.setup_sheet.rows import read_setup

HEADER = ["Column", "Role", "Type", "Blanks", "Group", "Display name", "Unit", "Proposed"]


def column(name, role, proposed="feature", group=None, label=None):
    return [name, role, None, None, group, label, None, proposed]


def sheet(*rows):
    return Grid([HEADER, *[[*row, *[None] * 8][:8] for row in rows]], sheet=SETUP_SHEET)


FILLED = sheet(
    column("id", "subject", "ignore"),
    column("a", "feature", group="size", label="Length"),
    column("b, cm", "feature", group="size"),
    column("code", "category"),
    column("spare", "ignore"),
    column("note", "ignore", "ignore"),
    column("serial", "feature", "ignore"),
    column("y", "target"),
    ["--sheet", "Data"],
    ["--range", "A1:H50"],
    ["--task", "classification"],
    ["--scoring", "accuracy"],
    ["--model", "gboost"],
    ["--param", "max_depth=2; subsample=0.5"],
    ["--subject-prefix", "是"],
    ["--repeats", 5.0],
)


def chosen(grid=FILLED, **flags):
    return parse_options(with_setup(grid, flags))


def test_roles_and_options_become_choices():
    assert chosen() == Options(
        target="y",
        subject="id",
        subject_prefix=True,
        exclude=["note", "spare"],
        include=["serial"],
        categorical=["code"],
        group={"size": ["a", "b, cm"]},
        label={"a": "Length"},
        sheet="Data",
        range="A1:H50",
        task="classification",
        scoring="accuracy",
        model="gboost",
        param={"max_depth": 2, "subsample": 0.5},
        repeats=5,
    )


def test_rows_may_be_sorted_moved_and_added():
    rows = sorted([*FILLED.rows, ["a remark", *[None] * 7]], key=lambda row: row[0])
    assert chosen(Grid([[None, *row] for row in rows], first_row=3)) == chosen()


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ({"seed": 7, "features": (), "model": None}, {"seed": 7, "model": "gboost"}),
        ({"target": "Y "}, {"task": "classification", "exclude": ("note", "spare")}),
        ({"target": "spare"}, {"task": None, "scoring": None, "exclude": ("note", "y")}),
        ({"target": "a"}, {"group": {"size": ("b, cm",)}}),
        ({"scoring": "r2"}, {"task": None, "scoring": "r2"}),
        ({"task": "regression"}, {"task": "regression", "scoring": None}),
        ({"model": "svm"}, {"param": {}}),
        ({"param": ["max_depth=3"]}, {"param": {"max_depth": 3, "subsample": 0.5}}),
        ({"time": "spare"}, {"subject": None, "subject_prefix": False, "exclude": ("id", "note")}),
        ({"sheet": "Other"}, {"range": None, "target": "y", "exclude": ("note", "spare")}),
        ({"sheet": "Other", "target": "z"}, {"exclude": (), "subject": None, "label": {}}),
        (
            {"exclude": ["serial,a"]},
            {"exclude": ("a", "note", "serial", "spare", "serial,a"), "include": ()},
        ),
        ({"include": ["spare"]}, {"exclude": ("note",), "include": ("serial", "spare")}),
        (
            {"features": ["b, cm", "spare,note"]},
            {"exclude": (), "include": (), "categorical": (), "group": {"size": ("b, cm",)}},
        ),
    ],
)
def test_flags_do_not_trip_over_the_sheet(flags, expected):
    options = chosen(**flags)
    assert {name: getattr(options, name) for name in expected} == expected


def test_a_sheet_never_gives_a_machine_option():
    machine = [name for name, meta in OPTIONS.items() if meta.scope == "machine"]
    assert with_setup(sheet(*([flag(name), "1"] for name in machine)), {}) == {}
    assert chosen(jobs=1).jobs == 1


@pytest.mark.parametrize(
    ("row", "words"),
    [
        (column("b", "target"), "Only one column"),
        (column("b", "predictor"), "is not a role"),
        (["--test-size", "20"], "--test-size cannot be"),
        (["--modle", "svm"], "not one of permimp"),
        (["--seed", 2], "given twice"),
        (["--exclude", "b"], "own rows"),
        (["Model", "forest"], "not one of the choices"),
        (["Column to predict", "b"], "Only one column"),
    ],
)
def test_a_mistake_names_its_cell(row, words):
    with pytest.raises(InputError) as caught:
        chosen(sheet(column("y", "target"), ["--seed", 1], row))
    assert words in caught.value.words("en")
    assert "B4" in caught.value.words("zh")
    assert caught.value.problems[0].cell == (SETUP_SHEET, "B4")


def test_columns_of_one_name_cannot_be_told_apart():
    with pytest.raises(InputError) as caught:
        chosen(sheet(column("a", "feature"), column("a", "ignore")))
    assert "its own name" in caught.value.words("en")


def test_a_flag_replaces_a_wrong_value():
    assert chosen(sheet(["--test-size", "20"]), test_size=0.3).test_size == 0.3


def written(tmp_path, names, options, kept=None):
    rows = [[(row * (7 + at)) % 13 + 0.5 for at in range(len(names))] for row in range(30)]
    table = load_table(Grid([names, *rows], sheet="007"), Options())
    path = tmp_path / "setup.xlsx"
    setup = proposed_setup(table, propose(table, options), options, kept)
    write_form(path, setup, options.lang, {"007": [names, *rows]})
    return path


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_the_form_reads_back(tmp_path, lang):
    options = Options(
        target="=1+1",
        exclude=["#N/A", "--seed", "007", "<r>x</r>", "Model", "a_x0041_"],
        categorical=["2019"],
        sheet="007",
        model="svm",
        param={"C": 2.5, "kernel": "linear"},
        test_size=0.25,
        normalize=False,
        format="none",
        lang=lang,
    )
    path = written(tmp_path, ["=1+1", *options.exclude, "2019"], options)
    assert chosen(read_sheet(path, SETUP_SHEET)) == options
    assert OpenXmlValidator().validate(path).errors == []
    form = openpyxl.load_workbook(path)[SETUP_SHEET]
    assert {cell.data_type for cell in form["A"] if cell.value} == {"s"}


def test_setting_up_again_keeps_choices_in_another_language(tmp_path):
    names = ["new", "a", "b, cm", "code", "spare", "y"]
    path = written(tmp_path, names, Options(lang="zh"), kept=read_setup(FILLED))
    again = with_setup(read_sheet(path, SETUP_SHEET), {})
    assert again["exclude"] == ("spare",)
    for name in ("target", "categorical", "group", "label", "param", "repeats"):
        assert again[name] == with_setup(FILLED, {})[name]
