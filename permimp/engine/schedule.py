"""Turn a strategy's tiles into scores, in an order that no thread count changes."""

from collections.abc import Callable
from functools import partial, reduce

import numpy as np

from permimp.engine.predictor import UnusualResponse, model_response
from permimp.engine.scoring import FastScorer, RankScorer, SumScorer
from permimp.engine.single_precision import SinglePrecision
from permimp.engine.strategy import Responder, Strategy
from permimp.engine.ties import Ranker
from permimp.engine.workers import Workers, check_cancelled
from permimp.engine.workload import Array, Floats, Indices, Response, Tile, Workload, slices

HELD_RESPONSES = 2**24
SCORED_AT_ONCE = 2**18
BRIEF_PRODUCT = 2**17


class Schedule:
    """Scores one batch of repeats, whose donors have the shape (rows, lanes).

    First the strategy predicts all tiles. Then the model predicts the lines that are left in
    doubt: a few near ties, or without a strategy all of them.
    """

    whole: Callable[[Floats], Array]
    """The model's own response to a whole table."""
    ranker: Ranker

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

    def run(self, strategy: Strategy | None) -> Floats:
        """The scores, shape (blocks, lanes)."""
        self.whole = partial(model_response, self.workload)
        if strategy and strategy.whole:
            self.whole = strategy.whole
        if isinstance(self.scorer, RankScorer):
            self.ranker = Ranker(self.workload, self.scorer, self.donors, strategy, self.whole)
        if strategy is None:
            self.doubtful[:] = True
        else:
            self._run_tiles(strategy)
        self._run_lines(strategy)
        return self.scores

    def _single(self, single_responses: bool) -> SinglePrecision | None:
        """The scorer that takes over where scikit-learn would compute in float32."""
        single = self.scorer.single
        if not (single_responses and single):
            return None
        has_no_double = isinstance(self.scorer, SumScorer) and self.y.dtype != np.float64
        return single if has_no_double or single.is_used(self.workload) else None

    def _run_tiles(self, strategy: Strategy) -> None:
        most, parts = strategy.tile_blocks, slices(len(self.y), strategy.tile_rows)
        by_sums = isinstance(self.scorer, SumScorer) and not self._single(strategy.single_precision)
        if not by_sums:
            n_outputs = max(1, len(self.workload.positives))
            most = min(most, HELD_RESPONSES // (self.donors.size * n_outputs))
        groups = slices(len(self.scores), most)
        # Where a tile has all the rows, the threads share out the blocks instead.
        alone = len(parts) == 1 and len(groups) > 1

        def run(blocks: slice) -> None:
            respond = partial(self._settled, strategy.prepare(blocks), strategy)
            tiles = [Tile(rows, blocks, self.donors[rows]) for rows in parts]
            if by_sums and isinstance(self.scorer, SumScorer):
                self._add_up(self.scorer, strategy, respond, tiles)
            else:
                self._gather(respond, tiles, strategy.single_precision, alone)

        list(self.workers.map(run, groups, 0.0, brief=not alone))

    def _settled(self, respond: Responder, strategy: Strategy, tile: Tile) -> Array:
        """A tile's responses, with its doubts answered or noted."""
        answer = respond(tile)
        if answer.doubts is not None and answer.doubts.any():
            if strategy.predictor:
                answer.response[answer.doubts] = strategy.predictor.ask(tile.cells(answer.doubts))
            else:
                self.doubtful[tile.blocks][answer.doubts.any(axis=0)] = True
        return answer.response

    def _add_up(
        self,
        scorer: SumScorer,
        strategy: Strategy,
        respond: Callable[[Tile], Array],
        tiles: list[Tile],
    ) -> None:
        def tally(tile: Tile) -> Array:
            response, y = respond(tile), self.y[tile.rows]
            if self.workload.response is Response.VALUE and not strategy.gives_residuals:
                response = response.astype(np.float64, copy=False)
                response -= y[:, None, None]
            return scorer.tally(y, response, self.workload.n_classes)

        tallies = self.workers.map(tally, tiles, self.share * tiles[0].shape[1])
        self.scores[tiles[0].blocks] = self._finish(scorer, reduce(np.add, tallies))

    def _finish(self, scorer: SumScorer, tally: Array) -> Floats:
        values = self.workload.response is Response.VALUE
        return scorer.finish(self.y.astype(np.float64) if values else self.y, tally)

    def _gather(
        self, respond: Callable[[Tile], Array], tiles: list[Tile], single: bool, alone: bool
    ) -> None:
        """Sorting and single-precision sums need whole lines, so the tiles are gathered first."""
        blocks, (_, n_blocks, n_lanes), n_rows = tiles[0].blocks, tiles[0].shape, len(self.y)
        share = self.share * n_blocks

        def by_line(tile: Tile) -> Array:
            response = respond(tile)
            return (response if response.ndim == 4 else response[..., None]).transpose(3, 1, 2, 0)

        def fill(tile: Tile) -> None:
            held[..., tile.rows] = by_line(tile)

        if len(tiles) == 1:
            held = np.ascontiguousarray(by_line(tiles[0]))
            self.workers.advance(0.8 * share)
        else:
            shape = (max(1, len(self.workload.positives)), n_blocks, n_lanes, n_rows)
            held = np.empty(shape, np.float32 if single else np.float64)
            list(self.workers.map(fill, tiles, 0.8 * share))

        def score(part: slice) -> None:
            lines = held.reshape(len(held), -1, n_rows)[:, part]
            first = blocks.start * n_lanes + part.start
            numbers = slice(first, first + lines.shape[1])
            if scorer := self._single(single):
                self.scores.ravel()[numbers] = scorer.scores(self.workload, lines)
            else:
                self.scores.ravel()[numbers], doubtful = self.ranker.estimated(lines, first)
                self.doubtful.ravel()[numbers] |= doubtful

        parts = slices(n_blocks * n_lanes, SCORED_AT_ONCE // n_rows)
        list(self.workers.map(score, parts, 0.2 * share, brief=alone))

    def _run_lines(self, strategy: Strategy | None) -> None:
        """Repeat scikit-learn's own calls: each row in its place, in the same memory order."""
        X = self.workload.X

        def run(block: int) -> None:
            columns, lanes = self.workload.blocks[block], np.flatnonzero(self.doubtful[block])
            shuffled = self.workload.input_format.copy_to_shuffle(X, columns)
            original, responses = X[:, columns], []
            for lane in lanes:
                check_cancelled()
                shuffled[:, columns] = original[self.donors[:, lane]]
                responses.append(self.whole(shuffled if lane else X.copy(order="K")).copy())
            self.scores[block, lanes] = self._score_lines(np.stack(responses))

        blocks = np.flatnonzero(self.doubtful.any(axis=1)).tolist()
        share = 0.0 if strategy else self.share * len(blocks)
        list(self.workers.map(run, blocks, share, brief=bool(strategy) and X.size < BRIEF_PRODUCT))

    def _score_lines(self, responses: Array) -> Floats:
        """From the model's own responses, shape (lines, rows) or (lines, rows, classes)."""
        if scorer := self._single(responses.dtype == np.float32):
            lines = np.atleast_3d(responses).transpose(2, 0, 1)
            return scorer.scores(self.workload, lines)
        if isinstance(self.scorer, RankScorer):
            return self.ranker.exact(responses.transpose(2, 0, 1))
        if self.workload.response is not Response.LABEL:
            if responses.dtype != np.float64 and self.y.dtype != np.float64:
                raise UnusualResponse("scikit-learn may score these in another precision.")
            if self.workload.response is Response.VALUE:
                responses = responses - self.y
        one_block = responses.swapaxes(0, 1)[:, None]
        tally = self.scorer.tally(self.y, one_block, self.workload.n_classes)
        return np.asarray(self._finish(self.scorer, tally)[0])
