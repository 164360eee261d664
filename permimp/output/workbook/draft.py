"""Hands sheets to rustpy-xlsxwriter. The only module that knows it."""

import errno
import io
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from rustpy_xlsxwriter import FastExcel, Format

from permimp.output.workbook.cell_charts import CellChart
from permimp.output.workbook.sheets import Sheet
from permimp.output.workbook.styling import HEADER, LINE_POINTS, CellLook, sheet_style
from permimp.output.workbook.summary_page import SummaryPage
from permimp.results import Rows

_CELLS_PER_BATCH = 50_000
_MOST_CELLS_IN_MEMORY = 100_000
_COLUMN_PIXELS, _PIXELS_PER_POINT = 64, 4 / 3
# So many charts of a sheet, or more, stand two abreast.
_MANY_CHARTS = 4


class _Heading(str):
    """The writer takes rows as dicts; this lets two columns have the same name."""

    __hash__ = object.__hash__
    __eq__ = object.__eq__


class Draft:
    """A workbook whose charts are stand-ins, at their places: the writer's own have no whiskers."""

    def __init__(self) -> None:
        self._content = io.BytesIO()
        self._book = FastExcel(self._content).format(inf_value="inf").freeze(row=1)

    def add(
        self, sheet: Sheet, charts: Sequence[CellChart], advance: Callable[[int], None]
    ) -> None:
        """`advance` gets the number of rows, batch by batch, while the draft is saved."""
        style, header = sheet_style(sheet), sheet.table.header
        formats = map(_bare if style.is_long else _format, style.looks)
        settings: dict[str, Any] = {"column_formats": list(formats)}
        if charts:
            places = _places(charts, style.row_heights, 1, len(header) + 1)
            settings["charts"] = [{"type": "bar", "series": [header[0]], **it} for it in places]
        if sheet.hidden_rows or sheet.hidden_columns:
            settings["outline"] = {
                "rows": [_folded(at + 1) for at in sheet.hidden_rows],
                "columns": [_folded(header[at]) for at in sheet.hidden_columns],
            }
        self._book.sheet(
            sheet.name,
            _records(sheet.table, advance),
            header_format=_format(HEADER),
            column_widths=list(style.widths),
            row_heights=style.row_heights,
            sheet_view={"tab_color": style.tab_colour},
            page_setup={"landscape": True, "fit_to_pages": (1, 0), "repeat_rows": 0},
            # Shared strings, as Excel writes them, need the sheet in memory.
            dedupe_strings=len(header) * len(sheet.table.columns[0]) < _MOST_CELLS_IN_MEMORY,
            **settings,
        )

    def add_stand_in(self, name: str, page: SummaryPage, charts: Sequence[CellChart]) -> None:
        """For a page that is no table. Row 2 has one cell in each of its looks, in their order."""
        heights = {number: row.height for number, row in enumerate(page.rows)}
        places = _places(charts, heights, 2, len(page.widths) + page.hidden_columns + 1)
        settings: dict[str, Any] = {
            "column_formats": [_format(look) for look in page.looks],
            "row_heights": heights,
            "charts": [{"type": "bar", "series": ["0"], **place} for place in places],
        }
        self._book.sheet(name, [{str(at): 0 for at in range(len(page.looks))}], **settings)

    def saved(self) -> io.BytesIO:
        try:
            self._book.save()
        except BaseException as error:
            # Large sheets go through a temporary file, and the writer panics if that fails.
            if type(error).__name__ != "PanicException" or "Os {" not in str(error):
                raise
            is_full = "StorageFull" in str(error) or "FileTooLarge" in str(error)
            raise OSError(errno.ENOSPC if is_full else errno.EIO, str(error)) from None
        return self._content


def _folded(place: int | str) -> dict[str, Any]:
    """Hidden behind a + in the margin."""
    return {"from": place, "to": place, "collapsed": True}


def _places(
    charts: Sequence[CellChart], heights: dict[int, float], row: int, column: int
) -> Iterator[dict[str, int]]:
    abreast = 2 if len(charts) >= _MANY_CHARTS else 1
    step = max((chart.width for chart in charts), default=0) // _COLUMN_PIXELS + 1
    for start in range(0, len(charts), abreast):
        side_by_side = charts[start : start + abreast]
        for at, it in enumerate(side_by_side):
            yield {"row": row, "col": column + at * step, "width": it.width, "height": it.height}
        covered = 0.0
        while covered < max(chart.height for chart in side_by_side) + LINE_POINTS:
            covered += heights.get(row, LINE_POINTS) * _PIXELS_PER_POINT
            row += 1


def _bare(look: CellLook) -> Format | None:
    """Even an empty format makes each cell three times as slow to hand over."""
    return Format().set_num_format(look.numbers) if look.numbers else None


def _format(look: CellLook) -> Format:
    style = (_bare(look) or Format()).set_font_size(look.size).set_text_wrap()
    style = style.set_align(look.align).set_align("bottom" if look.at_bottom else "vertical_center")
    style = style.set_bold() if look.bold else style
    style = style.set_underline("single") if look.underlined else style
    style = style.set_font_color(look.colour) if look.colour else style
    return style.set_background_color(look.fill) if look.fill else style


def _records(table: Rows, advance: Callable[[int], None]) -> Iterator[dict[str, Any]]:
    header = [_Heading(name) for name in table.header]
    count, step = len(table.columns[0]), max(1, _CELLS_PER_BATCH // len(header))
    if not count:
        # The writer takes the header from the first row.
        yield dict.fromkeys(header)
    for start in range(0, count, step):
        batch = [column[start : start + step].tolist() for column in table.columns]
        for row in zip(*batch, strict=True):
            yield dict(zip(header, row, strict=True))
        advance(len(batch[0]))
