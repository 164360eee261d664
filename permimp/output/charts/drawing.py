"""Lays a Chart's panels out on a page, at its printed size, and draws them."""

from collections.abc import Collection, Sequence

from permimp.charts import Chart
from permimp.messages import Language
from permimp.options import FigureWidth
from permimp.output.charts import style
from permimp.output.charts.encoding import encoded
from permimp.output.charts.frames import Frame
from permimp.output.charts.legend import Legend, legend_of
from permimp.output.charts.lettering import Lettering
from permimp.output.charts.page import Box, Page, own_settings
from permimp.output.charts.picture import Picture

_INSET = 0.08


def draw(
    chart: Chart, lang: Language, width: FigureWidth = "page", formats: Collection[str] = ()
) -> Picture:
    """The chart as a PNG, and in each of the further `formats`.

    >>> from permimp.charts import Axis, Bars, Panel
    >>> bars = Panel(Axis("kg"), Axis(categories=["cat", "dog"]), [Bars([4, 30])])
    >>> picture = draw(Chart([bars]), "en", "single", ["pdf"])
    >>> picture.width, picture.others["pdf"][:4]
    (3.35, b'%PDF')
    """
    with own_settings():
        lettering = Lettering(chart, lang)
        figure = _page(chart, lettering, style.WIDTHS[width]).figure
        files = encoded(figure, formats, embed_fonts=lettering.fonts.are_truetype)
    rows = chart.panels[0].y
    return Picture(
        png=files.pop("png"),
        svg=files.pop("svg", b""),
        width=style.WIDTHS[width],
        height=float(figure.get_figheight()),
        shown=len(rows.categories) - rows.groups,
        groups=rows.groups,
        keyed=lettering.keyed,
        others=files,
    )


def _page(chart: Chart, lettering: Lettering, width: float) -> Page:
    columns = min(chart.columns, len(chart.panels), int(width // style.NARROWEST_PANEL))
    frames = _frames(chart, lettering, width / columns)
    shared = _shared_legend(frames, lettering, width)
    plots: list[tuple[Frame, Box]] = []
    legends: list[tuple[Legend, float, float]] = []
    top = 0.0
    for start in range(0, len(frames), columns):
        row = frames[start : start + columns]
        plot_top = top + max(frame.top for frame in row)
        height = max(frame.plot_height for frame in row)
        for column, frame in enumerate(row):
            # A last row that is not full is centred.
            left = (column + (columns - len(row)) / 2) * frame.width
            own_height = frame.plot_height if frame.heatmap else height
            box = Box(left + frame.left, plot_top, frame.plot_width, own_height)
            plots.append((frame, box))
            top = max(top, box.bottom + frame.bottom)
            if not shared and (placed := _own_legend(frame, box)):
                legends.append(placed)
                top = max(top, placed[2] + placed[0].height + style.PAD)
    if shared:
        legends.append((shared, (width - shared.width) / 2, top))
        top += shared.height + style.PAD
    page = Page(width, round(top, 2), lettering.fonts.families)
    for frame, box in plots:
        frame.draw(page, box)
    for legend, left, legend_top in legends:
        legend.draw(page, lettering, left, legend_top)
    return page


def _frames(chart: Chart, lettering: Lettering, width: float) -> list[Frame]:
    frames = [Frame(panel, n, lettering, width) for n, panel in enumerate(chart.panels, start=1)]
    # Plots of numbers line up; names of rows take the room that they need.
    left = max((frame.left for frame in frames if not frame.panel.y.categories), default=0)
    for frame in frames:
        frame.fit(frame.left if frame.panel.y.categories else left, is_lettered=len(frames) > 1)
    return frames


def _shared_legend(frames: Sequence[Frame], lettering: Lettering, width: float) -> Legend | None:
    """One legend under the whole figure, where several panels would list the same below them."""
    below = [frame.panel for frame in frames if frame.panel.legend == "below"]
    legends = [legend_of(frame.panel, lettering, width - 2 * _INSET, 6) for frame in frames]
    listed = [legend for legend in legends if legend]
    is_same = len(listed) > 1 and all(legend.names == listed[0].names for legend in listed)
    return listed[0] if is_same and below else None


def _own_legend(frame: Frame, plot: Box) -> tuple[Legend, float, float] | None:
    """The panel's legend, with its left and its top."""
    place = frame.panel.legend
    listed = legend_of(frame.panel, frame.lettering, frame.width, 1)
    # Curves keep to one side of the diagonal, so a legend has to fit on the other.
    if (
        listed
        and place != "below"
        and listed.width / plot.width + listed.height / plot.height < 0.9
    ):
        left = plot.left + _INSET if "left" in place else plot.right - listed.width
        top = plot.top if "upper" in place else plot.bottom - listed.height - _INSET
        return listed, left, top
    wide = legend_of(frame.panel, frame.lettering, frame.width - 2 * _INSET, 6)
    if not wide:
        return None
    last_left = plot.left - frame.left + frame.width - _INSET - wide.width
    left = min(plot.left + (plot.width - wide.width) / 2, last_left)
    return wide, left, plot.bottom + frame.bottom
