"""One model, fitted on one split, with all that a method needs to measure it."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from permimp.fitting.preparation import Encoder, Floats, Observations, learn_encoder
from permimp.fitting.recipe import Recipe
from permimp.fitting.splits import Split
from permimp.messages import refuse
from permimp.models.family import Tick


@dataclass(frozen=True)
class Fit:
    observations: Observations
    # With the hyperparameters that tuning chose, if any.
    recipe: Recipe
    split: Split
    encoder: Encoder
    # It takes encoded rows, and predicts class codes or the target times `target_scale`.
    model: Any
    target_scale: float

    @property
    def train(self) -> Floats:
        """Encoded on each use, so that the fits of a run hold no copies of the table."""
        return self.encoder.encode(self.observations.take(self.split.train))

    @property
    def test(self) -> Floats:
        return self.encoder.encode(self.observations.take(self.split.test))

    @property
    def y_train(self) -> NDArray[Any]:
        return self.observations.y[self.split.train]

    @property
    def y_test(self) -> NDArray[Any]:
        return self.observations.y[self.split.test]

    @property
    def converged(self) -> bool:
        return self.recipe.family.converged(self.recipe.unwrapped(self.model))

    @property
    def score_scale(self) -> float:
        """What the model's scores are divided by, to be in the target's own unit."""
        return self.target_scale**self.recipe.scorer.unit_power

    def predict(self, raw_rows: Floats) -> NDArray[Any]:
        """Class codes, or values in the target's unit, for rows with one column per feature."""
        predicted = self.model.predict(self.encoder.encode(raw_rows))
        return np.asarray(predicted if self.target_scale == 1 else predicted / self.target_scale)

    def refit(self, without: Collection[int], jobs: int, tick: Tick) -> "Fit":
        """The same recipe on the same split, without some features. At least one must remain."""
        whole = self.observations
        kept = [j for j in range(len(whole.categorical)) if j not in without]
        rest = replace(whole, X=whole.X[:, kept], categorical=[whole.categorical[j] for j in kept])
        return fit_model(rest, self.recipe, self.split, jobs, tick)


def fit_model(
    observations: Observations, recipe: Recipe, split: Split, jobs: int, tick: Tick
) -> Fit:
    """Nothing of the split's test rows reaches the encoder or the model."""
    scale = observations.target_scale if recipe.rescales else 1
    y_train = observations.y[split.train] * scale
    encoder = learn_encoder(observations, split.train)
    train, model = encoder.encode(observations.take(split.train)), recipe.build(y_train)
    with rejecting_params(recipe):
        recipe.family.fit(model, train, y_train, jobs, tick)
        if recipe.params:
            # Some combinations of hyperparameters are rejected only here.
            model.predict(train[:2])
    return Fit(observations, recipe, split, encoder, model, scale)


@contextmanager
def rejecting_params(recipe: Recipe) -> Iterator[None]:
    """Blames a library's complaint on the user's hyperparameters, if there are any."""
    try:
        yield
    except (ValueError, TypeError) as error:
        if not (recipe.params or recipe.grid):
            raise
        # XGBoost appends its native stack.
        detail = str(error).partition("Stack trace:")[0].strip()
        flag = "/".join(["--param"] * bool(recipe.params) + ["--grid"] * bool(recipe.grid))
        raise refuse("analysis.rejected_param", flag=flag, detail=detail) from error
