"""Adds the user's own test rows to a Dataset whose every choice was made without them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from permimp.data.dataset import refusals
from permimp.data.dataset.overlap import overlap_problems
from permimp.data.dataset.records import Dataset, IdenticalRows, Variable
from permimp.data.dataset.summaries import with_statistics
from permimp.data.dataset.usage import RowMask, Usage, required_columns
from permimp.data.dataset.variables import as_category, encode, level_counts, on_rows, prefixes
from permimp.data.records import Table
from permimp.data.table.appending import in_test_set
from permimp.messages import InputError, Message
from permimp.results import ColumnSummary

# A category with more new labels than this is coded differently, or is what parts the cohorts.
_MOST_UNSEEN = 0.5


def with_test_set(development: Dataset, usage: Usage, test: Table, whole: Table) -> Dataset:
    """`usage` is the development rows'. Raises InputError with all that is wrong with `test`."""
    on_all = [encode(column) for column in test.columns]
    rows, problems = _usable_rows(usage, test, on_all)
    file = whole.appended.file if whole.appended else ""
    if problems:
        raise InputError(*(in_test_set(problem, file) for problem in problems))

    there = {at: on_rows(on_all[at], rows) for at in usage.used}
    used = {at: _followed_by(usage.used[at], there[at]) for at in usage.used}
    roles, subject, time = usage.roles, None, None
    assert roles.target is not None
    if development.subject and roles.subject is not None:
        subject = as_category(there[roles.subject])
        subject = prefixes(subject) if usage.subject_prefix else subject
    if development.time and roles.time is not None:
        time = _followed_by(development.time, there[roles.time])
    size = len(development.rows)
    joined = replace(
        development,
        table=whole,
        rows=np.concatenate([development.rows, test.rows[rows]]),
        target=used[roles.target],
        features=tuple(used[at] for at in usage.choice.features),
        subject=development.subject and subject and _followed_by(development.subject, subject),
        time=time,
        identical=_each_on_its_own(development.identical, size, int(rows.sum())),
        without_test_set=development,
    )
    unseen = list(_unseen_levels(joined))
    problems = [*_class_problems(joined), *(it for it in unseen if it.answers)]
    if problems := problems or list(overlap_problems(joined, usage, test, rows)):
        raise InputError(*problems)
    notes = [*development.notes, *unseen, *_blank_notes(joined, rows)]
    return replace(joined, columns=tuple(_summaries(joined, used, on_all)), notes=tuple(notes))


def _usable_rows(
    usage: Usage, test: Table, variables: Sequence[Variable]
) -> tuple[RowMask, list[Message]]:
    """The rows that --missing keeps, by the rules of the development rows."""
    blank = {at: np.isnan(variables[at].values) for at in sorted(usage.used)}
    answered = ~np.any([blank[at] for at in required_columns(usage.table, usage.roles)], axis=0)
    complete = ~np.any(list(blank.values()), axis=0)
    problems = [it for at in blank for it in refusals.cell_problems(test, test.columns[at])]
    empty = [test.columns[at].name for at in blank if blank[at].all()]
    problems += [Message("data.empty_column", {"name": name}) for name in empty]
    if usage.options.missing == "refuse" and not empty:
        blanks = [(test.columns[at], blank[at]) for at in blank]
        problems += refusals.blank_problems(test, blanks, int(complete.sum()), int(answered.sum()))
    rows = complete if usage.drops_incomplete_rows else answered
    if not problems and rows.sum() < 2:
        problems.append(Message("cohorts.few_rows", {"rows": int(rows.sum())}))
    return rows, problems


def _followed_by(first: Variable, second: Variable) -> Variable:
    """New levels come last, so that the codes of the first rows stay as they are."""
    if first.levels is None:
        return Variable(first.name, np.concatenate([first.values, second.values]))
    second = as_category(second)
    levels = tuple(dict.fromkeys([*first.levels, *(second.levels or ())]))
    position = {label: code for code, label in enumerate(levels)}
    lookup = np.array([*(position[label] for label in second.levels or ()), np.nan])
    codes = lookup[np.nan_to_num(second.values, nan=-1).astype(np.intp)]
    return Variable(first.name, np.concatenate([first.values, codes]), levels)


def _each_on_its_own(
    identical: IdenticalRows | None, size: int, added: int
) -> IdenticalRows | None:
    own = np.arange(size, size + added)
    return identical and replace(identical, first=np.concatenate([identical.first, own]))


def _class_problems(dataset: Dataset) -> Iterator[Message]:
    target, known = dataset.target, dataset.development.target
    tested = target.values[len(known.values) :]
    if not (known.levels and target.levels):
        if not np.ptp(tested):
            yield Message("cohorts.constant_target", {"name": target.name})
        return
    facts = {"name": target.name, "known": known.levels}
    counts = level_counts(replace(target, values=tested))
    if unknown := target.levels[len(known.levels) :]:
        yield Message("cohorts.unknown_class", facts | {"labels": unknown})
    elif lacking := [label for label, n in zip(target.levels, counts, strict=True) if not n]:
        yield Message("cohorts.lacking_class", facts | {"labels": lacking})


def _unseen_levels(dataset: Dataset) -> Iterator[Message]:
    """A note for each category with new labels, or a question where most rows have one."""
    for feature, known in zip(dataset.features, dataset.development.features, strict=True):
        seen = known.levels or ()
        if labels := (feature.levels or ())[len(seen) :]:
            is_new = feature.values[len(known.values) :] >= len(seen)
            facts = {"name": feature.name, "labels": labels, "count": int(is_new.sum())}
            if is_new.mean() > _MOST_UNSEEN:
                answers = ({"exclude": (feature.name,)},)
                yield Message("cohorts.other_labels", facts | {"known": seen}, answers=answers)
            else:
                yield Message("cohorts.note.new_labels", facts)


def _blank_notes(dataset: Dataset, kept: RowMask) -> Iterator[Message]:
    if dropped := int(np.sum(~kept)):
        yield Message("cohorts.note.dropped", {"count": dropped, "rows": len(kept)})
    size = len(dataset.development.rows)
    if imputed := sum(int(np.isnan(it.values[size:]).sum()) for it in dataset.features):
        yield Message("cohorts.note.imputed", {"count": imputed})


def _summaries(
    dataset: Dataset, used: dict[int, Variable], tested: Sequence[Variable]
) -> Iterator[ColumnSummary]:
    """The Columns sheet describes both cohorts together."""
    for at, summary in enumerate(dataset.columns):
        summary = replace(summary, blanks=summary.blanks + int(np.isnan(tested[at].values).sum()))
        variable = dataset.subject if summary.role == "subject" else used.get(at)
        yield with_statistics(summary, variable) if variable else summary
