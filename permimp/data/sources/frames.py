"""A DataFrame as a table's body, numbered as on a sheet with its header in row 1."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from permimp.data.cells import cell_text, check_size, parse_box
from permimp.data.names import Header, loose
from permimp.data.records import Body
from permimp.messages import refuse
from permimp.options import Options


def frame_body(frame: Any, options: Options) -> Body:
    import pandas as pd

    if not isinstance(frame, pd.DataFrame):
        raise refuse("data.unknown_source", type=type(frame).__name__)
    check_size(len(frame) + 1, frame.shape[1])
    top, left, bottom, right = parse_box((options.range or "A:XFD").rpartition("!")[2])
    first = max(top, 2)
    frame = frame.iloc[first - 2 : bottom - 1, left - 1 : right]
    named = [(_name(label), series) for label, series in frame.items()]
    # The index is no column, unless an option names it.
    wanted = {loose(name) for name in (options.target, options.subject, options.time) if name}
    header = Header([name for name, _ in named])
    for level, name in enumerate(map(_name, frame.index.names)):
        if loose(name) in wanted and not header.matches(name):
            named.append((name, pd.Series(frame.index.get_level_values(level))))
    keep = np.flatnonzero(frame.notna().any(axis=1))
    if not len(keep):
        raise refuse("data.no_data", source="DataFrame")
    coded = (at for at, (_, series) in enumerate(named) if series.dtype == "category")
    return Body(
        tuple(name for name, _ in named),
        ("",) * len(named),
        tuple(_cells(series) for _, series in named),
        np.arange(len(frame)) + first,
        keep,
        first_column=left,
        categorical=frozenset(coded),
    )


def _name(label: Any) -> str:
    parts = label if isinstance(label, tuple) else (label,)
    return " ".join(filter(None, map(cell_text, parts)))


def _cells(series: Any) -> NDArray[Any]:
    kind, cells = series.dtype.kind, None
    if kind == "M":
        naive = series.dt.tz_convert(None) if series.dt.tz else series
        cells = naive.to_numpy("datetime64[us]")
    elif kind in "iuf":
        cells = series.to_numpy(np.float64, na_value=np.nan)
        # Long identifiers would lose digits.
        cells = None if kind != "f" and np.any(np.abs(cells) >= 2**53) else cells
    if cells is None:
        cells = np.where(series.isna(), None, series.astype(object).to_numpy())
    return np.array(cells)
