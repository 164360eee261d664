"""Permutation importance of blocks of columns."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.stats import rankdata

from permimp.engine.shuffles import RandomState, donor_rows


@dataclass(frozen=True)
class Importances:
    baseline: float
    values: NDArray[np.float64]


def _scores(scoring: str, y: NDArray[Any], response: NDArray[Any]) -> Any:
    if scoring == "accuracy":
        return (response == y).mean(axis=1)
    if scoring == "roc_auc_ovr":
        areas = []
        for label in range(response.shape[2]) if response.shape[2] > 2 else [1]:
            hits = int((y == label).sum())
            ranks = rankdata(response[:, :, label], axis=1)[:, y == label].sum(axis=1)
            areas.append((ranks - hits * (hits + 1) / 2) / (hits * (len(y) - hits)))
        return np.mean(areas, axis=0)
    if scoring.startswith("f1"):
        k = int(max(y.max(), response.max())) + 1
        cells = (np.arange(len(response))[:, None] * k + y) * k + response
        counts = np.bincount(cells.ravel(), minlength=len(response) * k * k).reshape(-1, k, k)
        support = counts.sum(axis=2)
        seen = support + counts.sum(axis=1)
        weights = support if scoring == "f1_weighted" else seen > 0
        f1 = 2 * counts.diagonal(axis1=1, axis2=2) / np.maximum(seen, 1)
        return (f1 * weights).sum(axis=1) / weights.sum(axis=1)
    if scoring == "neg_mean_absolute_error":
        return -np.abs(response - y).mean(axis=1)
    squares = ((response - y) ** 2).mean(axis=1)
    if scoring == "r2":
        return 1 - squares / y.var() if y.var() else (squares == 0) * 1.0
    return -np.sqrt(squares)


def block_importances(
    model: Any,
    X: NDArray[np.float64],
    y: NDArray[Any],
    *,
    blocks: Sequence[Sequence[int]],
    scoring: str,
    n_repeats: int,
    random_state: RandomState,
    jobs: int = 1,
    expected_calls: int = 1,
    on_progress: Callable[[float], None] | None = None,
) -> Importances:
    """Score the model with each block of columns shuffled, as scikit-learn would."""
    respond = model.predict_proba if scoring == "roc_auc_ovr" else model.predict
    donors = donor_rows(len(X), n_repeats, random_state)
    baseline = float(_scores(scoring, y, respond(X)[None])[0])
    values = np.empty((len(blocks), n_repeats))
    step = max(1, 2**22 // X.size)
    for index, block in enumerate(blocks):
        columns = list(block)
        for start in range(0, n_repeats, step):
            rows = donors[start : start + step]
            stack = np.tile(X, (len(rows), 1))
            stack[:, columns] = X[:, columns][rows.ravel()]
            response = respond(stack)
            response = response.reshape(rows.shape + response.shape[1:])
            values[index, start : start + step] = baseline - _scores(scoring, y, response)
            if on_progress:
                on_progress((index + (start + len(rows)) / n_repeats) / len(blocks))
    return Importances(baseline, values)
