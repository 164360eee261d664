"""The F1 score of each class, averaged equally or by the classes' sizes."""

import numpy as np

from permimp.scorers.accuracy import naming_the_majority
from permimp.scorers.scorer import Scorer, Targets, share_of_the_way_to_one

_OF_ONE_CLASS = r"\frac{2 \mathrm{TP}_c}{2 \mathrm{TP}_c + \mathrm{FP}_c + \mathrm{FN}_c}"


def _guessing_in_proportion(train: Targets, test: Targets) -> float:
    """Under macro F1 that always beats naming the majority."""
    return 1 / len(np.bincount(train))


def _majority_or_proportion(train: Targets, test: Targets) -> float:
    hits, shares = naming_the_majority(train, test), np.bincount(train) / len(train)
    return max(hits * 2 * hits / (1 + hits), float(shares @ shares))


MACRO_F1 = Scorer(
    name="f1_macro",
    aliases=("macro_f1",),
    position=20,
    task="classification",
    response="label",
    is_error=False,
    unit_power=0,
    lowest=0,
    highest=1,
    chance=_guessing_in_proportion,
    skill=share_of_the_way_to_one,
    needs_varied_target=True,
    is_tested_on_rmse=False,
    favours_large_classes=False,
    metric="f1_macro",
    event=None,
    formula=lambda classes: r"\mathrm{F1} = \frac{1}{C} \sum_{c=1}^{C} " + _OF_ONE_CLASS,
)
WEIGHTED_F1 = Scorer(
    name="f1_weighted",
    aliases=("weighted_f1",),
    position=30,
    task="classification",
    response="label",
    is_error=False,
    unit_power=0,
    lowest=0,
    highest=1,
    chance=_majority_or_proportion,
    skill=share_of_the_way_to_one,
    needs_varied_target=False,
    is_tested_on_rmse=False,
    favours_large_classes=True,
    metric="f1_weighted",
    event=None,
    formula=lambda classes: r"\mathrm{F1} = \sum_{c=1}^{C} \frac{n_c}{n} \cdot " + _OF_ONE_CLASS,
)
