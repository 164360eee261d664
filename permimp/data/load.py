"""Any source to a Table."""

from pathlib import Path
from typing import Any

import numpy as np

from permimp.data.records import Column, Grid, Table
from permimp.data.workbooks import read_sheet, sheet_names
from permimp.options import Options


def load_table(source: Any, options: Options) -> Table:
    import pandas as pd
    from openpyxl.utils import get_column_letter

    file = source.name if isinstance(source, Path) else ""
    if isinstance(source, Path):
        sheets = sheet_names(source)
        if sheets:
            source = read_sheet(source, options.sheet or sheets[0])
        else:
            source = pd.read_csv(source, sep=None, engine="python", encoding="utf-8-sig")
    sheet = source.sheet if isinstance(source, Grid) else ""
    if isinstance(source, Grid):
        source = pd.DataFrame(list(source.rows[1:]), columns=source.rows[0])
    columns = []
    for index, (name, series) in enumerate(source.items(), start=1):
        kind: Any = "number" if series.dtype.kind in "iuf" else "text"
        if kind == "number":
            values = series.to_numpy(float, na_value=np.nan)
        else:
            values = series.to_numpy(object, na_value=None)
        columns.append(Column(str(name).strip(), get_column_letter(index), kind, values, values))
    span = f"A1:{columns[-1].letter}{len(source) + 1}"
    return Table(tuple(columns), np.arange(len(source)) + 2, file, sheet, span)
