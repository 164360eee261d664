"""Chooses the features, with a reason for each column that is left out."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from permimp.data.dataset.copies import is_copy
from permimp.data.dataset.identifiers import is_identifier
from permimp.data.dataset.records import Variable
from permimp.data.dataset.roles import Roles
from permimp.data.dataset.sums import find_sums
from permimp.data.dataset.variables import is_category, is_constant, known
from permimp.data.records import Column
from permimp.results import Check, CheckCode, Reason

_FLAGGED: dict[Reason, tuple[CheckCode, str]] = {
    "target_copy": ("leakage", "copy_"),
    "identifier": ("identifier", ""),
    "constant": ("constant", ""),
}


@dataclass(frozen=True)
class Choice:
    """Positions in the table's columns."""

    features: tuple[int, ...]
    reasons: dict[int, Reason]
    # Whether or not they are features.
    identifiers: tuple[int, ...]
    checks: tuple[Check, ...]


@np.errstate(over="ignore", invalid="ignore")
def choose_features(
    columns: Sequence[Column], variables: Sequence[Variable], roles: Roles
) -> Choice:
    """`variables` are the columns on the rows that have a target, with numbers as numbers."""
    named = set(roles.named)
    apart = {roles.target, roles.subject, roles.time} - named
    others = [at for at in range(len(columns)) if at not in apart]
    identifiers = [
        at
        for at in others
        if at == roles.subject or is_identifier(columns[at], variables[at], is_first=at == 0)
    ]
    reasons: dict[int, Reason] = {
        at: "excluded" if at in roles.excluded else "not_chosen"
        for at in others
        if at not in named and (at in roles.excluded or not roles.automatic)
    }
    target = None if roles.target is None else variables[roles.target]
    flaws: dict[int, Reason] = {}
    for at in others:
        # The Setup sheet excludes all that it shows as ignored, which must keep its own reason.
        if reasons.get(at) != "not_chosen":
            chosen_as_category = at in roles.categorical
            flaw = _flaw(columns[at], variables[at], target, at in identifiers, chosen_as_category)
            flaws |= {at: flaw} if flaw else {}
    reasons |= {at: flaw for at, flaw in flaws.items() if at not in named}

    def names(positions: Sequence[int]) -> tuple[str, ...]:
        return tuple(columns[at].name for at in positions)

    checks = []
    for reason, (code, kind) in _FLAGGED.items():
        for outcome, is_named in (("left_out", False), ("kept", True)):
            if found := [at for at in flaws if flaws[at] == reason and (at in named) == is_named]:
                checks.append(Check(code, kind + outcome, names(found)))
    if target is not None and target.levels is None:
        parts = [
            at
            for at in others
            if at not in reasons
            and columns[at].kind == "number"
            and flaws.get(at) not in ("target_copy", "constant")
        ]
        for found_sum in find_sums([variables[at].values for at in parts], target.values):
            terms = [parts[index] for index in found_sum]
            if dropped := [at for at in terms if at not in named]:
                reasons |= dict.fromkeys(dropped, "target_sum")
                checks.append(Check("leakage", "sum_left_out", names(dropped)))
            if len(dropped) < len(terms):
                checks.append(Check("leakage", "sum_kept", names(terms)))
    features = [at for at in others if at not in reasons] if roles.automatic else roles.named
    return Choice(tuple(features), reasons, tuple(identifiers), tuple(checks))


def _flaw(
    column: Column, variable: Variable, target: Variable | None, identifies: bool, coded: bool
) -> Reason | None:
    """Why the automatic choice would leave the column out."""
    # Cells that could not be read are not blank, and the user has to hear of them.
    filled = len(known(variable.values)) + len(column.unread)
    if not filled:
        return "mostly_blank"
    if is_constant(variable) and not len(column.unread):
        return "constant" if filled * 2 >= len(variable.values) else "mostly_blank"
    if column.kind == "date":
        return "date"
    if target is not None and is_copy(variable, target):
        return "target_copy"
    if identifies and not coded:
        return "identifier"
    if filled * 2 < len(variable.values):
        return "mostly_blank"
    if column.kind == "text" and not (coded or is_category(variable)):
        return "text"
    return None
