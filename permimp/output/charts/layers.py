"""Draws each kind of layer inside a panel's plot."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.colors import LinearSegmentedColormap
from numpy.typing import NDArray

from permimp.charts import Band, Bars, Dots, Heatmap, Layer, Line, Panel, Reference, Rug, Scatter
from permimp.output.charts import style
from permimp.output.charts.fonts import Fonts
from permimp.output.charts.page import Box, Page
from permimp.output.charts.scales import AxisSpan, floats

# The share of a category's room that its bars or dots take together.
_FILL = 0.66
_DOT, _RUG = 5.5, 0.05
# Beyond this, a vector file holds the points as a picture.
_MOST_VECTOR_POINTS = 2000
# Few enough shades to leave room in a PNG's palette, and an odd number so that zero is white.
_HEAT = LinearSegmentedColormap.from_list("heat", style.HEAT, N=129)


@dataclass(frozen=True)
class Plot:
    """A panel at its place on the page."""

    page: Page
    panel: Panel
    box: Box
    x_span: AxisSpan
    y_span: AxisSpan
    fonts: Fonts

    def x(self, values: Any) -> NDArray[np.float64]:
        return self.box.left + self.box.width * self.x_span.share(values)

    def y(self, values: Any) -> NDArray[np.float64]:
        return self.box.bottom - self.box.height * self.y_span.share(values)

    def at(self, places: Any, values: Any) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """The x and y of values at places among the categories, whichever axis has those."""
        if self.panel.y.categories:
            return self.x(values), self.y(places)
        return self.x(places), self.y(values)


def draw_layer(plot: Plot, layer: Layer) -> None:
    match layer:
        case Bars():
            _bars(plot, layer)
        case Dots():
            _dots(plot, layer)
        case Line():
            _line(plot, layer)
        case Band():
            _band(plot, layer)
        case Scatter():
            _scatter(plot, layer)
        case Rug():
            # Strokes that the eye cannot tell apart are drawn once.
            x = np.unique(plot.x(layer.x).round(3))
            plot.page.strokes(x, plot.box.bottom, x, plot.box.bottom - _RUG, linewidth=0.4)
        case Reference():
            _reference(plot, layer)
        case Heatmap():
            _heatmap(plot, layer)


def draw_values(plot: Plot, layer: Bars | Dots, labels: Sequence[str]) -> None:
    """Each number stands to the right of all that its row shows, and of zero."""
    places, _ = _places(plot, layer)
    ends = np.fmax(floats(layer.values), floats(layer.high if len(layer.high) else layer.values))
    clear = np.fmax(plot.x(ends), plot.x(layer.values) + _DOT / 144)
    if plot.x_span.start <= 0 <= plot.x_span.end:
        clear = np.fmax(clear, plot.x(0))
    lefts = np.fmin(clear, plot.box.right) + style.PAD
    for x, y, label in zip(lefts, plot.y(places), labels, strict=True):
        plot.page.text(x, y, label, style.VALUE_FONT, ha="left", va="center_baseline")


def heat_colours(values: Any, limits: tuple[float, float]) -> NDArray[np.float64]:
    """Red, green, blue and opacity along a new last axis. A gap is transparent."""
    low, high = limits
    if low < 0 < high:
        signed = floats(values) / max(-low, high)
    else:
        signed = (floats(values) - low) / (high - low or 1)
    return np.asarray(_HEAT((signed + 1) / 2))


def _places(plot: Plot, layer: Bars | Dots) -> tuple[NDArray[np.float64], float]:
    """Where this layer stands among its kind in each category, and the room that it has."""
    alike = [id(other) for other in plot.panel.layers if type(other) is type(layer)]
    room = _FILL / len(alike)
    shift = (alike.index(id(layer)) - (len(alike) - 1) / 2) * room
    return floats(range(len(layer.values))) + shift, room


def _whiskers(plot: Plot, layer: Bars | Dots, places: NDArray[np.float64]) -> None:
    if len(layer.low):
        cap = "|" if plot.panel.y.categories else "_"
        plot.page.strokes(*plot.at(places, layer.low), *plot.at(places, layer.high))
        plot.page.markers(*plot.at([*places, *places], [*layer.low, *layer.high]), cap, 4)


def _bars(plot: Plot, bars: Bars) -> None:
    ink, (places, room) = style.ink(bars.series), _places(plot, bars)
    foot, tip = plot.at(places - room / 2, 0), plot.at(places + room / 2, bars.values)
    plot.page.rectangles(*foot, *tip, facecolors=ink.colour, hatch=ink.hatch, edgecolors="white")
    _whiskers(plot, bars, places)


def _dots(plot: Plot, dots: Dots) -> None:
    ink, (places, _) = style.ink(dots.series), _places(plot, dots)
    _whiskers(plot, dots, places)
    x, y = plot.at(places, dots.values)
    is_filled = np.array(dots.filled if len(dots.filled) else [True] * len(places), dtype=bool)
    is_group = np.arange(len(places)) >= len(places) - plot.panel.y.groups - plot.panel.x.groups
    # Among several series, the marker has to tell the series.
    is_alone = sum(isinstance(layer, Dots) for layer in plot.panel.layers) == 1
    group_marker = style.GROUP_MARKER if is_alone else ink.marker
    for marker, of_kind in ((ink.marker, ~is_group), (group_marker, is_group)):
        for face, of_face in ((ink.colour, is_filled), ("white", ~is_filled)):
            if (chosen := of_kind & of_face).any():
                plot.page.markers(x[chosen], y[chosen], marker, _DOT, markerfacecolor=face)


def _line(plot: Plot, line: Line) -> None:
    ink = style.ink(line.series)
    plot.page.line(
        plot.x(line.x),
        plot.y(line.y),
        color=ink.colour,
        linewidth=1.3,
        linestyle=(0, ink.dashes) if ink.dashes else "-",
        drawstyle="steps-post" if line.steps else "default",
        marker=ink.marker if line.markers else "",
        markersize=3.5,
    )


def _band(plot: Plot, band: Band) -> None:
    points = np.array([plot.x(band.x), plot.y(band.low), plot.y(band.high)])
    is_gap = np.isnan(points).any(axis=0)
    for stretch in np.split(points, np.flatnonzero(is_gap), axis=1):
        x, low, high = stretch[:, ~np.isnan(stretch).any(axis=0)]
        if len(x):
            outline = [np.r_[x, x[::-1]]], [np.r_[low, high[::-1]]]
            plot.page.polygons(*outline, facecolors=style.ink(band.series).colour, alpha=0.22)


def _scatter(plot: Plot, points: Scatter) -> None:
    ink, crowding = style.ink(points.series), np.log10(len(points.x) or 1)
    plot.page.markers(
        plot.x(points.x),
        plot.y(points.y),
        ink.marker,
        float(np.interp(crowding, (1.5, 4.5), (4, 1.3))),
        markerfacecolor=ink.colour,
        markeredgewidth=0,
        alpha=float(np.interp(crowding, (1.5, 4.5), (0.85, 0.3))),
        rasterized=len(points.x) > _MOST_VECTOR_POINTS,
    )


def _reference(plot: Plot, line: Reference) -> None:
    across, up = (plot.x_span.start, plot.x_span.end), (plot.y_span.start, plot.y_span.end)
    level = (line.at, line.at)
    ends = {"horizontal": (across, level), "vertical": (level, up), "diagonal": (across, across)}
    x, y = ends[line.direction]
    # Zero is an axis of sorts; any other line is something to compare with.
    is_zero = line.at == 0 and line.direction != "diagonal"
    look = {} if is_zero else {"color": style.GREY, "linestyle": (0, (4, 3))}
    plot.page.line(plot.x(x), plot.y(y), **look)


def _heatmap(plot: Plot, heatmap: Heatmap) -> None:
    colours = heat_colours(heatmap.values, heatmap.limits)
    rows, columns = np.indices(colours.shape[:2])
    corners = plot.x(columns - 0.5), plot.y(rows - 0.5), plot.x(columns + 0.5), plot.y(rows + 0.5)
    look = {"facecolors": colours.reshape(-1, 4), "edgecolors": "white", "linewidths": 0.5}
    plot.page.rectangles(*corners, **look)
    widest = max((plot.fonts.width(text, 1) for row in heatmap.labels for text in row), default=0)
    room = 0.9 * plot.box.width / colours.shape[1]
    if widest and (size := min(room / widest, style.FONT)) >= style.SMALLEST_FONT:
        x, y = plot.x(columns).tolist(), plot.y(rows).tolist()
        is_dark = colours[..., 1] < 0.5
        for (row, column), opacity in np.ndenumerate(colours[..., 3]):
            colour = "white" if opacity and is_dark[row, column] else "black"
            plot.page.text(
                x[row][column], y[row][column], heatmap.labels[row][column], size, color=colour
            )
