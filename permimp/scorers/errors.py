"""The size of a regression's errors, in the target's unit or its square."""

import math

import numpy as np

from permimp.scorers.scorer import Scorer, Targets, share_removed


def squared_error_of_the_mean(train: Targets, test: Targets) -> float:
    return float(np.mean((test - train.mean()) ** 2))


def _error_of_the_median(train: Targets, test: Targets) -> float:
    return float(np.abs(test - np.median(train)).mean())


def _share_of_squares_removed(error: float, chance: float) -> float:
    """Squared, which puts it on the scale of R²."""
    return 1 - (error / chance) ** 2 if chance else 0


RMSE = Scorer(
    name="neg_root_mean_squared_error",
    aliases=("rmse", "root_mean_squared_error"),
    position=110,
    task="regression",
    response="value",
    is_error=True,
    unit_power=1,
    lowest=0,
    highest=math.inf,
    chance=lambda train, test: math.sqrt(squared_error_of_the_mean(train, test)),
    skill=_share_of_squares_removed,
    needs_varied_target=False,
    is_tested_on_rmse=False,
    favours_large_classes=False,
    metric="rmse",
    event=None,
    formula=lambda classes: (
        r"\mathrm{RMSE} = \sqrt{\frac{1}{n} \sum_{i=1}^{n} \left( y_i - \hat{y}_i \right)^2}"
    ),
)
MAE = Scorer(
    name="neg_mean_absolute_error",
    aliases=("mae", "mean_absolute_error"),
    position=120,
    task="regression",
    response="value",
    is_error=True,
    unit_power=1,
    lowest=0,
    highest=math.inf,
    chance=_error_of_the_median,
    skill=_share_of_squares_removed,
    needs_varied_target=False,
    is_tested_on_rmse=False,
    favours_large_classes=False,
    metric="mae",
    event=None,
    formula=lambda classes: (
        r"\mathrm{MAE} = \frac{1}{n} \sum_{i=1}^{n} \left| y_i - \hat{y}_i \right|"
    ),
)
MSE = Scorer(
    name="neg_mean_squared_error",
    aliases=("mse", "mean_squared_error"),
    position=130,
    task="regression",
    response="value",
    is_error=True,
    unit_power=2,
    lowest=0,
    highest=math.inf,
    chance=squared_error_of_the_mean,
    skill=share_removed,
    needs_varied_target=False,
    is_tested_on_rmse=False,
    favours_large_classes=False,
    metric=None,
    event=None,
    formula=lambda classes: (
        r"\mathrm{MSE} = \frac{1}{n} \sum_{i=1}^{n} \left( y_i - \hat{y}_i \right)^2"
    ),
)
