"""The area under the precision-recall curve: of the event, or averaged over many classes."""

import numpy as np

from permimp.scorers.scorer import Scorer, Targets, share_of_the_way_to_one

_OF_ONE_CLASS = r"\sum_{k} \left( R_k - R_{k-1} \right) P_k"


def _prevalence(train: Targets, test: Targets) -> float:
    shares = np.bincount(test) / len(test)
    return float(shares[1] if len(shares) == 2 else shares.mean())


AVERAGE_PRECISION = Scorer(
    name="average_precision",
    aliases=("ap", "auprc", "pr_auc"),
    position=50,
    task="classification",
    response="probability",
    is_error=False,
    unit_power=0,
    lowest=0,
    highest=1,
    chance=_prevalence,
    skill=share_of_the_way_to_one,
    needs_varied_target=True,
    is_tested_on_rmse=False,
    favours_large_classes=False,
    metric=None,
    formula=lambda classes: (
        r"\mathrm{AP} = " + r"\frac{1}{C} \sum_{c=1}^{C} " * (classes > 2) + _OF_ONE_CLASS
    ),
    event=1,
)
