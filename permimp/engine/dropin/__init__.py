"""A replacement for `sklearn.inspection.permutation_importance`.

It recognises the calls that the engine can answer, pipelines among them, and passes every other
call on to scikit-learn.
"""

from permimp.engine.dropin.function import permutation_importance

__all__ = ["permutation_importance"]
