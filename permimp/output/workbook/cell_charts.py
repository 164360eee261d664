"""Turns a figure's panels into Excel's own charts, which the user can restyle.

A panel becomes a chart on the sheet that holds its numbers, found by their values. So a chart
refers only to cells of its own sheet, and goes along wherever the sheet is copied. A panel whose
numbers do not stand in a sheet row by row, such as a heatmap, has no such chart.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from permimp.charts import Band, Bars, Dots, Layer, Line, Numbers, Panel, Scatter, Text
from permimp.messages import Language, Message
from permimp.output.charts.style import Ink, ink
from permimp.results import Rows
from permimp.text_width import display_width

# Excel is slow to draw more, each time the sheet is shown.
_MOST_POINTS = 5000
# In pixels.
_WIDTH, _HEIGHT, _ROW_HEIGHT, _CHARACTER_WIDTH = 512, 340, 24, 7


@dataclass(frozen=True)
class Stretch:
    """Cells one below the other. `first` counts the table's rows from 0."""

    column: int
    first: int
    cells: Sequence[Any]


@dataclass(frozen=True)
class CellSeries:
    # A bound is one end of an interval, and a guide is the line y = x.
    kind: Literal["bars", "markers", "line", "marked line", "bound", "guide"]
    x: Stretch
    y: Stretch
    # Of the series whose look it has.
    number: int
    # Only a series with a name is in the legend.
    name: str = ""
    # The lengths of its whiskers, down and up.
    whiskers: tuple[Stretch, Stretch] | None = None

    @property
    def ink(self) -> Ink:
        return ink(self.number)


@dataclass(frozen=True)
class CellChart:
    # bars: categories from top to bottom. levels: from left to right. xy: two axes of numbers.
    kind: Literal["bars", "levels", "xy"]
    series: Sequence[CellSeries]
    title: str
    # For bars and levels, x is the categories' axis.
    x_title: str
    y_title: str
    x_limits: tuple[float, float] | None
    y_limits: tuple[float, float] | None
    width: int = _WIDTH
    height: int = _HEIGHT


class SheetNumbers:
    """Finds numbers in a table."""

    def __init__(self, table: Rows) -> None:
        self._table = table
        self._columns = [_numbers(column) for column in table.columns]

    def starts(self, values: Numbers) -> Iterator[int]:
        """Each row from which some column holds the values."""
        wanted = np.asarray(values, dtype=np.float64)
        known = np.flatnonzero(np.isfinite(wanted))
        for column in self._columns if len(known) else ():
            rows = np.arange(len(column) - len(wanted) + 1)
            for at in known:
                if not len(rows := rows[column[rows + at] == wanted[at]]):
                    break
            yield from rows.tolist()

    def run(self, values: Numbers, first: int) -> Stretch | None:
        """The first column that holds the values from this row on, but for rounding."""
        wanted = np.asarray(values, dtype=np.float64)
        slack = 1e-9 * np.abs(wanted[np.isfinite(wanted)]).max(initial=0)
        for place, column in enumerate(self._columns):
            found = column[first : first + len(wanted)]
            if len(found) == len(wanted) > 0 and np.allclose(found, wanted, 0, slack, True):
                return Stretch(
                    place, first, [it if np.isfinite(it) else None for it in found.tolist()]
                )
        return None

    def names(self, values: Stretch) -> Stretch | None:
        """The cells that tell these rows apart, in the first column that does."""
        rows = slice(values.first, values.first + len(values.cells))
        for place, column in enumerate(self._table.columns[: values.column]):
            cells = column[rows].tolist()
            if None not in cells and len(set(cells)) == len(cells):
                return Stretch(place, values.first, cells)
        return None


def cell_chart(panel: Panel, sheet: SheetNumbers, lang: Language) -> CellChart | None:
    """The panel on the sheet's cells; None unless they hold all its lines, points and bars."""
    series: list[CellSeries] = []
    for layer in panel.layers:
        found = _series(layer, panel, sheet, lang)
        if not found and isinstance(layer, Bars | Dots | Line | Scatter):
            return None
        series += found
    if all(it.kind == "bound" for it in series):
        return None
    x, y = (panel.y, panel.x) if panel.y.categories else (panel.x, panel.y)
    titles = [_words(text, lang) for text in (panel.title, x.title, y.title)]
    limits = _rounded(x.limits), _rounded(y.limits)
    chart = CellChart("xy", series, titles[0], titles[1], titles[2], *limits)
    if not x.categories:
        first = next(it for it in series if it.kind != "bound")
        guides = [CellSeries("guide", first.x, first.x, first.number)]
        height = _HEIGHT + _ROW_HEIGHT * (sum(bool(it.name) for it in series) // 3)
        return replace(chart, series=guides * panel.has_diagonal + series, height=height)
    count = len(series[0].x.cells)
    names = _CHARACTER_WIDTH * min(max(display_width(str(it)) for it in series[0].x.cells), 45)
    if panel.y.categories and all(it.kind == "bars" for it in series):
        # Excel may wrap a name that takes a third of the chart.
        rows = max(count * len(series), 4) * (1.5 if names > _WIDTH / 3 else 1)
        width, height = max(_WIDTH, 2 * names + 120), round(90 + _ROW_HEIGHT * rows)
        # LibreOffice would fit the axis to the bars alone, and cut their whiskers.
        reach = chart.y_limits or _rounded(_reach(panel))
        return replace(chart, kind="bars", width=width, height=height, y_limits=reach)
    # Excel joins the lowest and the highest of all series, so only one can have its interval.
    marked = [replace(it, kind="markers", whiskers=None) for it in series if it.kind != "bound"]
    bounds = [it for it in series if it.kind == "bound" and len(marked) == 1]
    # Long names slant, and take room below and to the left.
    width, height = max(_WIDTH, 36 * count + names), max(_HEIGHT, 260 + names)
    return replace(chart, kind="levels", series=bounds + marked, width=width, height=height)


def _series(layer: Layer, panel: Panel, sheet: SheetNumbers, lang: Language) -> list[CellSeries]:
    if isinstance(layer, Bars | Dots):
        # Groups have a sheet of their own.
        count = len(layer.values) - panel.x.groups - panel.y.groups
        return _by_category(layer, count, sheet, _words(layer.label, lang))
    if not isinstance(layer, Line | Scatter | Band) or len(layer.x) > _MOST_POINTS:
        return []
    # Excel has no steps, and would cut their corners.
    if isinstance(layer, Line) and layer.steps:
        return []
    heights = (layer.low, layer.high) if isinstance(layer, Band) else (layer.y,)
    for first in sheet.starts(heights[0]):
        x, ys = sheet.run(layer.x, first), [sheet.run(height, first) for height in heights]
        if x and all(ys):
            name = "" if isinstance(layer, Band) else _words(layer.label, lang)
            return [CellSeries(_kind(layer), x, y, layer.series, name) for y in ys if y]
    return []


def _by_category(
    layer: Bars | Dots, count: int, sheet: SheetNumbers, name: str
) -> list[CellSeries]:
    values, low, high = (
        np.asarray(numbers, dtype=np.float64)[:count]
        for numbers in (layer.values, layer.low, layer.high)
    )
    for first in sheet.starts(values):
        if not (y := sheet.run(values, first)) or not (x := sheet.names(y)):
            continue
        bars = CellSeries("bars", x, y, layer.series, name)
        if not len(low) or np.isnan(low).all():
            return [bars]
        down, up = sheet.run(values - low, first), sheet.run(high - values, first)
        if down and up:
            return [replace(bars, whiskers=(down, up))]
        # Whiskers need their lengths in cells. Fixed lengths would not follow a sort.
        if all(ends := [sheet.run(low, first), sheet.run(high, first)]):
            return [bars, *(CellSeries("bound", x, end, bars.number) for end in ends if end)]
    return []


def _kind(layer: Line | Scatter | Band) -> Literal["line", "marked line", "markers", "bound"]:
    if isinstance(layer, Line):
        return "marked line" if layer.markers else "line"
    return "bound" if isinstance(layer, Band) else "markers"


def _reach(panel: Panel) -> tuple[float, float]:
    marks = (layer for layer in panel.layers if isinstance(layer, Bars | Dots))
    ends = np.array([0, *(x for it in marks for x in (*it.values, *it.low, *it.high))], dtype=float)
    return float(ends[np.isfinite(ends)].min()), float(ends[np.isfinite(ends)].max())


def _rounded(limits: tuple[float, float] | None) -> tuple[float, float] | None:
    """Excel counts its ticks from the lower limit.

    >>> _rounded((0.13, 0.871))
    (0.1, 0.9)
    """
    if not limits or not limits[0] < limits[1]:
        return None
    digits = -math.floor(math.log10((limits[1] - limits[0]) / 2))
    low, high = (round(limit * 10.0**digits, 6) for limit in limits)
    return math.floor(low) / 10.0**digits, math.ceil(high) / 10.0**digits


def _numbers(column: NDArray[Any]) -> NDArray[np.float64]:
    if column.dtype == np.float64:
        return column
    return np.array([it if type(it) in (int, float) else np.nan for it in column], dtype=np.float64)


def _words(text: Text | None, lang: Language) -> str:
    return text.words(lang) if isinstance(text, Message) else text or ""
