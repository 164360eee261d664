"""The scores that scikit-learn computes in float32, because the model answers in float32.

Such a score is good to 1e-7, so it only equals scikit-learn's if every step rounds alike. Each
function takes the truth and whole lines of shape (outputs, lines, rows) in C order.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from permimp.engine.predictor import UnusualResponse
from permimp.engine.workload import Array, Floats


@dataclass(frozen=True)
class SinglePrecision:
    metric: str
    """The function in `sklearn.metrics` that is imitated."""
    of_lines: Callable[[Array, Array], Array]

    def scores(self, y: Array, lines: Array, *, check: bool) -> Floats:
        """The signed scores. With `check`, the first must equal scikit-learn's to the bit."""
        found = self.of_lines(y, np.ascontiguousarray(lines)).astype(np.float64)
        if check:
            from sklearn import metrics

            response = lines[0, 0] if len(lines) == 1 else lines[:, 0].T.copy()
            if getattr(metrics, self.metric)(y, response) != found[0]:
                raise UnusualResponse("scikit-learn rounds this score otherwise.")
        return found if self.metric.endswith("_score") else -found


def _errors(y: Array, lines: Array) -> Array:
    return np.asarray(y.astype(np.float32) - lines[0])


def _squared_error(y: Array, lines: Array) -> Array:
    return np.asarray(np.square(_errors(y, lines)).mean(axis=1))


def _r2(y: Array, lines: Array) -> Array:
    y = y.astype(np.float32)
    errors, spread = np.square(_errors(y, lines)).sum(axis=1), np.square(y - y.mean()).sum()
    return np.asarray(1 - errors / spread if spread else errors == 0)


def _every_class(lines: Array) -> Array:
    return np.concatenate([1 - lines, lines]) if len(lines) == 1 else lines


def _brier(y: Array, lines: Array) -> Array:
    probabilities = _every_class(lines)
    errors = np.square((y == np.arange(len(probabilities))[:, None, None]) - probabilities)
    # numpy adds fewer than eight numbers one by one, wherever they lie.
    if len(errors) < 8:
        return np.asarray(errors.sum(axis=0).mean(axis=1) / (2 if len(lines) == 1 else 1))
    return np.asarray(np.moveaxis(errors, 0, -1).copy().sum(axis=-1).mean(axis=1))


def _log_loss(y: Array, lines: Array) -> Array:
    least, probabilities = np.finfo(np.float32).eps, _every_class(lines)
    own = probabilities[y, :, np.arange(len(y))].T.copy()
    return np.asarray(-np.log(np.clip(own, least, 1 - least)).mean(axis=1))


R2 = SinglePrecision("r2_score", _r2)
SQUARED_ERROR = SinglePrecision("mean_squared_error", _squared_error)
ROOT_SQUARED_ERROR = SinglePrecision(
    "root_mean_squared_error", lambda y, lines: np.sqrt(_squared_error(y, lines))
)
ABSOLUTE_ERROR = SinglePrecision(
    "mean_absolute_error", lambda y, lines: np.abs(_errors(y, lines)).mean(axis=1)
)
BRIER = SinglePrecision("brier_score_loss", _brier)
LOG_LOSS = SinglePrecision("log_loss", _log_loss)
