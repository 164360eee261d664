"""What a way of predicting shuffled rows offers to the scheduler."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from permimp.engine.predictor import ModelPredictor
from permimp.engine.shuffles import LANES
from permimp.engine.workload import Array, Floats, Tile

TILE_ROWS = 128
"""Errors are added tile by tile, so paths that stand in for each other cut the rows alike."""


@dataclass(frozen=True)
class Answer:
    response: Array
    doubts: NDArray[np.bool_] | None = None
    """CellList in which rounding or a tie could make the model itself answer otherwise."""


Responder = Callable[[Tile], Answer]


@dataclass(frozen=True)
class Strategy:
    prepare: Callable[[slice], Responder]
    """Does the work that the tiles of some blocks share."""
    tile_rows: int
    tile_blocks: int
    predictor: ModelPredictor | None = None
    """Settles doubtful cells. Without one, their whole lines are predicted again."""
    whole: Callable[[Floats], Array] | None = None
    """Predicts such a line as the model does, to the bit, but without its input checks."""
    tolerance: float = 0.0
    """Probabilities closer than this, relatively, may be in the wrong order."""
    gives_residuals: bool = False
    """The truth is already subtracted from the values."""


def stacked_strategy(predictor: ModelPredictor) -> Strategy:
    """The general strategy: the model predicts every distinct cell."""

    def respond(tile: Tile) -> Answer:
        response = predictor.ask(tile.cells(np.ones(tile.shape, bool)))
        return Answer(response.reshape(tile.shape + response.shape[1:]))

    n_lanes = min(predictor.workload.n_repeats + 1, LANES)
    cells = min(max(4 * predictor.stack_rows, 2**13), 2**16)
    return Strategy(lambda _: respond, TILE_ROWS, cells // (TILE_ROWS * n_lanes))
