"""The manual's commands and examples run as written, and its links lead somewhere."""

import os
import re
import shlex

import pytest

from permimp.messages.answers import flag
from permimp.options import OPTIONS
from tests.samples import ROOT, python

PAGES = [*ROOT.glob("README*.md"), *sorted(ROOT.glob("docs/*.md"))]
CHECKOUT = os.environ | {"PYTHONPATH": str(ROOT), "PYTHONIOENCODING": "utf-8"}


def blocks(page, language):
    text = page.read_text(encoding="utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


def commands(page):
    """Our own commands as arguments for Python. Installing is for tests/test_install.py."""
    lines = "".join(blocks(page, "sh")).replace(" && ", "\n").splitlines()
    words = (shlex.split(line.removeprefix("python -m "), comments=True) for line in lines)
    return [["-m", *w] for w in words if w and w[0].startswith("permimp") and w[1] != "addin"]


def named(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@named([page for page in PAGES if commands(page) and page.name != "README.zh.md"])
def test_commands_run_in_order(page, tmp_path):
    for command in commands(page):
        done = python(*command, cwd=tmp_path, env=CHECKOUT)
        assert done.returncode == 0, (command, done.stderr)


def test_both_readmes_give_the_same_commands():
    assert commands(ROOT / "README.md")
    assert commands(ROOT / "README.zh.md") == commands(ROOT / "README.md")


@named([page for page in PAGES if blocks(page, "python")])
def test_python_examples_run_in_order(page, tmp_path):
    done = python("-c", "\n".join(blocks(page, "python")), cwd=tmp_path, env=CHECKOUT)
    assert done.returncode == 0, done.stderr


@named(PAGES)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_every_flag_is_documented():
    text = (ROOT / "docs/command-line.md").read_text(encoding="utf-8")
    flags = [flag(name) for name, meta in OPTIONS.items() if meta.scope != "excel"]
    assert [name for name in flags if not re.search(f"`{name}[ `]", text)] == []
