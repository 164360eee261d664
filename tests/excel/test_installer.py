"""The installers' decisions. `.ci/run windows` runs the one for Windows from start to end."""

import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.samples import ROOT


@pytest.fixture
def installer(tmp_path, monkeypatch):
    monkeypatch.setattr(Path, "home", lambda: tmp_path)
    monkeypatch.setattr("builtins.input", lambda: "")
    monkeypatch.setattr("permimp.workflow.console.system_language", lambda: "en")
    return runpy.run_path(str(ROOT / "addin/install.py"))


@pytest.mark.parametrize(
    ("failing", "status", "words"),
    [
        ((), 0, "permimp is ready"),
        ((".[boosting]",), 0, "Trying without XGBoost"),
        ((".[boosting]", "."), 1, "internet connection"),
        (("install",), 1, "its add-in is not"),
        (("doctor",), 3, "did not pass every check"),
    ],
)
def test_the_step_that_fails_is_explained(installer, monkeypatch, capsys, failing, status, words):
    def run(command, **_):
        return subprocess.CompletedProcess(command, int(command[-1] in failing))

    monkeypatch.setattr(subprocess, "run", run)
    assert installer["install"]() == status
    assert words in capsys.readouterr().out


@pytest.mark.parametrize("is_environment", [True, False])
def test_only_a_broken_environment_is_emptied(installer, monkeypatch, is_environment):
    folder = installer["ENVIRONMENT"]
    folder.mkdir()
    (folder / ("pyvenv.cfg" if is_environment else "thesis.docx")).touch()
    made = []
    monkeypatch.setattr("venv.create", lambda path, **how: made.append(how["clear"]))
    installer["make_environment"]()
    assert made == [is_environment]


def test_the_stores_python_does_not_suit(installer, monkeypatch):
    assert installer["suits"]()
    monkeypatch.setattr(sys, "base_prefix", r"C:\Program Files\WindowsApps\Python.3.13")
    assert not installer["suits"]()


@pytest.mark.skipif(sys.platform == "win32", reason="it is a shell script")
@pytest.mark.parametrize(("suits", "words"), [(True, "installing"), (False, "需要 Python")])
def test_the_macs_script_finds_a_python_or_says_where_to_get_one(tmp_path, suits, words):
    folder = shutil.copytree(ROOT / "addin", tmp_path / "张 三's" / "addin")
    stand_in = f"import sys\nsys.exit({not suits}) if sys.argv[1:] else print('installing')"
    (folder / "install.py").write_text(stand_in, encoding="utf-8")
    (tmp_path / "python3.13").symlink_to(sys.executable)
    path = {"PATH": f"{tmp_path}:/usr/bin:/bin"}
    done = subprocess.run([folder / "install-mac.command"], env=path, capture_output=True)
    assert words in done.stdout.decode()
