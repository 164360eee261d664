"""Scores many candidates on one fold at once: scikit-learn's scorers would outlast their fits."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from permimp.engine.ranks import exact_ranking
from permimp.engine.scoring import FAST_SCORERS, RankScorer
from permimp.engine.workload import Response
from permimp.fitting.preparation import Floats


def needs_probabilities(scoring: str) -> bool:
    """Whether the probabilities' sizes count, and not only their order."""
    scorer = FAST_SCORERS[scoring]
    return scorer.response is Response.PROBABILITY and not isinstance(scorer, RankScorer)


def inner_scores(scoring: str, y: NDArray[Any], responses: Floats, event: int) -> Floats:
    """Higher is better. `responses` is (candidates, rows) or (candidates, rows, classes).

    >>> inner_scores("neg_mean_absolute_error", np.array([1.0, 3.0]), np.array([[1.0, 4.0]]), 1)
    array([-0.5])
    """
    scorer = FAST_SCORERS[scoring]
    classes = responses.shape[2] if responses.ndim == 3 else 0
    if isinstance(scorer, RankScorer):
        scored = [event] if classes == 2 else range(classes)
        rankings = (exact_ranking(responses[..., code], y == code) for code in scored)
        return np.asarray(np.mean([scorer.score(ranking) for ranking in rankings], axis=0))
    # The engine takes (rows, blocks, lanes): here a block for each candidate, in one lane.
    cells = responses.swapaxes(0, 1)[:, :, None]
    if scorer.response is Response.VALUE:
        cells = cells - y[:, None, None]
    elif scorer.response is Response.LABEL:
        cells = cells.argmax(axis=3)
    else:
        cells = cells[..., 1:].copy() if classes == 2 else cells.copy()
    return scorer.finish(y, scorer.tally(y, cells, classes))[:, 0]
