"""A drawn figure as the bytes of a file."""

import io
from typing import Any

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from numpy.typing import NDArray
from PIL import Image

from permimp.output.charts.style import DPI

_PALETTE_SIZE = 256


def png_of(figure: Figure) -> bytes:
    canvas: Any = FigureCanvasAgg(figure)
    canvas.draw()
    image, png = with_palette(np.asarray(canvas.buffer_rgba())), io.BytesIO()
    image.save(png, "PNG", dpi=(DPI, DPI), compress_level=2)
    return png.getvalue()


def svg_of(figure: Figure) -> bytes:
    svg = io.BytesIO()
    # The resolution is that of a crowd of points, which is held as a picture.
    figure.savefig(svg, format="svg", dpi=DPI // 2, metadata={"Date": None})
    return svg.getvalue()


def with_palette(pixels: NDArray[np.uint8]) -> Image.Image:
    """A (height, width, RGBA) picture in the 256 colours that cover most of it.

    That leaves a quarter of the bytes to compress. Only the smoothed edges of shapes have other
    colours, and take the nearest. A figure is mostly runs of one colour, so working run by run is
    several times quicker than Pillow's `quantize`, which also tints the white.

    >>> white, red = (255, 255, 255, 255), (200, 0, 0, 255)
    >>> image = with_palette(np.array([[white, red]], dtype=np.uint8))
    >>> np.asarray(image.convert("RGB")).tolist()
    [[[255, 255, 255], [200, 0, 0]]]
    """
    packed = pixels.view(np.uint32).ravel()
    starts = np.r_[0, np.flatnonzero(packed[1:] != packed[:-1]) + 1]
    lengths = np.diff(starts, append=len(packed))
    colours = np.unique(packed[starts])
    of_run = np.searchsorted(colours, packed[starts])
    rgb = colours.view(np.uint8).reshape(-1, 4)[:, :3].astype(np.float32)
    palette = rgb[np.argsort(-np.bincount(of_run, lengths), kind="stable")[:_PALETTE_SIZE]]
    nearest = ((palette**2).sum(axis=1) - 2 * rgb @ palette.T).argmin(axis=1).astype(np.uint8)
    image = Image.fromarray(np.repeat(nearest[of_run], lengths).reshape(pixels.shape[:2]))
    image.putpalette(palette.astype(np.uint8).tobytes())
    return image
