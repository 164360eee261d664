"""The conclusion: which features the model relies on, in what order, and on what conditions."""

from collections.abc import Iterator
from enum import auto

from permimp.analysis.conclusions.findings import SHOWN, TOP, exceeds_the_score, fired
from permimp.analysis.conclusions.groups import is_about_groups
from permimp.results import Results
from permimp.statements import Findings, Statement, Topic


class Ranking(Topic):
    # Why there is no conclusion.
    TARGET_COPIED = auto()
    TARGET_CALCULATED = auto()
    TARGET_IN_BLANKS = auto()
    INTERPOLATED = auto()
    LEAKED = auto()
    CHANCE = auto()
    ZERO = auto()
    # With intervals.
    ONLY_FEATURE_IMPORTANT = auto()
    ONLY_FEATURE_NOT_SHOWN = auto()
    NONE_IMPORTANT = auto()
    LARGEST_ESTIMATE = auto()
    IMPORTANT = auto()
    MORE_IMPORTANT = auto()
    MORE_IMPORTANT_UNNAMED = auto()
    FIRST_AHEAD = auto()
    ORDER_SETTLED = auto()
    FIRST_RIVALLED = auto()
    # Without them.
    NONE_POSITIVE = auto()
    LARGEST = auto()
    POSITIVE_IN_EVERY_FOLD = auto()
    NONE_POSITIVE_IN_EVERY_FOLD = auto()
    DESCRIPTIVE = auto()
    EXCEEDS_THE_SCORE = auto()
    # Clusters that add to what single features show.
    CLUSTER_ONLY_TOGETHER = auto()
    CLUSTER_ABOVE_ALL = auto()


class Proviso(Topic):
    """Doubts that only the user can settle. Each is a clause of the conclusion's own sentence."""

    KNOWN_BEFOREHAND = auto()
    BLANKS_UNRELATED = auto()
    SAME_SUBJECTS = auto()
    DUPLICATES_SEPARATE = auto()
    INDEPENDENT = auto()


class Caveat(Topic):
    """What must never be parted from the ranking."""

    IDENTIFIER = auto()
    RELATED_ROWS = auto()
    NOT_CONVERGED = auto()


class Pairs(Topic):
    """What the comparisons over the folds leave open."""

    NOT_APART = auto()
    INSUFFICIENT = auto()
    UNSTEADY = auto()


class Intervals(Topic):
    DISAGREE_WITH_P = auto()


def statements(results: Results, found: Findings) -> Iterator[Statement]:
    if any(it.stability and it.supported != (it.stability.low > 0) for it in found.ranking):
        yield Intervals.DISAGREE_WITH_P()
    if found.verdict != "ranked":
        yield from _no_conclusion(results, found)
        return
    yield from _provisos(results)
    yield from _tested(found) if found.basis == "intervals" else _described(found)
    yield from _clusters(found)
    if exceeds_the_score(found, results.run) and not is_about_groups(results):
        yield Ranking.EXCEEDS_THE_SCORE()
    yield from caveats(results)
    if found.basis == "intervals" and len(found.ranking) > 1:
        yield from _pairs(found)


def _no_conclusion(results: Results, found: Findings) -> Iterator[Statement]:
    if found.verdict != "arithmetic":
        yield Ranking.CHANCE() if found.verdict == "chance" else Ranking.ZERO()
        return
    for kind, leak in {
        "copy_kept": Ranking.TARGET_COPIED,
        "sum_kept": Ranking.TARGET_CALCULATED,
        "blanks_kept": Ranking.TARGET_IN_BLANKS,
    }.items():
        yield from (leak(columns=check.columns) for check in fired(results, "leakage", kind))
    for check in fired(results, "leakage", "interpolated"):
        yield Ranking.INTERPOLATED(classes=check.facts["classes"])
    yield Ranking.LEAKED()


def _provisos(results: Results) -> Iterator[Statement]:
    for check in results.checks:
        match check.code, check.kind:
            case "leakage", "separates" | "near":
                yield Proviso.KNOWN_BEFOREHAND(columns=check.columns)
            case "leakage", "blanks":
                yield Proviso.BLANKS_UNRELATED(columns=check.columns)
            case "repeated_subjects", "over_time":
                yield Proviso.SAME_SUBJECTS()
            case "repeated_subjects" | "time_order", _:
                yield Proviso.INDEPENDENT()
            case "duplicates", _ if results.run.folds_by != "duplicates":
                yield Proviso.DUPLICATES_SEPARATE()


def _is_first_tied(found: Findings) -> bool:
    return len(found.leaders) > 1 and found.leaders[0].rank == found.leaders[1].rank


def _tested(found: Findings) -> Iterator[Statement]:
    leaders, largest = found.leaders, found.ranking[0]
    if len(found.ranking) == 1:
        only = Ranking.ONLY_FEATURE_IMPORTANT if leaders else Ranking.ONLY_FEATURE_NOT_SHOWN
        yield only(feature=largest)
    elif not leaders:
        yield Ranking.NONE_IMPORTANT()
        if largest.mean > 0:
            yield Ranking.LARGEST_ESTIMATE(feature=largest)
    else:
        is_all = len(found.supported) == len(found.ranking)
        yield Ranking.IMPORTANT(leaders=leaders, is_all=is_all, is_tied=_is_first_tied(found))
        yield from _beyond_the_leaders(found, is_all)
        if found.order.settled[1:]:
            yield Ranking.ORDER_SETTLED(count=len(found.order.settled))
        elif found.order.settled:
            yield Ranking.FIRST_AHEAD(feature=leaders[0], beside_groups=bool(found.groups))
        elif found.order.rivals:
            yield Ranking.FIRST_RIVALLED(feature=leaders[0], rivals=found.order.rivals)


def _beyond_the_leaders(found: Findings, is_all: bool) -> Iterator[Statement]:
    """A feature is named only if the reader finds it in the table and in the figure."""
    others = found.supported[len(found.leaders) :]
    if others and not is_all:
        if set(others) <= set(found.ranking[:SHOWN]):
            yield Ranking.MORE_IMPORTANT(features=others)
        else:
            yield Ranking.MORE_IMPORTANT_UNNAMED(count=len(others))


def _described(found: Findings) -> Iterator[Statement]:
    if not found.leaders:
        yield Ranking.NONE_POSITIVE()
        return
    yield Ranking.LARGEST(leaders=found.leaders, is_tied=_is_first_tied(found))
    if found.basis == "ranges" and len(found.ranking) > 1:
        if found.supported:
            yield Ranking.POSITIVE_IN_EVERY_FOLD(features=found.supported)
        else:
            yield Ranking.NONE_POSITIVE_IN_EVERY_FOLD()
    yield Ranking.DESCRIPTIVE()


def _clusters(found: Findings) -> list[Statement]:
    said = []
    # One that the user also named as a group is reported as that.
    given = [set(it.members) for it in found.groups if not it.cluster]
    for group in found.groups:
        if not group.matters or set(group.members) in given:
            continue
        if group.only_together:
            said.append(Ranking.CLUSTER_ONLY_TOGETHER(group=group))
        elif group.standing.mean > found.ranking[0].mean:
            said.append(Ranking.CLUSTER_ABOVE_ALL(group=group))
    return said[:TOP]


def caveats(results: Results) -> Iterator[Statement]:
    for check in fired(results, "identifier", "kept"):
        yield Caveat.IDENTIFIER(columns=check.columns)
    # Only workbooks of format version 1 have these: such rows are now asked about.
    if any(check.kind in ("column", "prefix", "autocorrelated") for check in results.checks):
        yield Caveat.RELATED_ROWS()
    if results.fired("not_converged"):
        yield Caveat.NOT_CONVERGED()


def _pairs(found: Findings) -> Iterator[Statement]:
    # The conclusion has already named the rivals of the first leader.
    told = {found.leaders[0].name, *found.order.rivals[:TOP]} if found.order.rivals else set()
    sets = [
        it
        for it in found.order.indistinguishable_sets
        if not (len(it) == 2 and it[0] == found.leaders[0].name and told.issuperset(it))
    ]
    if sets:
        yield Pairs.NOT_APART(sets=sets, are_others=len(found.supported) > len(found.leaders))
    rest = [it for it in found.ranking if not it.supported]
    if rest and found.supported:
        yield Pairs.INSUFFICIENT(features=rest)
        ahead = found.ranking[: found.ranking.index(found.leaders[-1])]
        if unsteady := [it for it in ahead if not it.supported]:
            yield Pairs.UNSTEADY(features=unsteady)
