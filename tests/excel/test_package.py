import io
import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import pytest
from pyopenvba import ExcelFile
from python_calamine import CalamineWorkbook

from permimp.excel import commands
from permimp.excel.package import install, vba
from permimp.excel.package.xlam import RIBBON, addin_bytes
from permimp.excel.signature import ARGUMENTS, FUNCTIONS
from permimp.messages import LANGUAGES, InputError, say
from permimp.resources import resource_folder
from tests.excel import calc

PYTHON = r"C:\Users\张 & 三\python.exe"
OURS = ("PermimpRibbon", "PermimpFunctions", "ThisWorkbook")


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    path = tmp_path_factory.mktemp("addin") / "permimp.xlam"
    path.write_bytes(addin_bytes("zh", PYTHON))
    return path


def modules(path):
    with ExcelFile(path) as book:
        return {name: book.get_module(name) for name in book.module_names()}


def tool(name, *arguments):
    command = [Path(sys.executable).with_name(name), *arguments]
    # On Windows a pipe would otherwise carry the system's code page.
    in_utf8 = os.environ | {"PYTHONIOENCODING": "utf-8"}
    return subprocess.run(command, capture_output=True, encoding="utf-8", env=in_utf8)


def test_builds_in_two_processes_are_identical(tmp_path):
    commands.build(tmp_path / "a.xlam", "en", overwrite=False)
    assert (
        tool("permimp", "addin", "build", "--lang=en", "--out", tmp_path / "b.xlam").returncode == 0
    )
    assert (tmp_path / "a.xlam").read_bytes() == (tmp_path / "b.xlam").read_bytes()
    with pytest.raises(InputError):
        commands.build(tmp_path / "a.xlam", "en", overwrite=False)


def test_oletools_reads_every_module_back(built):
    printed = tool("olevba", "--code", built).stdout
    sources = [vba.own_source(f"{name}.bas") for name in vba.STANDARD_MODULES]
    for source in [*sources, vba.own_source("ThisWorkbook.cls"), *vba.class_modules().values()]:
        code = re.sub(r"(?sm)\AVERSION.*?^END$|^Attribute [^\n]*", "", source)
        assert {line.strip() for line in code.splitlines()} <= set(
            map(str.strip, printed.splitlines())
        )
    assert "Zoomer Analytics" in printed


def test_the_package_is_valid(built):
    audit = tool("openxml-audit", built)
    assert "Errors: 0" in audit.stdout


def test_libreoffice_loads_the_sheet_and_the_modules(office, built):
    settings = calc.properties(Hidden=True, FilterName=calc.FILTERS[".xlam"])
    document = office.loadComponentFromURL(built.as_uri(), "_blank", 0, settings)
    try:
        assert document.Sheets.getByName("permimp.conf").getCellByPosition(1, 0).String == PYTHON
        document.BasicLibraries.loadLibrary("VBAProject")
        assert set(document.BasicLibraries.getByName("VBAProject").ElementNames) == set(
            modules(built)
        )
    finally:
        document.close(True)


def lint(folder, sources, define):
    """The errors and warnings in our own modules."""
    folder.mkdir()
    for name, source in sources.items():
        is_standard = name in vba.STANDARD_MODULES
        path = folder / f"{name}.{'bas' if is_standard else 'cls'}"
        path.write_bytes(source.encode("ascii"))
    report = ["--output", folder / "report.json"]
    first = tool("vbalidator", folder, "--host=excel", f"--define={define}", *report).stdout
    assert "Files scanned : " in first
    return re.findall(rf"(?m)^(?:{'|'.join(OURS)})\.\w+:\d+: (?:ERROR|WARNING).*", first)


@pytest.mark.parametrize("define", ["VBA7=True,WIN64=True,MAC=False", "VBA7=True,MAC=True"])
def test_vbalidator_passes_and_sees_a_planted_fault(built, tmp_path, define):
    sources = modules(built)
    assert lint(tmp_path / "sound", sources, define) == []
    sources["PermimpRibbon"] = sources["PermimpRibbon"].replace("xlw.RunPython(", "xlw.RunPyton(")
    assert "RunPyton" in "".join(lint(tmp_path / "faulty", sources, define))


def test_pyvbaanalysis_passes_and_sees_a_planted_fault(built, tmp_path):
    assert tool("pyvbaanalysis", built, "--fail-level=error").returncode == 0
    with ExcelFile(built) as book:
        source = book.get_module("PermimpRibbon")
        book.set_module("PermimpRibbon", source.replace("HexDigits = digits", "HexDigits = digts"))
        book.save(tmp_path / "faulty.xlam")
    faulty = tool("pyvbaanalysis", tmp_path / "faulty.xlam", "--fail-level=error")
    assert faulty.returncode == 1
    assert "digts" in faulty.stdout


@pytest.mark.parametrize("lang", LANGUAGES)
def test_every_callback_and_setting_exists(lang):
    content = io.BytesIO(addin_bytes(lang, PYTHON))
    buttons = ElementTree.fromstring(zipfile.ZipFile(content).read(RIBBON)).findall(".//{*}button")
    assert len(buttons) == 8
    for button in buttons:
        signature = f"Public Sub {button.get('onAction')}(control As IRibbonControl)"
        assert signature in vba.own_source("PermimpRibbon.bas")
        assert button.get("label") == say(f"excel.ribbon.button.{button.get('tag')}", lang)
    content.seek(0)
    sheet = CalamineWorkbook.from_filelike(content).get_sheet_by_index(0, load_merged_cells=False)
    settings = dict(sheet.to_python())
    code = "".join(path.read_text("ascii") for path in resource_folder("addin").glob("*.[bc][al]s"))
    assert {*re.findall(r'GetConfig\("(\w+)"', code), *FUNCTIONS} <= settings.keys()
    helps = settings["ARGUMENTS"].split("|")
    assert len(helps) == len(ARGUMENTS)
    # The Function Wizard's limit.
    assert max(map(len, [*helps, *map(settings.get, FUNCTIONS)])) <= 255
    assert (resource_folder("addin") / f"help.{lang}.html").is_file()


def test_the_functions_take_the_declared_arguments_in_order():
    source = vba.own_source("PermimpFunctions.bas").replace(" _\n", "").replace("Optional ", "")
    source = " ".join(source.split())
    listed = ", ".join(ARGUMENTS)
    for name in FUNCTIONS:
        assert f'Function {name}({listed}) {name} = PythonAnswer("{name}", {listed})' in source
    assert f'GetConfig("LANGUAGE"), {listed})' in source


def test_a_patch_that_no_longer_applies_fails_the_build():
    with pytest.raises(RuntimeError, match="xlwings' VBA has changed"):
        vba.patched(vba.class_modules()["PermimpXlwings"])


def test_xlwings_is_a_legal_class_that_knows_no_other_workbook(built):
    source = modules(built)["PermimpXlwings"]
    assert "VB_PredeclaredId = False" in source
    assert not re.findall(r"(?m)ActiveWorkbook|^\s*(Public Const|(Public )?Declare) ", source)


@pytest.fixture(params=["win32", "darwin"])
def profile(request, tmp_path, monkeypatch):
    """A user's folders on that system, with another add-in's files in them."""
    monkeypatch.setattr(install, "sys", type("sys", (), vars(sys) | {"platform": request.param}))
    monkeypatch.setenv("APPDATA", str(tmp_path))
    monkeypatch.setattr(Path, "home", lambda: tmp_path)
    for path in install.installed_files("en"):
        path.parent.mkdir(parents=True)
        path.with_stem("xlwings").touch()
    return tmp_path, request.param


def files(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


def test_install_twice_then_uninstall(profile, monkeypatch):
    folder, system = profile
    compiled = []
    monkeypatch.setattr("permimp.engine.warm_up.compile_kernels", lambda: compiled.append(True))
    others = files(folder)
    assert commands.install("zh") == commands.install("zh")
    assert compiled
    assert (
        files(folder) - others
        == {
            "win32": {"Microsoft/Excel/XLSTART/permimp.xlam"},
            "darwin": {
                "Library/Application Scripts/com.microsoft.Excel/permimp.applescript",
                "Library/Group Containers/UBF8T346G9.Office/User Content.localized"
                "/Startup.localized/Excel/permimp.xlam",
            },
        }[system]
    )
    assert "Removed" in commands.uninstall("en")[0]
    assert files(folder) == others
    assert commands.uninstall("en") == ["The add-in is not installed."]


def test_a_locked_addin_is_left_whole(profile, monkeypatch):
    def locked(*_):
        raise PermissionError(13, "Permission denied")

    install.addin_path().write_bytes(b"earlier")
    before = files(profile[0])
    monkeypatch.setattr(Path, "replace", locked)
    with pytest.raises(InputError) as caught:
        commands.install("en")
    assert "quit it" in caught.value.words("en")
    assert files(profile[0]) == before
    assert install.addin_path().read_bytes() == b"earlier"


def test_the_stores_python_is_refused_and_leaves_nothing(profile, monkeypatch):
    """Its writes under AppData land in a private copy, which the real path shows."""
    folder, _ = profile
    before = files(folder)
    private = folder / "Packages/PythonSoftwareFoundation.Python.3.13/LocalCache/Roaming"
    monkeypatch.setattr(Path, "resolve", lambda path: private / path.name)
    with pytest.raises(InputError) as caught:
        commands.install("en")
    assert "Microsoft Store" in caught.value.words("en")
    assert files(folder) == before


def test_the_icons_are_among_microsofts():
    """These were looked up in Microsoft's tables of control identifiers for Office 2016 and 365."""
    known = {"PropertySheet", "MacroPlay", "RefreshCancel", "CreateReport", "FileSaveAs"}
    known |= {"FileOpen", "TableInsertExcel", "Help"}
    ribbon = zipfile.ZipFile(io.BytesIO(addin_bytes("en", PYTHON))).read(RIBBON).decode()
    assert set(re.findall(r'imageMso="(\w+)"', ribbon)) == known


@pytest.mark.skipif(sys.platform in ("win32", "darwin"), reason="this system can have Excel")
@pytest.mark.parametrize("command", [commands.install, commands.uninstall, commands.doctor])
def test_without_excel_the_command_line_is_offered(command):
    with pytest.raises(InputError) as caught:
        command("en")
    assert "permimp run" in caught.value.words("en")
