"""The share of rows that are classified correctly: of all rows, or class by class."""

import numpy as np

from permimp.scorers.scorer import Scorer, Targets, share_of_the_way_to_one


def naming_the_majority(train: Targets, test: Targets) -> float:
    return float(np.mean(test == np.bincount(train).argmax()))


ACCURACY = Scorer(
    name="accuracy",
    aliases=("acc",),
    position=10,
    task="classification",
    response="label",
    is_error=False,
    unit_power=0,
    lowest=0,
    highest=1,
    chance=naming_the_majority,
    skill=share_of_the_way_to_one,
    needs_varied_target=False,
    is_tested_on_rmse=False,
    favours_large_classes=True,
    metric="accuracy",
    event=None,
    formula=lambda classes: r"\mathrm{Accuracy} = \frac{1}{n} \sum_{c=1}^{C} \mathrm{TP}_c",
)
BALANCED_ACCURACY = Scorer(
    name="balanced_accuracy",
    aliases=("bacc",),
    position=15,
    task="classification",
    response="label",
    is_error=False,
    unit_power=0,
    lowest=0,
    highest=1,
    chance=lambda train, test: 1 / len(np.unique(test)),
    skill=share_of_the_way_to_one,
    needs_varied_target=True,
    is_tested_on_rmse=False,
    favours_large_classes=False,
    metric="recall_macro",
    event=None,
    formula=lambda classes: r"\mathrm{BA} = \frac{1}{C} \sum_{c=1}^{C} \frac{\mathrm{TP}_c}{n_c}",
)
