"""The main job after each way of installing. The dependencies are borrowed from this Python."""

import shutil
import site
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from permimp.output import names
from tests.samples import ROOT

SOURCES = ["permimp", "templates", "addin", "pyproject.toml", "README.md", "LICENSE"]
OFFLINE = ["--no-deps", "--no-index", "--no-build-isolation", "--quiet"]


def call(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize("way", ["wheel", "git", "editable", "in_checkout"])
def test_the_demo_its_report_and_the_add_in_work_once_installed(tmp_path, way, require):
    checkout, home, elsewhere = (tmp_path / name for name in ("checkout", "env", "elsewhere"))
    for folder in (checkout, elsewhere):
        folder.mkdir()
    for name in SOURCES:
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, checkout / name)
    venv.create(home, symlinks=sys.platform != "win32")
    paths = sysconfig.get_paths("venv", {"base": home, "platbase": home})
    Path(paths["purelib"], "z.pth").write_text("\n".join(site.getsitepackages()), encoding="utf-8")
    python, command = Path(paths["scripts"], "python"), Path(paths["scripts"], "permimp")

    what = ["--editable", "."] if way == "editable" else ["."]
    if way == "wheel":
        call(python, "-m", "pip", "wheel", *OFFLINE, ".", "--wheel-dir", tmp_path, cwd=checkout)
        what = list(tmp_path.glob("*.whl"))
    if way == "git":
        git = [
            require(shutil.which("git"), "git"),
            "-c",
            "user.name=t",
            "-c",
            "user.email=t@t.test",
        ]
        for step in (["init"], ["add", "."], ["commit", "-m", "All"]):
            call(*git, *step, cwd=checkout)
        what = [f"git+{checkout.as_uri()}"]
    call(python, "-m", "pip", "install", *OFFLINE, "--ignore-installed", *what, cwd=checkout)
    if way in ("wheel", "git"):
        (checkout / "permimp").rename(checkout / "out of reach")

    cwd = checkout if way == "in_checkout" else elsewhere
    assert tmp_path.name in call(
        python, "-c", "import permimp; print(ascii(permimp.__file__))", cwd=cwd
    )
    call(command, "demo", "--model=linear", "--cv-repeats=0", "--out=demo", cwd=cwd)
    call(python, "-m", "permimp.report", f"demo/{names.WORKBOOK}", "--out=again", cwd=cwd)
    first, again = (cwd / name / f"{names.REPORT}.html" for name in ("demo", "again"))
    assert first.read_bytes() == again.read_bytes()
    call(command, "addin", "build", "--out=permimp.xlam", cwd=cwd)
    assert (cwd / "permimp.xlam").stat().st_size > 10_000
