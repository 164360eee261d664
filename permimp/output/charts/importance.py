"""The charts of permutation importance: the hold-out split's bars, the folds' dots, and groups."""

from collections.abc import Sequence

from permimp.charts import Axis, Bars, Chart, Dots, Panel, Reference
from permimp.methods.importance_marks import (
    group_label,
    importance_axis,
    with_intervals,
)
from permimp.results import Group, Importance, Results

MOST_FEATURES = 20
MOST_GROUPS = 5


def importance_charts(results: Results) -> dict[str, Chart]:
    """By name: "bars", "intervals" where there are folds, and one for the user's groups."""
    charts = {"bars": _bars(results)} | ({"intervals": _dots(results)} if results.stability else {})
    if groups := [it for it in _best_first(results.groups) if it.origin == "user"]:
        charts["group_importance"] = _groups(results, groups[:MOST_FEATURES])
    return charts


def leading_groups(results: Results) -> list[Group]:
    """The groups that are listed with the features, best first."""
    return _best_first(results.groups)[:MOST_GROUPS]


def _best_first(groups: Sequence[Group]) -> list[Group]:
    return sorted(groups, key=lambda it: -(it.stability or it).mean)


def _bars(results: Results) -> Chart:
    rows = results.importance[:MOST_FEATURES]
    return _chart(results, _with_sd(rows), [results.display_name(row.feature) for row in rows])


def _dots(results: Results) -> Chart:
    features = results.stability[:MOST_FEATURES]
    clusters = [it for it in _best_first(results.groups) if it.origin != "user"][:MOST_GROUPS]
    rows = [*features, *(group.stability for group in clusters if group.stability)]
    labels = [results.display_name(row.name) for row in features]
    labels += [group_label(results, group) for group in clusters]
    return _chart(results, with_intervals(rows, results.run), labels, len(clusters))


def _groups(results: Results, groups: Sequence[Group]) -> Chart:
    over_folds = [group.stability for group in groups if group.stability]
    marks = with_intervals(over_folds, results.run) if over_folds else _with_sd(groups)
    return _chart(results, marks, [group.name for group in groups])


def _with_sd(rows: Sequence[Importance | Group]) -> Bars:
    return Bars(
        [row.mean for row in rows],
        [row.mean - row.std for row in rows],
        [row.mean + row.std for row in rows],
    )


def _chart(results: Results, marks: Bars | Dots, labels: Sequence[str], groups: int = 0) -> Chart:
    x, y = importance_axis(results), Axis(categories=labels, groups=groups)
    zero = Reference("vertical")
    return Chart([Panel(x, y, (marks, zero) if isinstance(marks, Bars) else (zero, marks))])
