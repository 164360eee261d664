"""All the figures of a run, by name: permutation importance's own, then each method's."""

from collections.abc import Mapping
from pathlib import Path

from permimp.charts import Chart
from permimp.messages import Message
from permimp.methods import METHODS
from permimp.output import names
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
    """A report shows every figure and has vector copies; without one, the bars' PNG will do."""
    from permimp.output.charts.drawing import draw

    options = results.options
    charts = charts_of(results) if for_report else {"bars": importance_charts(results)["bars"]}
    formats = ("svg", *options.figure_format) if for_report else ()
    return {
        name: draw(chart, options.lang, options.figure_width, formats)
        for name, chart in charts.items()
    }


def save_figures(figures: Figures, folder: Path) -> None:
    """Each in all its formats, among the report's files in `folder`."""
    (folder / names.REPORT_FILES).mkdir(exist_ok=True)
    for name, picture in figures.items():
        for suffix, content in {"png": picture.png, "svg": picture.svg, **picture.others}.items():
            path = folder / names.REPORT_FILES / f"{names.figure_stem(name)}.{suffix}"
            path.write_bytes(content)


def font_notices(figures: Figures) -> tuple[Message, ...]:
    return (Message("output.no_font"),) if any(it.keyed for it in figures.values()) else ()
