"""Draws a Chart at its printed size."""

import io
import textwrap
from collections.abc import Sequence
from typing import Any

import matplotlib
import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from permimp.output.charts.figures import Chart, Picture
from permimp.output.charts.fonts import choose_fonts
from permimp.text_width import display_width

_DPI = 600
# In inches; the width fits the text block of an A4 thesis page.
_WIDTH, _TOP, _BOTTOM, _RIGHT, _GAP = 5.7, 0.08, 0.52, 0.2, 0.14
_LINE_HEIGHT, _ROW_PADDING = 0.135, 0.1
# A label has three lines, or two where the figure would outgrow a page.
_LABEL_COLUMNS, _MOST_TALL_LABELS = 36, 14
_AXIS_COLUMNS = 80
_BLUE, _PALE_BLUE = (92, 137, 186), (222, 231, 241)
_STYLE = {
    "font.size": 9,
    "text.parse_math": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.spines.left": False,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "axes.formatter.limits": (-4, 7),
    "svg.hashsalt": "permimp",
}


def draw(chart: Chart, vector: bool) -> Picture:
    lines = 3 if len(chart.marks) <= _MOST_TALL_LABELS else 2
    labels = [_wrapped(mark.label, lines) for mark in chart.marks]
    axes = [chart.axis.words(chart.lang), *(chart.plain_axis.words(x) for x in (chart.lang, "en"))]
    families, missing = choose_fonts([*labels, *axes, "#0123456789.−e"])
    if keyed := not missing.isdisjoint("".join(labels)):
        labels = [f"#{row}" for row in range(1, len(labels) + 1)]
    axis = next(
        text for text in axes if missing.isdisjoint(text) and display_width(text) <= _AXIS_COLUMNS
    )
    # The user's own matplotlibrc must not change a published figure.
    style: Any = {
        key: value for key, value in matplotlib.rcParamsDefault.items() if key != "backend"
    }
    with matplotlib.rc_context(style | _STYLE | {"font.family": families}):
        figure = _figure(chart, labels, axis)
        png, svg = _png(figure), io.BytesIO()
        if vector:
            figure.savefig(svg, format="svg", metadata={"Date": None})
    groups = sum(mark.is_group for mark in chart.marks)
    size = _WIDTH, figure.get_figheight()
    return Picture(png, svg.getvalue(), *size, len(labels) - groups, groups, keyed)


def _wrapped(label: str, most_lines: int) -> str:
    text = " ".join("".join(c if c.isprintable() else " " for c in label).split())
    width = _LABEL_COLUMNS * len(text) // max(1, display_width(text)) or 1
    lines = textwrap.wrap(text, width)
    if len(lines) > most_lines:
        # Long names often differ only at their ends.
        lines = [*lines[: most_lines - 1], "…" + text[1 - width :]]
    return "\n".join(lines)


def _figure(chart: Chart, labels: Sequence[str], axis: str) -> Figure:
    lines = max(label.count("\n") + 1 for label in labels)
    plot_height = max(len(labels), 3) * (lines * _LINE_HEIGHT + _ROW_PADDING)
    height = _TOP + plot_height + _BOTTOM
    figure = Figure((_WIDTH, height), dpi=_DPI)
    renderer = FigureCanvasAgg(figure).get_renderer()  # type: ignore[no-untyped-call]
    axes = figure.add_axes((0, 0, 1, 1), yticks=[])
    # By position, so that equal labels keep a row each. Plain texts are quicker than ticks.
    place = axes.get_yaxis_transform()
    texts = [
        axes.text(-0.015, row, label, transform=place, ha="right", va="center", linespacing=1.05)
        for row, label in enumerate(labels)
    ]
    left = _GAP + max(text.get_window_extent(renderer).width for text in texts) / _DPI
    plot_width = _WIDTH - left - _RIGHT
    axes.set_position((left / _WIDTH, _BOTTOM / height, plot_width / _WIDTH, plot_height / height))
    _plot_marks(axes, chart)
    spare = (max(len(labels), 3) - len(labels)) / 2 + 0.6
    axes.set_ylim(len(labels) - 1 + spare, -spare)
    axes.locator_params(axis="x", nbins=5)
    axes.grid(axis="x", color=_rgb(_PALE_BLUE), linewidth=0.6)
    label = axes.set_xlabel(axis, labelpad=6)
    # Beside long names the plot is narrow, and a centred label would run off the page.
    half = label.get_window_extent(renderer).width / _DPI / 2
    label.set_x(min(0.5, 1 - half / plot_width))
    return figure


def _plot_marks(axes: Any, chart: Chart) -> None:
    rows = np.arange(len(chart.marks))
    values, lows, highs = np.array([(m.value, m.low, m.high) for m in chart.marks]).T
    axes.axvline(0, color="black", linewidth=0.8)
    axes.hlines(rows, lows, highs, color="black", linewidth=0.8, zorder=2)
    axes.plot([*lows, *highs], [*rows, *rows], "k|", markersize=4, markeredgewidth=0.8)
    if chart.bars:
        axes.barh(rows, values, height=0.66, color=_rgb(_BLUE))
        axes.use_sticky_edges = bool(lows.min() >= 0 and values.any())
    else:
        faces = np.array([_rgb(_BLUE) if mark.filled else "white" for mark in chart.marks])
        groups = np.array([mark.is_group for mark in chart.marks])
        look = {"s": 30, "edgecolors": "black", "linewidths": 0.8, "zorder": 3}
        axes.scatter(values[~groups], rows[~groups], c=faces[~groups], **look)
        if groups.any():
            axes.scatter(values[groups], rows[groups], c=faces[groups], marker="D", **look)
            axes.axhline(rows[groups][0] - 0.5, color="black", linewidth=0.5, linestyle=":")


def _rgb(colour: Sequence[int]) -> str:
    return "#" + bytes(colour).hex()


def _png(figure: Any) -> bytes:
    """All inks lie on one ramp, black to blue to white, so the red channel can index a palette.

    That is a quarter of the bytes to compress, and reads the same in greyscale.
    """
    figure.canvas.draw()
    image = Image.fromarray(np.asarray(figure.canvas.buffer_rgba())).getchannel("R")
    ramp = [np.interp(range(256), (0, _BLUE[0], 255), (0, level, 255)) for level in _BLUE]
    image.putpalette(np.stack(ramp, axis=1).round().astype(np.uint8).tobytes())
    png = io.BytesIO()
    image.save(png, "PNG", dpi=(_DPI, _DPI), compress_level=3)
    return png.getvalue()
