"""The three row-level sheets: RawData, ProcessedData and Predictions."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from permimp.data.dataset.records import Dataset, Variable
from permimp.results import Rows
from permimp.spreadsheet import storable


def raw_rows(dataset: Dataset) -> Rows:
    columns = dataset.table.columns
    return Rows(tuple(c.name for c in columns), tuple(storable(c.cells) for c in columns))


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
    labels = storable(np.array([*variable.levels, None], dtype=object))
    return np.asarray(labels[np.nan_to_num(values, nan=-1).astype(np.intp)])
