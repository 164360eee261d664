"""The columns that the options name."""

from dataclasses import dataclass

from permimp.data.names import Header
from permimp.data.records import Table
from permimp.messages import Message
from permimp.messages.answers import flag
from permimp.options import Options


@dataclass(frozen=True)
class Roles:
    """Positions in the table's columns."""

    target: int | None
    subject: int | None
    time: int | None
    # The column that marks the user's own test rows.
    marker: int | None
    # Whether the features are left to the automatic choice.
    automatic: bool
    # Named in `features`, then in `include`.
    named: tuple[int, ...]
    excluded: frozenset[int]
    categorical: frozenset[int]
    groups: dict[str, list[int]]
    labels: dict[int, str]
    units: dict[int, str]
    problems: tuple[Message, ...]


def find_roles(table: Table, options: Options) -> Roles:
    header = Header([column.name for column in table.columns])
    target, subject, time = (
        header.one(getattr(options, name), flag(name)) for name in ("target", "subject", "time")
    )
    features, include, exclude, categorical = (
        header.many(getattr(options, name), flag(name))
        for name in ("features", "include", "exclude", "categorical")
    )
    groups = {label: header.many(items, "--group") for label, items in options.group.items()}
    labels, units = header.texts(options.label, "--label"), header.texts(options.unit, "--unit")
    marker = next(iter(header.texts(options.test_where, "--test-where")), None)
    problems = list(header.problems)
    named = dict.fromkeys(features + include)
    if target in named:
        problems.append(Message("data.target_is_feature", {"name": header.names[target]}))
        del named[target]
    if target is not None and target in (subject, time):
        facts = {
            "name": header.names[target],
            "flag": flag("time" if target == time else "subject"),
        }
        problems.append(Message("data.target_splits", facts))
    if marker is not None and marker in (target, *named):
        problems.append(Message("cohorts.marker_is_used", {"name": header.names[marker]}))
    if both := [header.names[at] for at in exclude if at in named]:
        problems.append(Message("data.named_and_excluded", {"names": both}))
    return Roles(
        target=target,
        subject=subject,
        time=time,
        marker=marker,
        automatic=not any(item.strip() for item in options.features),
        named=tuple(named),
        excluded=frozenset(exclude),
        categorical=frozenset(categorical),
        groups=groups,
        labels=labels,
        units=units,
        problems=tuple(problems),
    )
