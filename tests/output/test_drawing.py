"""Each kind of layer, measured in the picture that comes out."""

import io

import numpy as np
import pytest
from PIL import Image, ImageColor

from permimp import charts
from permimp.charts import Axis, Chart, Panel
from permimp.output.charts import style
from permimp.output.charts.drawing import draw
from permimp.output.charts.frames import Frame
from permimp.output.charts.lettering import Lettering

UNIT = Axis(limits=(0, 1))


def pixels_of(*panels, columns=1):
    picture = draw(Chart(panels, columns), "en")
    return np.asarray(Image.open(io.BytesIO(picture.png)).convert("RGB"))[::2, ::2]


def inked(pixels, colour):
    """The rows and the columns of the pixels in this colour."""
    return np.nonzero((pixels == ImageColor.getrgb(colour)).all(axis=2))


def test_ten_series_have_ten_colours_at_their_heights():
    lines = [charts.Line([0, 1], [n / 10] * 2, series=n) for n in range(10)]
    pixels = pixels_of(Panel(UNIT, UNIT, lines))
    heights = [np.median(inked(pixels, style.ink(n).colour)[0]) for n in range(10)]
    np.testing.assert_allclose(heights, np.linspace(heights[0], heights[-1], 10), atol=1.5)
    assert heights[0] > heights[-1]
    assert len({style.ink(n).dashes for n in range(10)}) == 10
    assert len({style.ink(n).marker for n in range(10)}) == 10


def test_dots_of_several_series_stand_side_by_side_at_their_values():
    dots = [charts.Dots([value], series=n) for n, value in enumerate([0, 0.25, 1])]
    pixels = pixels_of(Panel(UNIT, Axis(categories=["a"]), dots))
    rows, columns = np.array([np.mean(inked(pixels, style.ink(n).colour), 1) for n in range(3)]).T
    assert (columns[1] - columns[0]) / (columns[2] - columns[0]) == pytest.approx(0.25, abs=0.005)
    assert rows[0] < rows[1] < rows[2]


def test_a_heatmap_has_its_first_row_on_top_and_two_hues():
    names = Axis(categories=["a", "b"])
    pixels = pixels_of(Panel(names, names, [charts.Heatmap([[0, 1], [-1, None]], (-1, 1))]))
    negative, positive = (np.mean(inked(pixels, style.HEAT[end]), axis=1) for end in (0, -1))
    assert positive[0] < negative[0]
    assert positive[1] > negative[1]


@pytest.mark.parametrize("values", [[], [None, np.inf], [5, 5], [1e-30, 3e-30], [1e12, 1e12 + 1]])
def test_odd_numbers_and_long_texts_stay_on_the_page(values):
    long = r"$\frac$ " + "a long name " * 12
    layers = [
        charts.Band(values, values, values, label=long),
        charts.Line(values, values, steps=True, label="line"),
        charts.Scatter(values, values, label="points"),
        charts.Rug(values),
        charts.Reference("diagonal", label="equal"),
    ]
    levels = Panel(Axis(long, categories=[long] * 4), Axis(long), [charts.Bars([1, None, 0, -2])])
    pixels = pixels_of(levels, Panel(Axis(long), Axis(long), layers, long), columns=2)
    for edge in (pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]):
        assert edge.min() == 255


@pytest.mark.parametrize(
    ("names", "shown"),
    [
        (["Chinstrap penguin (Pygoscelis antarctica)", "Gentoo"], ["Chinstrap penguin", "Gentoo"]),
        (["Oak (old)", "Ash (young)"], ["Oak (old)", "Ash (young)"]),
        (["Oak (over a hundred years of age)", "Oak (young)"], ["Oak (over…", "Oak (young)"]),
    ],
)
def test_a_heatmap_drops_a_remark_before_it_cuts_a_name(names, shown):
    axis = Axis(categories=names)
    panel = Panel(axis, axis, [charts.Heatmap([[1, 0], [0, 1]], (0, 1))])
    frame = Frame(panel, 1, Lettering(Chart([panel]), "en"), width=2.85)
    frame.fit(frame.left, is_lettered=False)
    for labels in (frame.y_labels, frame.x_labels):
        for label, wanted in zip(labels, shown, strict=True):
            start, is_cut, _ = wanted.partition("…")
            flat = label.replace("\n", " ")
            assert flat.startswith(start) if is_cut else flat == wanted
