"""What may be said of the Performance sheet and its figures."""

from collections.abc import Iterator
from enum import auto
from itertools import groupby

from permimp.inference.thresholds import SMALL_TEST_ROWS
from permimp.methods.performance.predictions import MOST_TRAINING_ROWS
from permimp.methods.performance.resampling import resample_count
from permimp.methods.performance.saved import (
    benefit_of_all,
    calibration_intervals,
    has_dependent_rows,
    metric,
    points,
    right_and_observed,
)
from permimp.results import Results
from permimp.rounding import ROUNDING
from permimp.statements import Findings, Statement, Topic

# A model that helps over a narrower range of thresholds may do so by luck.
_FEWEST_THRESHOLDS = 5
_MOST_RISES = 3


class Calls(Topic):
    """How a probability becomes a class."""

    AT_GIVEN = auto()
    AT_EVENT_SHARE = auto()
    AT_HALF = auto()
    LIKELIEST = auto()
    OWN = auto()


class Events(Topic):
    """How many events the model was fitted and tested on."""

    COUNTED = auto()


class EventLimit(Topic):
    FEW = auto()


class Evaluation(Topic):
    """The metrics that matter, beside chance."""

    ERRORS = auto()
    TWO_CLASSES = auto()
    MANY_CLASSES = auto()
    WEAKEST_CLASS = auto()
    BELOW_MAJORITY = auto()
    EQUAL_TO_MAJORITY = auto()


class Calibration(Topic):
    """Only an interval that excludes the ideal value shows a fault."""

    MEASURED = auto()
    NO_FAULT_SHOWN = auto()
    TOO_EXTREME = auto()
    TOO_MODERATE = auto()
    TOO_HIGH = auto()
    TOO_LOW = auto()


class Whiskers(Topic):
    """On the calibration curve."""

    DRAWN = auto()


class Benefit(Topic):
    """The decision curve."""

    BETWEEN = auto()
    NOT_SHOWN = auto()


class Resampling(Topic):
    """What the bootstrap drew."""

    PERIODS = auto()
    SUBJECTS = auto()
    ROWS = auto()
    ROWS_UNLESS_EXACT = auto()


class TrainingRows(Topic):
    SAMPLED = auto()


class Rise(Topic):
    """Importance as a share of the error."""

    OF_LEADERS = auto()


def statements(results: Results, found: Findings) -> Iterator[Statement]:
    yield _resampling(results)(times=resample_count(results.run.n_test))
    if results.run.n_train > MOST_TRAINING_ROWS:
        yield TrainingRows.SAMPLED(rows=MOST_TRAINING_ROWS)
    if results.run.task == "regression":
        yield Evaluation.ERRORS()
    else:
        yield _calls(results)()
        yield from _classes(results)
        yield from _calibration(results)
        yield from _benefit(results)
        if calibration_intervals(results):
            yield Whiskers.DRAWN()
    rises = {row.feature: row for row in results.further.get("RelativeImportance", ())}
    if rises and found.verdict == "ranked" and found.leaders:
        rows = (rises[leader.name] for leader in found.leaders[:_MOST_RISES])
        percents = {it.feature: it.test if it.cv_mean is None else it.cv_mean for it in rows}
        yield Rise.OF_LEADERS(percents=percents)


def _resampling(results: Results) -> Resampling:
    if has_dependent_rows(results):
        return Resampling.PERIODS if results.options.time else Resampling.SUBJECTS
    return Resampling.ROWS if results.run.task == "regression" else Resampling.ROWS_UNLESS_EXACT


def _calls(results: Results) -> Calls:
    if results.run.threshold is None:
        brier = metric(results, "brier")
        return Calls.LIKELIEST if brier and brier.test is not None else Calls.OWN
    if results.options.threshold:
        return Calls.AT_GIVEN
    return Calls.AT_EVENT_SHARE if results.fired("imbalance") else Calls.AT_HALF


def _classes(results: Results) -> Iterator[Statement]:
    run, counts = results.run, right_and_observed(results)
    if run.positive is None:
        yield Evaluation.MANY_CLASSES()
        recalls = {label: right / rows for label, (right, rows) in counts.items() if rows}
        weakest = [label for label, recall in recalls.items() if recall == min(recalls.values())]
        if len(weakest) == 1:
            right, rows = counts[weakest[0]]
            yield Evaluation.WEAKEST_CLASS(label=weakest[0], right=right, rows=rows)
    else:
        caught, events = counts.pop(run.positive)
        ((cleared, others),) = counts.values()
        levels = dict(results.column(run.target).levels)
        includes_test = sum(levels.values()) > run.n_train
        yield Events.COUNTED(trained=levels[run.positive] - events * includes_test, tested=events)
        yield Evaluation.TWO_CLASSES(caught=caught, events=events, cleared=cleared, others=others)
        if events < SMALL_TEST_ROWS and not results.fired("small_sample"):
            yield EventLimit.FEW(events=events)
    accuracy = metric(results, "accuracy")
    if accuracy and (lead := (accuracy.test or 0) - (accuracy.chance or 0)) <= ROUNDING:
        yield Evaluation.BELOW_MAJORITY() if lead < -ROUNDING else Evaluation.EQUAL_TO_MAJORITY()


def _calibration(results: Results) -> Iterator[Statement]:
    slope, level = metric(results, "calibration_slope"), metric(results, "calibration_intercept")
    if not (slope and level) or slope.test_low is None or level.test_low is None:
        return
    assert slope.test_high is not None
    assert level.test_high is not None
    faults = {
        Calibration.TOO_EXTREME: slope.test_high < 1,
        Calibration.TOO_MODERATE: slope.test_low > 1,
        Calibration.TOO_HIGH: level.test_high < 0,
        Calibration.TOO_LOW: level.test_low > 0,
    }
    yield Calibration.MEASURED()
    shown = [fault() for fault, is_shown in faults.items() if is_shown]
    yield from shown or [Calibration.NO_FAULT_SHOWN()]


def _benefit(results: Results) -> Iterator[Statement]:
    """The longest run of thresholds where the model beats calling all rows, or none, positive."""
    if not (curve := points(results, "decision")):
        return
    runs = groupby(curve, lambda it: it.y > max(benefit_of_all(results, it.x), 0) + ROUNDING)
    longest = max((list(run) for helps, run in runs if helps), key=len, default=[])
    if len(longest) < _FEWEST_THRESHOLDS:
        yield Benefit.NOT_SHOWN()
    else:
        yield Benefit.BETWEEN(low=longest[0].x, high=longest[-1].x)
