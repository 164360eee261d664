"""What stands around a panel's plot: its letter and title, the axes and a colour scale."""

from collections.abc import Sequence
from string import ascii_lowercase

import numpy as np

from permimp.charts import Axis, Bars, Dots, Panel
from permimp.output.charts import scales, style
from permimp.output.charts.layers import Plot, draw_layer, draw_values, heat_colours
from permimp.output.charts.lettering import Lettering
from permimp.output.charts.page import Box, Page
from permimp.output.charts.scales import AxisSpan
from permimp.output.charts.style import LINE_HEIGHT, PAD, TICK

_EDGE, _ROW_PADDING, _SERIES_HEIGHT = 0.1, 0.09, 0.125
# A category has three lines, or two where the figure would outgrow a page.
_MOST_TALL_LABELS = 14
# So few columns, or rows of a heatmap, leave each name more room.
_FEW_NAMES = 6
# The share of a panel's width that the names of its rows may take.
_LABEL_SHARE, _SHORTEST_ROOM = 0.39, 0.7
_TALLEST_PLOT, _LARGEST_CELL, _SCALE_WIDTH = 3.0, 0.8, 0.1
_SLANT = np.sqrt(0.5)


class Frame:
    """One panel, measured for a cell of `width` inches and then drawn in it."""

    def __init__(self, panel: Panel, number: int, lettering: Lettering, width: float) -> None:
        self.panel, self.number, self.lettering, self.width = panel, number, lettering, width
        self.size = style.FONT if width > 4 else style.SMALL_FONT
        self.heatmap = scales.heatmap_of(panel)
        if self.heatmap:
            # Slanted names must not touch. The cells take over half of the width.
            fitting = 0.4 * width * 72 / len(panel.x.categories)
            self.size = min(self.size, max(fitting, style.SMALLEST_FONT))
        self.x_span, self.y_span = scales.spans(panel)
        self.y_ticks, self.y_labels = self._y_ticks()
        # Only a rough room is known yet; titles hardly ever need it all.
        self.y_title = lettering.axis_title(panel.y, number, min(0.7 * width, 2.9), self.size)
        self.left = _EDGE + _height(self.y_title) + self._widest(self.y_labels) + TICK + PAD
        self.scale_title = lettering.title(self.heatmap.scale_title if self.heatmap else "", number)
        self.right = 0.75 if self.scale_title else 0.2 if width > 4 else 0.12
        self.values = scales.value_labels(panel)
        if labels := [label for layer in self.values.values() for label in layer]:
            self.right = self._widest(labels) * style.VALUE_FONT / self.size + PAD * 2

    def fit(self, left: float, is_lettered: bool) -> None:
        """Settle the rest, given a left margin that lines the plot up with its neighbours."""
        self.left, self.plot_width = left, self.width - left - self.right
        if self.heatmap:
            most = _LARGEST_CELL * len(self.panel.x.categories)
            self.left += max(self.plot_width - most, 0) / 2
            self.plot_width = min(self.plot_width, most)
        elif self.panel.has_diagonal and self.plot_width > _TALLEST_PLOT:
            self.left += (self.plot_width - _TALLEST_PLOT) / 2
            self.plot_width = _TALLEST_PLOT
        letter = f"({ascii_lowercase[(self.number - 1) % 26]}) " * is_lettered
        title = letter + self.lettering.title(self.panel.title, self.number)
        room = self.width - _EDGE - PAD
        self.title = self.lettering.wrapped(title, room, style.FONT, 2)
        self.x_ticks, self.x_labels, self.is_slanted = self._x_ticks()
        self.x_title = self.lettering.axis_title(self.panel.x, self.number, room, self.size)
        tallest = max(map(_height, self.x_labels), default=0)
        slanted = (self._widest(self.x_labels) + LINE_HEIGHT) * _SLANT + PAD
        self.x_labels_height = TICK + PAD + (slanted if self.is_slanted else tallest)
        self.top = 0.08 + _height(self.title)
        self.bottom = self.x_labels_height + _height(self.x_title) + PAD

    @property
    def plot_height(self) -> float:
        rows = len(self.panel.y.categories)
        line = max(map(_height, self.y_labels), default=0) - PAD
        if self.heatmap:
            # Only a table of like against like needs square cells.
            is_square = rows == len(self.panel.x.categories)
            wanted = min(self.plot_width, _TALLEST_PLOT) / rows if is_square else 0
            return rows * max(wanted, line + _ROW_PADDING * (not is_square))
        if rows:
            series = sum(isinstance(layer, Bars | Dots) for layer in self.panel.layers)
            return abs(round(self.y_span.start - self.y_span.end)) * (
                max(line, series * _SERIES_HEIGHT) + _ROW_PADDING
            )
        shape = 1 if self.panel.has_diagonal else 0.8
        return min(max(shape * self.plot_width, self._widest([self.y_title])), _TALLEST_PLOT)

    def draw(self, page: Page, box: Box) -> None:
        """`box` is the plot's."""
        plot = Plot(page, self.panel, box, self.x_span, self.y_span, self.lettering.fonts)
        cell_left = box.left - self.left
        page.text(cell_left + _EDGE, box.top - PAD, self.title, style.FONT, ha="left", va="bottom")
        x, y = plot.x(self.x_ticks), plot.y(self.y_ticks)
        if self.panel.y.categories and not self.heatmap:
            page.strokes(x, box.top, x, box.bottom, color=style.GRID, linewidth=0.6)
        if groups := self.panel.y.groups:
            rule = plot.y(len(self.y_labels) - groups - 0.5)
            page.strokes(box.left, rule, box.right, rule, linewidth=0.5, linestyle=":")
        with page.clipped(Box(box.left - 0.01, box.top, box.width + 0.02, box.height)):
            for layer in self.panel.layers:
                draw_layer(plot, layer)
        for place, layer in enumerate(self.panel.layers):
            if isinstance(layer, Bars | Dots) and place in self.values:
                draw_values(plot, layer, self.values[place])
        self._draw_x_axis(page, box, x.tolist())
        self._draw_y_axis(page, box, y.tolist())
        if self.scale_title:
            self._draw_scale(page, box)

    def _draw_x_axis(self, page: Page, box: Box, places: Sequence[float]) -> None:
        if not self.heatmap:
            page.line([box.left, box.right], [box.bottom] * 2)
            page.strokes(places, box.bottom, places, box.bottom + TICK)
        slant = {"rotation": 45, "ha": "right", "rotation_mode": "anchor", "va": "center"}
        look = slant if self.is_slanted else {"va": "top"}
        for x, label in zip(places, self.x_labels, strict=True):
            middle = x if self.is_slanted else self._in_cell(x, label, box)
            page.text(middle, box.bottom + TICK + PAD, label, self.size, **look)
        middle = self._in_cell(box.left + box.width / 2, self.x_title, box)
        page.text(middle, box.bottom + self.x_labels_height, self.x_title, self.size, va="top")

    def _in_cell(self, middle: float, text: str, box: Box) -> float:
        """Beside long names the plot is narrow, and a centred text would run off the page."""
        return min(middle, box.left - self.left + self.width - PAD - self._widest([text]) / 2)

    def _draw_y_axis(self, page: Page, box: Box, places: Sequence[float]) -> None:
        if not self.panel.y.categories:
            page.line([box.left] * 2, [box.top, box.bottom])
            page.strokes(box.left - TICK, places, box.left, places)
        right = box.left - TICK - PAD / 2
        for y, label in zip(places, self.y_labels, strict=True):
            page.text(right, y, label, self.size, ha="right")
        right -= self._widest(self.y_labels) + PAD
        page.text(right, box.top + box.height / 2, self.y_title, self.size, ha="right", rotation=90)

    def _draw_scale(self, page: Page, box: Box) -> None:
        assert self.heatmap
        span, left = AxisSpan(*self.heatmap.limits), box.right + _EDGE
        height, right = min(box.height, 2), left + _SCALE_WIDTH
        bottom = box.top + (box.height + height) / 2
        edges = np.linspace(bottom, bottom - height, 66)
        colours = heat_colours(np.linspace(span.start, span.end, 65), self.heatmap.limits)
        page.rectangles(left, edges[:-1], right, edges[-1], facecolors=colours)
        ticks = scales.round_ticks(span, 4)
        places = bottom - height * span.share(ticks)
        for y, label in zip(places, scales.tick_labels(ticks), strict=True):
            page.text(right + PAD, y, label, style.SMALL_FONT, ha="left")
        page.text(right + 0.42, bottom - height / 2, self.scale_title, self.size, rotation=90)

    def _y_ticks(self) -> tuple[Sequence[float], list[str]]:
        axis = self.panel.y
        if not axis.categories:
            ticks = scales.round_ticks(self.y_span, 6) if axis.ticks is None else axis.ticks
            return ticks, scales.tick_labels(ticks)
        names, (lines, room) = self._names(axis), self._room_for_names(axis)
        labels = [self.lettering.wrapped(name, room, self.size, lines) for name in names]
        return range(len(names)), labels

    def _names(self, axis: Axis) -> list[str]:
        """A heatmap has little room, and Latin names or the like are better lost than cut."""
        names, (lines, room) = self.lettering.names(axis.categories), self._room_for_names(axis)
        if self.heatmap:
            return self.lettering.without_remarks(names, lines * room, self.size)
        return names

    def _room_for_names(self, axis: Axis) -> tuple[int, float]:
        """As rows: the lines that each may take, and their length."""
        count, room = len(axis.categories), self.width * _LABEL_SHARE
        if self.heatmap:
            return 2 if count <= _FEW_NAMES else 1, max(room * 0.7, _SHORTEST_ROOM)
        return 3 if count <= _MOST_TALL_LABELS else 2, room

    def _x_ticks(self) -> tuple[Sequence[float], list[str], bool]:
        """The places, their labels, and whether those must slant to fit."""
        axis, wrapped = self.panel.x, self.lettering.wrapped
        if not axis.categories:
            for most_steps in range(6, 0, -1):
                ticks = scales.round_ticks(self.x_span, most_steps)
                ticks = ticks if axis.ticks is None else list(axis.ticks)
                labels = scales.tick_labels(ticks)
                if (self._widest(labels) + 0.1) * len(labels) < self.plot_width:
                    break
            return ticks, labels, False
        names = self._names(axis)
        room = self.plot_width / len(names) - PAD
        if self._widest([word for name in names for word in name.split()]) <= room:
            level = [wrapped(name, room, self.size, 4) for name in names]
            if all(label.count("\n") < 3 for label in level):
                return range(len(names)), level, False
        # A slanted name reaches to the left, and must stay in the cell.
        reach = self.left + self.plot_width * self.x_span.share(range(len(names))) - _EDGE
        longest = self.width * _LABEL_SHARE * (1 if len(names) <= _FEW_NAMES else 0.7)
        rooms = np.minimum(reach / _SLANT, longest).clip(_SHORTEST_ROOM)
        slanted = [wrapped(it, room, self.size, 1) for it, room in zip(names, rooms, strict=True)]
        return range(len(names)), slanted, True

    def _widest(self, texts: Sequence[str]) -> float:
        return max((self.lettering.fonts.width(text, self.size) for text in texts), default=0)


def _height(text: str) -> float:
    """With the space that parts it from the next."""
    return (text.count("\n") + 1) * LINE_HEIGHT + PAD if text else 0
