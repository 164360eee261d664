import os
import re
import sys

import pytest

from permimp.cli import main
from permimp.messages.answers import flag
from permimp.options import OPTIONS
from permimp.output import names
from permimp.output.workbook.reading import read_results
from tests.samples import ROOT, analyze, files_in, make_frame, python

QUICK = ["--model", "linear", "--repeats", "5", "--cv-repeats", "0", "--lang", "en"]


@pytest.fixture
def permimp(tmp_path, monkeypatch, capsys):
    """Runs the command line beside `数据 1.csv`; gives its status, output and errors."""
    make_frame().to_csv(tmp_path / "数据 1.csv", index=False)
    monkeypatch.chdir(tmp_path)

    def call(*arguments):
        monkeypatch.setattr(sys, "argv", ["permimp", *map(str, arguments)])
        with pytest.raises(SystemExit) as ending:
            main()
        return ending.value.code, *capsys.readouterr()

    return call


def test_run_writes_the_whole_folder_and_says_where(permimp, tmp_path):
    status, output, _ = permimp("run", "数据 1.csv", "--target", "y", *QUICK)
    [folder] = (tmp_path / "results").iterdir()
    assert status == 0
    assert re.fullmatch(r"permutation_importance_\d{8}_\d{6}", folder.name)
    reports = {f"{names.REPORT}.{kind}" for kind in ("html", "md", "docx")}
    wanted = {names.WORKBOOK, names.FIGURE_PATH, names.REPRO_SCRIPT, names.REPRO_INPUT, *reports}
    assert wanted <= set(files_in(folder))
    assert len(list((folder / "plots").iterdir())) == 1
    assert all(part in output for part in ("regression", str(folder), *reports))
    assert re.search(r"^1 +x1", output, re.MULTILINE)
    assert (
        read_results(folder / names.WORKBOOK).importance == analyze(make_frame()).results.importance
    )


def test_flags_repeat_and_switches_turn_off(permimp, tmp_path):
    flags = ["--features", "x3,x1", "--features", "x2", "--no-normalize", "--param", "alpha=2.5"]
    permimp("run", "数据 1.csv", "--target=y", *QUICK, *flags, "--format=none", "--out=out")
    results = read_results(tmp_path / "out" / names.WORKBOOK)
    assert results.run.features == ("x3", "x1", "x2")
    assert (results.options.normalize, results.run.hyperparameters["alpha"]) == (False, 2.5)
    assert not list((tmp_path / "out").glob(f"{names.REPORT}*"))


def test_the_demo_workbook_needs_no_flags_and_flags_override_it(permimp, tmp_path):
    assert permimp("demo", *QUICK, "--out=demo", "--format=none")[0] == 0
    book = tmp_path / "demo" / names.DEMO_WORKBOOK
    assert permimp("report", book, *QUICK, "--seed=7", "--format=md")[0] == 0
    [written] = book.parent.glob(f"results/*/{names.WORKBOOK}")
    results = read_results(written)
    assert (results.run.target, results.options.seed) == ("Disease progression", 7)
    assert permimp("export", written, "copy.xlsx")[0] == 0
    assert read_results(tmp_path / "copy.xlsx").importance == results.importance


def test_inspect_shows_columns_and_what_would_stop_a_run(permimp, tmp_path):
    frame = make_frame().assign(ID=range(1, 161))
    frame.loc[2, "x2"] = None
    frame.to_csv(tmp_path / "gaps.csv", index=False)
    before = files_in(tmp_path)
    status, output, _ = permimp("inspect", "gaps.csv", "--target=y", "--lang=en")
    assert status == 0
    assert "160 rows, 6 columns" in output
    assert re.search(r"^B +x2 +\S+ +1 +feature", output, re.MULTILINE)
    assert re.search(r"^F +ID .*identifier", output, re.MULTILINE)
    assert "--missing" in output
    assert files_in(tmp_path) == before


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["run", "数据 1.csv"], "--target"),
        (["run", "数据 1.csv", "--target=yy"], "“y”"),
        (["run", "数据 1.csv", "--target=y", "--repeats=many"], "--repeats"),
        (["run", "数据 1.csv", "--target=y", "--colour"], "--colour"),
        (["run", "数据 1.csv", "--target=y", "--out=数据 1.csv/sub"], "is a file"),
        (["run", "数据 1.csv", "--target=y", "--templates=nowhere"], "nowhere"),
        (["run", "absent.xlsx", "--target=y"], "absent.xlsx"),
        (["report", "absent.xlsx"], "absent.xlsx"),
        (["export", "数据 1.csv", "copy.xlsx"], "no permimp results"),
    ],
)
def test_bad_input_gives_status_2_and_writes_nothing(permimp, tmp_path, arguments, words):
    before = files_in(tmp_path)
    status, output, errors = permimp(*arguments, "--lang=en")
    assert (status, output) == (2, "")
    assert words in errors
    assert files_in(tmp_path) == before


def test_help_lists_every_flag_in_either_language(permimp):
    output = permimp("run", "--lang", "zh", "--help")[1]
    assert "目标列" in output
    assert all(flag(name) in output for name, meta in OPTIONS.items() if meta.scope != "excel")


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["permimp", "--help"], {"numpy", "sklearn", "matplotlib", "xlwings", "numba"}),
        (["permimp", "inspect", "数据 1.csv"], {"sklearn", "matplotlib", "xlwings", "numba"}),
        (["permimp.report", f"out/{names.WORKBOOK}"], {"sklearn", "xlwings", "numba"}),
    ],
)
def test_heavy_libraries_wait_until_they_are_needed(permimp, tmp_path, arguments, unwanted):
    analyze(make_frame(), cv_repeats=1).save(tmp_path / "out", format="none")
    checkout = os.environ | {"PYTHONPATH": str(ROOT)}
    done = python("-X", "importtime", "-m", *arguments, cwd=tmp_path, env=checkout)
    assert done.returncode == 0, done.stderr
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "click" in imported
    assert not imported & unwanted
