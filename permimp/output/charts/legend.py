"""Lists a panel's labelled layers, each with a sample of its look."""

from dataclasses import dataclass

from permimp.charts import Axis, Band, Bars, Dots, Layer, Line, Panel, Reference, Scatter
from permimp.output.charts import style
from permimp.output.charts.layers import Plot, draw_layer
from permimp.output.charts.lettering import Lettering
from permimp.output.charts.page import Box, Page
from permimp.output.charts.scales import AxisSpan

_SAMPLE, _GAP = 0.3, 0.12


@dataclass(frozen=True)
class Legend:
    """Its entries fill the columns row by row."""

    samples: tuple[Layer, ...]
    names: tuple[str, ...]
    columns: int
    column_width: float
    row_height: float

    @property
    def width(self) -> float:
        return self.columns * self.column_width - _GAP

    @property
    def height(self) -> float:
        return -(-len(self.names) // self.columns) * self.row_height

    def draw(self, page: Page, lettering: Lettering, left: float, top: float) -> None:
        for place, (sample, name) in enumerate(zip(self.samples, self.names, strict=True)):
            row, column = divmod(place, self.columns)
            x, y = left + column * self.column_width, top + (row + 0.5) * self.row_height
            box = Box(x, y - style.LINE_HEIGHT / 2, _SAMPLE, style.LINE_HEIGHT)
            panel = Panel(Axis(), Axis(categories=[""]), [sample])
            draw_layer(
                Plot(page, panel, box, AxisSpan(0, 1), AxisSpan(-0.5, 0.5), lettering.fonts), sample
            )
            page.text(box.right + style.PAD, y, name, style.SMALL_FONT, ha="left")


def legend_of(panel: Panel, lettering: Lettering, room: float, most_columns: int) -> Legend | None:
    """A legend of at most `room` inches across; None if no layer has a label."""
    labelled = [(label, it) for it in panel.layers if (label := getattr(it, "label", None))]
    if not labelled:
        return None
    beside = _SAMPLE + style.PAD
    names = [
        lettering.wrapped(name, room - beside, style.SMALL_FONT, 2)
        for name in lettering.names([label for label, _ in labelled])
    ]
    width = beside + max(lettering.fonts.width(name, style.SMALL_FONT) for name in names) + _GAP
    height = style.LINE_HEIGHT * (max(name.count("\n") for name in names) + 1.1)
    columns = max(1, min(int((room + _GAP) // width), len(names), most_columns))
    return Legend(tuple(_sample(it) for _, it in labelled), tuple(names), columns, width, height)


def _sample(layer: Layer) -> Layer:
    """The same layer with just enough data to show its look, from x = 0 to 1 at y = 0."""
    match layer:
        case Line():
            return Line((0, 0.5, 1), (0, 0, 0), markers=layer.markers, series=layer.series)
        case Band():
            return Band((0, 1), (-0.35, -0.35), (0.35, 0.35), series=layer.series)
        case Scatter():
            return Scatter((0.5,), (0,), series=layer.series)
        case Bars():
            return Bars((1,), series=layer.series)
        case Dots():
            return Dots((0.5,), series=layer.series)
        case Reference("horizontal" | "vertical", 0):
            return Reference("horizontal")
    # Any other reference line is dashed, and only a line at zero is not.
    return Reference("horizontal", at=1e-9)
