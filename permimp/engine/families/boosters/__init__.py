"""XGBoost, LightGBM and HistGradientBoosting, on the tree kernel.

Each library's module reads a fitted model into one neutral `Booster`, or declines. No module
imports its library: the model at hand is all that is needed.
"""

from permimp.engine.families.boosters.family import KINDS, serves, strategy_for

__all__ = ["KINDS", "serves", "strategy_for"]
