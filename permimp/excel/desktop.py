"""xlwings, and the few things that it leaves to COM on Windows and to AppleScript on the Mac."""

import atexit
import sys
from pathlib import Path
from typing import Any

import xlwings

from permimp.messages import refuse

__all__ = ["xlwings"]

# When Python exits, xlwings kills every Excel that shows no workbook (Windows), or runs whichever
# macro is called CleanUp (Mac). Neither is ours to do.
for _engine in ("xlwings._xlwindows", "xlwings._xlmac"):
    if _engine in sys.modules:
        atexit.unregister(sys.modules[_engine].cleanup)


def is_mac() -> bool:
    return sys.platform == "darwin"


def connect(hwnd: int | None = None) -> Any:
    """The Excel that owns the window, or else the foremost one."""
    if hwnd:
        return xlwings.App(impl=xlwings._xlwindows.App(xl=hwnd))
    app = xlwings.apps.active
    if app is None:
        raise refuse("excel.not_running")
    return app


def bring_forward(sheet: Any) -> None:
    # Sheet.activate also fights for the desktop's focus, and raises if another Excel has it.
    sheet.book.impl.activate()
    sheet.impl.activate()


def local_path(book: Any) -> Path | None:
    """None for a workbook that was never saved, or that lives only on OneDrive or SharePoint."""
    try:
        path = Path(book.fullname)
    except (xlwings.XlwingsError, OSError):
        return None
    return path if path.is_absolute() and path.is_file() else None


def is_saved(book: Any) -> bool:
    return bool(book.api.saved.get() if is_mac() else book.api.Saved)


def mark_saved(book: Any) -> None:
    if is_mac():
        book.api.saved.set(True)
    else:
        book.api.Saved = True


def is_protected(book: Any) -> bool:
    return bool(book.api.protect_structure.get() if is_mac() else book.api.ProtectStructure)


def plain_values(cells: Any) -> Any:
    """Without the currency and date types."""
    return cells.api.value2.get() if is_mac() else cells.api.Value2


def is_row_hidden(cells: Any) -> bool:
    return bool(cells.api.entire_row.hidden.get() if is_mac() else cells.api.EntireRow.Hidden)


def is_column_hidden(cells: Any) -> bool:
    return bool(cells.api.entire_column.hidden.get() if is_mac() else cells.api.EntireColumn.Hidden)


def rows_hidden(cells: Any, rows: range, width: int) -> list[bool]:
    """A flag for each of the rows, in one call; none if Excel will not give them.

    Windows has no such list, and SpecialCells does not work while a formula is calculated. So a
    formula counts each row's visible cells, and a blank row looks hidden too.
    """
    if is_mac():
        return _flags(cells.api.entire_row.rows.hidden.get())
    whole = cells.address
    each_row = f"OFFSET({whole},ROW({whole})-{rows[0]},0,1,{width})"
    counts = cells.api.Worksheet.Evaluate(f"SUBTOTAL(103,{each_row})")
    if not isinstance(counts, tuple):
        return []
    # An error is an integer.
    return [row[0] == 0 for row in counts if isinstance(row, tuple) and type(row[0]) is float]


def columns_hidden(cells: Any) -> list[bool]:
    """A flag for each of the columns. No formula sees them, so Windows is asked about each."""
    if is_mac():
        return _flags(cells.api.entire_column.columns.hidden.get())
    return [bool(column.Hidden) for column in cells.api.EntireColumn.Columns]


def _flags(reply: Any) -> list[bool]:
    return [flag for flag in reply if isinstance(flag, bool)] if isinstance(reply, list) else []
