"""xlwings, and the few things that it leaves to COM on Windows and to AppleScript on the Mac."""

import atexit
import sys
from pathlib import Path
from typing import Any

import xlwings

from permimp.messages import refuse

__all__ = ["xlwings"]


def _mend(engine: Any) -> None:
    """Turn off what xlwings does on either system that an add-in must not."""
    # When Python exits, it kills every Excel that shows no workbook (Windows), or runs whichever
    # macro is called CleanUp (Mac).
    atexit.unregister(engine.cleanup)
    # A sheet of an online workbook could say which local file stands for that workbook.
    engine.read_config_sheet = lambda book: {}


def wait_while_busy(engine: Any) -> None:
    """Excel for Windows rejects calls while a cell is being edited. xlwings repeats most of them.

    But it takes "no limit" as one try for `books(name)`, which then gives None, and it does not
    repeat a loop over a collection.
    """
    engine.N_COM_ATTEMPTS = sys.maxsize - 1
    each_item = engine.COMRetryObjectWrapper.__iter__
    all_items = engine.COMRetryMethodWrapper(lambda collection: list(each_item(collection)))
    engine.COMRetryObjectWrapper.__iter__ = lambda collection: iter(all_items(collection))


if _mac := sys.modules.get("xlwings._xlmac"):
    _mend(_mac)
if _windows := sys.modules.get("xlwings._xlwindows"):
    _mend(_windows)
    wait_while_busy(_windows)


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
    # The last is xlwings' answer for a SharePoint site of which nothing is synchronised.
    except (xlwings.XlwingsError, OSError, UnboundLocalError):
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


def unfold(cells: Any) -> None:
    if is_mac():
        cells.api.entire_row.hidden.set(False)
    else:
        cells.api.EntireRow.Hidden = False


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
