"""The scorers: what a model is judged by, and so what an importance is a loss of.

Each is a `Scorer` in a module of this package, with its words in `messages/*/scorers.toml`.

>>> SCORERS["neg_mean_absolute_error"].task
'regression'
>>> full_name("AUC"), full_name("log loss")
('roc_auc_ovr', 'neg_log_loss')
"""

import re

from permimp.registry import declared_in
from permimp.scorers.scorer import Scorer
from permimp.task import Task

__all__ = ["DEFAULT_SCORERS", "SCORERS", "Scorer", "full_name"]

SCORERS = declared_in(__name__, Scorer)
DEFAULT_SCORERS: dict[Task, Scorer] = {
    "classification": SCORERS["roc_auc_ovr"],
    "regression": SCORERS["r2"],
}


def full_name(typed: str) -> str:
    """scikit-learn's name for a scorer however it was spelled; any other text as it is."""
    plain = re.sub(r"[\s-]+", "_", typed.strip().lower())
    return next((it.name for it in SCORERS.values() if plain in (it.name, *it.aliases)), typed)
