from collections import Counter

import pytest
from sklearn import inspection, metrics

from permimp.engine import spot_check
from permimp.engine.dropin import trace_check
from permimp.engine.families import neighbours, networks, trees
from permimp.engine.families.boosters import family as boosters
from permimp.engine.predictor import ModelPredictor
from permimp.engine.schedule import Schedule


@pytest.fixture
def use_kernels(monkeypatch):
    """Switch the numba kernels on or off, whatever the job's size."""

    def switch(on):
        for family in (trees, neighbours, boosters):
            monkeypatch.setattr(family, "worth_loading", lambda *_: on)
        for family in (neighbours, networks):
            monkeypatch.setattr(family, "LOAD_SECONDS", 0 if on else float("inf"))

    return switch


@pytest.fixture(autouse=True)
def _nothing_checked_yet(monkeypatch):
    monkeypatch.setattr(spot_check, "_passed", set())
    monkeypatch.setattr(trace_check, "_passed", set())


@pytest.fixture
def work(monkeypatch, use_kernels):
    """The number of cells: all, those predicted in stacks, and those in whole lines."""
    use_kernels(True)
    done = Counter()

    def count(owner, method, kind, amount):
        original = getattr(owner, method)

        def counted(self, argument):
            done[kind] += amount(self, argument)
            return original(self, argument)

        monkeypatch.setattr(owner, method, counted)

    count(Schedule, "run", "all", lambda self, _: self.scores.size * len(self.y))
    count(Schedule, "_run_lines", "lines", lambda self, _: self.doubtful.sum() * len(self.y))
    count(ModelPredictor, "_stacked", "stacked", lambda _, cells: len(cells))

    def refuse(*_, **__):
        pytest.fail("The work was left to scikit-learn.")

    monkeypatch.setattr(inspection, "permutation_importance", refuse)
    monkeypatch.setattr(metrics, "get_scorer", refuse)
    return done
