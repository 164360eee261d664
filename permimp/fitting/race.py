"""Finds the best candidate over several folds, and stops paying for those that have fallen behind.

All run on the first two folds. Before each further fold, the worse half drops out.
"""

from collections.abc import Callable, Sequence

import numpy as np

from permimp.fitting.preparation import Floats

_FOLDS_FOR_ALL = 2


def field_sizes(teams: int, folds: int) -> list[int]:
    """How many teams run on each fold.

    >>> field_sizes(9, 5)
    [9, 9, 5, 3, 2]
    """
    return [-(-teams // 2 ** max(0, fold + 1 - _FOLDS_FOR_ALL)) for fold in range(folds)]


def race(
    teams: Sequence[Sequence[int]], folds: int, score: Callable[[int, list[int]], Floats]
) -> int:
    """The candidate with the highest mean score; of equals, the first.

    The candidates are 0, 1, 2, … A *team* stays or drops out as one, by its best member.
    `score(fold, running)` gives a score for each of those that are still running.

    >>> scores = np.array([[1, 2, 3, 4], [1, 2, 3, 4], [9, 9, 5, 1]])
    >>> race([[0], [1], [2], [3]], 3, lambda fold, running: scores[fold, running])
    2
    """
    totals = np.zeros(sum(map(len, teams)))
    running = list(range(len(totals)))
    for fold, size in enumerate(field_sizes(len(teams), folds)):
        teams = sorted(teams, key=lambda team: -totals[list(team)].max())[:size]
        running = sorted(member for team in teams for member in team)
        if len(running) == 1:
            break
        scores = score(fold, running)
        totals[running] += np.where(np.isfinite(scores), scores, -np.inf)
    return running[int(totals[running].argmax())]
