"""Decides which of a body's rows are data, and asks where only the user can know."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from permimp.data.cells import addresses, box_text, fault, letter
from permimp.data.records import Body
from permimp.data.table.summaries.search import find_summaries
from permimp.data.values.records import ColumnReading
from permimp.messages import Message
from permimp.options import Hidden


@dataclass
class RowChoice:
    """A body that loses the rows that are not data, and its readings on the rows that remain.

    While a question is open, the rows are as under its likeliest answer.
    """

    body: Body
    read: Callable[[Body], list[ColumnReading]]

    def __post_init__(self) -> None:
        self.readings = self.read(self.body)
        self.notes: list[Message] = []
        self.questions: list[Message] = []

    @property
    def rows(self) -> NDArray[np.int64]:
        """Each remaining row's number on the sheet."""
        return self.body.rows[self.body.keep]

    def choose(self, hidden: Hidden | None) -> None:
        all_rows = self.rows
        summaries, stale = find_summaries(self.readings, all_rows)
        is_hidden = np.isin(all_rows, self.body.hidden_rows)
        is_hidden[summaries] = False
        if is_hidden.any():
            # SUBTOTAL counts the visible rows only.
            visible = np.delete(np.arange(len(all_rows)), [*summaries, *np.flatnonzero(is_hidden)])
            if len(visible):
                shown = self.read(replace(self.body, keep=self.body.keep[visible]))
                more = visible[find_summaries(shown, all_rows[visible])[0]].tolist()
                summaries, stale = sorted(summaries + more), sorted(set(stale) - set(more))
        if summaries:
            self.notes.append(Message("data.note.totals", {"rows": all_rows[summaries].tolist()}))
        data = np.delete(all_rows, summaries + stale)
        if stale:
            self._ask_about_stale(all_rows[stale], data)
        self._ask_about_rows_below(data)
        data = self._without_hidden(data, hidden)
        if len(data) < len(all_rows):
            self.body = replace(self.body, keep=self.body.keep[np.isin(all_rows, data)])
            self.readings = self.read(self.body)

    def _ask_about_stale(self, stale: NDArray[np.int64], data: NDArray[np.int64]) -> None:
        cells, sheet = self._cells(stale), self.body.sheet
        if stale[0] < data[-1]:
            self.questions.append(fault("data.stale_inside", sheet, cells))
        else:
            span = self._range(int(data[-1]))
            self.questions.append(fault("data.stale", sheet, cells, {"range": span}, range=span))

    def _ask_about_rows_below(self, data: NDArray[np.int64]) -> None:
        table = self.body.excel_table
        if table and len(below := data[data > table[2]]):
            whole, alone = self._range(int(data[-1])), box_text(table)
            # A stale summary's range takes these rows in as well.
            answers = (
                ({"range": whole},) if self.questions else ({"range": whole}, {"range": alone})
            )
            facts = {"count": len(below), "whole": whole, "table": alone}
            cells = self._cells(below)
            self.questions.append(
                fault("data.below_table", self.body.sheet, cells, *answers, **facts)
            )

    def _without_hidden(self, data: NDArray[np.int64], hidden: Hidden | None) -> NDArray[np.int64]:
        is_hidden = np.isin(data, self.body.hidden_rows)
        if not is_hidden.any():
            return data
        cells, sheet = self._cells(data[is_hidden]), self.body.sheet
        facts = {"count": int(is_hidden.sum()), "rows": len(data)}
        if is_hidden.all() and hidden != "use":
            self.questions.append(fault("data.all_hidden", sheet, cells, {"hidden": "use"}))
            return data
        if hidden:
            self.notes.append(Message(f"data.note.hidden_rows.{hidden}", facts))
        else:
            answers = {"hidden": "skip"}, {"hidden": "use"}
            self.questions.append(fault("data.hidden_rows", sheet, cells, *answers, **facts))
        return data if hidden == "use" else data[~is_hidden]

    def _cells(self, rows: Sequence[int] | NDArray[np.int64]) -> list[str]:
        return addresses(letter(self.body.first_column), rows)

    def _range(self, last_row: int) -> str:
        left = self.body.first_column
        return box_text((self.body.top_row, left, last_row, left + len(self.body.names) - 1))
