"""What a way of predicting shuffled rows offers to the scheduler."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from permimp.engine.predictor import ModelPredictor
from permimp.engine.shuffles import LANES
from permimp.engine.workload import Array, Floats, Tile

TILE_ROWS = 128
"""Errors are added tile by tile, so strategies that replace each other cut the rows alike."""


@dataclass(frozen=True)
class Answer:
    """The predictions for one tile."""

    response: Array
    """Shape (rows, blocks, lanes), then the scored classes for probabilities and decisions."""
    doubts: NDArray[np.bool_] | None = None
    """Cells in which rounding or a tie could make the model itself answer otherwise."""


Responder = Callable[[Tile], Answer]


@dataclass(frozen=True)
class Strategy:
    """A way to predict tiles for one workload, with the size of tile that suits it."""

    name: str
    prepare: Callable[[slice], Responder]
    """Does the work that the tiles of some blocks share."""
    tile_rows: int
    tile_blocks: int
    predictor: ModelPredictor | None = None
    """Settles doubtful cells. Without one, their whole lines are predicted again."""
    whole: Callable[[Floats], Array] | None = None
    """Predicts such a line as the model does, to the bit, but without its input checks."""
    tolerance: float = 0.0
    """A bound on the error of a response, and of the difference between two."""
    gives_residuals: bool = False
    """The truth is already subtracted from the values."""
    single_precision: bool = False
    """The responses are float32, as the model's own are."""
    rounds_by_position: bool = False
    """The table's last rows are answered as the last rows of a call are: see `BLAS_ROWS`."""


def stacked_strategy(predictor: ModelPredictor) -> Strategy:
    """The model predicts every distinct cell, many in one call. It must treat rows separately."""

    def respond(tile: Tile) -> Answer:
        response = predictor.ask(tile.cells(np.ones(tile.shape, bool)))
        return Answer(response.reshape(tile.shape + response.shape[1:]))

    n_lanes = min(predictor.workload.n_repeats + 1, LANES)
    cells = min(max(4 * predictor.stack_rows, 2**13), 2**16)
    return Strategy(
        "stacked",
        lambda _: respond,
        tile_rows=TILE_ROWS,
        tile_blocks=cells // (TILE_ROWS * n_lanes),
        rounds_by_position=predictor.rounds_by_position,
    )
