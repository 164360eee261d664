"""The answer in brief, for the closing section."""

from collections.abc import Iterator
from enum import auto

from permimp.analysis.conclusions.findings import TOP
from permimp.results import Results
from permimp.statements import Findings, Statement, Topic


class Closing(Topic):
    LEAKED = auto()
    CHANCE = auto()
    MODEST = auto()
    NO_FEATURE = auto()
    IMPORTANT = auto()
    FIRST_AHEAD = auto()
    FIRST_OPEN = auto()
    LARGEST = auto()
    GROUPS = auto()


class Reading(Topic):
    """How the answer may be read."""

    NOT_CAUSAL = auto()


def statements(results: Results, found: Findings) -> Iterator[Statement]:
    if found.verdict in ("arithmetic", "chance"):
        yield Closing.CHANCE() if found.verdict == "chance" else Closing.LEAKED()
        return
    if found.skill.modest:
        yield Closing.MODEST()
    if not found.leaders:
        yield Closing.NO_FEATURE()
    elif found.basis != "intervals":
        yield Closing.LARGEST(features=found.leaders)
    else:
        count = len(found.supported)
        yield Closing.IMPORTANT(
            features=found.leaders[:TOP],
            count=count,
            are_more=count > TOP,
            is_all=count == len(found.ranking),
        )
        if count > 1:
            first = found.leaders[0]
            yield (
                Closing.FIRST_AHEAD(feature=first) if found.order.settled else Closing.FIRST_OPEN()
            )
    groups = [it for it in found.groups if it.matters and (it.only_together or not it.cluster)]
    if groups:
        yield Closing.GROUPS(groups=groups[:TOP], are_more=len(groups) > TOP)
    if found.leaders or groups:
        yield Reading.NOT_CAUSAL()
