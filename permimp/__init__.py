"""Test-set permutation importance, from a table to a thesis-ready report."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from permimp.version import VERSION

if TYPE_CHECKING:
    from permimp.engine.dropin import permutation_importance
    from permimp.messages import InputError
    from permimp.workflow.api import Analysis, analyze
    from permimp.workflow.reproduction import reproduce

__version__ = VERSION
__all__ = ["Analysis", "InputError", "analyze", "permutation_importance", "reproduce"]

# Imported on first use, so that the command line starts without scikit-learn.
_HOMES = {
    "Analysis": "workflow.api",
    "InputError": "messages",
    "analyze": "workflow.api",
    "permutation_importance": "engine.dropin",
    "reproduce": "workflow.reproduction",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'permimp' has no attribute {name!r}")
    return getattr(import_module(f"permimp.{_HOMES[name]}"), name)
