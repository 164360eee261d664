"""The scorers: what a model is judged by, and so what an importance is a loss of.

Each is a `Scorer` in a module of this package, with its words in `messages/*/scorers.toml`.

>>> SCORERS["neg_mean_absolute_error"].task
'regression'
"""

from permimp.registry import declared_in
from permimp.scorers.scorer import Scorer
from permimp.task import Task

__all__ = ["DEFAULT_SCORERS", "SCORERS", "Scorer"]

SCORERS = declared_in(__name__, Scorer)
DEFAULT_SCORERS: dict[Task, Scorer] = {
    "classification": SCORERS["roc_auc_ovr"],
    "regression": SCORERS["r2"],
}
