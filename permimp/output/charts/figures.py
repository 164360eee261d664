"""All the figures of a run, by name: permutation importance's own, then each method's."""

from collections.abc import Mapping

from permimp.charts import Chart
from permimp.messages import Message
from permimp.methods import METHODS
from permimp.output.charts.importance import importance_charts
from permimp.output.charts.picture import Picture
from permimp.results import Results

Figures = Mapping[str, Picture]


def charts_of(results: Results) -> dict[str, Chart]:
    charts = importance_charts(results)
    for method in METHODS.values():
        charts |= method.charts(results)
    return charts


def draw_figures(results: Results, *, for_report: bool = True) -> Figures:
    """A report shows every figure and has vector copies; a workbook needs only its own PNGs."""
    from permimp.output.charts.drawing import draw

    charts = charts_of(results) if for_report else importance_charts(results)
    lang = results.options.lang
    return {name: draw(chart, lang, vector=for_report) for name, chart in charts.items()}


def font_notices(figures: Figures) -> tuple[Message, ...]:
    return (Message("output.no_font"),) if any(it.keyed for it in figures.values()) else ()
