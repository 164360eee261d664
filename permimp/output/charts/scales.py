"""What each axis spans, and its ticks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from permimp.charts import (
    Band,
    Bars,
    Dots,
    Heatmap,
    Line,
    Numbers,
    Panel,
    Reference,
    Rug,
    Scatter,
)

# The room around the values, as a share of their range.
_MARGIN, _MARGIN_OF_LIMITS = 0.05, 0.025
_FEWEST_ROWS = 3


@dataclass(frozen=True)
class AxisSpan:
    """The values at an axis's two ends: left and right, or bottom and top."""

    start: float
    end: float

    def share(self, values: Any) -> NDArray[np.float64]:
        """How far along the axis the values lie.

        >>> AxisSpan(10, 20).share([10, 15, None]).tolist()
        [0.0, 0.5, nan]
        """
        return (floats(values) - self.start) / (self.end - self.start)


def floats(values: Any) -> NDArray[np.float64]:
    """With NaN for whatever cannot be drawn."""
    numbers = np.asarray(values, dtype=np.float64)
    return np.where(np.isfinite(numbers), numbers, np.nan)


def spans(panel: Panel) -> tuple[AxisSpan, AxisSpan]:
    """Of the x axis and the y axis."""
    pairs = list(_extents(panel))
    xs, ys = (np.concatenate([[], *(floats(pair[at]) for pair in pairs)]) for at in (0, 1))
    if panel.has_diagonal:
        xs = ys = np.concatenate([xs, ys])
    return _span(panel, xs, is_x=True), _span(panel, ys, is_x=False)


def heatmap_of(panel: Panel) -> Heatmap | None:
    return next((layer for layer in panel.layers if isinstance(layer, Heatmap)), None)


def round_ticks(span: AxisSpan, most_steps: int) -> list[float]:
    """
    >>> round_ticks(AxisSpan(-0.3, 10.4), 3)
    [0.0, 5.0, 10.0]
    """
    low, high = sorted((span.start, span.end))
    ticks = MaxNLocator(most_steps, steps=[1, 2, 5, 10]).tick_values(low, high)
    slack = (high - low) * 1e-9
    return [float(tick) for tick in ticks if low - slack <= tick <= high + slack]


def tick_labels(ticks: Sequence[float]) -> list[str]:
    """With as few digits as give every tick its value, and the same number for each.

    >>> tick_labels([-0.05, 0, 0.05, 0.1]), tick_labels([0, 1.5e-7])
    (['−0.05', '0.00', '0.05', '0.10'], ['0', '1.5e−7'])
    """
    largest = max(map(abs, ticks), default=0)
    error = (np.ptp(ticks) or largest) * 1e-4 if largest else 0
    kind = "f" if 1e-4 <= largest < 1e7 or not largest else "e"
    for digits in range(16):
        labels = [f"{tick:z.{digits}{kind}}" for tick in ticks]
        if all(abs(float(a) - b) <= error for a, b in zip(labels, ticks, strict=True)):
            break
    if kind == "e":
        parts = (label.split("e") for label in labels)
        labels = [f"{lead}e{int(power)}" if float(lead) else "0" for lead, power in parts]
    return [label.replace("-", "−") for label in labels]


def value_labels(panel: Panel) -> dict[int, list[str]]:
    """The numbers to write beside a row's bars or dots, by layer; all to the same decimal place.

    >>> from permimp.charts import Axis
    >>> value_labels(Panel(Axis(), Axis(categories="abc"), [Bars([0.51234, -0.0001, None])]))
    {0: ['0.512', '0.000', '']}
    """
    layers = {
        place: floats(layer.values)
        for place, layer in enumerate(panel.layers)
        if isinstance(layer, Bars | Dots) and panel.y.categories
    }
    values = np.concatenate([[0], *layers.values()])
    largest = np.nanmax(abs(values))
    power = int(np.floor(np.log10(largest or 1)))
    is_whole = not np.nansum(values % 1)
    decimals = 0 if is_whole else max(1 - power, 3) if power <= 0 else max(2 - power, 0)
    form = f"z.{decimals}f" if -6 < power < 7 else "z.2e"
    return {
        place: ["" if np.isnan(it) else format(it, form).replace("-", "−") for it in numbers]
        for place, numbers in layers.items()
    }


def _extents(panel: Panel) -> Iterator[tuple[Numbers, Numbers]]:
    """The x values and the y values that each layer needs in view."""
    for layer in panel.layers:
        match layer:
            case Line() | Scatter():
                yield layer.x, layer.y
            case Band():
                yield layer.x, [*layer.low, *layer.high]
            case Rug():
                yield layer.x, ()
            case Reference("horizontal"):
                yield (), [layer.at]
            case Reference("vertical"):
                yield [layer.at], ()
            case Bars() | Dots():
                values = [*layer.values, *layer.low, *layer.high, *[0] * isinstance(layer, Bars)]
                yield (values, ()) if panel.y.categories else ((), values)


def _span(panel: Panel, values: NDArray[np.float64], *, is_x: bool) -> AxisSpan:
    axis = panel.x if is_x else panel.y
    if count := len(axis.categories):
        spare = 0.5 if heatmap_of(panel) else 0.6
        if is_x:
            return AxisSpan(-spare, count - 1 + spare)
        spare += 0 if heatmap_of(panel) else max(_FEWEST_ROWS - count, 0) / 2
        return AxisSpan(count - 1 + spare, -spare)
    values = values[~np.isnan(values)]
    low, high = axis.limits or ((values.min(), values.max()) if len(values) else (0, 1))
    if abs(high - low) <= 1e-12 * abs(high):
        spare = abs(high) * _MARGIN or _MARGIN
        return AxisSpan(low - spare, high + spare)
    spare = (high - low) * (_MARGIN_OF_LIMITS if axis.limits else _MARGIN)
    bars_start_at_the_edge = low == 0 and any(isinstance(it, Bars) for it in panel.layers)
    return AxisSpan(low if bars_start_at_the_edge else low - spare, high + spare)
