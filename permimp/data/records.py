"""The steps from cells to a table: Grid, Body, Table."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from permimp.messages import Message

# First row, first column, last row and last column on a sheet, counted from 1.
Box = tuple[int, int, int, int]
Kind = Literal["number", "text", "date", "empty"]


@dataclass(frozen=True)
class CellError:
    """An error value such as #N/A, as opposed to a text that reads the same."""

    text: str

    def __str__(self) -> str:
        return self.text


# A formula that was saved without its result.
UNCOMPUTED = CellError("#FORMULA")


@dataclass(frozen=True)
class Grid:
    """A rectangle of cells from any source."""

    # Each cell is None, a str, bool, int, float, date, datetime, time, timedelta or CellError.
    rows: Sequence[Sequence[Any]]
    file: str = ""
    sheet: str = ""
    # Where rows[0][0] is on its sheet, counted from 1.
    first_row: int = 1
    first_column: int = 1
    # (first row, first column, last row, last column) on the sheet, counted from 1.
    merged: Sequence[tuple[int, int, int, int]] = ()
    notes: tuple[Message, ...] = ()
    # The sheet's Excel Tables, each with whether its last row is a total row.
    tables: Sequence[tuple[Box, bool]] = ()
    # For a text file, the number of fields on each row.
    widths: Sequence[int] = ()
    # The sheet's numbers, counted from 1, of the rows and columns that are hidden or filtered out.
    hidden_rows: Sequence[int] = ()
    hidden_columns: Sequence[int] = ()
    # For a text file, what stands between the fields.
    separator: str = ""


@dataclass(frozen=True)
class Body:
    """A table's data rows before they are read: one entry per column in each tuple."""

    # "" for a blank header.
    names: tuple[str, ...]
    units: tuple[str, ...]
    cells: tuple[NDArray[Any], ...]
    # The sheet's number for each entry of `cells`, and the entries that are data.
    rows: NDArray[np.int64]
    keep: NDArray[np.intp]
    header_row: int = 1
    first_column: int = 1
    file: str = ""
    sheet: str = ""
    notes: tuple[Message, ...] = ()
    # Whether only the target's name made the header row one.
    by_target: bool = False
    # Columns whose source already says that they are categories.
    categorical: frozenset[int] = frozenset()
    # The sheet's number for the table's first row: of its header, or else of its data.
    top_row: int = 1
    # As in Grid.
    hidden_rows: Sequence[int] = ()
    hidden_columns: Sequence[int] = ()
    separator: str = ""
    # The Excel Table that the rows start in. Rows that stand apart below it are in `keep` too.
    excel_table: Box | None = None


@dataclass(frozen=True)
class Column:
    """One column of a table, read as its author meant it."""

    name: str
    letter: str
    kind: Literal["number", "text", "date", "empty"]
    # number, empty: float64 with NaN. text: labels as objects with None. date: datetime64 with NaT.
    values: NDArray[Any]
    # As read, for RawData: float64 with NaN, or cells as objects with None.
    cells: NDArray[Any]
    unit: str = ""
    # What stops the column being used, such as stray texts. Raised only if it is used. A question
    # about the table's rows is on every column, so that the table can be shown before it is asked.
    problems: tuple[Message, ...] = ()
    # Positions that have no value although their cells are not blank; `problems` says why.
    unread: NDArray[np.intp] = field(default_factory=lambda: np.empty(0, np.intp))

    def take(self, rows: NDArray[np.bool_]) -> "Column":
        unread = (np.cumsum(rows) - 1)[self.unread[rows[self.unread]]]
        return replace(self, values=self.values[rows], cells=self.cells[rows], unread=unread)


@dataclass(frozen=True)
class AppendedRows:
    """A table's last rows, which came from another sheet or file as the user's test set."""

    count: int
    file: str
    sheet: str
    range: str
    # Where each of the table's columns stands there; "" for one that is not there.
    letters: Sequence[str]


@dataclass(frozen=True)
class Table:
    """The data rows found in a grid. The repro files store names, kinds, units, values and rows."""

    columns: tuple[Column, ...]
    # Each row's number on the source sheet.
    rows: NDArray[np.int64]
    file: str = ""
    sheet: str = ""
    range: str = ""
    notes: tuple[Message, ...] = ()
    appended: AppendedRows | None = None

    def take(self, rows: NDArray[np.bool_]) -> "Table":
        columns = tuple(column.take(rows) for column in self.columns)
        return replace(self, columns=columns, rows=self.rows[rows], appended=None)
