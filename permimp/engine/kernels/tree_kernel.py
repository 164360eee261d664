"""Walk trees once per row for all blocks and repeats.

A row goes down its own path with a bit mask of live lanes for every block. Where a donor's
value goes the other way, those lanes leave as a *branch*. All branches then advance a level at
a time, so that their memory reads overlap. Every lane gets one leaf per tree, in tree order,
which makes the sums equal to scikit-learn's to the bit.
"""

from typing import NamedTuple

import numpy as np

from permimp.engine.kernels.flat_trees import FEATURE, LAST, LEFT, RIGHT, THRESHOLD, FlatTrees
from permimp.engine.kernels.lanes import (
    ALL_LANES,
    aligned,
    all_lanes,
    at_most,
    inlined,
    kernel,
    load,
    multiply_add,
    prefetch,
    spread,
    store,
    u,
    where,
)
from permimp.engine.shuffles import LANES
from permimp.engine.workload import Array, Floats, Indices, Tile

AT, MASK, ROW_START, BLOCK_START, SLOT = range(5)


class _Blocks(NamedTuple):
    holds: Array
    """Flat (blocks, features): whether the block holds the feature."""
    holders: Indices
    first_holders: Indices
    """For each feature, where the blocks that hold it start in `holders`."""


class _Batch(NamedTuple):
    """The rows that go through a tree together."""

    donated: Array
    """Shape (rows, features, lanes)."""
    own: Array
    """Lane 0 of that, flat, which takes less room in the cache."""
    at: Array
    live: Array
    """Shape (rows, blocks): the lanes that are still on the row's own path."""
    branches: Array
    queues: Array


def leaf_sums(
    flat: FlatTrees, X: Array, members: Array, tile: Tile, start: Array, scale: float
) -> Array:
    """`start` plus `scale` times each tree's leaf, as (rows, blocks, lanes, outputs).

    `X` is the whole table in float32 and C order. `members` has the shape (the tile's blocks,
    columns), and `start` (outputs,). The sums have the type of `start` and of the leaves.
    """
    (n_rows, n_blocks, n_lanes), n_features = tile.shape, X.shape[1]
    columns, holders = np.divmod(np.flatnonzero(members.T), n_blocks)
    blocks = _Blocks(members.ravel(), holders, np.searchsorted(columns, np.arange(n_features + 1)))
    # Small trees are quickest with the sums in the nearest cache, large ones with many rows.
    size = 32 if len(flat.nodes) > 100 * len(flat.roots) else 8
    most = size * n_blocks * LANES + 1
    batch = _Batch(
        aligned((size, n_features, LANES), np.float32),
        np.empty(size * n_features, np.float32),
        np.empty(size, np.int32),
        np.empty((size, n_blocks), np.uint32),
        np.empty((most, 5), np.uint32),
        np.empty((2, most), np.uint32),
    )
    sums = aligned((len(start), n_rows, n_blocks, LANES), start.dtype.type)
    _walk(flat, X, all_lanes(tile.donors), blocks, batch, start, start.dtype.type(scale), sums)
    return np.asarray(sums[..., :n_lanes].transpose(1, 2, 3, 0))


@kernel
def _walk(
    flat: FlatTrees,
    X: Array,
    donors: Indices,
    blocks: _Blocks,
    batch: _Batch,
    start: Floats,
    scale: float,
    sums: Floats,
) -> None:
    size, n_blocks = batch.live.shape
    n_features, plane = X.shape[1], len(donors) * n_blocks * LANES
    for first_row in range(0, len(donors), size):
        n_rows, origin = min(size, len(donors) - first_row), first_row * n_blocks * LANES
        for row in range(n_rows):
            for lane in range(LANES):
                donor = u(donors[first_row + row, lane])
                for feature in range(n_features):
                    batch.donated[u(row), u(feature), u(lane)] = X[donor, u(feature)]
            for feature in range(n_features):
                batch.own[row * n_features + feature] = batch.donated[row, feature, 0]
        for output in range(len(start)):
            for slot in range(n_rows * n_blocks):
                store(sums, output * plane + origin + slot * LANES, spread(start[output]))

        for root in flat.roots:
            n_branches, n_queued = _follow_own_paths(flat, root, n_rows, blocks, batch)
            n_branches = _follow_branches(flat, n_branches, n_queued, blocks, batch)
            _add_leaves(flat, n_rows, n_branches, batch, scale, sums, origin, plane)


@inlined
def _follow_own_paths(
    flat: FlatTrees, root: int, n_rows: int, blocks: _Blocks, batch: _Batch
) -> tuple[int, int]:
    """Lists grow by adding a condition to their length: a mispredicted `if` costs more."""
    nodes, (_, holders, first_holders) = flat.nodes, blocks
    donated, _, at, live, branches, queues = batch
    n_features, n_blocks = donated.shape[1], live.shape[1]
    for row in range(n_rows):
        at[u(row)], queues[1, u(row)] = root, row
        for block in range(n_blocks):
            live[u(row), u(block)] = ALL_LANES

    n_walking, n_branches, n_queued = n_rows * (root >= 0), 0, 0
    while n_walking:
        kept = 0
        for index in range(n_walking):
            row = queues[1, u(index)]
            node = u(at[row])
            feature = nodes[node, FEATURE]
            lanes = load(donated, (row * n_features + feature) * LANES)
            lefts = np.int64(at_most(lanes, spread(flat.thresholds[node, THRESHOLD])))
            left = lefts & 1
            at[row], other = nodes[node, u(RIGHT - left)], nodes[node, u(LEFT + left)]
            _expect(nodes, at[row])
            _expect(nodes, other)
            queues[1, u(kept)] = row
            kept += at[row] >= 0
            for holder in range(first_holders[u(feature)], first_holders[u(feature + 1)]):
                block, branch = holders[u(holder)], u(n_branches)
                leaving = live[row, u(block)] & (lefts ^ -left)
                live[row, u(block)] ^= leaving
                branches[branch, AT] = other
                branches[branch, MASK] = leaving
                branches[branch, ROW_START] = row * n_features
                branches[branch, BLOCK_START] = block * n_features
                branches[branch, SLOT] = row * n_blocks + block
                queues[0, u(n_queued)] = branch
                n_branches += leaving != 0
                n_queued += (leaving != 0) & (other >= 0)
        n_walking = kept
    return n_branches, n_queued


@inlined
def _follow_branches(
    flat: FlatTrees, n_branches: int, n_queued: int, blocks: _Blocks, batch: _Batch
) -> int:
    """Take the queued branches down to their leaves, splitting those whose lanes part ways."""
    nodes, branches = flat.nodes, batch.branches
    queue, following = batch.queues[0], batch.queues[1]
    while n_queued:
        kept = 0
        for index in range(n_queued):
            branch = queue[u(index)]
            node = branches[branch, AT]
            feature, threshold = u(nodes[node, FEATURE]), flat.thresholds[node, THRESHOLD]
            position = branches[branch, ROW_START] + feature
            right = batch.own[position] > threshold
            if blocks.holds[branches[branch, BLOCK_START] + feature]:
                mask, twin = branches[branch, MASK], u(n_branches)
                lefts = mask & at_most(load(batch.donated, position * u(LANES)), spread(threshold))
                right, splits = lefts == 0, (lefts != 0) & (lefts != mask)
                for field in range(ROW_START, SLOT + 1):
                    branches[twin, field] = branches[branch, field]
                branches[twin, AT], branches[twin, MASK] = nodes[node, RIGHT], mask ^ lefts
                branches[branch, MASK] = mask if right else lefts
                following[u(kept)] = twin
                _expect(nodes, nodes[node, RIGHT])
                n_branches += splits
                kept += splits & (nodes[node, RIGHT] >= 0)
            child = nodes[node, u(LEFT + right)]
            branches[branch, AT], following[u(kept)] = child, branch
            _expect(nodes, child)
            kept += child >= 0
        queue, following, n_queued = following, queue, kept
    return n_branches


@inlined
def _add_leaves(
    flat: FlatTrees,
    n_rows: int,
    n_branches: int,
    batch: _Batch,
    scale: float,
    sums: Floats,
    origin: int,
    plane: int,
) -> None:
    """Add each own path's leaf to the lanes that stayed, and each branch's to its lanes."""
    n_blocks = batch.live.shape[1]
    for row in range(n_rows):
        _expect_leaf(flat, batch.at[u(row)])
    for index in range(n_branches):
        _expect_leaf(flat, np.int32(batch.branches[u(index), AT]))
    for row in range(n_rows):
        entry, last = u(~batch.at[u(row)]), False
        while not last:
            last, value = flat.outputs[entry] >= LAST, flat.values[entry]
            start = (flat.outputs[entry] & ~LAST) * plane + origin + row * n_blocks * LANES
            for block in range(n_blocks):
                _add(sums, start + block * LANES, batch.live[u(row), u(block)], scale, value)
            entry += u(1)
    for index in range(n_branches):
        branch = batch.branches[u(index)]
        entry, last = u(~np.int32(branch[AT])), False
        while not last:
            last, value = flat.outputs[entry] >= LAST, flat.values[entry]
            start = (flat.outputs[entry] & ~LAST) * plane + origin + branch[SLOT] * LANES
            _add(sums, start, branch[MASK], scale, value)
            entry += u(1)


@inlined
def _add(sums: Floats, position: int, mask: int, scale: float, value: float) -> None:
    old = load(sums, position)
    store(sums, position, where(mask, multiply_add(spread(scale), spread(value), old), old))


@inlined
def _expect(nodes: Array, child: int) -> None:
    """Deep forests do not fit in the cache, so a node is sent for a level ahead."""
    prefetch(nodes, 4 * max(child, 0))


@inlined
def _expect_leaf(flat: FlatTrees, leaf: int) -> None:
    prefetch(flat.outputs, ~leaf)
    prefetch(flat.values, ~leaf)
