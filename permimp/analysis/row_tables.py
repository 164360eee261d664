"""The three row-level sheets: RawData, ProcessedData and Predictions."""

import datetime as dt
from typing import Any

import numpy as np
from numpy.typing import NDArray

from permimp.data.dataset.records import Dataset, Variable
from permimp.results import Rows

# Excel's limits: 15 digits, a calendar that is right from 1901, and the length of a cell.
_EXACT_WHOLE_NUMBERS = 10**15
_LAST_YEAR_MISCOUNTED = 1900
_LONGEST_TEXT = 32_767


def raw_rows(dataset: Dataset) -> Rows:
    columns = dataset.table.columns
    return Rows(tuple(c.name for c in columns), tuple(_storable(c.cells) for c in columns))


def processed_rows(dataset: Dataset) -> Rows:
    used = (*dataset.features, dataset.target)
    return Rows(tuple(v.name for v in used), tuple(_decoded(v, v.values) for v in used))


def prediction_rows(dataset: Dataset, test: NDArray[np.intp], predicted: NDArray[Any]) -> Rows:
    truth = dataset.target.values[test]
    columns = {
        "row": dataset.rows[test].astype(np.float64),
        "y_true": _decoded(dataset.target, truth),
        "y_pred": _decoded(dataset.target, predicted),
    }
    if dataset.task == "regression":
        columns["residual"] = truth - predicted
    return Rows(tuple(columns), tuple(columns.values()))


def _decoded(variable: Variable, values: NDArray[Any]) -> NDArray[Any]:
    if variable.levels is None:
        return values
    labels = _storable(np.array([*variable.levels, None], dtype=object))
    return np.asarray(labels[np.nan_to_num(values, nan=-1).astype(np.intp)])


def _storable(cells: NDArray[Any]) -> NDArray[Any]:
    """Cells as a workbook will give them back, so that both make the same report."""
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
