"""All that the program needs to know about a scorer. Nothing has a default that could be wrong."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from permimp.rounding import ROUNDING
from permimp.task import Task

# Class codes from 0, or the target's values.
Targets = NDArray[Any]


@dataclass(frozen=True, kw_only=True)
class Scorer:
    """Scores here are as people read them: an error is positive, though scikit-learn negates it."""

    # scikit-learn's name for it.
    name: str
    # What else a user may call it, in lower case.
    aliases: tuple[str, ...]
    # Its place in lists of scorers.
    position: int
    task: Task
    # What it asks of the model.
    response: Literal["label", "probability", "value"]
    # Whether less is better.
    is_error: bool
    # 1 if it is in the target's unit, 2 if in the square of that, and 0 if it has no unit.
    unit_power: int
    # The range of its values.
    lowest: float
    highest: float
    # The score of the best guess that uses no feature, from the training and the test targets.
    chance: Callable[[Targets, Targets], float]
    # From a score and its chance level: 0 at chance, and 1 when perfect.
    skill: Callable[[float, float], float]
    # Whether it has a meaning only on test rows with every class, or with numbers that differ.
    needs_varied_target: bool
    # Whether a lead in it swings with each fold's variance, so that the lead in RMSE is tested.
    is_tested_on_rmse: bool
    # Whether a model that ignores a rare class loses little by it.
    favours_large_classes: bool
    # The key under which the Metrics sheet has it, if it does.
    metric: str | None
    # LaTeX, given the number of classes. None where the words say it all.
    formula: Callable[[int], str | None]
    # Of two classes, the code of the one that it looks for. None if it treats classes alike.
    event: int | None

    def looking_for(self, event: int) -> "Scorer":
        """The same scorer, with this one of two classes as the event."""
        if self.event in (None, event):
            return self
        return replace(
            self, event=event, chance=lambda *parts: self.chance(*(1 - y for y in parts))
        )

    def unit(self, of_target: str) -> str:
        """The unit of its scores and importances.

        >>> from permimp.scorers.errors import MAE, MSE
        >>> MAE.unit("MPa"), MSE.unit("MPa"), MSE.unit("kg/m³")
        ('MPa', 'MPa²', '(kg/m³)²')
        """
        if not of_target or self.unit_power < 2:
            return of_target * self.unit_power
        return f"{of_target}²" if of_target.isalpha() else f"({of_target})²"

    def display_score(self, signed: float) -> float:
        """From scikit-learn's score, for which more is always better."""
        return -signed + 0.0 if self.is_error else signed

    def gain(self, score: Any, chance: Any) -> Any:
        """How much better than chance a score is; exactly 0 where only rounding differs."""
        lead = chance - score if self.is_error else score - chance
        size = np.abs(chance) if self.is_error else 1
        return np.where(np.abs(lead) > ROUNDING * size, lead, 0.0)


def share_of_the_way_to_one(score: float, chance: float) -> float:
    """The skill of a score whose best value is 1.

    >>> share_of_the_way_to_one(0.75, 0.5)
    0.5
    """
    return (score - chance) / (1 - chance) if chance < 1 else 0


def share_removed(error: float, chance: float) -> float:
    """The skill of an error that is on the scale of a variance.

    >>> share_removed(0.05, 0.2)
    0.75
    """
    return 1 - error / chance if chance else 0
