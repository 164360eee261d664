"""Chooses the features, with a reason for each column that is left out."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from permimp.data.dataset.arithmetic import find_ties
from permimp.data.dataset.association import explained_share, is_clear_share
from permimp.data.dataset.copies import is_copy
from permimp.data.dataset.exports import export_columns
from permimp.data.dataset.records import Variable
from permimp.data.dataset.roles import Roles
from permimp.data.dataset.variables import is_category, is_constant, known
from permimp.data.records import Column
from permimp.results import Check, CheckCode, Reason

# Being blank or not gives the target away if it explains this share of it.
BLANKS_GIVE_AWAY = 0.5

# The reasons that also raise a check: its code, and the start of its kind.
_FLAGGED: dict[Reason, tuple[CheckCode, str]] = {
    "target_copy": ("leakage", "copy_"),
    "target_blanks": ("leakage", "blanks_"),
    "identifier": ("identifier", ""),
    "constant": ("constant", ""),
}


@dataclass(frozen=True)
class FeatureChoice:
    """Positions in the table's columns."""

    features: tuple[int, ...]
    reasons: dict[int, Reason]
    checks: tuple[Check, ...]


@np.errstate(over="ignore", invalid="ignore")
def choose_features(
    columns: Sequence[Column],
    variables: Sequence[Variable],
    roles: Roles,
    identifiers: Collection[int],
    *,
    imputing: bool,
) -> FeatureChoice:
    """`variables` are the columns on the rows that have a target, with numbers as numbers."""
    named = set(roles.named)
    apart = {roles.target, roles.subject, roles.time, roles.marker} - named
    others = [at for at in range(len(columns)) if at not in apart]
    reasons: dict[int, Reason] = {
        at: "excluded" if at in roles.excluded else "not_chosen"
        for at in others
        if at not in named and (at in roles.excluded or not roles.automatic)
    }
    if roles.marker is not None and roles.marker not in (roles.subject, roles.time):
        reasons[roles.marker] = "test_marker"
    target = None if roles.target is None else variables[roles.target]
    exported = export_columns(columns, identifiers)

    def flaw(at: int) -> Reason | None:
        identifies = at in identifiers or at == roles.subject
        found = _flaw(columns[at], variables[at], target, identifies, at in roles.categorical)
        if found or at in exported:
            return found or "export"
        # Only an imputed value can stand for "blank"; dropped rows and zeros cannot.
        leaks = imputing and target and blank_share(variables[at], target) >= BLANKS_GIVE_AWAY
        return "target_blanks" if leaks else None

    # The Setup sheet excludes all that it shows as ignored, which must keep its own reason.
    flaws = {at: it for at in others if reasons.get(at) != "not_chosen" and (it := flaw(at))}
    reasons |= {at: it for at, it in flaws.items() if at not in named}
    checks = list(_flaw_checks(columns, flaws, named))
    if roles.target is not None and columns[roles.target].kind == "number":
        numbers = [
            at
            for at in others
            if at not in reasons
            and columns[at].kind == "number"
            and flaws.get(at) not in ("target_copy", "constant")
        ]
        checks += _leave_out_ties(variables, numbers, roles.target, named, reasons)
    features = [at for at in others if at not in reasons] if roles.automatic else roles.named
    return FeatureChoice(tuple(features), reasons, tuple(checks))


def blank_share(feature: Variable, target: Variable) -> float:
    """How much of the target follows from whether the feature is blank; 0 unless that is clear."""
    is_blank = np.isnan(feature.values)
    if not is_blank.any() or is_blank.all():
        return 0.0
    are_labels = target.levels is not None
    share = explained_share(is_blank.astype(np.intp), target.values, are_labels=are_labels)
    return share if is_clear_share(share, len(is_blank), 2) else 0.0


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


def _flaw_checks(
    columns: Sequence[Column], flaws: dict[int, Reason], named: set[int]
) -> Iterator[Check]:
    for reason, (code, kind) in _FLAGGED.items():
        for outcome, is_named in (("left_out", False), ("kept", True)):
            if found := [at for at in flaws if flaws[at] == reason and (at in named) == is_named]:
                yield Check(code, kind + outcome, tuple(columns[at].name for at in found))


def _leave_out_ties(
    variables: Sequence[Variable],
    numbers: list[int],
    target: int,
    named: set[int],
    reasons: dict[int, Reason],
) -> list[Check]:
    """Adds to `reasons` those of the `numbers` that arithmetic ties to the target."""
    checks = []
    values, before = [variables[at].values for at in numbers], sum(at < target for at in numbers)
    for tie in find_ties(values, variables[target].values, before):
        leaking = [numbers[index] for index in tie.leaking]
        kind = "copy" if len(tie.terms) == 1 else "sum"
        if dropped := [at for at in leaking if at not in named]:
            reasons |= dict.fromkeys(dropped, "target_copy" if kind == "copy" else "target_sum")
            names = tuple(variables[at].name for at in dropped)
            checks.append(Check("leakage", f"{kind}_left_out", names))
        if len(dropped) < len(leaking):
            names = tuple(variables[numbers[index]].name for index in tie.terms)
            checks.append(Check("leakage", f"{kind}_kept", names))
    return checks
