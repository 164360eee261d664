"""What is done about rows that are not independent: split accordingly, ask, or say so."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from permimp.data.dataset.grouping import Structure
from permimp.data.dataset.records import Variable
from permimp.data.dataset.roles import Roles
from permimp.data.dataset.subjects import Subjects, find_subjects
from permimp.data.dataset.time_order import find_time_order
from permimp.data.records import Column
from permimp.messages import Message
from permimp.messages.answers import Answer, as_flags
from permimp.options import Options
from permimp.results import Check

_INDEPENDENT: Answer = {"independent": True}


@dataclass(frozen=True)
class RowDependence:
    """At most one finding, so that no two pieces of advice exclude each other."""

    # The subjects to split by, although nobody named them.
    adopted: Subjects | None = None
    # The subjects that the question is about, if it is about subjects.
    suspected: Subjects | None = None
    question: Message | None = None
    # Where the user has chosen a split that does not allow for what was found.
    check: Check | None = None


def find_dependence(
    columns: Sequence[Column],
    variables: Sequence[Variable],
    structure: Structure,
    identifiers: Collection[int],
    roles: Roles,
    options: Options,
) -> RowDependence:
    """Subjects come before time: new subjects are the harder test."""
    if options.subject:
        return RowDependence()
    apart = (roles.target, roles.time)
    if found := find_subjects(columns, variables, structure, naming_rows=identifiers, apart=apart):
        return _about_subjects(found, columns[found.at].name, roles, options)
    if options.time or roles.target is None:
        return RowDependence()
    order = find_time_order(columns, variables, variables[roles.target], apart)
    if order is None:
        return RowDependence()
    name, facts = columns[order.at].name, {"autocorrelation": order.autocorrelation}
    if options.independent:
        return RowDependence(check=Check("time_order", "declared", (name,), facts))
    answers = ({"time": name}, _INDEPENDENT)
    return RowDependence(
        question=Message("dataset.which_order", facts | {"name": name}, None, answers)
    )


def _about_subjects(found: Subjects, name: str, roles: Roles, options: Options) -> RowDependence:
    if options.independent or options.time:
        kind = "declared" if options.independent else "over_time"
        facts = {"subjects": found.count}
        return RowDependence(check=Check("repeated_subjects", kind, (name,), facts))
    if found.is_certain and found.at not in roles.named:
        return RowDependence(adopted=found)
    answer: Answer = {"subject": name} | ({"subject_prefix": True} if found.by_prefix else {})
    signs = [Message(f"dataset.sign.{sign}") for sign in sorted(found.signs)]
    question = Message(
        "dataset.which_subjects",
        {
            "name": name,
            "flags": as_flags(answer),
            "subjects": found.count,
            "signs": signs or [Message("dataset.sign.repeats")],
        },
        answers=(answer, _INDEPENDENT),
    )
    return RowDependence(suspected=found, question=question)
