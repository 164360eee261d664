"""A blank figure to draw on, in inches from its top left corner.

It uses matplotlib's artists without its Axes, whose ticks and layout take most of a plot's time.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import matplotlib
import numpy as np
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.text import Text
from matplotlib.transforms import Bbox, TransformedBbox

from permimp.output.charts import style


@dataclass(frozen=True)
class Box:
    left: float
    top: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.left + self.width

    @property
    def bottom(self) -> float:
        return self.top + self.height


@contextmanager
def own_settings() -> Iterator[None]:
    """The user's own matplotlibrc must not change a published figure."""
    defaults = {key: value for key, value in matplotlib.rcParamsDefault.items() if key != "backend"}
    with matplotlib.rc_context(defaults | style.MATPLOTLIB):
        yield


class Page:
    """Whatever is drawn later lies on top. `look` is matplotlib's keyword arguments."""

    def __init__(self, width: float, height: float, families: Sequence[str]) -> None:
        self.figure = Figure((width, height), dpi=style.DPI)
        self._height, self._families = height, list(families)
        self._clip: TransformedBbox | None = None

    @contextmanager
    def clipped(self, box: Box) -> Iterator[None]:
        bounds = Bbox.from_bounds(box.left, self._height - box.bottom, box.width, box.height)
        self._clip = TransformedBbox(bounds, self.figure.dpi_scale_trans)
        yield
        self._clip = None

    def line(self, x: Any, y: Any, **look: Any) -> None:
        look = {"color": "black", "linewidth": style.THIN, **look}
        self._add(Line2D(np.asarray(x), self._height - np.asarray(y), **look))

    def strokes(self, x1: Any, y1: Any, x2: Any, y2: Any, **look: Any) -> None:
        """A straight line from each (x1, y1) to its (x2, y2)."""
        x1, y1, x2, y2, gap = np.broadcast_arrays(x1, y1, x2, y2, np.nan)
        x, y = np.dstack([x1, x2, gap]).ravel(), np.dstack([y1, y2, gap]).ravel()
        self.line(x, y, solid_capstyle="butt", **look)

    def markers(self, x: Any, y: Any, marker: str, size: float, **look: Any) -> None:
        look = {"markeredgewidth": style.THIN, "markeredgecolor": "black", **look}
        self.line(x, y, linestyle="none", marker=marker, markersize=size, **look)

    def polygons(self, x: Any, y: Any, **look: Any) -> None:
        """`x` and `y` are (polygons, corners)."""
        corners = np.dstack([np.asarray(x), self._height - np.asarray(y)])
        self._add(PolyCollection(list(corners), **{"linewidths": 0, **look}))

    def rectangles(self, x1: Any, y1: Any, x2: Any, y2: Any, **look: Any) -> None:
        x1, y1, x2, y2 = map(np.ravel, np.broadcast_arrays(x1, y1, x2, y2))
        self.polygons(np.c_[x1, x2, x2, x1], np.c_[y1, y1, y2, y2], **look)

    def text(self, x: float, y: float, text: str, size: float, **look: Any) -> None:
        look = {"ha": "center", "va": "center", "linespacing": 1.05, **look}
        if text:
            self._add(Text(x, self._height - y, text, size=size, family=self._families, **look))

    def _add(self, artist: Any) -> None:
        artist.set_transform(self.figure.dpi_scale_trans)
        artist.set_zorder(1)
        artist.set_clip_box(self._clip)
        self.figure.add_artist(artist)
