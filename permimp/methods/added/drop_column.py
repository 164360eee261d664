"""Drop-column importance: what a model loses when it is fitted again without a feature."""

from collections.abc import Sequence

import numpy as np

from permimp.fitting.fit import Fit
from permimp.fitting.preparation import Floats
from permimp.fitting.scoring import signed_score
from permimp.methods.added.conditioning import Members
from permimp.models.family import Tick


def drop_column_importances(fit: Fit, jobs: int, tick: Tick, *, sets: Sequence[Members]) -> Floats:
    """One for each set, in the target's unit. Without any feature, a model scores as chance."""
    scorer, scores = fit.recipe.scorer, list[float]()

    def tell(done: float) -> None:
        tick((len(scores) + done) / len(sets))

    for members in sets:
        if len(members) == len(fit.observations.categorical):
            chance = scorer.chance(fit.y_train, fit.y_test)
            scores.append(-chance if scorer.is_error else chance)
        else:
            scores.append(_score(fit.refit(members, jobs, tell)))
        tell(0)
    return np.asarray(np.subtract(_score(fit), scores))


def _score(fit: Fit) -> float:
    y = fit.y_test * fit.target_scale
    return signed_score(fit.recipe.scorer, fit.model, fit.test, y) / fit.score_scale
