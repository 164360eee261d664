"""The axis, the labels and the dots that every chart of importances has."""

from collections.abc import Sequence

from permimp.charts import Axis, Dots
from permimp.inference.support import is_supported
from permimp.messages import Message
from permimp.results import Group, Results, Run, Stability


def importance_title(run: Run, words: str = "output.axis") -> Message:
    return Message(f"{words}.plain", {"loss": Message(f"scorers.{run.scoring}.loss")})


def importance_axis(results: Results, words: str = "output.axis") -> Axis:
    """`words` is the catalogue's table of the title, `plain` and `in_unit`."""
    run = results.run
    title = plain = importance_title(run, words)
    if unit := run.scorer.unit(results.column(run.target).unit):
        title = Message(f"{words}.in_unit", {**plain.facts, "unit": " ".join(unit.split())})
    return Axis(title, plain_title=plain)


def with_intervals(rows: Sequence[Stability], run: Run) -> Dots:
    return Dots(
        [row.mean for row in rows],
        [row.low for row in rows],
        [row.high for row in rows],
        [is_supported(row, run) for row in rows],
    )


def group_label(results: Results, group: Group) -> str:
    if group.origin == "user":
        return group.name
    return f"{group.name}: {' + '.join(results.display_name(it) for it in group.members)}"
