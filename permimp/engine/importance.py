"""Permutation importance of blocks of columns."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import is_classifier

from permimp.engine.families.choice import choose_strategy, family_of
from permimp.engine.schedule import Schedule
from permimp.engine.scoring import RESPONSES, additive_scorers
from permimp.engine.shuffles import RandomState, donor_batches
from permimp.engine.workers import Workers
from permimp.engine.workload import Array, Floats, InputFormat, Response, Workload


@dataclass(frozen=True)
class Importances:
    baseline: float
    """scikit-learn's signed score on the unshuffled rows."""
    values: NDArray[np.float64]
    """Shape (blocks, repeats): the baseline minus the shuffled score."""


def block_importances(
    model: Any,
    X: Floats,
    y: Array,
    *,
    blocks: Sequence[Sequence[int]],
    scoring: str,
    n_repeats: int,
    random_state: RandomState,
    jobs: int = 1,
    expected_calls: int = 1,
    on_progress: Callable[[float], None] | None = None,
    input_format: InputFormat | None = None,
) -> Importances:
    """Score a fitted model with each block of columns shuffled, as scikit-learn would.

    The columns of a block move together; blocks may overlap. `expected_calls` is the number of
    like calls in the caller's run, which decides whether loading numba pays. `on_progress`
    gets the fraction done, on any thread, and may raise to cancel. Several threads may call
    this at once.
    """
    X, y = np.asarray(X, np.float64), np.asarray(y)
    if scoring not in RESPONSES:
        raise ValueError(f"scoring must be one of {', '.join(RESPONSES)}; got {scoring!r}.")
    if X.ndim != 2 or y.shape != (len(X),) or len(X) < 2:
        raise ValueError(f"Need two rows or more, each with a target; got {X.shape}, {y.shape}.")
    if X.shape[1] != getattr(model, "n_features_in_", X.shape[1]):
        raise ValueError(f"The model has {model.n_features_in_} columns; X has {X.shape[1]}.")
    if n_repeats < 1 or not any(len(block) for block in blocks):
        raise ValueError("Need a repeat, and a column to shuffle.")

    response = RESPONSES[scoring]
    y, n_classes = _coded_truth(model, y, response)
    scorer = additive_scorers(n_classes).get(scoring)
    every_column = np.arange(X.shape[1])
    columns = [every_column[sorted(set(block))] for block in blocks if len(block)]
    workload = Workload(
        model, X, y, columns, response, n_repeats, expected_calls, input_format or InputFormat()
    )

    # An unknown model may not bear calls from several threads.
    workers = Workers(jobs if family_of(model) else 1, on_progress)
    with workers.running():
        strategy = choose_strategy(workload)
        batches = [
            Schedule(workload, scorer, donors, workers).run(strategy)
            for donors in donor_batches(len(X), n_repeats, random_state)
        ]
    values = np.zeros((len(blocks), n_repeats))
    filled = [len(block) > 0 for block in blocks]
    values[filled] = np.hstack([scores[:, :1] - scores[:, 1:] for scores in batches])
    return Importances(float(batches[0][0, 0]), values)


def _coded_truth(model: Any, y: Array, response: Response) -> tuple[Array, int]:
    """Labels become positions in `classes_`; those that the model never saw come after."""
    if response is Response.VALUE:
        return y.astype(np.float64), 0
    if not is_classifier(model):
        raise ValueError("This scorer needs a classifier.")
    labels, kinds = np.unique(y, return_inverse=True)
    codes = {label: code for code, label in enumerate(model.classes_.tolist())}
    if response is Response.PROBABILITY and (set(labels.tolist()) != set(codes) or len(codes) < 2):
        raise ValueError("AUC needs the model's classes, two or more, in the test rows.")
    found = [codes.setdefault(label, len(codes)) for label in labels.tolist()]
    return np.array(found, np.min_scalar_type(len(codes)))[kinds], len(codes)
