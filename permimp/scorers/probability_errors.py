"""How far the predicted probabilities are from what happened."""

import math

import numpy as np

from permimp.scorers.scorer import Scorer, Targets, share_removed

_BRIER_OF_TWO = r"\mathrm{BS} = \frac{1}{n} \sum_{i=1}^{n} \left( y_i - p_i \right)^2"
_BRIER_OF_MANY = (
    r"\mathrm{BS} = \frac{1}{n} \sum_{i=1}^{n} \sum_{c=1}^{C} \left( y_{ic} - p_{ic} \right)^2"
)


def _class_shares(train: Targets, test: Targets) -> Targets:
    return np.asarray(np.bincount(train, minlength=test.max() + 1) / len(train))


def _brier_of_the_shares(train: Targets, test: Targets) -> float:
    """scikit-learn halves the sum over two classes, which leaves the event's own term."""
    shares = _class_shares(train, test)
    return float(1 - 2 * shares[test].mean() + shares @ shares) / (2 if len(shares) == 2 else 1)


def _log_loss_of_the_shares(train: Targets, test: Targets) -> float:
    return float(-np.log(_class_shares(train, test)[test]).mean())


BRIER = Scorer(
    name="neg_brier_score",
    aliases=("brier", "brier_score"),
    position=60,
    task="classification",
    response="probability",
    is_error=True,
    unit_power=0,
    lowest=0,
    highest=2,
    chance=_brier_of_the_shares,
    skill=share_removed,
    needs_varied_target=True,
    is_tested_on_rmse=False,
    favours_large_classes=False,
    metric=None,
    event=None,
    formula=lambda classes: _BRIER_OF_MANY if classes > 2 else _BRIER_OF_TWO,
)
LOG_LOSS = Scorer(
    name="neg_log_loss",
    aliases=("log_loss", "logloss", "cross_entropy"),
    position=70,
    task="classification",
    response="probability",
    is_error=True,
    unit_power=0,
    lowest=0,
    highest=math.inf,
    chance=_log_loss_of_the_shares,
    skill=share_removed,
    needs_varied_target=True,
    is_tested_on_rmse=False,
    favours_large_classes=False,
    metric=None,
    event=None,
    formula=lambda classes: r"L = -\frac{1}{n} \sum_{i=1}^{n} \log p_i",
)
