"""What may be said of features that were shuffled together: the user's groups, and clusters."""

from collections.abc import Iterator, Sequence
from enum import auto

from permimp.analysis.conclusions.findings import MOST_NAMED, exceeds_the_score
from permimp.inference.intervals import ahead_of
from permimp.results import Results
from permimp.statements import Findings, Joint, Statement, Topic


class Groups(Topic):
    """The user's own, such as the scales of a survey."""

    MATTER = auto()
    NONE_MATTERS = auto()
    FIRST_AHEAD = auto()
    FIRST_RIVALLED = auto()
    ONLY_TOGETHER = auto()
    IDLE = auto()
    EXCEED_THE_SCORE = auto()


class GroupSizes(Topic):
    DIFFER = auto()


class Clusters(Topic):
    MATTER = auto()
    IDLE = auto()
    MASKING = auto()
    LOW_ALONE = auto()


def is_about_groups(results: Results) -> bool:
    """Whether the user's groups hold most features, as a survey's scales do, and so come first."""
    grouped = {name for it in results.groups if it.origin == "user" for name in it.members}
    return 2 * len(grouped) > len(results.run.features)


def statements(results: Results, found: Findings) -> Iterator[Statement]:
    if found.verdict != "ranked":
        return
    if groups := [it for it in found.groups if not it.cluster]:
        yield from _groups(results, found, groups)
    if is_about_groups(results) and exceeds_the_score(found, results.run):
        yield Groups.EXCEED_THE_SCORE()
    by_name = {it.standing.name: it for it in found.groups if it.cluster}
    clusters = [by_name[it.name] for it in results.groups if it.name in by_name]
    if matter := [it for it in clusters if it.matters]:
        yield Clusters.MATTER(groups=matter)
    if masking := [it for it in clusters if it.masking]:
        yield Clusters.MASKING(groups=masking, are_same=masking == matter)
    if idle := [it for it in clusters if not it.matters]:
        yield Clusters.IDLE(groups=idle)
    if any(not it.supported and it.name in found.masked.correlated for it in found.ranking):
        yield Clusters.LOW_ALONE()


def _groups(results: Results, found: Findings, groups: Sequence[Joint]) -> Iterator[Statement]:
    matter = [it for it in groups if it.matters]
    if not matter:
        yield Groups.NONE_MATTERS(groups=groups)
        return
    yield Groups.MATTER(groups=matter[:MOST_NAMED], count=len(matter), total=len(groups))
    if found.basis == "intervals" and groups[1:]:
        rivals = rivals_of(results, matter[0], groups)
        first = matter[0]
        yield (
            Groups.FIRST_RIVALLED(group=first, rivals=rivals)
            if rivals
            else Groups.FIRST_AHEAD(group=first)
        )
    if together := [it for it in matter if it.only_together]:
        yield Groups.ONLY_TOGETHER(groups=together)
    if idle := [it for it in groups if not it.matters]:
        yield Groups.IDLE(groups=idle)
    if len({len(it.members) for it in groups}) > 1:
        yield GroupSizes.DIFFER()


def rivals_of(results: Results, first: Joint, groups: Sequence[Joint]) -> list[Joint]:
    """The groups that `first` is not shown to be ahead of."""
    assert results.folds
    names = [group.name for group in results.groups]
    behind = ahead_of(results.folds.groups, names.index(first.standing.name))
    return [it for it in groups if it is not first and not behind[names.index(it.standing.name)]]
