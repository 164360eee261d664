"""Whatever goes wrong, no result is half-written and no earlier one is lost."""

import errno
import os
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path

import pytest

from permimp import InputError
from permimp.options import parse_options
from permimp.output import names
from permimp.output.workbook.reading import read_results
from permimp.progress import Cancelled
from permimp.workflow import moving
from permimp.workflow.run import run
from permimp.workflow.staging import Destination
from tests.samples import QUICK, ROOT, files_in, make_frame, python

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs signals or resource limits")
FLAGS = ["--target=y", "--model=linear", "--cv-repeats=0", "--format=md", "--lang=en"]
CHECKOUT = os.environ | {"PYTHONPATH": str(ROOT)}
# The command line, stopping to wait for a signal once a given function has returned.
PAUSING = """
import importlib, sys, time
from permimp.cli import main
home, name = sys.argv.pop(1).rsplit(".", 1)
module = importlib.import_module(home)
real = getattr(module, name)
def pause(*args, **kwargs):
    real(*args, **kwargs)
    print("paused", flush=True)
    time.sleep(60)
setattr(module, name, pause)
main()
"""


def options(**more):
    return parse_options({"target": "y", **QUICK, "format": "md", **more})


@pytest.fixture
def earlier(data):
    """An earlier result, with a file of the user's own beside it."""
    folder = run(data, options(out=data.parent / "out")).folder
    (folder / "plots" / "mine.txt").write_text("mine", encoding="utf-8")
    return folder


@pytest.mark.parametrize("stage", ["read", "fit", "shuffle", "folds", "write"])
def test_a_cancel_at_any_stage_changes_nothing(data, earlier, stage):
    def cancel(now, done):
        if now == stage and (done > 0 or stage == "read"):
            raise Cancelled

    before = files_in(data.parent)
    again = options(out=earlier, overwrite=True, seed=1, cv_repeats=int(stage == "folds"))
    with pytest.raises(Cancelled):
        run(data, again, cancel)
    assert files_in(data.parent) == before


def signalled(data, out, after, number, *flags):
    command = [sys.executable, "-c", PAUSING, after, "run", data, *FLAGS, "--seed=1", "--overwrite"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    # A test run in the background inherits an ignored Ctrl-C.
    pipes["preexec_fn"] = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen([*command, *flags, "--out", out], env=CHECKOUT, **pipes) as process:
        assert process.stdout.readline() == "paused\n"
        process.send_signal(number)
        return process.communicate()[1], process.returncode


@posix_only
@pytest.mark.parametrize(
    ("after", "name"),
    [
        ("permimp.data.load.load_table", "SIGINT"),
        ("permimp.fitting.fit.learn_encoder", "SIGINT"),
        ("permimp.output.repro.write_repro", "SIGINT"),
        ("permimp.output.repro.write_repro", "SIGTERM"),
    ],
)
def test_ctrl_c_says_so_and_changes_nothing(data, earlier, after, name):
    before = files_in(data.parent)
    assert signalled(data, earlier, after, getattr(signal, name)) == (
        "Stopped. Nothing was written.\n",
        130,
    )
    assert files_in(data.parent) == before


@posix_only
def test_ctrl_c_does_not_wait_for_a_solver_that_cannot_be_interrupted(data):
    make_frame(rows=100_000).to_csv(data, index=False)
    after = "permimp.models.solvers.wait"
    ending = signalled(data, data.parent / "out", after, signal.SIGINT, "--model=svm")
    assert ending == ("Stopped. Nothing was written.\n", 130)


@posix_only
@pytest.mark.parametrize("out", ["out", "new"])
def test_a_kill_leaves_only_a_hidden_unfinished_folder(data, earlier, out):
    before = files_in(data.parent)
    signalled(data, data.parent / out, "permimp.report.write.write_reports", signal.SIGKILL)
    after = files_in(data.parent)
    assert {k: v for k, v in after.items() if ".permimp-unfinished-" not in k} == before


@posix_only
@pytest.mark.parametrize(("rows", "room"), [(160, 4_000), (160, 30_000), (25_000, 1_000_000)])
def test_a_full_disk_is_named(data, earlier, rows, room):
    import resource

    make_frame(rows=rows).to_csv(data, index=False)

    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    before = files_in(data.parent)
    arguments = ["run", data, *FLAGS, "--seed=1", "--overwrite", "--out", earlier]
    done = python("-B", "-m", "permimp", *arguments, cwd=ROOT, preexec_fn=limit_file_size)
    assert (done.returncode, "The disk is full" in done.stderr) == (2, True), done.stderr
    assert "Traceback" not in done.stderr
    assert files_in(data.parent) == before


def test_a_read_only_folder_is_refused_before_the_analysis(data, monkeypatch):
    def denied(path, *_, **__):
        raise PermissionError(errno.EACCES, "Permission denied", str(path))

    # Permission bits do not bind the administrator account that CI may run as.
    monkeypatch.setattr(Path, "mkdir", denied)
    stages = []
    with pytest.raises(InputError, match="read-only"):
        run(data, options(), lambda stage, _: stages.append(stage), base=data.parent)
    assert stages == []


def refuse_renames(monkeypatch, is_held):
    """As Windows does while another program has a file open."""

    def rename(source, target, real=Path.rename):
        if is_held(source):
            raise PermissionError(errno.EACCES, "The file is being used by another process")
        return real(source, target)

    monkeypatch.setattr(Path, "rename", rename)
    monkeypatch.setattr(moving, "_PAUSES", (0, 0))


def kept_folder(error):
    """Where the message says that the results are; they must be whole."""
    folder = Path(str(error.value).rpartition("kept in ")[2])
    assert read_results(folder / names.WORKBOOK).options.seed == 1
    assert {names.REPRO_INPUT, names.FIGURE_PATH, f"{names.REPORT}.md"} <= set(files_in(folder))
    return folder


@pytest.mark.parametrize("locked", [names.WORKBOOK, names.REPRO_INPUT, f"{names.REPORT}.md"])
def test_a_file_that_excel_holds_open_costs_neither_result(data, earlier, monkeypatch, locked):
    before = files_in(data.parent)
    refuse_renames(monkeypatch, lambda source: source == earlier / locked)
    with pytest.raises(InputError, match=f"{Path(locked).name}.*open in another program") as error:
        run(data, options(out=earlier, overwrite=True, seed=1))
    kept = kept_folder(error)
    assert not kept.name.startswith(".")
    shutil.rmtree(kept)
    assert files_in(data.parent) == before


@pytest.mark.parametrize("refusals", [2, 1000], ids=["retried", "copied"])
@pytest.mark.parametrize("out", [None, "new", "out"])
def test_a_scanner_that_holds_the_new_files_costs_nothing(
    data, earlier, monkeypatch, out, refusals
):
    expected, tries = set(files_in(earlier)) - {"plots/mine.txt"}, count()
    refuse_renames(monkeypatch, lambda path: "unfinished" in str(path) and next(tries) < refusals)
    again = options(out=out and data.parent / out, overwrite=True, seed=1)
    outcome = run(data, again, base=data.parent)
    assert read_results(outcome.workbook).options.seed == 1
    assert set(files_in(outcome.folder)) - {"plots/mine.txt"} == expected
    assert not list(data.parent.rglob(".permimp-*"))


def test_results_that_can_be_neither_renamed_nor_copied_stay_where_they_are(
    data, earlier, monkeypatch
):
    def copy(source, target, real=shutil.copyfile, **_):
        if Path(source).name == names.WORKBOOK:
            Path(target).write_bytes(b"half")
            raise OSError(errno.ENOSPC, "No space left on device")
        return real(source, target)

    before = files_in(data.parent)
    refuse_renames(monkeypatch, lambda source: "unfinished" in str(source))
    monkeypatch.setattr(shutil, "copyfile", copy)
    with pytest.raises(InputError, match="disk is full") as error:
        run(data, options(out=earlier, overwrite=True, seed=1))
    shutil.rmtree(kept_folder(error))
    assert files_in(data.parent) == before


def test_a_folder_that_is_locked_during_the_analysis_costs_neither(data, earlier, monkeypatch):
    def mkdir(path, *arguments, real=Path.mkdir, **keywords):
        if path.is_relative_to(earlier):
            raise PermissionError(errno.EACCES, "Permission denied", str(path))
        real(path, *arguments, **keywords)

    def lock(stage, _):
        if stage == "fit":
            monkeypatch.setattr(Path, "mkdir", mkdir)

    before = files_in(earlier)
    with pytest.raises(InputError, match="read-only") as error:
        run(data, options(out=earlier, overwrite=True, seed=1), lock)
    assert kept_folder(error).parent == data.parent
    assert files_in(earlier) == before


def test_a_file_that_is_edited_during_the_analysis_costs_neither(data, earlier):
    report = earlier / f"{names.REPORT}.md"

    def edit(stage, _):
        if stage == "write":
            report.write_text("my chapter", encoding="utf-8")

    with pytest.raises(InputError, match="only what it wrote") as error:
        run(data, options(out=earlier, overwrite=True, seed=1), edit)
    kept_folder(error)
    assert report.read_text(encoding="utf-8") == "my chapter"


def test_ctrl_c_while_the_new_files_move_in_brings_the_old_ones_back(data, earlier, monkeypatch):
    def rename(source, target, real=Path.rename):
        moved = real(source, target)
        if "unfinished" in str(source) and source.name == names.WORKBOOK:
            raise KeyboardInterrupt
        return moved

    before = files_in(data.parent)
    monkeypatch.setattr(Path, "rename", rename)
    with pytest.raises(KeyboardInterrupt):
        run(data, options(out=earlier, overwrite=True, seed=1))
    assert files_in(data.parent) == before


def test_runs_in_the_same_second_each_get_a_folder(tmp_path):
    destination = Destination.time_stamped(tmp_path / "results", "run")

    def publish(number):
        with destination.staging() as staged:
            (staged / "number").write_text(str(number), encoding="utf-8")
            return destination.publish(staged)

    with ThreadPoolExecutor(8) as pool:
        folders = list(pool.map(publish, range(8)))
    assert [(f / "number").read_text(encoding="utf-8") for f in folders] == list("01234567")
    assert sorted(tmp_path.glob("*/*")) == sorted(folders)


def test_a_mistyped_templates_folder_is_refused_before_the_analysis(data):
    with pytest.raises(InputError, match="nowhere"):
        run(data, options(templates="nowhere"), lambda *_: pytest.fail("it began"), data.parent)


def test_nothing_is_replaced_without_overwrite(data, earlier):
    before = files_in(data.parent)
    with pytest.raises(InputError, match="--overwrite"):
        run(data, options(out=earlier))
    assert files_in(data.parent) == before


def test_overwrite_removes_stale_results_and_keeps_the_users_files(data, earlier):
    run(data, options(out=earlier, overwrite=True, omit_data=True, format="none"))
    assert set(files_in(earlier)) == {names.WORKBOOK, "plots", names.FIGURE_PATH, "plots/mine.txt"}


def test_the_file_being_read_is_never_replaced(earlier):
    with pytest.raises(InputError, match="the file being read"):
        run(earlier / names.WORKBOOK, options(out=earlier, overwrite=True, sheet="RawData"))


@pytest.mark.parametrize("encoding", ["cp1252", "ascii"])
def test_a_console_without_chinese_gets_english_and_the_files_stay_chinese(data, encoding):
    data.write_text(data.read_text(encoding="utf-8").replace("x1", "体重"), encoding="utf-8")
    command = [sys.executable, "-m", "permimp", "run", data, *FLAGS, "--lang=zh", "--out=out"]
    console = CHECKOUT | {"PYTHONIOENCODING": encoding}
    done = subprocess.run(command, cwd=data.parent, env=console, capture_output=True, check=True)
    assert b"Written to" in done.stdout
    assert "置换重要度" in (data.parent / f"out/{names.REPORT}.md").read_text(encoding="utf-8")
