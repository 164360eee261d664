"""The metrics of the Performance sheet, each declared once."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from permimp.fitting.preparation import Floats
from permimp.methods.performance import calibration, formulas
from permimp.methods.performance.calibration import Recalibration
from permimp.methods.performance.intervals import Interval, delong_error, of_mean_share
from permimp.methods.performance.predictions import Predictions
from permimp.scorers import SCORERS
from permimp.scorers.scorer import Targets

Chance = Callable[[Targets, Predictions], float]
SomeRows = Callable[[Predictions], NDArray[np.bool_]]


@dataclass(frozen=True)
class Metric:
    name: str
    formula: Callable[[Predictions, Floats], Floats]
    lowest: float = 0
    highest: float = 1
    # From the training targets: what the test rows would score without any feature.
    chance: Chance | None = None
    # Whether the model gives what it takes.
    is_possible: Callable[[Predictions], bool] = lambda found: True
    # Why it can be undefined although it is possible: a key under `performance.blank`.
    blank: str = "missing_class"
    # If it is the share of right calls among some rows: those rows.
    among: SomeRows | None = None
    # Whether its precision hangs on the size of each class, and not on their sum.
    needs_each_class: bool = False
    # Its standard error for independent rows, if that has a closed form.
    standard_error: Callable[[Predictions], float] | None = None
    # Its interval for independent rows, if that has a closed form.
    interval: Callable[[Predictions], Interval] | None = None

    def value(self, found: Predictions) -> float:
        if not self.is_possible(found):
            return math.nan
        return float(self.formula(found, np.ones((len(found.truth), 1)))[0])


def metrics_for(classes: int) -> tuple[Metric, ...]:
    """`classes` is 0 for a regression.

    >>> [metric.name for metric in metrics_for(0)]
    ['r2', 'rmse', 'mae']
    """
    if not classes:
        return (
            Metric("r2", formulas.r2, -math.inf, 1, _chance_of("r2"), blank="constant_target"),
            Metric("rmse", formulas.rmse, 0, math.inf, _chance_of("neg_root_mean_squared_error")),
            Metric("mae", formulas.mae, 0, math.inf, _chance_of("neg_mean_absolute_error")),
        )
    auc = Metric(
        "roc_auc",
        formulas.roc_auc,
        chance=_chance_of("roc_auc_ovr"),
        is_possible=_ranks,
        needs_each_class=True,
        standard_error=_delong if classes == 2 else None,
    )
    of_any = (
        auc,
        _share("accuracy", lambda found: found.truth >= 0, _chance_of("accuracy")),
        Metric(
            "balanced_accuracy",
            formulas.balanced_accuracy,
            chance=_chance_of("balanced_accuracy"),
            needs_each_class=True,
            interval=lambda found: _of_shares(
                found, [found.truth == it for it in set(found.truth)]
            ),
        ),
        _of_calls("f1_macro", formulas.f1_macro, 0, "f1_macro"),
        _of_calls("mcc", formulas.mcc, -1, "matthews_corrcoef"),
        Metric(
            "brier",
            formulas.brier,
            highest=1 if classes == 2 else 2,
            chance=_chance_of("neg_brier_score"),
            is_possible=_gives_probabilities,
        ),
    )
    return of_any if classes > 2 else (*of_any, *_of_two_classes())


def _of_two_classes() -> tuple[Metric, ...]:
    def prevalence(train: Targets, found: Predictions) -> float:
        return float(found.is_event.mean())

    return (
        Metric(
            "average_precision",
            formulas.average_precision,
            chance=prevalence,
            needs_each_class=True,
        ),
        _share("sensitivity", lambda found: found.is_event),
        _share("specificity", lambda found: ~found.is_event),
        _share("ppv", lambda found: found.predicted == found.event, prevalence, "no_positive_call"),
        _share(
            "npv",
            lambda found: found.predicted != found.event,
            lambda train, found: 1 - prevalence(train, found),
            "no_negative_call",
        ),
        _coefficient("calibration_slope", calibration.slope),
        _coefficient("calibration_intercept", calibration.intercept),
    )


def _share(
    name: str, among: SomeRows, chance: Chance | None = None, blank: str = "missing_class"
) -> Metric:
    def formula(found: Predictions, weights: Floats) -> Floats:
        return formulas.share_right(found, weights, among(found))

    def interval(found: Predictions) -> Interval:
        return _of_shares(found, [among(found)])

    return Metric(name, formula, chance=chance, blank=blank, among=among, interval=interval)


def _of_shares(found: Predictions, sets_of_rows: list[NDArray[np.bool_]]) -> Interval:
    is_right = found.truth == found.predicted
    shares = np.array([is_right[rows].mean() for rows in sets_of_rows])
    return of_mean_share(shares, np.sum(sets_of_rows, axis=1))


def _of_calls(
    name: str, formula: Callable[[Predictions, Floats], Floats], lowest: float, scorer: str
) -> Metric:
    return Metric(name, formula, lowest, chance=_chance_of(scorer), needs_each_class=True)


def _coefficient(name: str, fit: Callable[[Predictions], Recalibration | None]) -> Metric:
    def formula(found: Predictions, weights: Floats) -> Floats:
        fitted = fit(found)
        return fitted.resampled(weights) if fitted else np.full(weights.shape[1], np.nan)

    return Metric(
        name,
        formula,
        -math.inf,
        math.inf,
        is_possible=_gives_probabilities,
        blank="no_overlap",
        needs_each_class=True,
        standard_error=lambda found: fitted.standard_error if (fitted := fit(found)) else math.nan,
    )


def _chance_of(scorer: str) -> Chance:
    return lambda train, found: SCORERS[scorer].chance(train, found.truth)


def _delong(found: Predictions) -> float:
    return delong_error(found.score_of(1), found.truth == 1)


def _ranks(found: Predictions) -> bool:
    return found.scores is not None


def _gives_probabilities(found: Predictions) -> bool:
    return found.has_probabilities
