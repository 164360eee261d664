"""The rows of the Dependence and Correlations sheets."""

import math
from dataclasses import dataclass, field
from typing import Literal

from permimp.inference.thresholds import HIGH_VIF

# For two numbers, for two categories, and for one of each. Only the first has a sign.
Measure = Literal["spearman", "cramers_v", "correlation_ratio"]


@dataclass(frozen=True)
class Dependence:
    feature: str
    # Infinite where the others give the feature exactly. None for a constant, or too few rows.
    vif: float | None = field(metadata={"number_format": "0.00"})
    # Best first.
    predictors: tuple[str, ...]

    @property
    def is_high(self) -> bool:
        return self.vif is not None and self.vif >= HIGH_VIF

    @property
    def is_exact(self) -> bool:
        return self.vif == math.inf


@dataclass(frozen=True)
class Correlation:
    """One cell of the heatmap."""

    feature: str
    other: str
    measure: Measure = field(metadata={"words": "dependence.measure.{}"})
    # None where either is constant on the rows that both have.
    value: float | None
