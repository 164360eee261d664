"""--overwrite replaces what permimp wrote, and nothing else."""

import re
import shutil
import zipfile

import docx
import openpyxl
import pytest
from PIL import Image
from rustpy_xlsxwriter import FastExcel

from permimp import InputError
from permimp.excel import commands
from permimp.output import names
from permimp.output.workbook import layout
from permimp.progress import no_progress
from permimp.workflow.demo import run_demo
from permimp.workflow.ownership import is_permimps
from permimp.workflow.saved import export, report_saved
from permimp.workflow.staging import Destination
from tests.samples import QUICK, ROOT, analyze, files_in, make_frame

BARS = f"{names.REPORT_FILES}/{names.FIGURE}"


@pytest.fixture(scope="module")
def analysis():
    return analyze(make_frame(), cv_repeats=1)


@pytest.fixture(scope="module")
def original(analysis, tmp_path_factory):
    return analysis.save(tmp_path_factory.mktemp("original") / "out").folder


@pytest.fixture
def folder(original, tmp_path):
    """A results folder that has been moved."""
    return shutil.copytree(original, tmp_path / "moved [1]")


def add_sheet(path):
    book = openpyxl.load_workbook(path)
    book.create_sheet("Mine")["A1"] = "notes"
    book.save(path)


def change_cell(path):
    book = openpyxl.load_workbook(path)
    book.worksheets[0]["B2"] = 7
    book.save(path)


def save_as_office_does(path):
    """It leaves the parts undated, and signs the properties."""
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    unsigned = re.sub(
        rb"<cp:lastModifiedBy>.*</cp:lastModifiedBy>", b"", parts["docProps/core.xml"]
    )
    ending = b"<cp:lastModifiedBy>Li</cp:lastModifiedBy></cp:coreProperties>"
    parts["docProps/core.xml"] = unsigned.replace(b"</cp:coreProperties>", ending)
    with zipfile.ZipFile(path, "w") as archive:
        for name, part in parts.items():
            archive.writestr(zipfile.ZipInfo(name), part)


def add_paragraph(path):
    document = docx.Document(path)
    document.add_paragraph("My discussion")
    document.save(path)


def reword(path):
    path.write_bytes(path.read_bytes().replace(b"x1", b"dose"))


def append(path):
    path.write_bytes(path.read_bytes() + b"\nmine\n")


def draw(path):
    Image.new("RGB", (4, 4)).save(path)


def assert_refused(place, job):
    before = files_in(place)
    with pytest.raises(InputError) as error:
        job()
    assert [problem.code for problem in error.value.problems] == ["output.not_ours"]
    assert not [lang for lang in ("en", "zh") if "--overwrite" in error.value.words(lang)]
    assert files_in(place) == before


@pytest.mark.parametrize(
    ("name", "edit"),
    [
        (names.WORKBOOK, add_sheet),
        (names.WORKBOOK, change_cell),
        (names.WORKBOOK, save_as_office_does),
        (f"{names.REPORT}.docx", add_paragraph),
        (f"{names.REPORT}.docx", save_as_office_does),
        (f"{names.REPORT}.md", reword),
        (f"{names.REPORT}.md", append),
        (f"{names.REPORT}.html", reword),
        (names.REPRO_SCRIPT, reword),
        (names.FIGURE_PATH, draw),
        (f"{BARS}.svg", append),
    ],
)
def test_a_changed_file_is_the_users(analysis, folder, name, edit):
    edit(folder / name)
    files = [path for path in folder.rglob("*") if path.is_file()]
    assert [path for path in files if not is_permimps(path)] == [folder / name]
    for overwrite in (False, True):
        assert_refused(folder, Destination(folder, [name], overwrite).check)
    assert_refused(folder, lambda: analysis.save(folder, overwrite=True, format="none"))


def test_a_run_stops_for_an_edited_report_even_if_it_writes_none(folder):
    add_paragraph(folder / f"{names.REPORT}.docx")
    flags = {**QUICK, "out": folder, "overwrite": True, "format": "none"}
    assert_refused(folder, lambda: run_demo(flags, no_progress))


@pytest.mark.parametrize("overwrite", [False, True])
def test_an_export_never_replaces_data(folder, overwrite):
    make_frame().to_excel(folder / "data.xlsx")
    (folder / "text.xlsx").write_text("a,b", encoding="utf-8")
    for name, sheets in {"same writer": ["Data"], "both": [*layout.BASE_SHEETS, "Data"]}.items():
        book = FastExcel(str(folder / f"{name}.xlsx"))
        for sheet in sheets:
            book.sheet(sheet, [{"a": 1}])
        book.save()
    for name in ("data", "text", "same writer", "both"):
        arguments = (folder / names.WORKBOOK, folder / f"{name}.xlsx", {"overwrite": overwrite})
        assert_refused(folder, lambda arguments=arguments: export(*arguments))


def test_an_export_replaces_an_export(folder):
    copy = folder / "copy.xlsx"
    english = export(folder / names.WORKBOOK, copy, {}).workbook.read_bytes()
    export(folder / names.WORKBOOK, copy, {"overwrite": True, "lang": "zh"})
    assert copy.read_bytes() != english


def test_a_report_leaves_the_users_pictures_and_no_text_under_other_figures(folder):
    draw(folder / names.REPORT_FILES / "permutation_importance_mine.png")
    shutil.copy(folder / f"{BARS}.png", folder / f"{BARS} - Copy.png")
    add_paragraph(folder / f"{names.REPORT}.docx")
    before = files_in(folder)
    flags = {"out": folder, "overwrite": True, "lang": "zh", "format": "html"}
    report_saved(folder / names.WORKBOOK, flags)
    after = files_in(folder)
    assert set(after) == set(before)
    changed = {name for name in after if after[name] != before[name]}
    figures = {name for name in changed if name.startswith(f"{names.REPORT_FILES}/")}
    assert changed - figures == {f"{names.REPORT}.html", f"{names.REPORT}.md"}
    assert not [name for name in figures if "mine" in name or "Copy" in name]
    assert "置换重要度" in after[f"{names.REPORT}.md"].decode()


def test_any_number_of_figures_is_replaced(tmp_path):
    destination = Destination(tmp_path, overwrite=True, shared=["figures"])

    def publish(*stems):
        with destination.staging() as staged:
            (staged / "figures").mkdir()
            for stem in stems:
                draw(staged / f"figures/{stem}.png")
            destination.publish(staged)

    publish("a", "b", "c")
    draw(tmp_path / "figures/mine.png")
    publish("a", "d")
    assert {path.stem for path in tmp_path.glob("figures/*")} == {"a", "d", "mine"}
    Image.open(tmp_path / "figures/a.png").verify()
    assert_refused(tmp_path, lambda: publish("mine"))


def test_a_demo_is_replaced_until_it_is_changed(tmp_path):
    flags = {**QUICK, "out": tmp_path, "overwrite": True, "format": "none"}
    run_demo(flags, no_progress)
    run_demo(flags | {"lang": "zh"}, no_progress)
    demo = tmp_path / names.DEMO_WORKBOOK
    untouched = demo.read_bytes()
    with pytest.raises(InputError, match="holds data"):
        export(tmp_path / names.WORKBOOK, demo, {"overwrite": True})
    for edit in (add_sheet, change_cell, save_as_office_does):
        demo.write_bytes(untouched)
        edit(demo)
        assert_refused(tmp_path, lambda: run_demo(flags, no_progress))


def test_a_build_replaces_only_a_build(tmp_path):
    addin = tmp_path / "tools.xlam"
    commands.build(addin, "en", overwrite=False)
    commands.build(addin, "zh", overwrite=True)
    save_as_office_does(addin)
    assert_refused(tmp_path, lambda: commands.build(addin, "en", overwrite=True))


def test_a_folder_of_the_first_release_is_replaced(analysis, tmp_path):
    folder = shutil.copytree(ROOT / "tests/formats/v1", tmp_path / "old")
    before = files_in(folder)
    analysis.save(folder, overwrite=True, format="none")
    after = files_in(folder)
    assert [name for name in before if before[name] and before[name] == after[name]] == [
        "data.xlsx"
    ]
