"""What may be said of the other model families."""

from collections.abc import Iterator
from enum import auto

from permimp.analysis.conclusions.findings import TOP
from permimp.results import Results
from permimp.statements import Findings, Statement, Topic


class Models(Topic):
    SCORES = auto()
    AGREEMENT = auto()
    SHARED_LEADERS = auto()
    NO_SHARED_LEADER = auto()


def statements(results: Results, found: Findings) -> Iterator[Statement]:
    models = results.models
    if not models:
        return
    scores = [it.score if it.cv_score is None else it.cv_score for it in models]
    yield Models.SCORES(lowest=min(scores), highest=max(scores))
    if found.verdict != "ranked" or len(found.ranking) == 1:
        return
    if agreements := [it.agreement for it in models[1:] if it.agreement is not None]:
        yield Models.AGREEMENT(lowest=min(agreements), highest=max(agreements))
    if len(found.ranking) > TOP:
        shared = [it for it in found.ranking if all(it.name in m.top_features for m in models)]
        yield Models.SHARED_LEADERS(features=shared) if shared else Models.NO_SHARED_LEADER()
