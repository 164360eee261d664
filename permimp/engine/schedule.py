"""Turn a strategy's tiles into scores, in an order that no thread count changes."""

from collections.abc import Callable
from functools import cached_property, partial, reduce

import numpy as np

from permimp.engine import auc
from permimp.engine.predictor import model_response, scored_classes
from permimp.engine.scoring import FastScorer, RankScorer, SumScorer
from permimp.engine.strategy import Responder, Strategy
from permimp.engine.workers import Workers, check_cancelled
from permimp.engine.workload import (
    Array,
    CellList,
    Floats,
    Indices,
    Response,
    Tile,
    Workload,
    slices,
)

HELD_PROBABILITIES = 2**24
SORTED_AT_ONCE = 2**17
BRIEF_PRODUCT = 2**17


class Schedule:
    """Scores one batch of repeats, whose donors have the shape (rows, lanes).

    First the strategy predicts all tiles. Then the model predicts the lines that are left in
    doubt: a few near ties, or without a strategy all of them.
    """

    def __init__(
        self, workload: Workload, scorer: FastScorer, donors: Indices, workers: Workers
    ) -> None:
        self.workload = workload
        self.y = workload.y
        self.scorer = scorer
        self.donors = donors
        self.workers = workers
        self.scores = np.empty((len(workload.blocks), donors.shape[1]))
        self.doubtful = np.zeros(self.scores.shape, bool)
        # The share of the whole call that one block is.
        self.share = (donors.shape[1] - 1) / workload.n_repeats / len(workload.blocks)

    @cached_property
    def positives(self) -> Array:
        """Shape (scored classes, rows): whether the row is of the class."""
        return scored_classes(self.y[:, None] == np.arange(self.workload.n_classes)).T.copy()

    def run(self, strategy: Strategy | None) -> Floats:
        """The scores, shape (blocks, lanes)."""
        if strategy is None:
            self.doubtful[:] = True
        else:
            self._run_tiles(strategy)
        self._run_lines(strategy)
        return self.scores

    def _run_tiles(self, strategy: Strategy) -> None:
        most = strategy.tile_blocks
        if isinstance(self.scorer, RankScorer):
            most = min(most, HELD_PROBABILITIES // (self.donors.size * len(self.positives)))
        for blocks in slices(len(self.scores), most):
            respond = partial(self._settled, strategy.prepare(blocks), strategy)
            parts = slices(len(self.y), strategy.tile_rows)
            tiles = [Tile(rows, blocks, self.donors[rows]) for rows in parts]
            if isinstance(self.scorer, SumScorer):
                self._add_up(self.scorer, respond, tiles)
            else:
                self._rank(self.scorer, strategy, respond, tiles)

    def _settled(self, respond: Responder, strategy: Strategy, tile: Tile) -> Array:
        """A tile's responses, values as residuals, with its doubts answered or noted."""
        answer = respond(tile)
        if answer.doubts is not None and answer.doubts.any():
            if strategy.predictor:
                answer.response[answer.doubts] = strategy.predictor.ask(tile.cells(answer.doubts))
            else:
                self.doubtful[tile.blocks][answer.doubts.any(axis=0)] = True
        if self.workload.response is Response.VALUE and not strategy.gives_residuals:
            np.subtract(answer.response, self.y[tile.rows, None, None], out=answer.response)
        return answer.response

    def _add_up(
        self, scorer: SumScorer, respond: Callable[[Tile], Array], tiles: list[Tile]
    ) -> None:
        def tally(tile: Tile) -> Array:
            return scorer.tally(self.y[tile.rows], respond(tile), self.workload.n_classes)

        tallies = self.workers.map(tally, tiles, self.share * tiles[0].shape[1])
        self.scores[tiles[0].blocks] = scorer.finish(self.y, reduce(np.add, tallies))

    def _rank(
        self,
        scorer: RankScorer,
        strategy: Strategy,
        respond: Callable[[Tile], Array],
        tiles: list[Tile],
    ) -> None:
        """Sorting needs whole lines, so the tiles' probabilities are gathered first."""
        blocks, (_, n_blocks, n_lanes) = tiles[0].blocks, tiles[0].shape
        held = np.empty((len(self.positives), n_blocks, n_lanes, len(self.y)))

        def fill(tile: Tile) -> None:
            held[..., tile.rows] = respond(tile).transpose(3, 1, 2, 0)

        def rank(part: slice) -> tuple[Floats, Array]:
            lines = held.reshape(len(held), -1, len(self.y))[:, part]
            return self._class_means(scorer, lines, strategy, blocks.start * n_lanes + part.start)

        list(self.workers.map(fill, tiles, 0.8 * self.share * n_blocks))
        parts = slices(n_blocks * n_lanes, SORTED_AT_ONCE // len(self.y))
        means, close = zip(*self.workers.map(rank, parts, 0.2 * self.share * n_blocks), strict=True)
        self.scores[blocks] = np.concatenate(means).reshape(n_blocks, n_lanes)
        self.doubtful[blocks] |= np.concatenate(close).reshape(n_blocks, n_lanes)

    def _class_means(
        self, scorer: RankScorer, lines: Floats, strategy: Strategy | None, first: int = 0
    ) -> tuple[Floats, Array]:
        """Scores of (classes, lines, rows), and the lines whose near ties stay unsettled.

        Lines are counted by block and then by lane, and these start at number `first`.
        """
        total, unsettled = np.zeros(lines.shape[1]), np.zeros(lines.shape[1], bool)
        tolerance = strategy.tolerance if strategy else 0.0
        for output, (values, positive) in enumerate(zip(lines, self.positives, strict=True)):
            scores, close = scorer.score_lines(values, positive, tolerance)
            if strategy and strategy.predictor and close.any():
                values = values[close]
                tied, rows, runs = auc.near_ties(values, positive, tolerance)
                blocks, lanes = divmod(first + np.flatnonzero(close)[tied], self.donors.shape[1])
                cells = CellList(rows, blocks, self.donors[rows, lanes])
                values[tied, rows] = auc.settle(
                    values[tied, rows], cells, runs, output, strategy.predictor
                )
                scores[close] = scorer.score_lines(values, positive, 0.0)[0]
            else:
                unsettled |= close
            total += scores
        return total / len(lines), unsettled

    def _run_lines(self, strategy: Strategy | None) -> None:
        """Repeat scikit-learn's own calls: each row in its place, in the same memory order."""
        X = self.workload.X
        respond: Callable[[Floats], Array] = partial(model_response, self.workload)
        if strategy and strategy.whole:
            respond = strategy.whole

        def run(block: int) -> None:
            columns, lanes = self.workload.blocks[block], np.flatnonzero(self.doubtful[block])
            shuffled = self.workload.input_format.copy_to_shuffle(X, columns)
            original, responses = X[:, columns], []
            for lane in lanes:
                check_cancelled()
                shuffled[:, columns] = original[self.donors[:, lane]]
                responses.append(respond(shuffled if lane else X.copy(order="K")).copy())
            self.scores[block, lanes] = self._score_lines(np.stack(responses))

        blocks = np.flatnonzero(self.doubtful.any(axis=1)).tolist()
        share = 0.0 if strategy else self.share * len(blocks)
        list(self.workers.map(run, blocks, share, brief=bool(strategy) and X.size < BRIEF_PRODUCT))

    def _score_lines(self, responses: Array) -> Floats:
        """From the model's own responses, shape (lines, rows) or (lines, rows, classes)."""
        if isinstance(self.scorer, RankScorer):
            return self._class_means(self.scorer, responses.transpose(2, 0, 1), None)[0]
        if self.workload.response is Response.VALUE:
            responses = responses - self.y
        one_block = responses.swapaxes(0, 1)[:, None]
        tally = self.scorer.tally(self.y, one_block, self.workload.n_classes)
        return np.asarray(self.scorer.finish(self.y, tally)[0])
