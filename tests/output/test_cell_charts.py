import numpy as np
import openpyxl
import pytest

from permimp.charts import Axis, Band, Dots, Heatmap, Line, Panel
from permimp.output.workbook.cell_charts import SheetNumbers, cell_chart
from permimp.results import Rows

CURVES = Rows(
    ("feature", "value", "mean", "low", "high"),
    tuple(
        np.array(
            [
                ("a", 1, 5.0, 4.0, 7.0),
                ("a", 2, 6.0, 5.5, 6.2),
                ("b", 1, 5.0, 3.0, 5.1),
                ("b", 2, 8.0, 7.0, 9.5),
                ("c", "north", 1.5, 1.0, 2.5),
                ("c", "south", 2.5, 2.4, 3.0),
            ],
            dtype=object,
        ).T
    ),
)


def placed(*layers, categories=()):
    panel = Panel(Axis(categories=categories), Axis(), layers)
    chart = cell_chart(panel, SheetNumbers(CURVES), "en")
    return chart and [(it.y.first, it.x.column, it.y.column) for it in chart.series]


def test_a_curve_and_its_band_find_their_own_rows():
    layers = Band([1, 2], [3, 7], [5.1, 9.5]), Line([1, 2], [5, 8])
    assert placed(*layers) == [(2, 1, 3), (2, 1, 4), (2, 1, 2)]


def test_levels_take_their_names_from_the_column_that_tells_them_apart():
    dots = Dots([1.5, 2.5], [1, 2.4], [2.5, 3])
    assert placed(dots, categories=["N", "S"]) == [(4, 1, 3), (4, 1, 4), (4, 1, 2)]


@pytest.mark.parametrize(
    "layers",
    [
        [Line([1, 2], [5, 8]), Line([1, 2], [5, 9])],
        [Line([1, 2], [5, 8], steps=True)],
        [Heatmap([[1, 2]], (0, 2))],
    ],
)
def test_what_the_cells_cannot_show_in_full_gets_no_chart(layers):
    assert placed(*layers) is None


def cells_at(sheet, source):
    name, address = (source.numRef or source.strRef).f.split("!")
    assert name == f"'{sheet.title}'"
    return [cell.value for (cell,) in sheet[address.replace("$", "")]]


def test_the_charts_stand_on_their_own_sheets_cells(rich):
    book, results = openpyxl.load_workbook(rich.workbook), rich.results
    assert not any(sheet._images for sheet in book)

    sheet = book["Importance"]
    (bars,) = sheet._charts[0].series
    assert cells_at(sheet, bars.cat) == [row.feature for row in results.importance]
    assert cells_at(sheet, bars.val) == [row.mean for row in results.importance]
    assert cells_at(sheet, bars.errBars.plus) == [row.std for row in results.importance]

    sheet = book["Stability"]
    low, high, mean = np.array([(it.low, it.high, it.mean) for it in results.stability]).T
    shown = [cells_at(sheet, series.val) for series in sheet._charts[0].series]
    np.testing.assert_array_equal(shown, [low, high, mean])

    sheet = book["Summary"]
    (bars,) = sheet._charts[0].series
    np.testing.assert_array_equal(cells_at(sheet, bars.val), mean)
    np.testing.assert_allclose(mean - cells_at(sheet, bars.errBars.minus), low, atol=1e-12)
    np.testing.assert_allclose(mean + cells_at(sheet, bars.errBars.plus), high, atol=1e-12)
    axis = sheet._charts[0].y_axis.scaling
    assert axis.min <= low.min() < high.max() <= axis.max
