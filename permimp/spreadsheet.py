"""What a spreadsheet has room for, and cells cut to that."""

import datetime as dt
from typing import Any

import numpy as np
from numpy.typing import NDArray

# A sheet's columns, less the first four of Folds.
MOST_FOLD_COLUMNS = 16_384 - 4
# Excel's limits: 15 digits, a calendar that is right from 1901, and the length of a cell.
_EXACT_WHOLE_NUMBERS = 10**15
_LAST_YEAR_MISCOUNTED = 1900
_LONGEST_TEXT = 32_767


def storable(cells: NDArray[Any]) -> NDArray[Any]:
    """Cells as a workbook will give them back, so that both make the same report.

    >>> storable(np.array([7, 10**15, dt.date(1899, 1, 1)], dtype=object)).tolist()
    [7, '1000000000000000', '1899-01-01']
    """
    if cells.dtype == np.float64:
        return cells
    listed = (cells.astype("datetime64[us]") if cells.dtype.kind == "M" else cells).tolist()
    # A column has one number format, which would show its numbers as dates.
    keep_dates = not any(type(cell) in (int, float) for cell in listed)
    return np.array([_storable_cell(cell, keep_dates) for cell in listed], dtype=object)


def _storable_cell(cell: Any, keep_dates: bool) -> Any:
    if cell is None or isinstance(cell, float | bool):
        return cell
    if isinstance(cell, int) and abs(cell) < _EXACT_WHOLE_NUMBERS:
        return cell
    if isinstance(cell, dt.datetime):
        cell = cell.date() if cell.time() == dt.time() else cell.replace(tzinfo=None)
    if keep_dates and isinstance(cell, dt.date) and cell.year > _LAST_YEAR_MISCOUNTED:
        return cell
    return str(cell)[:_LONGEST_TEXT] or None
