"""Scores of a table in which a block of columns is given new values."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from permimp.engine import ranks
from permimp.engine.general import scikit_learn_scorer
from permimp.engine.importance import coded_truth
from permimp.engine.predictor import UnusualResponse
from permimp.engine.replacement import Replacement, predict_replaced
from permimp.engine.scoring import (
    FAST_SCORERS,
    RankScorer,
    SumScorer,
    event_for,
    response_for,
    suits,
)
from permimp.engine.workers import Workers, check_cancelled
from permimp.engine.workload import Array, Floats, Response

DOUBTFUL_BITS = 20
"""Equal rows may be reached by different sums. Without their last bits, they tie as they should."""


def score_replaced(
    model: Any,
    X: Floats,
    y: Array,
    replacements: Sequence[Replacement],
    *,
    scoring: str,
    positive: Any = None,
    jobs: int = 1,
    expected_calls: int = 1,
    on_progress: Callable[[float], None] | None = None,
) -> list[Floats]:
    """For each replacement, scikit-learn's signed score of each of its versions.

    The arguments are those of `block_importances`. The model 2a, with a as it is and set to 0:

    >>> from sklearn.linear_model import LinearRegression
    >>> X, y = np.array([[1.0], [2.0]]), np.array([2.0, 4.0])
    >>> model, a = LinearRegression().fit(X, y), Replacement([0], np.stack([X, 0 * X]))
    >>> (scores,) = score_replaced(model, X, y, [a], scoring="neg_mean_absolute_error")
    >>> np.rint(scores).astype(int).tolist()
    [0, -3]
    """
    if suits(scoring, model, y, positive):
        scorer, event = FAST_SCORERS[scoring], event_for(scoring, model, positive)
        response = response_for(scorer, model)
        truth, n_classes = coded_truth(model, y, response)
        if isinstance(scorer, RankScorer):
            scored = [event] if n_classes == 2 else range(n_classes)
            summarise = partial(_by_ranks, scorer, [truth == it for it in scored])
        else:
            summarise = partial(_by_sums, scorer, truth, n_classes)
        with suppress(UnusualResponse):
            return predict_replaced(
                model,
                X,
                replacements,
                response=response,
                summarise=summarise,
                event=event,
                jobs=jobs,
                expected_calls=expected_calls,
                on_progress=on_progress,
            )
    score = partial(scikit_learn_scorer(scoring, model, positive), model)
    with Workers(1, on_progress).running() as workers:
        return list(workers.map(partial(_one_by_one, score, X, y), replacements, 1))


def _by_sums(scorer: SumScorer, truth: Array, n_classes: int, responses: Array) -> Floats:
    """From (versions, rows, outputs). To the scorer, the versions are the lanes of one block."""
    cells = responses.swapaxes(0, 1)[:, None]
    if scorer.response is Response.VALUE:
        truth = truth.astype(np.float64)
        cells = cells[..., 0] - truth[:, None, None]
    else:
        cells = cells[..., 0] if scorer.response is Response.LABEL else cells.astype(np.float64)
    return np.asarray(scorer.finish(truth, scorer.tally(truth, cells, n_classes))[0])


def _by_ranks(scorer: RankScorer, positives: Sequence[ranks.Flags], responses: Array) -> Floats:
    lines = np.moveaxis(responses, 2, 0).astype(np.float64, order="C")
    # Veltkamp's splitting, which rounds each value to its leading bits.
    spread = lines * (2.0**DOUBTFUL_BITS + 1)
    by_class = zip(spread - (spread - lines), positives, strict=True)
    return np.asarray(np.mean([scorer.score(ranks.exact_ranking(*it)) for it in by_class], axis=0))


def _one_by_one(
    score: Callable[[Floats, Array], float], X: Floats, y: Array, replacement: Replacement
) -> Floats:
    scores = []
    for values in replacement.values:
        check_cancelled()
        table = np.array(X, np.float64)
        table[:, replacement.columns] = values
        scores.append(score(table, y))
    return np.array(scores)
