"""What the one test set shows, and whether the folds agree with it."""

from collections.abc import Iterator
from enum import auto

from permimp.analysis.conclusions.findings import TOP
from permimp.results import Results
from permimp.statements import Findings, Statement, Topic

# A smaller share of the score may print as zero, and is not worth naming.
_VISIBLE = 0.005


class TestSet(Topic):
    ALL_ZERO = auto()
    LEADERS = auto()
    IDLE = auto()
    IDLE_BUT_CORRELATED = auto()
    CONSTANT_IN_PERIOD = auto()


class Contrast(Topic):
    """The score before and after shuffling."""

    EXAMPLE = auto()


class Agreement(Topic):
    """The split's ranking beside that of the folds."""

    SPLIT_ALL_ZERO = auto()
    MOVED = auto()
    SAME = auto()


def statements(results: Results, found: Findings) -> Iterator[Statement]:
    if found.verdict != "ranked":
        return
    yield from _test_set(results, found)
    if found.split.leaders:
        run, first = results.run, results.importance[0]
        sign = 1 if run.scorer.is_error else -1
        shuffled = run.baseline_score + sign * first.mean
        yield Contrast.EXAMPLE(feature=first.feature, shuffled=shuffled)
    # A test set of the user's own is no part of the folds' rows, and has statements of its own.
    is_comparable = found.basis != "split" and results.run.split_by != "given"
    if is_comparable and found.leaders and len(found.ranking) > 1:
        yield _agreement(found)


def _test_set(results: Results, found: Findings) -> Iterator[Statement]:
    split = found.split
    if split.all_zero:
        yield TestSet.ALL_ZERO()
    else:
        # Without folds, the conclusion itself names them.
        if found.basis != "split" and split.leaders:
            first, *others = results.importance[: len(split.leaders)]
            least = _VISIBLE * max(results.run.score_size, first.mean)
            yield TestSet.LEADERS(rows=[first, *(it for it in others if it.mean >= least)])
        if split.idle:
            yield TestSet.IDLE(features=split.idle)
        # Beside the folds' ranking, the reader has already been told this.
        masked = {*found.masked.correlated, *found.masked.predictable}
        if found.basis == "split" and masked.intersection(split.idle):
            yield TestSet.IDLE_BUT_CORRELATED()
    if found.masked.constant_in_test_period:
        yield TestSet.CONSTANT_IN_PERIOD(features=found.masked.constant_in_test_period)


def _agreement(found: Findings) -> Statement:
    if found.split.all_zero:
        return Agreement.SPLIT_ALL_ZERO()
    if found.split.moved:
        return Agreement.MOVED(features=found.split.moved)
    return Agreement.SAME(count=min(len(found.leaders), TOP))
