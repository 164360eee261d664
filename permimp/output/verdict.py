"""What a run found, in a few plain sentences. It words what `analysis.conclusions` decides."""

from collections.abc import Iterator
from typing import Any

from permimp.messages import Message
from permimp.results import Results
from permimp.statements import Findings, Standing


def verdict(results: Results, found: Findings) -> Message:
    """The one sentence to read first."""
    if found.verdict != "ranked":
        return _message(f"verdict.{found.verdict}")
    named = found.leaders if found.basis == "split" else found.supported
    if not named:
        return _message(f"verdict.none_{found.basis}")
    names = [display_name(results, row.name) for row in named]
    return _message(f"verdict.{found.basis}", names=names, count=len(names))


def qualifications(results: Results, found: Findings) -> Iterator[Message]:
    """What must be said with the verdict, ending with the model's score."""
    if found.verdict == "ranked":
        if rivals := found.order.rivals:
            first = display_name(results, found.supported[0].name)
            names = [display_name(results, name) for name in rivals]
            yield _message("rivals", first=first, names=names)
        for group in found.groups:
            if group.only_together:
                names = [display_name(results, name) for name in group.members]
                yield _message("only_together", names=names)
        if found.skill.modest:
            yield _message("modest")
    run = results.run
    scorer = Message(f"scorers.{run.scoring}.name")
    if run.cv_score:
        spread = _message(f"spread.{found.basis}")
        facts = vars(run.cv_score) | {"chance": run.cv_chance, "spread": spread}
        yield _message("cv_score", scorer=scorer, **facts)
    yield _message("test_score", scorer=scorer, score=run.baseline_score, chance=run.chance_score)


def reading(row: Standing, found: Findings) -> Message | None:
    """How to read one row of the ranking; None where nothing may be concluded from it."""
    if found.verdict != "ranked" or found.basis == "split":
        return None
    if row.supported:
        return _message(f"reading.{found.basis}")
    if row.name in found.masked.correlated:
        return _message("reading.correlated")
    return _message("reading.not_shown")


def display_name(results: Results, column: str) -> str:
    return results.column(column).display_name or column


def _message(code: str, **facts: Any) -> Message:
    return Message(f"summary.{code}", facts)
