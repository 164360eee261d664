"""Writes the results workbook. The only module that knows rustpy-xlsxwriter."""

import errno
import io
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from threading import Event
from typing import Any

from rustpy_xlsxwriter import FastExcel, Format

from permimp.messages import Language, say
from permimp.output import names
from permimp.output.charts.figures import Figures
from permimp.output.workbook.sheets import Sheet, result_sheets
from permimp.output.workbook.styling import NAVY, Look, SheetStyle, sheet_style
from permimp.progress import Cancelled
from permimp.results import Results, Rows

_CELLS_PER_BATCH = 50_000
_MOST_CELLS_IN_MEMORY = 100_000
_PICTURE_SCALE = 1.15
_PROGRESS_SECONDS = 0.1


class _Heading(str):
    """The writer takes rows as dicts; this lets two columns have the same name."""

    __hash__ = object.__hash__
    __eq__ = object.__eq__


def write_workbook(
    path: Path, results: Results, figures: Figures, figure_path: str = names.FIGURE_PATH
) -> None:
    """Rows are streamed, so memory does not grow with the table. Every text stays a text."""
    _write(path, result_sheets(results, figure_path), figures, results.options.lang, lambda _: None)


@contextmanager
def writing_workbook(
    path: Path, results: Results, figures: Figures, on_rows: Callable[[float], None]
) -> Iterator[None]:
    """`write_workbook`, with a block that runs while the file is being compressed.

    The writer needs the interpreter while it takes the rows, and not after, so the block starts
    then. `on_rows` gets the fraction that it has taken, and may raise to stop it.
    """
    sheets = result_sheets(results)
    total, taken = sum(len(sheet.table.columns[0]) for sheet in sheets), 0
    has_rows, is_abandoned = Event(), Event()

    def advance(rows: int) -> None:
        nonlocal taken
        taken += rows
        if is_abandoned.is_set():
            raise Cancelled
        if taken == total:
            has_rows.set()

    with ThreadPoolExecutor(1) as writer:
        writing = writer.submit(_write, path, sheets, figures, results.options.lang, advance)
        try:
            while not has_rows.wait(_PROGRESS_SECONDS) and not writing.done():
                on_rows(taken / total)
            if has_rows.is_set():
                on_rows(1)
            else:
                writing.result()
            yield
        finally:
            is_abandoned.set()
    writing.result()


def _write(
    path: Path,
    sheets: Sequence[Sheet],
    figures: Figures,
    lang: Language,
    advance: Callable[[int], None],
) -> None:
    content = io.BytesIO()
    book = FastExcel(content).format(inf_value="inf").freeze(row=1)
    pictures = {"Importance": figures["bars"], "Stability": figures.get("intervals")}
    for sheet in sheets:
        settings = _settings(sheet_style(sheet))
        if picture := pictures.get(sheet.name):
            settings["images"] = [
                {
                    "data": picture.png,
                    "row": 1,
                    "col": len(sheet.table.header) + 1,
                    "scale": _PICTURE_SCALE,
                    "alt_text": say(f"output.picture.{sheet.name}", lang),
                }
            ]
        size = len(sheet.table.header) * len(sheet.table.columns[0])
        # Shared strings, as Excel writes them, need the sheet in memory.
        settings["dedupe_strings"] = size < _MOST_CELLS_IN_MEMORY
        book.sheet(sheet.name, _records(sheet.table, advance), **settings)
    try:
        book.save()
    except BaseException as error:
        # Large sheets go through a temporary file, and the writer panics if it cannot be written.
        if type(error).__name__ != "PanicException" or "Os {" not in str(error):
            raise
        is_full = "StorageFull" in str(error) or "FileTooLarge" in str(error)
        raise OSError(errno.ENOSPC if is_full else errno.EIO, str(error)) from None
    path.write_bytes(content.getbuffer())


def _settings(style: SheetStyle) -> dict[str, Any]:
    """Keyword arguments for the writer's `sheet`."""
    header = Format().set_bold().set_font_color("#FFFFFF").set_background_color(NAVY)
    return {
        "header_format": header.set_text_wrap().set_align("center").set_align("vertical_center"),
        "column_widths": [look.width for look in style.columns],
        "column_formats": [_format(look, style.is_long) for look in style.columns],
        "row_heights": style.row_heights,
        "sheet_view": {"tab_color": style.tab_colour},
        "page_setup": {"landscape": True, "fit_to_pages": (1, 0), "repeat_rows": 0},
    }


def _format(look: Look, is_long: bool) -> Format | None:
    style = Format().set_num_format(look.number_format) if look.number_format else Format()
    if is_long:
        # Even an empty format makes each cell three times as slow to hand over.
        return style if look.number_format else None
    return style.set_align(look.align).set_align("vertical_center").set_text_wrap()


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
