"""What may be said of the model's scores."""

from collections.abc import Iterator
from enum import auto

from permimp.analysis.conclusions.findings import fired
from permimp.results import Results, Run
from permimp.statements import Findings, Statement, Topic


class Chance(Topic):
    """The model against chance. Exactly one is said."""

    BEATEN = auto()
    NOT_SHOWN = auto()
    WORSE = auto()
    # In time order.
    BEATEN_IN_EVERY_PERIOD = auto()
    BEATEN_ON_AVERAGE = auto()
    NOT_BEATEN_ON_AVERAGE = auto()
    DRIFT = auto()
    # Without folds.
    BEATEN_ON_SPLIT = auto()
    NOT_BEATEN_ON_SPLIT = auto()
    DRIFT_ON_SPLIT = auto()


class Score(Topic):
    """How to read the scores."""

    INTERVAL_CUT = auto()
    LEAKED = auto()
    SPLIT_NOT_CONFIRMED = auto()
    OVERFIT = auto()
    SPLIT_BELOW_CHANCE = auto()
    MODEST = auto()


class Variance(Topic):
    """What a regression accounts for in the test set, unless the baseline score says it."""

    EXPLAINED = auto()
    UNEXPLAINED = auto()


def statements(results: Results, found: Findings) -> Iterator[Statement]:
    drifts = bool(fired(results, "no_better_than_chance", "drift"))
    yield _against_chance(results.run, found, drifts)()
    yield from _remarks(results, found, drifts)
    if results.run.task == "regression":
        share = results.metrics["r2"]
        if share <= 0:
            yield Variance.UNEXPLAINED()
        elif results.run.scorer.metric != "r2":
            yield Variance.EXPLAINED(share=share)


def _against_chance(run: Run, found: Findings, drifts: bool) -> Chance:
    lead, beaten = run.cv_lead, found.skill.beats_chance
    if lead is None:
        if drifts:
            return Chance.DRIFT_ON_SPLIT
        return Chance.BEATEN_ON_SPLIT if beaten else Chance.NOT_BEATEN_ON_SPLIT
    if found.basis == "ranges":
        if not beaten:
            return Chance.DRIFT if drifts else Chance.NOT_BEATEN_ON_AVERAGE
        return Chance.BEATEN_IN_EVERY_PERIOD if lead.low > 0 else Chance.BEATEN_ON_AVERAGE
    if beaten:
        return Chance.BEATEN
    return Chance.WORSE if lead.high < 0 else Chance.NOT_SHOWN


def _remarks(results: Results, found: Findings, drifts: bool) -> Iterator[Statement]:
    if found.basis == "intervals" and found.skill.score != results.run.cv_score:
        yield Score.INTERVAL_CUT()
    if found.verdict == "arithmetic":
        yield Score.LEAKED()
    elif found.verdict == "chance":
        if found.split.beats_chance and not drifts:
            yield Score.SPLIT_NOT_CONFIRMED()
        if results.fired("overfit"):
            yield Score.OVERFIT(score=results.run.train_score)
    else:
        if not found.split.beats_chance:
            yield Score.SPLIT_BELOW_CHANCE()
        if found.skill.modest:
            yield Score.MODEST()
