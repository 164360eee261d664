"""The answer in brief, for the closing section."""

from collections.abc import Iterator
from enum import auto

from permimp.analysis.conclusions.findings import TOP
from permimp.analysis.conclusions.groups import is_about_groups, rivals_of
from permimp.analysis.conclusions.ranking import caveats
from permimp.results import Results
from permimp.statements import Findings, Joint, Statement, Topic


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
    GROUP_AHEAD = auto()
    OVERLAP = auto()
    PROVISIONAL = auto()


class Reading(Topic):
    """How the answer may be read."""

    NOT_CAUSAL = auto()


def statements(results: Results, found: Findings) -> Iterator[Statement]:
    if found.verdict in ("arithmetic", "chance"):
        yield Closing.CHANCE() if found.verdict == "chance" else Closing.LEAKED()
        return
    if found.skill.modest:
        yield Closing.MODEST()
    groups = [it for it in found.groups if it.matters and (it.only_together or not it.cluster)]
    of_groups = [Closing.GROUPS(groups=groups[:TOP], are_more=len(groups) > TOP)] if groups else []
    if len(groups) > 1 and _leads_the_users_groups(results, found, groups[0]):
        of_groups.append(Closing.GROUP_AHEAD(group=groups[0]))
    of_features = list(_features(found))
    yield from of_groups + of_features if is_about_groups(results) else of_features + of_groups
    masked = {*found.masked.predictable, *found.masked.correlated}
    if masked - {it.name for it in found.supported}:
        yield Closing.OVERLAP()
    if any(caveats(results)):
        yield Closing.PROVISIONAL()
    if found.leaders or groups:
        yield Reading.NOT_CAUSAL()


def _leads_the_users_groups(results: Results, found: Findings, group: Joint) -> bool:
    given = [it for it in found.groups if not it.cluster]
    if found.basis != "intervals" or len(given) < 2 or group is not given[0]:
        return False
    return not rivals_of(results, group, given)


def _features(found: Findings) -> Iterator[Statement]:
    count = len(found.supported)
    if not found.leaders:
        yield Closing.NO_FEATURE()
    elif found.basis != "intervals":
        yield Closing.LARGEST(features=found.leaders)
    else:
        is_all = count == len(found.ranking)
        named = found.leaders[:TOP]
        yield Closing.IMPORTANT(features=named, count=count, are_more=count > TOP, is_all=is_all)
        if count > 1:
            yield (
                Closing.FIRST_AHEAD(feature=named[0])
                if found.order.settled
                else Closing.FIRST_OPEN()
            )
