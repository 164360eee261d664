"""Logistic regressions of the event on the log odds that the model gave it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from permimp.fitting.preparation import Floats
from permimp.methods.performance.predictions import Predictions

# Probabilities of exactly 0 and 1 have no log odds, and are moved in by at most this.
_EDGE = 0.001
_MOST_STEPS = 100


@dataclass(frozen=True)
class Recalibration:
    """A fitted logistic regression. Its last coefficient is the one that is reported."""

    # (rows, coefficients)
    design: Floats
    residuals: Floats
    variances: Floats
    value: float

    @property
    def _inverse_information(self) -> Floats:
        return np.asarray(np.linalg.inv(self.design.T * self.variances @ self.design))

    @property
    def _influence(self) -> Floats:
        """How far each row moves the coefficient."""
        return np.asarray(self.design @ self._inverse_information[-1] * self.residuals)

    @property
    def standard_error(self) -> float:
        """The usual one, unless miscalibration makes the robust one larger."""
        return float(np.sqrt(max(self._inverse_information[-1, -1], np.sum(self._influence**2))))

    def resampled(self, weights: Floats) -> Floats:
        """One Newton step from the fit: a resample whose classes separate has no finite refit."""
        return np.asarray(self.value + self._influence @ (weights - 1))


def slope(found: Predictions) -> Recalibration | None:
    """None where the probabilities of events and of other rows do not overlap."""
    odds, is_event = _log_odds(found), found.is_event
    events, others = odds[is_event], odds[~is_event]
    if not (len(events) and len(others)):
        return None
    if events.min() >= others.max() or events.max() <= others.min():
        return None
    return _fit(np.column_stack([np.ones_like(odds), odds - odds.mean()]), 0 * odds, is_event)


def intercept(found: Predictions) -> Recalibration | None:
    """Calibration in the large: the slope is held at 1."""
    if found.is_event.all() or not found.is_event.any():
        return None
    odds = _log_odds(found)
    return _fit(np.ones((len(odds), 1)), odds, found.is_event)


def _log_odds(found: Predictions) -> Floats:
    both = np.stack([found.score_of(found.event), found.score_of(1 - found.event)])
    for_it, against = np.log(np.maximum(both, min(_EDGE, both[both > 0].min())))
    # The other class's probability is within the edge of 1, and is moved likewise.
    certain = np.log1p(-np.exp(np.minimum(for_it, against)))
    return np.asarray(np.where(for_it > against, certain - against, for_it - certain))


def _fit(design: Floats, offset: Floats, y: NDArray[np.bool_]) -> Recalibration | None:
    """Newton's method, halving any step that lowers the likelihood."""

    def loss(coefficients: Floats) -> float:
        return float(np.logaddexp(0, (1 - 2 * y) * (offset + design @ coefficients)).sum())

    coefficients = np.zeros(design.shape[1])
    for _ in range(_MOST_STEPS):
        fitted = np.exp(-np.logaddexp(0, -(offset + design @ coefficients)))
        variances = fitted * (1 - fitted)
        try:
            step = np.linalg.solve(design.T * variances @ design, (y - fitted) @ design)
        except np.linalg.LinAlgError:
            return None
        if np.abs(design @ step).max() < 1e-9:
            return Recalibration(design, y - fitted, variances, float((coefficients + step)[-1]))
        allowed = loss(coefficients) * (1 + 1e-12)
        while loss(coefficients + step) > allowed:
            step /= 2
        coefficients += step
    return None
