"""Figures as plain records. A method builds them from Results, and `output.charts` draws them.

A Chart is a grid of panels, and a panel is two axes and layers, drawn in their order. Records say
what is shown and never how: colours, sizes and fonts are chosen where they are drawn.

>>> from permimp.messages import Message
>>> curve = Line([0, 0.2, 1], [0, 0.7, 1], label="benign")
>>> roc = Panel(
...     x=Axis(Message("performance.false_positive_rate"), limits=(0, 1)),
...     y=Axis(Message("performance.sensitivity"), limits=(0, 1)),
...     layers=(Reference("diagonal"), curve),
... )
>>> Chart((roc, roc, roc), columns=2).rows
2
"""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from permimp.messages import Message

if TYPE_CHECKING:
    from numpy.typing import NDArray

# A string is the user's own text, and is shown as it is. A Message may hold such texts as facts.
Text: TypeAlias = Message | str
# None and NaN leave a gap.
Numbers: TypeAlias = "Sequence[float | None] | NDArray[Any]"


@dataclass(frozen=True)
class Axis:
    """Numbers, or categories at 0, 1, 2, …: from left to right, or from top to bottom."""

    title: Text | None = None
    _: KW_ONLY
    # The values to show, with a little room around them; by default, all that the layers hold.
    limits: tuple[float, float] | None = None
    ticks: Sequence[float] | None = None
    categories: Sequence[Text] = ()
    # So many of the last categories are groups of features, and are set off from the rest.
    groups: int = 0
    # The title without the user's words, in case those have no font or no room.
    plain_title: Message | None = None


@dataclass(frozen=True, kw_only=True)
class Series:
    """Layers of one series share a colour, a line style and a marker."""

    series: int = 0
    # A layer with a label is in the legend.
    label: Text | None = None


@dataclass(frozen=True)
class Bars(Series):
    """A bar for each category, with a whisker from `low` to `high`. Several stand side by side."""

    values: Numbers
    low: Numbers = ()
    high: Numbers = ()


@dataclass(frozen=True)
class Dots(Series):
    """A dot for each category, with an interval. Several stand side by side."""

    values: Numbers
    low: Numbers = ()
    high: Numbers = ()
    # A dot that is not filled is not significant. By default all are filled.
    filled: Sequence[bool] = ()


@dataclass(frozen=True)
class Line(Series):
    x: Numbers
    y: Numbers
    # Each y holds until the next x.
    steps: bool = False
    markers: bool = False


@dataclass(frozen=True)
class Band(Series):
    """A pale area around a line of the same series."""

    x: Numbers
    low: Numbers
    high: Numbers


@dataclass(frozen=True)
class Scatter(Series):
    """Any number of points; the more there are, the smaller and paler each is."""

    x: Numbers
    y: Numbers


@dataclass(frozen=True)
class Rug:
    """Short strokes along the bottom, where the data lie."""

    x: Numbers


@dataclass(frozen=True)
class Reference:
    """A thin line across the panel: y = at, x = at, or y = x."""

    direction: Literal["horizontal", "vertical", "diagonal"]
    at: float = 0
    label: Text | None = None


@dataclass(frozen=True)
class Heatmap:
    """A row for each category of the y axis, and a column for each of the x axis.

    Colours run over `limits`: from white, or in two hues if the limits lie either side of zero.
    """

    values: "Sequence[Numbers] | NDArray[Any]"
    limits: tuple[float, float]
    # Written in the cells, in the shape of `values`, where they have room.
    labels: Sequence[Sequence[str]] = ()
    # With a title, a colour scale stands beside the cells.
    scale_title: Text | None = None


Layer: TypeAlias = Bars | Dots | Line | Band | Scatter | Rug | Reference | Heatmap


@dataclass(frozen=True)
class Panel:
    x: Axis
    y: Axis
    layers: Sequence[Layer]
    title: Text | None = None
    # Where the labelled layers are listed. A legend too large for its corner goes below.
    legend: Literal["below", "upper left", "upper right", "lower left", "lower right"] = "below"

    @property
    def has_diagonal(self) -> bool:
        """Such a plot is square, with the same span on both axes."""
        return any(isinstance(it, Reference) and it.direction == "diagonal" for it in self.layers)


@dataclass(frozen=True)
class Chart:
    """One figure. Its panels fill a grid row by row, and several are lettered (a), (b), …"""

    panels: Sequence[Panel]
    columns: int = 1

    @property
    def rows(self) -> int:
        return -(-len(self.panels) // self.columns)
