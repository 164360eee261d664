"""One figure: the plain importance, with the others beside it."""

from dataclasses import replace

from permimp.charts import Axis, Chart, Panel, Reference
from permimp.messages import Message
from permimp.methods.added.beside import SHEETS, kinds_in, shown
from permimp.methods.importance_marks import (
    group_label,
    importance_axis,
    with_intervals,
)
from permimp.results import Results


def charts(results: Results) -> dict[str, Chart]:
    if not (kinds := kinds_in(results)):
        return {}
    rows, series = shown(results), ["plain", *SHEETS]
    by_kind = {"plain": [row.plain for row in rows]}
    by_kind |= {kind: [row.added[kind] for row in rows] for kind in kinds}
    dots = [
        replace(
            with_intervals(it, results.run),
            series=series.index(kind),
            label=Message(f"added.kind.{kind}"),
        )
        for kind, it in by_kind.items()
    ]
    labels = [
        group_label(results, row.group) if row.group else results.display_name(row.name)
        for row in rows
    ]
    x = importance_axis(results, "added.axis")
    y = Axis(categories=labels, groups=sum(row.group is not None for row in rows))
    return {"added_importance": Chart([Panel(x, y, [Reference("vertical"), *dots])])}
