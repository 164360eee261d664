"""The one style of all figures. Lengths are in inches, and fonts and strokes in points."""

from dataclasses import dataclass
from typing import Any

DPI = 600
# The text block of an A4 thesis page, and a journal's column and two columns (85 and 175 mm).
WIDTHS = {"page": 5.7, "single": 3.35, "double": 6.9}
NARROWEST_PANEL = 1.6
FONT, SMALL_FONT, VALUE_FONT, SMALLEST_FONT = 9.5, 8.5, 8.0, 6.0
LINE_HEIGHT = 0.14
TICK, PAD = 0.05, 0.05
THIN = 0.8
GRID, GREY = "#e3e3e3", "#666666"

# From Petroff (2021), "Accessible Color Sequences for Data Visualization", arXiv:2107.02270.
_COLOURS = (
    *("#3f90da", "#ffa90e", "#bd1f01", "#94a4a2", "#832db6"),
    *("#a96b59", "#e76300", "#b9ac70", "#717581", "#92dadd"),
)
# Colour alone would not tell series apart in greyscale.
_DASHES = (
    *((), (4, 1.5), (1, 1.2), (5, 1.2, 1, 1.2), (8, 2)),
    *((4, 1.2, 1, 1.2, 1, 1.2), (2, 2), (8, 1.2, 3, 1.2), (1, 2.6), (3, 1, 3, 3)),
)
# The diamond is kept for groups.
_MARKERS = "os^vP<X>hp"
_HATCHES = ("", "////", "....", "\\\\\\\\", "xxxx")
GROUP_MARKER = "D"
# From the lowest value through zero to the highest.
HEAT = ("#b35806", "#ffffff", "#1f5b99")

MATPLOTLIB: dict[Any, Any] = {"text.parse_math": False, "svg.hashsalt": "permimp"}


@dataclass(frozen=True)
class Ink:
    colour: str
    dashes: tuple[float, ...]
    marker: str
    hatch: str


def ink(series: int) -> Ink:
    """How a series is drawn. Colours come round again after ten, with other dashes and markers.

    >>> ink(10).colour == ink(0).colour and ink(10).dashes != ink(0).dashes
    True
    """
    lap, place = divmod(series, len(_COLOURS))
    shifted = (place + lap) % len(_COLOURS)
    return Ink(_COLOURS[place], _DASHES[shifted], _MARKERS[shifted], _HATCHES[place % 5])
