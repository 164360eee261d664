"""A Table and Options to a Dataset."""

import numpy as np
from numpy.typing import NDArray

from permimp.data.dataset import refusals
from permimp.data.dataset.choice import choose_features
from permimp.data.dataset.records import Dataset, Proposal, Variable
from permimp.data.dataset.roles import find_roles
from permimp.data.dataset.split_checks import repeated_subjects, time_order
from permimp.data.dataset.summaries import column_type, with_statistics
from permimp.data.dataset.variables import as_category, encode, is_constant, on_rows, prefixes
from permimp.data.records import Table
from permimp.messages import InputError, Message
from permimp.options import Options, Task
from permimp.results import Check, ColumnSummary, Role, gravest_first


def build_dataset(table: Table, options: Options) -> Dataset:
    """Raises InputError with every problem that was found."""
    draft = _Draft(table, options)
    roles, problems = draft.roles, draft.problems()
    if not options.target:
        names = [column.name for column in table.columns]
        # Which columns are used depends on the target, so their problems can wait.
        raise InputError(Message("data.no_target", {"names": names}), *roles.problems)
    if problems or roles.target is None or draft.task is None:
        raise InputError(*problems)
    return Dataset(
        table=table,
        rows=table.rows[draft.rows],
        task=draft.task,
        target=draft.used[roles.target],
        features=tuple(draft.used[at] for at in draft.choice.features),
        subject=draft.subject,
        time=None if roles.time is None else on_rows(draft.whole[roles.time], draft.rows),
        groups={
            label: tuple(table.columns[at].name for at in members)
            for label, members in roles.groups.items()
        },
        columns=draft.summaries(),
        checks=draft.checks(roles.target),
        notes=draft.notes(),
    )


def propose(table: Table, options: Options) -> Proposal:
    """What a run would do and what it would refuse. Needs no target, and raises nothing."""
    draft = _Draft(table, options)
    return Proposal(draft.summaries(), draft.task, tuple(draft.problems()), draft.notes())


class _Draft:
    """Every decision about rows and columns, made as far as the table allows."""

    def __init__(self, table: Table, options: Options) -> None:
        self.table, self.options = table, options
        self.roles = roles = find_roles(table, options)
        self.whole = [encode(column) for column in table.columns]
        given = [at for at in (roles.target, roles.subject, roles.time) if at is not None]
        # An empty one is refused by name; it must not empty all other columns too.
        self.required = [at for at in given if table.columns[at].kind != "empty"]
        self.answered = self._complete(self.required)
        answered = self.answered if self.answered.any() else ~self.answered
        candidates = [on_rows(variable, answered) for variable in self.whole]
        self.choice = choose_features(table.columns, candidates, roles)
        self.complete = self.answered & self._complete(list(self.choice.features))
        self.rows = self.complete if options.missing == "drop" and self.complete.any() else answered

        self.task: Task | None = options.task
        self.target_problems: list[Message] = []
        coded = set(roles.categorical) - {roles.target}
        if (at := roles.target) is not None:
            self.task, self.target_problems = refusals.decide_task(
                table.columns[at], candidates[at], options, coded=at in roles.categorical
            )
            coded |= {at} if self.task == "classification" else set()
        self.used: dict[int, Variable] = {}
        for at in (*given, *self.choice.features):
            variable = (
                candidates[at] if self.rows is answered else on_rows(self.whole[at], self.rows)
            )
            self.used[at] = as_category(variable) if at in coded else variable
        self.subject: Variable | None = None
        if roles.subject is not None:
            subject = as_category(self.used[roles.subject])
            self.subject = prefixes(subject) if options.subject_prefix else subject
        self.candidates = candidates

    def problems(self) -> list[Message]:
        table, roles, features = self.table, self.roles, self.choice.features
        problems = list(roles.problems)
        if self.options.target and roles.target is None:
            return problems
        problems += self.target_problems
        if roles.target is not None and not problems and is_constant(self.used[roles.target]):
            problems.append(Message("data.constant_target", {"name": self.used[roles.target].name}))
        unusable = set()
        for at in features:
            if found := refusals.feature_problems(table.columns[at], self.used[at]):
                problems += found
                unusable.add(at)
        usable = [at for at in sorted(self.used) if at not in unusable]
        for at in usable:
            problems += refusals.cell_problems(table, table.columns[at])
        if self.subject:
            problems += refusals.subject_problems(
                self.subject, by_prefix=self.options.subject_prefix
            )
        if roles.time is not None:
            problems += refusals.time_problems(table.columns[roles.time], self.used[roles.time])
        if self.options.missing == "refuse":
            filled = [at for at in usable if table.columns[at].kind != "empty"]
            blanks = [(table.columns[at], np.isnan(self.whole[at].values)) for at in filled]
            problems += refusals.blank_problems(table, blanks, int(self.complete.sum()))
        elif not problems and not self._kept().any():
            problems.append(Message("data.no_complete_rows"))
        if not features and not roles.problems:
            problems.append(Message("data.no_features", {"columns": self._left_out()}))
        for label, members in roles.groups.items():
            if outside := [table.columns[at].name for at in members if at not in features]:
                problems.append(Message("data.group_members", {"label": label, "names": outside}))
            elif not members and not roles.problems:
                problems.append(Message("data.empty_group", {"label": label}))
        return list({repr(problem): problem for problem in problems}.values())

    def summaries(self) -> tuple[ColumnSummary, ...]:
        roles = self.roles
        parts: dict[int | None, Role] = {roles.subject: "subject", roles.time: "time"}
        parts.update(dict.fromkeys(self.choice.features, "feature"))
        parts[roles.target] = "target"
        summaries = []
        for at, column in enumerate(self.table.columns):
            role = parts.get(at, "ignore")
            variable = self.used.get(at, self.candidates[at])
            variable = self.subject if role == "subject" and self.subject else variable
            blanks = int(np.isnan(self.whole[at].values).sum())
            summary = ColumnSummary(
                name=column.name,
                display_name=roles.labels.get(at) or column.name,
                unit=roles.units.get(at, column.unit),
                type=column_type(column, variable, role, coded=at in roles.categorical),
                role=role,
                reason=self.choice.reasons.get(at),
                # A stored table no longer tells unread cells from blank ones.
                blanks=blanks if role == "ignore" else blanks - len(column.unread),
            )
            summaries.append(summary if role == "ignore" else with_statistics(summary, variable))
        return tuple(summaries)

    def checks(self, target: int) -> tuple[Check, ...]:
        checks = [c for c in self.choice.checks if (c.code, c.kind) != ("constant", "kept")]
        # Dropping rows may leave a feature with a single value.
        features = (self.used[at] for at in self.choice.features)
        if constant := tuple(feature.name for feature in features if is_constant(feature)):
            checks.append(Check("constant", "kept", constant))
        # Both advise a flag that excludes the other's.
        if self.roles.subject is None and self.roles.time is None:
            dates = [at for at, column in enumerate(self.table.columns) if column.kind == "date"]
            checks += repeated_subjects(self._on_used_rows(self.choice.identifiers))
            checks += time_order(self._on_used_rows(tuple(dates)), self.used[target])
        return gravest_first(checks)

    def notes(self) -> tuple[Message, ...]:
        notes, total = list(self.table.notes), len(self.table.rows)
        if self.options.missing != "refuse" and (dropped := total - int(self._kept().sum())):
            blank = [v.name for at, v in enumerate(self.whole) if self._drops_rows(at)]
            facts = {"count": dropped, "rows": total, "columns": blank}
            notes.append(Message("data.note.dropped", facts))
        if self.options.missing == "impute":
            features = [self.used[at] for at in self.choice.features]
            counts = {it.name: n for it in features if (n := int(np.isnan(it.values).sum()))}
            if counts:
                facts = {"count": sum(counts.values()), "columns": list(counts)}
                notes.append(Message("data.note.imputed", facts))
        return tuple(notes)

    def _complete(self, columns: list[int]) -> NDArray[np.bool_]:
        complete = np.ones(len(self.table.rows), dtype=bool)
        for at in columns:
            complete &= ~np.isnan(self.whole[at].values)
        return complete

    def _kept(self) -> NDArray[np.bool_]:
        return self.complete if self.options.missing == "drop" else self.answered

    def _drops_rows(self, at: int) -> bool:
        matters = at in (self.used if self.options.missing == "drop" else self.required)
        return matters and bool(np.isnan(self.whole[at].values).any())

    def _on_used_rows(self, columns: tuple[int, ...]) -> list[Variable]:
        return [on_rows(self.whole[at], self.rows) for at in columns]

    def _left_out(self) -> list[Message]:
        return [
            Message(
                "data.left_out",
                {"name": self.whole[at].name, "why": Message(f"data.reason.{reason}")},
            )
            for at, reason in sorted(self.choice.reasons.items())
        ] or [Message("data.only_target")]
