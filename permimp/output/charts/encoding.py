"""A drawn figure as the bytes of a file."""

import io
from collections.abc import Collection
from typing import Any

import matplotlib
import numpy as np
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.figure import Figure
from numpy.typing import NDArray
from PIL import Image

from permimp.output.charts.style import DPI

_PALETTE_SIZE = 256


def encoded(figure: Figure, formats: Collection[str], *, embed_fonts: bool) -> dict[str, bytes]:
    """The files of a PNG and of each of `formats`, by suffix. Equal figures give equal bytes.

    The figure is left empty.
    """
    files = {suffix: io.BytesIO() for suffix in ("png", *formats)}
    width, height = map(round, figure.bbox.max)
    renderer: Any = RendererAgg(width, height, DPI)  # type: ignore[no-untyped-call]
    figure.draw(renderer)
    pixels = np.asarray(renderer.buffer_rgba())
    with_palette(pixels).save(files["png"], "PNG", dpi=(DPI, DPI), compress_level=2)
    if "tiff" in files:
        image = Image.fromarray(pixels).convert("RGB")
        image.save(files["tiff"], "TIFF", dpi=(DPI, DPI), compression="tiff_lzw")
    # In a vector file, the resolution is that of a crowd of points, which is held as a picture.
    if "svg" in files:
        figure.savefig(files["svg"], format="svg", dpi=DPI // 2, metadata={"Date": None})
    if "pdf" in files:
        # Publishers prefer TrueType to matplotlib's own Type 3.
        with matplotlib.rc_context({"pdf.fonttype": 42 if embed_fonts else 3}):
            figure.savefig(files["pdf"], format="pdf", dpi=DPI, metadata={"CreationDate": None})
    # The texts hold on to the pixels, tens of megabytes, in cycles that are seldom collected.
    figure.artists.clear()
    return {suffix: file.getvalue() for suffix, file in files.items()}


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
    # Not `@`, which wakes BLAS's threads and leaves them spinning beside the rest of the drawing.
    products = np.einsum("ck,kp->cp", rgb, palette.T.copy())
    nearest = ((palette**2).sum(axis=1) - 2 * products).argmin(axis=1).astype(np.uint8)
    image = Image.fromarray(np.repeat(nearest[of_run], lengths).reshape(pixels.shape[:2]))
    image.putpalette(palette.astype(np.uint8).tobytes())
    return image
