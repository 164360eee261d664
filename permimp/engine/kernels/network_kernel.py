"""A network of rectified units, for all the lanes of a row at once.

A shuffle changes the first layer's sums by the block's own weights alone, and most later sums
leave out the units that are off in every lane.
"""

from typing import Any, NamedTuple

import numpy as np

from permimp.engine.kernels.lanes import (
    ALL_LANES,
    aligned,
    all_lanes,
    at_most,
    greater,
    inlined,
    kernel,
    load,
    multiply_add,
    spread,
    store,
    u,
)
from permimp.engine.shuffles import LANES
from permimp.engine.workload import Floats, Indices, Tile


class Network(NamedTuple):
    first_weights: Floats
    """Shape (columns, units)."""
    widths: Indices
    """The number of units in each layer after the input."""
    later_weights: Floats
    """Flat. For each unit after the first layer: its intercept, then a weight for each input."""


def pack(weights: list[Floats], intercepts: list[Floats]) -> Network:
    """From each layer's (inputs, units) and (units,)."""
    later = zip(weights[1:], intercepts[1:], strict=True)
    return Network(
        np.array(weights[0], order="C"),
        np.array([len(layer) for layer in intercepts], np.intp),
        np.concatenate([np.vstack([intercept, layer]).T.ravel() for layer, intercept in later]),
    )


def output_sums(
    network: Network, X: Floats, first_sums: Floats, blocks: list[Indices], tile: Tile
) -> Floats:
    """The last layer's sums, as (rows, blocks, lanes, outputs).

    `first_sums` has the shape (the tile's rows, units), and `X` is the whole table in C order.
    """
    (n_rows, n_blocks, n_lanes), widest = tile.shape, int(network.widths.max())
    bounds = np.cumsum([0, *map(len, blocks)], dtype=np.intp)
    scratch = (
        aligned((int(np.diff(bounds).max()), LANES)),
        aligned((2, widest, LANES)),
        np.empty((2, widest), np.intp),
    )
    sums = aligned((int(network.widths[-1]), n_rows, n_blocks, LANES))
    columns = np.concatenate(blocks)
    _forward(network, X, first_sums, all_lanes(tile.donors), columns, bounds, scratch, sums)
    return np.asarray(sums[..., :n_lanes].transpose(1, 2, 3, 0))


@kernel
def _forward(
    network: Network,
    X: Floats,
    first_sums: Floats,
    donors: Indices,
    columns: Indices,
    bounds: Indices,
    scratch: tuple[Floats, Floats, Indices],
    sums: Floats,
) -> None:
    moves, active, units = scratch
    first_weights, widths, weights = network
    n_rows, n_blocks = len(donors), len(bounds) - 1
    for row in range(n_rows):
        for block in range(n_blocks):
            own = columns[bounds[block] : bounds[block + 1]]
            for index in range(len(own)):
                column = u(own[index])
                value = X[u(donors[row, 0]), column]
                for lane in range(LANES):
                    moves[index, lane] = X[u(donors[row, lane]), column] - value
            n_on, first_moves, first_column = 0, load(moves, 0), first_weights[own[0]]
            if len(own) == 1 and len(widths) == 2 and widths[1] == 1:
                total = _one_output(first_sums[row], first_moves, first_column, weights)
                store(sums, (row * n_blocks + block) * LANES, total)
                continue
            for unit in range(widths[0]):
                total = spread(first_sums[row, u(unit)])
                total = multiply_add(first_moves, spread(first_column[u(unit)]), total)
                for index in range(1, len(own)):
                    weight = first_weights[u(own[index]), u(unit)]
                    total = multiply_add(load(moves, index * LANES), spread(weight), total)
                n_on = _keep(total, unit, 0, n_on, active, units)

            at = 0
            for layer in range(1, len(widths)):
                side, n_inputs, n_on = (layer - 1) % 2, n_on, 0
                for unit in range(widths[layer]):
                    total = spread(weights[at])
                    for index in range(n_inputs):
                        weight = weights[u(at + 1 + units[u(side), u(index)])]
                        inputs = load(active, (side * units.shape[1] + index) * LANES)
                        total = multiply_add(inputs, spread(weight), total)
                    at += 1 + widths[layer - 1]
                    if layer < len(widths) - 1:
                        n_on = _keep(total, unit, 1 - side, n_on, active, units)
                    else:
                        store(sums, ((unit * n_rows + row) * n_blocks + block) * LANES, total)


@inlined
def _one_output(first_sums: Floats, moves: Any, column: Floats, weights: Floats) -> Any:
    """The usual case, of one column, one hidden layer and one output, needs no unit stored."""
    total = spread(weights[0])
    for unit in range(len(column)):
        hidden = multiply_add(moves, spread(column[u(unit)]), spread(first_sums[u(unit)]))
        total = multiply_add(greater(hidden, spread(0.0)), spread(weights[u(unit + 1)]), total)
    return total


@inlined
def _keep(total: Any, unit: int, side: int, n_on: int, active: Floats, units: Indices) -> int:
    """Rectify a unit, and count it in if it is on in any lane."""
    store(active, (side * units.shape[1] + n_on) * LANES, greater(total, spread(0.0)))
    units[u(side), u(n_on)] = unit
    return int(n_on + (at_most(total, spread(0.0)) != ALL_LANES))
