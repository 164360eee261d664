"""A Table and Options to a Dataset."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from permimp.data.dataset.cohorts import part_cohorts
from permimp.data.dataset.duplicates import find_duplicates, find_identical_rows
from permimp.data.dataset.identifiers import names_row_number
from permimp.data.dataset.own_test_set import with_test_set
from permimp.data.dataset.problems import find_problems
from permimp.data.dataset.records import Dataset, IdenticalRows, Proposal, Variable
from permimp.data.dataset.summaries import summarise_columns
from permimp.data.dataset.usage import Usage, decide_usage, required_columns
from permimp.data.dataset.variables import is_constant, level_counts, on_rows
from permimp.data.display import for_display
from permimp.data.records import Table
from permimp.messages import InputError, Message
from permimp.options import Options
from permimp.results import Check, gravest_first


def build_dataset(table: Table, options: Options) -> Dataset:
    """Raises InputError with every problem that was found."""
    development, test = part_cohorts(table, options)
    usage = decide_usage(development, options)
    if not options.target:
        names = [column.name for column in development.columns]
        # Which columns are used depends on the target, so their problems can wait.
        raise InputError(Message("data.no_target", {"names": names}), *usage.roles.problems)
    if problems := find_problems(usage):
        raise InputError(*problems)
    return with_test_set(_dataset(usage), usage, test, table) if test else _dataset(usage)


def _dataset(usage: Usage) -> Dataset:
    """`usage` has a target, and no problems."""
    table, options, roles = usage.table, usage.options, usage.roles
    assert roles.target is not None
    assert usage.task is not None
    target = usage.used[roles.target]
    features = tuple(usage.used[at] for at in usage.choice.features)
    return Dataset(
        table=table,
        rows=table.rows[usage.rows],
        task=usage.task,
        target=target,
        features=features,
        subject=usage.subject,
        subject_prefix=usage.subject_prefix,
        time=None if roles.time is None else on_rows(usage.whole[roles.time], usage.rows),
        identical=_identical_rows(usage, features, target),
        groups={
            label: tuple(table.columns[at].name for at in members)
            for label, members in roles.groups.items()
        },
        columns=for_display(summarise_columns(usage), options.levels),
        checks=gravest_first(_checks(usage, features)),
        notes=tuple(_notes(usage)),
    )


def propose(table: Table, options: Options) -> Proposal:
    """What a run would do and what it would refuse. Needs no target, and raises nothing."""
    try:
        development, test = part_cohorts(table, options)
    except InputError as error:
        unparted = propose(table, options.model_copy(update={"test_where": {}}))
        return replace(unparted, problems=(*error.problems, *unparted.problems))
    usage = decide_usage(development, options)
    problems = tuple(find_problems(usage))
    if test and options.target and not problems:
        try:
            with_test_set(_dataset(usage), usage, test, table)
        except InputError as error:
            problems = tuple(error.problems)
    found = usage.dependence.adopted or usage.dependence.suspected
    return Proposal(
        columns=summarise_columns(usage),
        task=usage.task,
        problems=problems,
        notes=tuple(_notes(usage)),
        subject=table.columns[found.at].name if found and not found.by_prefix else None,
    )


def _identical_rows(
    usage: Usage, features: tuple[Variable, ...], target: Variable
) -> IdenticalRows | None:
    named = (at for at in usage.identifiers if not names_row_number(usage.table.columns[at]))
    ids = (on_rows(usage.whole[at], usage.rows) for at in named)
    have_own_ids = any(len(level_counts(it)) == len(target.values) for it in ids)
    is_split_at_random = usage.roles.subject is None and usage.roles.time is None
    may_share_features = is_split_at_random and not usage.options.independent
    find = find_identical_rows if may_share_features else find_duplicates
    return find(features, target, usage.options.seed, have_own_ids=have_own_ids)


def _checks(usage: Usage, features: tuple[Variable, ...]) -> Iterator[Check]:
    yield from (it for it in usage.choice.checks if (it.code, it.kind) != ("constant", "kept"))
    # Dropping rows may leave a feature with a single value.
    if constant := tuple(feature.name for feature in features if is_constant(feature)):
        yield Check("constant", "kept", constant)
    if usage.dependence.check:
        yield usage.dependence.check


def _notes(usage: Usage) -> Iterator[Message]:
    yield from usage.table.notes
    if usage.dependence.adopted and (subject := usage.subject):
        kind = "prefix" if usage.subject_prefix else "column"
        facts = {"name": subject.name, "subjects": len(subject.levels or ())}
        yield Message(f"dataset.note.subjects.{kind}", facts)
    if usage.options.missing == "refuse":
        return
    kept, deciding = usage.answered, required_columns(usage.table, usage.roles)
    if usage.drops_incomplete_rows:
        kept, deciding = usage.complete, list(usage.used)
    if dropped := int(np.sum(~kept)):
        blank = [usage.whole[at].name for at in sorted(deciding) if _blanks(usage.whole[at])]
        yield Message("data.note.dropped", {"count": dropped, "rows": len(kept), "columns": blank})
    if usage.options.missing == "impute":
        features = [usage.used[at] for at in usage.choice.features]
        if counts := {it.name: count for it in features if (count := _blanks(it))}:
            facts = {"count": sum(counts.values()), "columns": list(counts)}
            yield Message("data.note.imputed", facts)


def _blanks(variable: Variable) -> int:
    return int(np.isnan(variable.values).sum())
