"""Rows that divide a table into sections: a label on its own, or the header again."""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from permimp.data.cells import cell_text
from permimp.data.names import loose
from permimp.data.table.headers import HeaderRows
from permimp.data.table.profile import SAMPLE_ROWS, filled_rows, texts
from permimp.data.values.dates import is_date
from permimp.data.values.marks import is_blank_mark
from permimp.data.values.numbers import is_number


def repeated_headers(
    cells: NDArray[Any], header: HeaderRows, rows: NDArray[np.intp]
) -> NDArray[np.intp]:
    """Those of `rows` that repeat a row of the header, but perhaps for its first cell."""
    found = []
    for original in range(header.first, header.last + 1):
        names = [loose(text) for text in texts(cells, original)]
        named = [at for at, name in enumerate(names) if name]
        if len(named) < 2:
            continue
        # The section's name often takes the place of the first column's.
        start = named[0] + 1 if len(named) > 2 else 0
        last = cells[:, named[-1]]
        for row in rows[(last == last[original])[rows]].tolist():
            if [loose(text) for text in texts(cells, row)[start:]] == names[start:]:
                found.append(row)
    return np.unique(np.array(found, dtype=np.intp))


def section_labels(
    cells: NDArray[Any], rows: NDArray[np.intp], repeats: NDArray[np.intp]
) -> NDArray[np.intp]:
    """Those of `rows` that hold only a label for the rows below, such as "Upland".

    A sample without measurements also holds only its name, but one like the other samples'.
    """
    first = next(at for at in range(cells.shape[1]) if _holds_anything(cells[:, at], rows))
    if first + 1 == cells.shape[1]:
        return rows[:0]
    # From the right, because the target is seldom blank.
    full = np.intersect1d(rows, filled_rows(cells[:, :first:-1]), assume_unique=True)
    lone = np.setdiff1d(rows, full, assume_unique=True)
    full = np.setdiff1d(full, repeats, assume_unique=True)
    if not len(lone) or len(lone) > len(full):
        return rows[:0]
    usual = {cell_text(cell) for cell in cells[full, first].tolist()} - {""}
    forms = set(map(_form, usual))
    labels = {row: cell_text(cells[row, first]) for row in lone.tolist()}
    labels = {row: text for row, text in labels.items() if not is_blank_mark(text)}
    # Among plain words, only its place tells a label: at the top, or after a gap or a header.
    opens = {row for row in labels if row == rows[0] or row - 1 not in rows or row - 1 in repeats}
    has_room = len(filled_rows(cells[full[:SAMPLE_ROWS]].T)) > 2
    found = [
        row
        for row, text in labels.items()
        if text not in usual
        and (has_room or opens)
        and (_form(text) not in forms or (_form(text) == "word" and opens and len(labels) > 1))
    ]
    return np.array(found, dtype=np.intp)


def _holds_anything(column: NDArray[Any], rows: NDArray[np.intp]) -> bool:
    return any(cell_text(column[row]) for row in rows)


def _form(text: str) -> str:
    """What the labels of one series share: S01 and T17 both give "a9"."""
    if is_number(text):
        return "number"
    if not re.search(r"\d", text):
        return "word"
    return "date" if is_date(text) else re.sub(r"[^\W\d_]+", "a", re.sub(r"\d+", "9", text))
