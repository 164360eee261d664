"""The two charts of permutation importance: the hold-out split's bars, and the folds' dots."""

from collections.abc import Sequence

from permimp.charts import Axis, Bars, Chart, Dots, Panel, Reference
from permimp.inference.thresholds import ALPHA
from permimp.messages import Message
from permimp.results import Group, Results, Run

MOST_FEATURES = 20
MOST_GROUPS = 5


def importance_charts(results: Results) -> dict[str, Chart]:
    """By name: "bars", and "intervals" where there are folds."""
    return {"bars": _bars(results)} | ({"intervals": _dots(results)} if results.stability else {})


def leading_groups(results: Results) -> list[Group]:
    """The groups that are shown with the features, best first."""
    return sorted(results.groups, key=lambda it: -(it.stability or it).mean)[:MOST_GROUPS]


def importance_title(run: Run) -> Message:
    return Message("output.axis.plain", {"loss": Message(f"scorers.{run.scoring}.loss")})


def importance_axis(results: Results) -> Axis:
    run = results.run
    title = plain = importance_title(run)
    if unit := run.scorer.unit(results.column(run.target).unit):
        title = Message("output.axis.in_unit", {**plain.facts, "unit": " ".join(unit.split())})
    return Axis(title, plain_title=plain)


def _bars(results: Results) -> Chart:
    rows = results.importance[:MOST_FEATURES]
    bars = Bars(
        [row.mean for row in rows],
        [row.mean - row.std for row in rows],
        [row.mean + row.std for row in rows],
    )
    return _chart(results, bars, [_label(results, row.feature) for row in rows])


def _dots(results: Results) -> Chart:
    features, groups = results.stability[:MOST_FEATURES], leading_groups(results)
    rows = [*features, *(group.stability for group in groups if group.stability)]
    labels = [_label(results, row.name) for row in features]
    labels += [_group_label(results, group) for group in groups]
    dots = Dots(
        [row.mean for row in rows],
        [row.low for row in rows],
        [row.high for row in rows],
        [(row.adjusted_p or 0) < ALPHA for row in rows],
    )
    return _chart(results, dots, labels, len(groups))


def _label(results: Results, feature: str) -> str:
    return results.column(feature).display_name or feature


def _group_label(results: Results, group: Group) -> str:
    if group.origin == "user":
        return group.name
    return f"{group.name}: {' + '.join(_label(results, member) for member in group.members)}"


def _chart(results: Results, marks: Bars | Dots, labels: Sequence[str], groups: int = 0) -> Chart:
    x, y = importance_axis(results), Axis(categories=labels, groups=groups)
    zero = Reference("vertical")
    return Chart([Panel(x, y, (marks, zero) if isinstance(marks, Bars) else (zero, marks))])
