"""Writes the results workbook."""

import errno
import io
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from rustpy_xlsxwriter import FastExcel

from permimp.messages import say
from permimp.output import names
from permimp.output.figures import Figures
from permimp.output.sheets import result_sheets
from permimp.output.styling import sheet_style
from permimp.results import Results, Rows

_CELLS_PER_BATCH = 50_000
_PICTURE_SCALE = 1.15


class _Heading(str):
    """The writer takes rows as dicts; this lets two columns have the same name."""

    __hash__ = object.__hash__
    __eq__ = object.__eq__


def write_workbook(
    path: Path,
    results: Results,
    figures: Figures,
    figure_path: str = names.FIGURE_PATH,
    on_rows: Callable[[float], None] = lambda _: None,
) -> None:
    """Rows are streamed, so memory does not grow with the table. Every text stays a text.

    `on_rows` gets the fraction of rows handed over. After 1, the file is compressed.
    """
    sheets = result_sheets(results, figure_path)
    total, done = sum(len(sheet.table.columns[0]) for sheet in sheets), 0

    def advance(rows: int) -> None:
        nonlocal done
        done += rows
        on_rows(done / total)

    content = io.BytesIO()
    book = FastExcel(content).format(inf_value="inf").freeze(row=1)
    pictures = {"Importance": figures.importance, "Stability": figures.intervals}
    for sheet in sheets:
        style = sheet_style(sheet)
        if picture := pictures.get(sheet.name):
            style["images"] = [
                {
                    "data": picture.png,
                    "row": 1,
                    "col": len(sheet.table.header) + 1,
                    "scale": _PICTURE_SCALE,
                    "alt_text": say(f"output.picture.{sheet.name}", results.options.lang),
                }
            ]
        book.sheet(sheet.name, _records(sheet.table, advance), **style)
    try:
        book.save()
    except BaseException as error:
        # Large sheets go through a temporary file, and the writer panics if it cannot be written.
        if type(error).__name__ != "PanicException" or "Os {" not in str(error):
            raise
        is_full = "StorageFull" in str(error) or "FileTooLarge" in str(error)
        raise OSError(errno.ENOSPC if is_full else errno.EIO, str(error)) from None
    path.write_bytes(content.getbuffer())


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
