import pytest

from permimp.engine import spot_check
from permimp.engine.dropin import trace_check
from permimp.engine.families import neighbours, trees


@pytest.fixture
def use_kernels(monkeypatch):
    """Switch the numba kernels on or off, whatever the job's size."""

    def switch(on):
        for family in (trees, neighbours):
            monkeypatch.setattr(family, "worth_loading", lambda *_: on)
        monkeypatch.setattr(neighbours, "LOAD_SECONDS", 0 if on else float("inf"))

    return switch


@pytest.fixture(autouse=True)
def _nothing_checked_yet(monkeypatch):
    monkeypatch.setattr(spot_check, "_passed", set())
    monkeypatch.setattr(trace_check, "_passed", set())
