"""The examples in the package's docstrings run as written."""

import doctest
from importlib import import_module

import pytest

from tests.samples import ROOT

WITH_EXAMPLES = [
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
    for path in sorted((ROOT / "permimp").rglob("*.py"))
    if ">>> " in path.read_text(encoding="utf-8")
]


@pytest.mark.parametrize("module", WITH_EXAMPLES)
def test_docstring_examples(module, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    outcome = doctest.testmod(import_module(module), verbose=False)
    assert outcome.attempted
    assert not outcome.failed


def test_the_engines_worked_example():
    page = str(ROOT / "docs/engine.md")
    outcome = doctest.testfile(page, module_relative=False, encoding="utf-8", verbose=False)
    assert outcome.attempted
    assert not outcome.failed
