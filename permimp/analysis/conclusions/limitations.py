"""What limits this run's results: the checks that fired, and what was done about blanks."""

from collections.abc import Iterator
from enum import auto

from permimp.results import Check, Results, Run
from permimp.statements import Findings, Statement, Topic


class Limitation(Topic):
    """A check is stated by the code CODE_KIND, or failing that by CODE, with itself as the fact."""

    LEAKAGE_COPY_KEPT = auto()
    LEAKAGE_SUM_KEPT = auto()
    LEAKAGE_BLANKS_KEPT = auto()
    LEAKAGE_INTERPOLATED = auto()
    LEAKAGE_NEAR = auto()
    LEAKAGE_BLANKS = auto()
    LEAKAGE_SEPARATES = auto()
    NO_BETTER_THAN_CHANCE = auto()
    OVERFIT = auto()
    TEST_SET = auto()
    REPEATED_SUBJECTS = auto()
    REPEATED_SUBJECTS_OVER_TIME = auto()
    REPEATED_SUBJECTS_DECLARED = auto()
    TIME_ORDER = auto()
    TIME_ORDER_DECLARED = auto()
    DUPLICATES = auto()
    NOT_CONVERGED = auto()
    SMALL_SAMPLE_TEST = auto()
    SMALL_SAMPLE_CLASS = auto()
    IMBALANCE = auto()
    IDENTIFIER_KEPT = auto()
    CONSTANT_KEPT = auto()
    CONSTANT_TEST_PERIOD = auto()
    # These have facts of their own.
    COPIES_ON_BOTH_SIDES = auto()
    COPIES_MAY_HAVE_INFLATED = auto()
    COPIES_SHOW_NO_INFLATION = auto()
    SCORER_FAVOURS_LARGE_CLASSES = auto()
    FEATURES_CORRELATED = auto()
    ROWS_DROPPED = auto()
    VALUES_IMPUTED = auto()


def statements(results: Results, found: Findings) -> Iterator[Statement]:
    run = results.run
    for check in results.checks:
        yield from _of_check(check, results)
    if linked := {*found.masked.correlated, *found.masked.predictable}:
        yield Limitation.FEATURES_CORRELATED(count=len(linked))
    if run.n_rows < run.n_rows_read:
        yield Limitation.ROWS_DROPPED()
    if any(
        it.role == "feature" and (it.count or run.n_rows) < run.n_rows for it in results.columns
    ):
        yield Limitation.VALUES_IMPUTED()


def _of_check(check: Check, results: Results) -> Iterator[Statement]:
    """Columns that were left out have no code: they are reported with the data."""
    codes = Limitation.__members__
    if code := codes.get(f"{check.code}_{check.kind}".upper()) or codes.get(check.code.upper()):
        yield code(check=check)
    if check.code == "duplicates":
        yield _effect_of_copies(results.run)
    if check.code == "imbalance" and results.run.scorer.favours_large_classes:
        yield Limitation.SCORER_FAVOURS_LARGE_CLASSES()


def _effect_of_copies(run: Run) -> Statement:
    """Folds that keep copies together show whether the split's score gained by them."""
    if run.folds_by != "duplicates" or run.cv_score is None:
        return Limitation.COPIES_ON_BOTH_SIDES()
    if run.scorer.gain(run.baseline_score, run.cv_score.mean) > 0:
        return Limitation.COPIES_MAY_HAVE_INFLATED()
    return Limitation.COPIES_SHOW_NO_INFLATION()
