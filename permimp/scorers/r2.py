"""The share of the test target's variance that a regression accounts for."""

import math
from typing import Any

import numpy as np

from permimp.rounding import ROUNDING
from permimp.scorers.errors import squared_error_of_the_mean
from permimp.scorers.scorer import Scorer, share_of_the_way_to_one


def rmse_reduction(r2: Any, chance_r2: Any) -> Any:
    """The share by which the model's RMSE is below chance's, from the R² of each.

    >>> float(rmse_reduction(0.5, -1.0))
    0.5
    """
    reduction = 1 - np.sqrt((1 - r2) / (1 - chance_r2))
    return np.where(np.abs(reduction) > ROUNDING, reduction, 0.0)


R2 = Scorer(
    name="r2",
    aliases=("r²", "r^2", "r_squared"),
    position=190,
    task="regression",
    response="value",
    is_error=False,
    unit_power=0,
    lowest=-math.inf,
    highest=1,
    chance=lambda train, test: float(1 - squared_error_of_the_mean(train, test) / test.var()),
    skill=share_of_the_way_to_one,
    needs_varied_target=True,
    is_tested_on_rmse=True,
    favours_large_classes=False,
    metric="r2",
    event=None,
    formula=lambda classes: (
        r"R^2 = 1 - \frac{\sum_{i=1}^{n} \left( y_i - \hat{y}_i \right)^2}"
        r"{\sum_{i=1}^{n} \left( y_i - \bar{y} \right)^2}"
    ),
)
