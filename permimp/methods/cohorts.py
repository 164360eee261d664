"""Whether what the development rows showed also shows in the user's own test set."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import auto

import numpy as np

from permimp.data.dataset.association import rank_correlation
from permimp.inference.ranking import ranks_by_name
from permimp.methods.method import Method, Study
from permimp.results import Check, Results
from permimp.statements import Findings, Statement, Topic

# A correlation of fewer ranks says nothing.
_FEWEST_RANKS = 4


@dataclass(frozen=True)
class InBothCohorts:
    """A feature in the folds of the development rows, if there are any, and in the test set."""

    feature: str
    cv_mean: float | None
    cv_rank: int | None
    test_mean: float
    test_rank: int


class Transfer(Topic):
    NO_SKILL = auto()
    HELD = auto()
    REORDERED = auto()
    LOST = auto()
    CORRELATION = auto()


def _rows(results: Results) -> Iterator[InBothCohorts]:
    means = {row.name: row.mean for row in results.stability}
    ranks = ranks_by_name(means, results.run.score_size)
    for it in results.importance:
        yield InBothCohorts(
            it.feature, means.get(it.feature), ranks.get(it.feature), it.mean, it.rank
        )


def _run(study: Study) -> Results:
    run = study.results.run
    if run.split_by != "given":
        return study.results
    results = study.results.with_sheet("Cohorts", _rows(study.results))
    has_skill = run.scorer.gain(run.baseline_score, run.chance_score) > 0
    if has_skill or results.fired("no_better_than_chance"):
        return results
    facts = {"score": run.baseline_score, "chance": run.chance_score}
    return results.with_checks([Check("test_set", "no_skill", facts=facts)])


def _statements(results: Results, found: Findings) -> Iterator[Statement]:
    if "Cohorts" not in results.further:
        return
    if results.fired("test_set"):
        yield Transfer.NO_SKILL()
    elif found.verdict == "ranked" and found.basis != "split" and found.leaders:
        yield from _ranking(results, found)


def _ranking(results: Results, found: Findings) -> Iterator[Statement]:
    """A leader holds its place if its rank in the test set is one that the folds allow it."""
    lost = [it for it in found.leaders if it.name in found.split.idle]
    moved = [
        it
        for it in found.leaders
        if it.stability and not it.stability.best_rank <= it.split_rank <= it.stability.worst_rank
    ]
    if lost:
        yield Transfer.LOST(features=lost)
    else:
        yield Transfer.REORDERED(features=moved) if moved else Transfer.HELD(features=found.leaders)
    means = np.array([(it.cv_mean, it.test_mean) for it in results.further["Cohorts"]])
    if len(means) >= _FEWEST_RANKS and np.ptp(means, axis=0).all():
        yield Transfer.CORRELATION(rho=rank_correlation(*means.T))


COHORTS = Method(
    name="cohorts",
    position=15,
    run=_run,
    seconds=lambda dataset, options, fit: 0,
    sheets={"Cohorts": InBothCohorts},
    charts=lambda results: {},
    statements=_statements,
)
