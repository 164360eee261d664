"""What a run found, in a few plain sentences. It words what `analysis.conclusions` decides."""

from collections.abc import Iterator
from typing import Any

from permimp.messages import Message
from permimp.output.decimals import Scale, decimals_for
from permimp.results import Results
from permimp.statements import Findings, Standing

_MOST_GROUPS = 3


def verdict(results: Results, found: Findings) -> Message:
    """The one sentence to read first."""
    if found.verdict != "ranked":
        return _message(f"verdict.{found.verdict}")
    named = found.leaders if found.basis == "split" else found.supported
    if not named:
        return _message(f"verdict.none_{found.basis}")
    names = [results.display_name(row.name) for row in named]
    return _message(f"verdict.{found.basis}", names=names, count=len(names))


def qualifications(results: Results, found: Findings) -> Iterator[Message]:
    """What must be said with the verdict, ending with the model's score and the event."""
    if found.verdict == "ranked":
        if rivals := found.order.rivals:
            first = results.display_name(found.supported[0].name)
            names = [results.display_name(name) for name in rivals]
            yield _message("rivals", first=first, names=names)
        for group in [it for it in found.groups if it.only_together][:_MOST_GROUPS]:
            names = [results.display_name(name) for name in group.members]
            yield _message("only_together", names=names)
        if predictable := found.masked.predictable:
            yield _message("predictable", names=[results.display_name(it) for it in predictable])
        if found.skill.modest:
            yield _message("modest")
    run = results.run
    scorer = Message(f"scorers.{run.scoring}.name")
    number = even_decimals(run.score_size)

    def shown(**scores: Any) -> dict[str, str]:
        return {name: number(score) for name, score in scores.items()}

    if folds := found.skill.score:
        facts = shown(mean=folds.mean, low=folds.low, high=folds.high, chance=run.cv_chance)
        yield _message("cv_score", scorer=scorer, spread=_message(f"spread.{found.basis}"), **facts)
    facts = shown(score=run.baseline_score, chance=run.chance_score)
    yield _message("test_score", scorer=scorer, **facts)
    if run.positive is not None:
        label = results.column(run.target).level_name(run.positive)
        yield _message(
            "event_at" if run.threshold else "event", label=label, threshold=run.threshold
        )


def reading(row: Standing, found: Findings) -> Message | None:
    """How to read one row of the ranking; None where nothing may be concluded from it."""
    if found.verdict != "ranked" or found.basis == "split":
        return None
    if row.supported:
        return _message(f"reading.{found.basis}")
    if row.name in found.masked.correlated or row.name in found.masked.predictable:
        return _message("reading.correlated")
    return _message("reading.not_shown")


def even_decimals(largest: float) -> Scale:
    """Prints numbers that are read together: three digits of the largest, and as many decimals.

    >>> list(map(even_decimals(0.04), [0.04, -0.00312]))
    ['0.0400', '−0.0031']
    """
    decimals = decimals_for(largest or 1, 3)
    return Scale.fitting(largest, max(decimals, 3) if largest < 10 else decimals, "en")


def _message(code: str, **facts: Any) -> Message:
    return Message(f"summary.{code}", facts)
