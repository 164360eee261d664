"""Permutation importance of blocks of columns."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from permimp.engine.families.choice import choose_strategy, family_of
from permimp.engine.general import scikit_learn_scorer, scores_by_scikit_learn
from permimp.engine.predictor import UnusualResponse
from permimp.engine.schedule import Schedule
from permimp.engine.scoring import FAST_SCORERS, event_for, response_for, suits
from permimp.engine.shuffles import RandomState, donor_batches, draw_seed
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
    positive: Any = None,
    jobs: int = 1,
    expected_calls: int = 1,
    on_progress: Callable[[float], None] | None = None,
    input_format: InputFormat | None = None,
) -> Importances:
    """Score a fitted model with each block of columns shuffled, as scikit-learn would.

    Any fitted estimator and any of scikit-learn's scorer names will do. Those that
    `families` and `scoring` know are quick. Several threads may call this at once.

    Args:
        X: Shape (rows, columns), read as float64.
        y: Shape (rows,).
        blocks: Positions of columns that move together. Blocks may overlap, or be empty.
        positive: The event's label, for the average precision of two classes. It is
            `make_scorer`'s `pos_label`, and 1 by default. Other scorers ignore it.
        jobs: The number of threads. It changes no bit of the result.
        expected_calls: The number of like calls in the caller's run, which decides whether
            loading numba pays.
        on_progress: Gets the fraction done, on any thread, and may raise to cancel.
        input_format: For a model that is not to be given plain float64 arrays.

    A model that reads only the first of three columns:

    >>> from sklearn.tree import DecisionTreeClassifier
    >>> X = np.array([[0, 7, 1], [1, 7, 1], [0, 7, 2], [1, 7, 2]])
    >>> y = X[:, 0]
    >>> model = DecisionTreeClassifier().fit(X, y)
    >>> found = block_importances(
    ...     model, X, y, blocks=[[0], [1, 2]], scoring="accuracy", n_repeats=3, random_state=0
    ... )
    >>> found.baseline, found.values.shape
    (1.0, (2, 3))
    >>> found.values.any(axis=1)
    array([ True, False])
    """
    X, y = np.asarray(X, np.float64), np.asarray(y)
    if X.ndim != 2 or y.shape != (len(X),) or len(X) < 2:
        raise ValueError(f"Need two rows or more, each with a target; got {X.shape}, {y.shape}.")
    if X.shape[1] != getattr(model, "n_features_in_", X.shape[1]):
        raise ValueError(f"The model has {model.n_features_in_} columns; X has {X.shape[1]}.")
    if n_repeats < 1 or not any(len(block) for block in blocks):
        raise ValueError("Need a repeat, and a column to shuffle.")

    every_column = np.arange(X.shape[1])
    columns = [every_column[sorted(set(block))] for block in blocks if len(block)]
    input_format = input_format or InputFormat()
    seed = draw_seed(random_state)
    # An unknown model may not bear calls from several threads.
    threads = jobs if family_of(model) else 1

    if scoring == "roc_auc_ovr" and set(y.tolist()) != set(getattr(model, "classes_", y)):
        raise ValueError("AUC needs the model's classes, two or more, in the test rows.")

    if suits(scoring, model, y, positive):
        scorer = FAST_SCORERS[scoring]
        response = response_for(scorer, model)
        truth, n_classes = coded_truth(model, y, response)
        workload = Workload(
            model=model,
            X=X,
            y=truth,
            n_classes=n_classes,
            blocks=columns,
            response=response,
            n_repeats=n_repeats,
            expected_calls=expected_calls,
            input_format=input_format,
            event=event_for(scoring, model, positive),
            truth_type=y.dtype.type,
        )
        with suppress(UnusualResponse), Workers(threads, on_progress).running() as workers:
            strategy = choose_strategy(workload)
            scores = [
                Schedule(workload, scorer, donors, workers).run(strategy)
                for donors in donor_batches(len(X), n_repeats, seed)
            ]
            return _drops(scores, blocks)

    with Workers(threads, on_progress).running() as workers:
        scores = scores_by_scikit_learn(
            model,
            X,
            y,
            blocks=columns,
            scorer=scikit_learn_scorer(scoring, model, positive),
            batches=donor_batches(len(X), n_repeats, seed),
            n_repeats=n_repeats,
            input_format=input_format,
            workers=workers,
        )
        return _drops(scores, blocks)


def _drops(batches: list[Floats], blocks: Sequence[Sequence[int]]) -> Importances:
    """From each batch's scores, shape (blocks that are not empty, lanes)."""
    drops = np.hstack([scores[:, :1] - scores[:, 1:] for scores in batches])
    values = np.zeros((len(blocks), drops.shape[1]))
    values[[len(block) > 0 for block in blocks]] = drops
    return Importances(float(batches[0][0, 0]), values)


def coded_truth(model: Any, y: Array, response: Response) -> tuple[Array, int]:
    """Labels become positions in `classes_`; those that the model never saw come after."""
    if response is Response.VALUE:
        # The type stays, because it decides the precision in which scikit-learn scores.
        return y if y.dtype.kind in "fiu" else y.astype(np.int8 if y.dtype == bool else float), 0
    labels, kinds = np.unique(y, return_inverse=True)
    codes = {label: code for code, label in enumerate(model.classes_.tolist())}
    found = [codes.setdefault(label, len(codes)) for label in labels.tolist()]
    return np.array(found, np.min_scalar_type(len(codes)))[kinds], len(codes)
