"""The figure of the curves: a panel for each feature, all on one scale."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, NamedTuple

from permimp.charts import Axis, Band, Chart, Dots, Line, Panel, Rug, Text
from permimp.messages import Message
from permimp.methods.effects.records import Effect, by_curve, is_category, quantity_of
from permimp.results import ColumnSummary, Label, Results

Curves = Mapping[Label | None, Sequence[Effect]]

# What one page can show. The sheet has the rest.
_MOST_PANELS = 12
_MOST_CLASSES = 5
_MOST_LEVELS = 10
# More levels than this stand one above another, where their labels have room.
_LEVELS_ABREAST = 3
_FEW_POINTS = 7


def charts(results: Results) -> dict[str, Chart]:
    if not (curves := shown(results)):
        return {}
    rows = [row for by_class in curves.values() for it in by_class.values() for row in it]
    heights = [it for row in rows for it in (row.test, row.cv_low, row.cv_high) if it is not None]
    scale = _scale(results, rows[0].label, (min(heights), max(heights)))
    panels = [_panel(results, feature, it, scale) for feature, it in curves.items()]
    return {"effects": Chart(panels, columns=2 if len(panels) == 4 else min(3, len(panels)))}


def shown(results: Results) -> dict[str, Curves]:
    """The leading features, the classes that move most, and the highest and lowest levels."""
    curves = dict(islice(by_curve(results.further.get("Effects", ())).items(), _MOST_PANELS))
    moves: dict[Any, float] = {}
    for by_class in curves.values():
        for label, rows in by_class.items():
            heights = [_height(row) for row in rows]
            moves[label] = max(moves.get(label, 0), max(heights) - min(heights))
    labels = sorted(moves, key=lambda label: -moves[label])[:_MOST_CLASSES]
    labels = results.column(results.run.target).in_order(labels) if len(labels) > 1 else labels

    def part(feature: str, by_class: Curves) -> Curves:
        if not is_category(results, feature):
            return {label: by_class[label] for label in labels}
        values, half = (
            [it.value for it in sorted(by_class[labels[0]], key=_height)],
            _MOST_LEVELS // 2,
        )
        kept = results.column(feature).in_order({*values[:half], *values[-half:]})
        rows = {(it.label, it.value): it for curve in by_class.values() for it in curve}
        return {label: [rows[label, value] for value in kept] for label in labels}

    return {feature: part(feature, by_class) for feature, by_class in curves.items()}


def _height(row: Effect) -> float:
    return row.test if row.cv_mean is None else row.cv_mean


def _scale(results: Results, label: Label | None, limits: tuple[float, float]) -> Axis:
    quantity, target = quantity_of(results), results.column(results.run.target)
    title = plain = Message(f"effects.axis.{quantity}")
    if label is None and target.unit:
        title = Message("effects.axis.in_unit", {"unit": target.unit})
    elif label is not None and len(target.levels) == 2:
        title = Message(f"effects.axis.{quantity}_of", {"label": target.level_name(label)})
    return Axis(title, limits=limits, plain_title=plain)


def _panel(results: Results, feature: str, curves: Curves, scale: Axis) -> Panel:
    column, values = results.column(feature), [row.value for row in next(iter(curves.values()))]
    name = column.heading(results.options.lang)
    series = list(enumerate(_series(results.column(results.run.target), curves)))
    if is_category(results, feature):
        levels = Axis(name, categories=[column.level_name(it) for it in values])
        dots = [Dots(it.heights, it.low, it.high, series=n, label=it.label) for n, it in series]
        axes = (levels, scale) if len(values) <= _LEVELS_ABREAST else (scale, levels)
        return Panel(*axes, dots)
    x, few = [float(it) for it in values], len(values) <= _FEW_POINTS
    bands = [Band(x, it.low, it.high, series=n) for n, it in series if it.low]
    lines = [Line(x, it.heights, markers=few, series=n, label=it.label) for n, it in series]
    return Panel(Axis(name), scale, [*bands, *lines, Rug(x)])


class _Series(NamedTuple):
    label: Text | None
    heights: Sequence[float]
    low: Sequence[float | None] = ()
    high: Sequence[float | None] = ()


def _series(target: ColumnSummary, curves: Curves) -> Iterator[_Series]:
    """One for each of several classes, or else one for the folds and one for the test set."""
    for label, rows in curves.items():
        heights = [_height(row) for row in rows]
        name = target.level_name(label) if label is not None and len(curves) > 1 else None
        if rows[0].cv_mean is None:
            yield _Series(name, heights)
            continue
        low, high = [row.cv_low for row in rows], [row.cv_high for row in rows]
        yield _Series(name or Message("effects.legend.folds"), heights, low, high)
        if len(curves) == 1:
            yield _Series(Message("effects.legend.test"), [row.test for row in rows])
