"""What may be said of features that were shuffled together."""

from collections.abc import Iterator
from enum import auto

from permimp.analysis.conclusions.findings import TOP
from permimp.results import Results
from permimp.statements import Findings, Statement, Topic


class Groups(Topic):
    JOINT = auto()
    IDLE = auto()
    MASKING = auto()
    LOW_ALONE = auto()


def statements(results: Results, found: Findings) -> Iterator[Statement]:
    if found.verdict != "ranked":
        return
    yield from (Groups.JOINT(group=group) for group in found.groups[:TOP] if group.matters)
    if idle := [it.standing.name for it in found.groups if not it.matters]:
        yield Groups.IDLE(groups=sorted(idle, key=str.lower))
    if masking := [it.standing.name for it in found.groups if it.cluster and it.masking]:
        yield Groups.MASKING(groups=sorted(masking))
    if found.masked.correlated:
        yield Groups.LOW_ALONE()
