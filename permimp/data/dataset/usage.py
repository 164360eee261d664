"""Every decision about a table's rows and columns, made as far as the table allows."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from permimp.data.dataset.choice import FeatureChoice, choose_features
from permimp.data.dataset.grouping import Structure
from permimp.data.dataset.identifiers import is_identifier
from permimp.data.dataset.independence import RowDependence, find_dependence
from permimp.data.dataset.records import Variable
from permimp.data.dataset.roles import Roles, find_roles
from permimp.data.dataset.task import decide_task
from permimp.data.dataset.variables import as_category, encode, on_rows, prefixes
from permimp.data.records import Table
from permimp.messages import Message
from permimp.options import Options
from permimp.task import Task

RowMask = NDArray[np.bool_]


@dataclass(frozen=True)
class Usage:
    """Columns are given by their positions in the table."""

    table: Table
    options: Options
    # With the subject column, where that was found without being named.
    roles: Roles
    identifiers: tuple[int, ...]
    dependence: RowDependence
    choice: FeatureChoice
    task: Task | None
    target_problems: tuple[Message, ...]
    # Each column on all rows.
    whole: tuple[Variable, ...]
    # The rows that have a target, subject and time, and those that also have every feature.
    answered: RowMask
    complete: RowMask
    # The rows to analyse; where none would be left, some that can still be described.
    rows: RowMask
    # The target, subject, time and features, on those rows.
    used: dict[int, Variable]

    @property
    def drops_incomplete_rows(self) -> bool:
        return _drops_incomplete_rows(self.options)

    @property
    def subject_prefix(self) -> bool:
        adopted = self.dependence.adopted
        return adopted.by_prefix if adopted else self.options.subject_prefix

    @property
    def subject(self) -> Variable | None:
        if self.roles.subject is None:
            return None
        subject = as_category(self.used[self.roles.subject])
        return prefixes(subject) if self.subject_prefix else subject


def decide_usage(table: Table, options: Options) -> Usage:
    """Raises nothing: what is wrong is for `problems.find_problems` to say."""
    columns, roles = table.columns, find_roles(table, options)
    whole = tuple(encode(column) for column in columns)

    variables = _on_answered_rows(table, whole, roles)
    structure = Structure(variables, None if roles.target is None else variables[roles.target])
    identifiers = tuple(
        at
        for at, column in enumerate(columns)
        if at != roles.target and is_identifier(column, variables[at], structure, is_first=at == 0)
    )
    dependence = find_dependence(columns, variables, structure, identifiers, roles, options)
    if dependence.adopted:
        roles = replace(roles, subject=dependence.adopted.at)
        variables = _on_answered_rows(table, whole, roles)

    imputing = options.missing == "impute"
    choice = choose_features(columns, variables, roles, identifiers, imputing=imputing)
    task, target_problems = options.task, list[Message]()
    if (at := roles.target) is not None:
        features = [variables[feature] for feature in choice.features]
        coded = at in roles.categorical
        task, target_problems = decide_task(
            columns[at], variables[at], features, options, coded=coded
        )

    answered = _filled_in(whole, required_columns(table, roles))
    complete = answered & _filled_in(whole, choice.features)
    rows = complete if _drops_incomplete_rows(options) and complete.any() else _or_all(answered)
    categories: set[int | None] = {at for at in roles.categorical if at != roles.target}
    categories |= {roles.target} if task == "classification" else set()
    used = {}
    for at in (roles.target, roles.subject, roles.time, *choice.features):
        if at is not None:
            variable = on_rows(whole[at], rows)
            used[at] = as_category(variable) if at in categories else variable
    return Usage(
        table=table,
        options=options,
        roles=roles,
        identifiers=identifiers,
        dependence=dependence,
        choice=choice,
        task=task,
        target_problems=tuple(target_problems),
        whole=whole,
        answered=answered,
        complete=complete,
        rows=rows,
        used=used,
    )


def required_columns(table: Table, roles: Roles) -> list[int]:
    """Those without which a row is of no use. An empty one is refused by name instead."""
    given = (roles.target, roles.subject, roles.time)
    return [at for at in given if at is not None and table.columns[at].kind != "empty"]


def _drops_incomplete_rows(options: Options) -> bool:
    # Under "zero", what is still blank is an error or a code for "no answer".
    return options.missing in ("drop", "zero")


def _on_answered_rows(table: Table, whole: Sequence[Variable], roles: Roles) -> list[Variable]:
    rows = _or_all(_filled_in(whole, required_columns(table, roles)))
    return [on_rows(variable, rows) for variable in whole]


def _filled_in(whole: Sequence[Variable], columns: Iterable[int]) -> RowMask:
    filled = np.ones(len(whole[0].values), dtype=bool)
    for at in columns:
        filled &= ~np.isnan(whole[at].values)
    return filled


def _or_all(rows: RowMask) -> RowMask:
    return rows if rows.any() else ~rows
