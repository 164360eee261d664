"""Finds the column that says whose row it is, where subjects were measured more than once."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from permimp.data.dataset import identifiers
from permimp.data.dataset.association import both_known, codes_of
from permimp.data.dataset.grouping import FEWEST_SUBJECTS, MANY_SUBJECTS, Sign, Structure
from permimp.data.dataset.records import Variable
from permimp.data.dataset.variables import is_whole, known, level_counts, prefixes
from permimp.data.records import Column

# Without an identifier's name, this share of the rows must be one of several with their value.
_SHARE_REPEATED = 0.7
_LARGEST_SHARE = 0.1
_FEWEST_SIGNS = 2
_TOO_MANY_TREATMENTS = 30
# Of a table that is merely sorted by a category, and of crossed or nested factors in an experiment.
_INNOCENT = ({"blocks", "traits"}, {"even", "visits"}, {"even", "traits"})
_CLUSTER_NAME = re.compile(r"\b(?:block|batch|lot|plot|litter|cage|donor)\b|批[次号]|区组|样地")
# Over numbers or codes these name individuals; over words they may as well name kinds.
_INDIVIDUAL_NAME = re.compile(
    r"worker|operator|rater|volunteer|child|infant|athlete|player|driver|speaker|listener"
    r"|dog|cat|cow|pig|sheep|goat|horse|rabbit|monkey|bird|chick|fish|tree|plant|志愿者|动物|植株"
)
_MONTH = np.timedelta64(31, "D")


@dataclass(frozen=True)
class Subjects:
    """A column that seems to name subjects."""

    # Its position in the table.
    at: int
    # Whether it is the beginnings of the labels that repeat, as in S01_1 and S01_2.
    by_prefix: bool
    count: int
    # Its name and its values agree. If not, only the structure speaks, and the user is asked.
    is_certain: bool
    signs: frozenset[Sign]


def find_subjects(
    columns: Sequence[Column],
    variables: Sequence[Variable],
    structure: Structure,
    *,
    naming_rows: Collection[int],
    apart: Collection[int | None],
) -> Subjects | None:
    """The likeliest of all columns but those `apart`. `naming_rows` are the identifiers."""
    dates = [it for column, it in zip(columns, variables, strict=True) if column.kind == "date"]
    found = [
        subjects
        for at, (column, variable) in enumerate(zip(columns, variables, strict=True))
        if at not in apart and len(known(variable.values)) * 2 > len(variable.values)
        for subjects in (
            _in_identifier(at, column, variable, structure)
            if at in naming_rows
            else _in_other_column(at, column, variable, structure)
        )
        if subjects.is_certain or not any(_is_part_of_date(variable, it) for it in dates)
    ]

    def likelihood(it: Subjects) -> tuple[int, ...]:
        is_people = identifiers.names_people(columns[it.at].name)
        signs = ("visits" in it.signs, len(it.signs), "blocks" in it.signs)
        return it.is_certain, is_people, not it.by_prefix, *signs, it.count

    return max(found, key=likelihood, default=None)


def _in_identifier(
    at: int, column: Column, variable: Variable, structure: Structure
) -> Iterator[Subjects]:
    is_named = identifiers.names_identifier(column)
    counts = level_counts(variable)
    if np.sum(counts > 1) >= FEWEST_SUBJECTS:
        yield Subjects(at, False, len(counts), is_named, frozenset(structure.signs(variable)))
    elif variable.levels:
        cut = prefixes(variable)
        counts = level_counts(cut)
        if np.sum(counts > 1) >= FEWEST_SUBJECTS:
            # A few prefixes may as well be treatments, as in drugA_1.
            is_certain = is_named and len(counts) >= MANY_SUBJECTS
            yield Subjects(at, True, len(counts), is_certain, frozenset(structure.signs(cut)))


def _in_other_column(
    at: int, column: Column, variable: Variable, structure: Structure
) -> Iterator[Subjects]:
    if not _could_be_names(column, variable):
        return
    counts = level_counts(variable)
    rows = len(variable.values)
    # Measurements pile up on one value, often 0. Subjects do not.
    piles_up = counts.max() > max(_LARGEST_SHARE * rows, 3 * counts.mean())
    if piles_up or counts[counts > 1].sum() < _SHARE_REPEATED * rows:
        return
    signs = structure.signs(variable)
    is_coded = len(counts) >= MANY_SUBJECTS and _are_serial_codes(variable)
    name = identifiers.words(column.name)
    is_numbered = variable.levels is None or _are_serial_codes(variable)
    is_cluster = bool(_CLUSTER_NAME.search(name))
    are_few = len(counts) < MANY_SUBJECTS
    if is_cluster and is_numbered and are_few and structure.has_alike_rows(variable):
        signs.add("alike")
    is_named = is_cluster or identifiers.names_identifier(column)
    is_panel = len(counts) >= _TOO_MANY_TREATMENTS and signs >= {"even", "visits"}
    is_structured = is_panel or (len(signs) >= _FEWEST_SIGNS and signs not in _INNOCENT)
    is_backed = (is_named and signs - {"even"}) or (is_coded and signs & {"blocks", "alike"})
    if is_structured or is_backed or (is_numbered and _numbers_individuals(name, variable)):
        yield Subjects(at, False, len(counts), False, frozenset(signs))


def _numbers_individuals(name: str, variable: Variable) -> bool:
    """Dog 1 to 6, but not the 0 to 6 dogs of a household, of which few have many."""
    counts = level_counts(variable)
    is_count = variable.levels is None and np.nanmin(variable.values) == 0
    is_even = np.sum(counts > 1) >= FEWEST_SUBJECTS and counts.max() <= 2 * np.median(counts)
    return bool(_INDIVIDUAL_NAME.fullmatch(name) and is_even and not is_count)


def _could_be_names(column: Column, variable: Variable) -> bool:
    """Texts, or whole numbers that are not plainly years or the levels of a quantity."""
    if column.kind != "number":
        return column.kind == "text"
    values = known(variable.values)
    if not len(values) or not (is_whole(values[:100]) and is_whole(values)):
        return False
    if values.min() < 0 or identifiers.are_years(values) or identifiers.names_quantity(column):
        return False
    return bool(np.any(values % 5))


def _is_part_of_date(variable: Variable, dates: Variable) -> bool:
    """Whether the values only repeat the month, day, weekday or hour of a series of dates."""
    micros, values = both_known(dates.values, variable.values)
    times, codes = micros.astype(np.int64).astype("datetime64[us]"), codes_of(values)
    # Within one month, each subject may well have had a day or an hour of its own.
    if not len(times) or np.ptp(times) <= _MONTH:
        return False
    months, days, hours = (times.astype(f"datetime64[{unit}]") for unit in "MDh")
    cycles = ((months, 12), (days - months, 31), (days, 7), (hours, 24))
    for counted, length in cycles:
        part = counted.astype(np.int64) % length
        if len(np.unique(codes * length + part)) == len(np.unique(part)) == codes.max() + 1:
            return True
    return False


def _are_serial_codes(variable: Variable) -> bool:
    """Labels of one pattern with letters and a number, such as P01, unlike "1,3" and "2-4"."""
    labels = (str(label) for label in variable.levels or ())
    patterns = {re.sub(r"\d+", "0", re.sub(r"[^\W\d]+", "a", label)) for label in labels}
    return len(patterns) == 1 and {"a", "0"} <= set(patterns.pop())
