"""Places a Summary on its sheet, cell by cell."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from permimp.output.workbook import styling
from permimp.output.workbook.styling import NAVY, CellLook
from permimp.output.workbook.summary import Summary, SummaryLine
from permimp.text_width import display_width

_NAME_WIDTHS, _RANK_WIDTH, _NUMBER_WIDTH, _READING_WIDTH = (16, 36), 6, 12, 22
# The least width of all columns together, so that sentences have room.
_TEXT_WIDTH = 84
_HIDDEN = ("down", "up")
_TEXT = CellLook()
_LINES = {
    "title": CellLook(bold=True, size=15, colour=NAVY),
    "heading": CellLook(bold=True, size=12, colour=NAVY, at_bottom=True),
    "verdict": CellLook(bold=True, fill="#E3EEF9"),
    "warning": CellLook(bold=True, fill="#FCE8D5"),
    "plain": _TEXT,
    "remark": CellLook(size=10, colour="#595959"),
}
_LINK = CellLook(colour="#0563C1", underlined=True)


@dataclass(frozen=True)
class PageRow:
    cells: Sequence[tuple[Any, CellLook]]
    # In points.
    height: float
    # Its last cell runs on to the page's right edge.
    is_merged: bool = False
    # The sheet that its first cell leads to.
    link: str = ""


@dataclass(frozen=True)
class SummaryPage:
    rows: Sequence[PageRow]
    # Of the columns that show, in characters. Hidden ones follow.
    widths: Sequence[float]
    hidden_columns: int

    @property
    def looks(self) -> list[CellLook]:
        return list(dict.fromkeys(look for row in self.rows for _, look in row.cells))


def page_of(summary: Summary, *, with_links: bool) -> SummaryPage:
    longest = max(map(display_width, summary.table.columns[0])) + 3
    name_width = min(max(longest, _NAME_WIDTHS[0]), _NAME_WIDTHS[1])
    own = {"name": name_width, "rank": _RANK_WIDTH, "reading": _READING_WIDTH}
    widths: list[float] = [own.get(it, _NUMBER_WIDTH) for it in summary.fields if it not in _HIDDEN]
    widths = [round(width * max(1, _TEXT_WIDTH / sum(widths))) for width in widths]

    def across(line: SummaryLine) -> PageRow:
        look = _LINES[line.look]
        room = sum(widths) * 11 / look.size * (0.92 if look.bold else 1)
        spare = 0 if line.look in ("plain", "remark") else 12
        height = styling.row_height([line.text], [room], most_lines=24) + spare
        return PageRow([(line.text, look)], height, is_merged=True)

    def listed(sheet: str, about: str) -> PageRow:
        cells = [(sheet, _LINK if with_links else _TEXT), (about, _TEXT)]
        return PageRow(
            cells, styling.row_height([about], [sum(widths[1:])]), True, sheet * with_links
        )

    rows = [
        *map(across, summary.above),
        *_table(summary, widths),
        *map(across, summary.below),
        *(listed(*entry) for entry in summary.contents),
    ]
    return SummaryPage(rows, widths, len(_HIDDEN))


def _table(summary: Summary, widths: Sequence[float]) -> list[PageRow]:
    table = summary.table
    means = table.columns[summary.fields.index("mean")]
    formats = dict.fromkeys(summary.fields, styling.decimals_format(max(abs(means)) or 1))
    formats |= {"rank": styling.WHOLE_FORMAT, "adjusted_p": styling.P_FORMAT}
    looks = [
        _TEXT if name in ("name", "reading") else CellLook(align="right", numbers=formats[name])
        for name in summary.fields
    ]

    def row(cells: Sequence[Any], of_cells: Sequence[CellLook]) -> PageRow:
        height = styling.row_height(cells[: len(widths)], widths)
        return PageRow(list(zip(cells, of_cells, strict=True)), height)

    body = (row(cells, looks) for cells in zip(*table.columns, strict=True))
    return [row(table.header, [styling.HEADER] * len(looks)), *body]
