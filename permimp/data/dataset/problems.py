"""Everything that would stop a table from being analysed, and every question about it."""

from collections.abc import Iterator

import numpy as np

from permimp.data.dataset import refusals
from permimp.data.dataset.usage import Usage
from permimp.data.dataset.variables import is_constant
from permimp.messages import Message


def find_problems(usage: Usage) -> list[Message]:
    """The lack of a target is not among them."""
    roles = usage.roles
    problems = list(roles.problems)
    if usage.options.target and roles.target is None:
        return problems
    problems += usage.target_problems
    if roles.target is not None and not problems and is_constant(usage.used[roles.target]):
        problems.append(Message("data.constant_target", {"name": usage.used[roles.target].name}))
    usable, unusable = _usable_columns(usage)
    problems += [*unusable, *_column_problems(usage, usable)]
    if usage.options.missing == "refuse":
        problems += _blank_problems(usage, usable)
    elif not problems and not (usage.rows & usage.answered).any():
        problems.append(Message("data.no_complete_rows"))
    elif not problems and usage.drops_incomplete_rows and not usage.complete.any():
        problems.append(Message("data.no_complete_rows", answers=({"missing": "impute"},)))
    if not usage.choice.features and not roles.problems:
        problems.append(_no_features(usage))
    problems += _group_problems(usage)
    if usage.dependence.question:
        problems.append(usage.dependence.question)
    return list({repr(problem): problem for problem in problems}.values())


def _usable_columns(usage: Usage) -> tuple[list[int], list[Message]]:
    """The used columns that can play their role at all, and why the others cannot."""
    found = {
        at: refusals.feature_problems(usage.table.columns[at], usage.used[at])
        for at in usage.choice.features
    }
    usable = [at for at in sorted(usage.used) if not found.get(at)]
    return usable, [problem for problems in found.values() for problem in problems]


def _column_problems(usage: Usage, usable: list[int]) -> Iterator[Message]:
    table, time = usage.table, usage.roles.time
    for at in usable:
        yield from refusals.cell_problems(table, table.columns[at])
    if subject := usage.subject:
        yield from refusals.subject_problems(subject, by_prefix=usage.subject_prefix)
    if time is not None:
        yield from refusals.time_problems(table.columns[time], usage.used[time])


def _blank_problems(usage: Usage, usable: list[int]) -> list[Message]:
    blanks = [
        (column, np.isnan(usage.whole[at].values))
        for at in usable
        if (column := usage.table.columns[at]).kind != "empty"
    ]
    complete, answered = int(usage.complete.sum()), int(usage.answered.sum())
    return refusals.blank_problems(usage.table, blanks, complete, answered)


def _group_problems(usage: Usage) -> Iterator[Message]:
    for label, members in usage.roles.groups.items():
        if outside := [usage.whole[at].name for at in members if at not in usage.choice.features]:
            yield Message("data.group_members", {"label": label, "names": outside})
        elif not members and not usage.roles.problems:
            yield Message("data.empty_group", {"label": label})


def _no_features(usage: Usage) -> Message:
    reasons = [(usage.whole[at].name, why) for at, why in sorted(usage.choice.reasons.items())]
    left_out = [
        Message("data.left_out", {"name": name, "why": Message(f"data.reason.{why}")})
        for name, why in reasons
    ]
    # Kept, they give a report that says what they are and concludes nothing.
    leaks = tuple(name for name, why in reasons if why == "target_sum")
    facts = {"columns": left_out or [Message("data.only_target")]}
    return Message("data.no_features", facts, answers=({"include": leaks},) if leaks else ())
