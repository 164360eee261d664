"""What a fitted model says of some rows, beside the truth."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from permimp.fitting.fit import Fit
from permimp.fitting.preparation import Floats
from permimp.models.family import Tick

# Nearest neighbours would take longer over more training rows than the whole analysis does.
MOST_TRAINING_ROWS = 20_000
_ROWS_PER_TICK = 5_000


@dataclass(frozen=True)
class Predictions:
    """Values of a target, or codes of classes.

    >>> chances = np.array([[0.7, 0.3], [0.9, 0.1]])
    >>> called(np.array([1, 0]), chances, event=1, threshold=0.3).predicted
    array([1, 0])
    """

    truth: NDArray[Any]
    predicted: NDArray[Any]
    # 0 for a regression.
    classes: int = 0
    event: int = 1
    # (rows, classes): probabilities, or else numbers that only rank the rows, or nothing.
    scores: Floats | None = None
    has_probabilities: bool = False

    @cached_property
    def is_event(self) -> NDArray[np.bool_]:
        return np.asarray(self.truth == self.event)

    def score_of(self, code: int) -> Floats:
        assert self.scores is not None
        return self.scores[:, code]


def called(
    truth: NDArray[Any], probabilities: Floats, event: int, threshold: float | None
) -> Predictions:
    """The event where its probability reaches the threshold; without one, the likeliest class."""
    if threshold is None:
        calls = probabilities.argmax(axis=1)
    else:
        calls = np.where(probabilities[:, event] >= threshold, event, 1 - event)
    return Predictions(truth, calls, probabilities.shape[1], event, probabilities, True)


def training_rows(fit: Fit) -> NDArray[np.intp]:
    """All of them, or as many as allowed, spread evenly over the target's values."""
    rows = fit.split.train
    if len(rows) <= MOST_TRAINING_ROWS:
        return rows
    places = np.linspace(0, len(rows) - 1, MOST_TRAINING_ROWS).astype(np.intp)
    return rows[np.argsort(fit.y_train, kind="stable")[places]]


def predict(fit: Fit, rows: NDArray[np.intp], threshold: float | None, tick: Tick) -> Predictions:
    def response(method: str) -> NDArray[Any]:
        parts = []
        for start in range(0, len(rows), _ROWS_PER_TICK):
            tick(start / len(rows))
            raw = fit.observations.take(rows[start : start + _ROWS_PER_TICK])
            parts.append(_ask(fit.model, method, fit.encoder.encode(raw)))
        return np.concatenate(parts)

    model, event, truth = fit.model, fit.recipe.event, fit.observations.y[rows]
    if fit.recipe.scorer.task == "regression":
        return Predictions(truth, response("predict").astype(np.float64) / fit.target_scale)
    classes = int(fit.observations.y.max()) + 1
    if fit.recipe.gives_probabilities:
        # A fold's training rows may lack a class.
        probabilities = np.zeros((len(rows), classes))
        probabilities[:, model.classes_] = response("predict_proba")
        return called(truth, probabilities, event, threshold)
    if classes > 2:
        return Predictions(truth, response("predict"), classes)
    margin = response("decision_function")
    scores = np.column_stack([-margin, margin])
    return Predictions(truth, response("predict"), classes, event, scores)


def _ask(model: Any, method: str, rows: Floats) -> Any:
    """A forest's own method spends most of its time handing out the trees. The sum is the same."""
    from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

    if type(model) not in (RandomForestClassifier, RandomForestRegressor):
        return getattr(model, method)(rows)
    single, trees = rows.astype(np.float32), model.estimators_
    return sum(getattr(tree, method)(single, check_input=False) for tree in trees) / len(trees)
