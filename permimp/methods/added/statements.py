"""What the two importances allow: what the model uses, never what the target depends on."""

from collections.abc import Iterator, Sequence
from enum import auto

from permimp.methods.added.beside import Beside, kinds_in, shown, side_by_side
from permimp.results import Results
from permimp.statements import Findings, Statement, Topic


class AddedExhibits(Topic):
    ROWS = auto()


class Added(Topic):
    """Each has the `kind` of importance that it rests on."""

    SUPPORTED = auto()
    NONE = auto()
    # It adds something, but clearly less than half of its plain importance.
    SHRANK = auto()
    # Important, but not shown to add anything.
    NOT_BEYOND = auto()
    # The group adds something, although none of its members is shown to.
    TOGETHER = auto()


class AddedOverall(Topic):
    SUPPORTED = auto()
    NONE = auto()


def statements(results: Results, found: Findings) -> Iterator[Statement]:
    if not (kinds := kinds_in(results)):
        return
    features, groups = side_by_side(results)
    rows = shown(results)
    yield AddedExhibits.ROWS(
        kinds=kinds,
        rows=rows,
        is_part=len(rows) < len(features) + len(groups),
        has_all=any(len(it.group.members) == len(features) for it in rows if it.group),
    )
    # A single feature has no others to add to.
    if found.verdict != "ranked" or len(features) == 1:
        return
    for kind in kinds:
        yield from _by_one(kind, features, groups, is_first=kind == kinds[0])


def _by_one(
    kind: str, features: Sequence[Beside], groups: Sequence[Beside], *, is_first: bool
) -> Iterator[Statement]:
    supported = [it.added[kind] for it in features if kind in it.supported]
    supported.sort(key=lambda row: -row.mean)
    names = [row.name for row in supported]
    if supported:
        yield Added.SUPPORTED(
            kind=kind, features=names, first=supported[0], is_all=len(names) == len(features)
        )
    else:
        yield Added.NONE(kind=kind)
    if not is_first:
        return
    yield (
        AddedOverall.SUPPORTED(kind=kind, features=names) if names else AddedOverall.NONE(kind=kind)
    )
    shrunk = [it for it in features if it.name in names and it.added[kind].high < it.plain.low / 2]
    if shrunk:
        yield Added.SHRANK(kind=kind, row=shrunk[0])
    if lost := [it.name for it in features if "plain" in it.supported and it.name not in names]:
        yield Added.NOT_BEYOND(kind=kind, features=lost)
    together = (
        it.group
        for it in groups
        if it.group and kind in it.supported and set(names).isdisjoint(it.group.members)
    )
    if only_together := [it for it in together if len(it.members) < len(features)]:
        yield Added.TOGETHER(kind=kind, groups=only_together[:3])
