"""Rank scores from a strategy's estimates, with the model's own answers for the near ties."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from permimp.engine import ranks
from permimp.engine.predictor import ModelPredictor
from permimp.engine.ranks import Flags
from permimp.engine.scoring import RankScorer
from permimp.engine.strategy import Strategy
from permimp.engine.workers import check_cancelled
from permimp.engine.workload import (
    Array,
    CellList,
    Floats,
    Indices,
    Response,
    Workload,
    distinct_rows,
    slices,
)

FEW_TIES = 1 / 16
"""Above this share of their cells, whole lines are predicted sooner than the ties are picked."""


@dataclass(frozen=True)
class Ranker:
    """Scores lines of one batch of donors. Lines are numbered by block and then by lane."""

    workload: Workload
    scorer: RankScorer
    donors: Indices
    strategy: Strategy | None
    whole: Callable[[Floats], Array]
    """The model's own response to a whole table."""
    _by_column: dict[int, bool] = field(default_factory=dict)

    def exact(self, lines: Array) -> Floats:
        """Scores of (classes, lines, rows) that hold the model's own responses."""
        pairs = zip(lines, self.workload.positives, strict=True)
        return np.asarray(sum(self._score(*pair) for pair in pairs) / len(lines))

    def estimated(self, lines: Array, first: int) -> tuple[Floats, Flags]:
        """Scores of the strategy's lines from number `first` on, and those left in doubt."""
        tolerance = self.strategy.tolerance if self.strategy else 0.0
        total, doubtful = np.zeros(lines.shape[1]), np.zeros(lines.shape[1], bool)
        if not tolerance:
            return self.exact(lines), doubtful
        for output, positive in enumerate(self.workload.positives):
            probabilities = self.workload.response is Response.PROBABILITY
            estimates = ranks.Estimates(positive, tolerance, self.scorer.matters, probabilities)
            rough, close = estimates.rough_ranking(lines[output])
            scores = self.scorer.score(rough)
            if close.any():
                values, numbers = lines[output, close], first + np.flatnonzero(close)
                found = estimates.near_ties(values)
                if isinstance(found, ranks.RankedLabels):
                    scores[close] = self.scorer.score(found)
                elif self._settle(values, numbers, output, found):
                    scores[close] = self._score(values, positive)
                else:
                    doubtful |= close
            total += scores
        return total / len(lines), doubtful

    def _score(self, lines: Array, positive: Flags) -> Floats:
        return self.scorer.score(ranks.exact_ranking(lines, positive))

    def _settle(
        self, lines: Floats, numbers: Indices, output: int, ties: tuple[Indices, ...]
    ) -> bool:
        """Order the lines' near ties as the model does, in place, unless they are too many."""
        tied, rows, runs = ties
        if not len(tied):
            return True
        blocks, lanes = divmod(numbers[tied], self.donors.shape[1])
        cells = CellList(rows, blocks, self.donors[rows, lanes])
        if self.strategy and self.strategy.predictor:
            predictor = self.strategy.predictor
            lines[tied, rows] = _by_predictor(lines[tied, rows], cells, runs, output, predictor)
        elif len(cells) <= FEW_TIES * lines.size:
            lines[tied, rows] = self._in_place(cells, lanes, output)
        else:
            return False
        return True

    def _in_place(self, cells: CellList, lanes: Indices, output: int) -> Floats:
        """A matrix product rounds a row by its place and the table's memory order, and by
        nothing else. So one table holds a version of every tied row, whatever its line."""
        tables, kinds = np.unique(np.where(lanes == 0, -1, cells.blocks), return_inverse=True)
        by_column = np.array([self._is_by_column(table) for table in tables.tolist()])[kinds]
        answers = np.empty(len(cells))
        orders: dict[Literal["C", "F"], Flags] = {"C": ~by_column, "F": by_column}
        for order, chosen in orders.items():
            if chosen.any():
                table = self.workload.X.copy(order)
                answers[chosen] = self._versions(table, cells[chosen], output)
        return answers

    def _is_by_column(self, block: int) -> bool:
        """The memory order of a block's shuffled table. Block -1 is the unshuffled one."""
        if block not in self._by_column:
            X, copy = self.workload.X, self.workload.input_format.copy_to_shuffle
            table = X.copy(order="K") if block < 0 else copy(X, self.workload.blocks[block])
            self._by_column[block] = not table.flags.c_contiguous
        return self._by_column[block]

    def _versions(self, table: Floats, cells: CellList, output: int) -> Floats:
        inputs = cells.inputs(self.workload)
        first, copies = distinct_rows(np.column_stack([cells.rows, inputs]))
        rows = cells.rows[first]
        ordered = np.argsort(rows)
        versions = np.arange(len(rows)) - np.searchsorted(rows[ordered], rows[ordered])
        answers = np.empty(len(rows))
        for version in range(versions.max() + 1):
            check_cancelled()
            chosen = ordered[versions == version]
            table[rows[chosen]] = inputs[first[chosen]]
            answers[chosen] = self.whole(table)[rows[chosen], output]
        return answers[copies]


def _by_predictor(
    estimates: Floats, cells: CellList, runs: Indices, output: int, predictor: ModelPredictor
) -> Floats:
    """Values for near ties that are ordered as the model's own are.

    `estimates`, `cells` and `runs` have one entry per tie, in the order that `near_ties` gives.
    """
    starts = np.searchsorted(runs, runs)
    unlike = np.full(len(cells), predictor.rounds_by_position)
    for part in slices(len(cells), predictor.stack_rows):
        leaders = cells[starts[part]].inputs(predictor.workload)
        unlike[part] |= (cells[part].inputs(predictor.workload) != leaders).any(axis=1)

    # Copies of one row tie for certain, so only the other runs cost a prediction.
    settled = estimates[starts]
    asked = np.isin(runs, runs[unlike])
    if asked.any():
        settled[asked] = predictor.ask(cells[asked])[:, output]
    return settled
