"""Walk trees once per row for all blocks and repeats.

A row goes down its own path with a bit mask of live lanes for every block. Where a donor's
value goes the other way, those lanes leave as a *branch*. All branches then advance a level at
a time, so that their memory reads overlap. Every lane gets one leaf per tree, in tree order,
which makes the sums equal to scikit-learn's to the bit.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from permimp.engine.lanes import (
    aligned,
    at_most,
    inlined,
    kernel,
    load,
    multiply_add,
    spread,
    store,
    u,
    where,
)
from permimp.engine.problem import Array, Floats, Indices, Tile
from permimp.engine.shuffles import LANES
from permimp.engine.workers import pulse

FEATURE, THRESHOLD, LEFT, RIGHT = range(4)
ALL_LANES = 2**LANES - 1
LAST = 1 << 31
"""Marks the last entry of a leaf."""


@dataclass(frozen=True)
class FlatTrees:
    """A child or root below zero is a leaf, and its complement the leaf's first entry.

    A leaf has an entry for each output to which it adds something.
    """

    roots: Array
    nodes: Array
    outputs: Array
    values: Floats


def flatten(trees: list[Any], first_outputs: list[int], factor: float) -> FlatTrees:
    """Copy scikit-learn's `Tree` objects, with the leaf values multiplied by `factor`."""
    n_splits = sum(tree.node_count // 2 for tree in trees)
    # Only the pages that entries are written to take up memory.
    n_entries = (n_splits + len(trees)) * trees[0].max_n_classes
    flat = FlatTrees(
        np.empty(len(trees), np.int32),
        aligned((n_splits, 4), np.int32),
        np.empty(n_entries, np.uint32),
        np.empty(n_entries),
    )
    used = np.zeros(2, np.intp)
    for index, (tree, output) in enumerate(zip(trees, first_outputs, strict=True)):
        pulse()
        state = tree.__getstate__()
        nodes, values = state["nodes"], state["values"].reshape(-1)
        flat.roots[index] = _append(
            nodes, values, output, factor, used, flat.nodes, flat.outputs, flat.values
        )
    return flat


@kernel
def _append(
    tree: Any,
    leaf_values: Array,
    first_output: int,
    factor: float,
    used: Array,
    nodes: Array,
    outputs: Array,
    values: Array,
) -> Any:
    width = len(leaf_values) // len(tree)
    thresholds = nodes.view(np.float32)
    codes = np.empty(len(tree), np.int32)
    n_nodes, n_entries = used[0], used[1]
    for index in range(len(tree)):
        if tree[index]["left_child"] >= 0:
            codes[index] = n_nodes
            n_nodes += 1
            continue
        codes[index] = ~n_entries
        first = n_entries
        for output in range(width):
            value = leaf_values[index * width + output]
            outputs[n_entries], values[n_entries] = first_output + output, factor * value
            n_entries += value != 0
        n_entries = max(n_entries, first + 1)
        outputs[n_entries - 1] |= LAST

    for index in range(len(tree)):
        node, code = tree[index], codes[index]
        if code >= 0:
            # Rounding down keeps `x <= threshold` the same for every float32 x.
            thresholds[code, THRESHOLD] = node["threshold"]
            too_high = thresholds[code, THRESHOLD] > node["threshold"]
            nodes[code, THRESHOLD] -= too_high * (1 if node["threshold"] > 0 else -1)
            nodes[code, FEATURE] = node["feature"]
            nodes[code, LEFT] = codes[node["left_child"]]
            nodes[code, RIGHT] = codes[node["right_child"]]
    used[0], used[1] = n_nodes, n_entries
    return codes[0]


def leaf_sums(
    flat: FlatTrees, X: Array, members: Array, tile: Tile, start: Floats, scale: float, batch: int
) -> Floats:
    """`start` plus `scale` times each leaf, as (rows, blocks, lanes, outputs).

    `batch` rows go through a tree together.
    """
    n_rows, n_blocks, n_lanes = tile.shape
    donors = np.repeat(tile.donors[:, :1], LANES, axis=1)
    donors[:, :n_lanes] = tile.donors
    columns, holders = np.divmod(np.flatnonzero(members.T), n_blocks)
    first_holders = np.searchsorted(columns, np.arange(X.shape[1] + 1))
    sums = aligned((len(start), n_rows, n_blocks, LANES))
    donated = aligned((batch, X.shape[1], LANES), np.float32)
    _walk(
        *(flat.roots, flat.nodes, flat.outputs, flat.values),
        *(X, donors, members, first_holders, holders),
        *(start, scale, donated, sums),
    )
    return np.asarray(sums[..., :n_lanes].transpose(1, 2, 3, 0))


@inlined
def _add_leaf(sums: Array, position: Any, mask: Any, scale: float, value: Any) -> None:
    old = load(sums, position)
    store(sums, position, where(mask, multiply_add(spread(scale), spread(value), old), old))


@kernel
def _walk(
    roots: Array,
    nodes: Array,
    outputs: Array,
    values: Array,
    X: Array,
    donors: Indices,
    members: Array,
    first_holders: Indices,
    holders: Indices,
    start: Floats,
    scale: float,
    donated: Array,
    sums: Array,
) -> None:
    thresholds = nodes.view(np.float32)
    batch, n_features, n_blocks = len(donated), X.shape[1], len(members)
    plane = len(donors) * n_blocks * LANES
    own = np.empty((batch, n_features), np.float32)
    own_values, holds = own.reshape(-1), members.reshape(-1)
    live = np.empty((batch, n_blocks), np.uint32)
    at, walking = np.empty(batch, np.int32), np.empty(batch, np.uint32)
    # A branch is a node, the offsets of its row and its block, its mask, and its slot in `live`.
    most = batch * n_blocks * LANES + 1
    branch_at, branches = np.empty(most, np.int32), np.empty((most, 4), np.uint32)
    queue, following = np.empty(most, np.uint32), np.empty(most, np.uint32)

    for first_row in range(0, len(donors), batch):
        n_rows = min(batch, len(donors) - first_row)
        origin = first_row * n_blocks * LANES
        for row in range(n_rows):
            for lane in range(LANES):
                donor = u(donors[first_row + row, lane])
                for feature in range(n_features):
                    donated[u(row), u(feature), u(lane)] = X[donor, u(feature)]
            for feature in range(n_features):
                own[row, feature] = donated[row, feature, 0]
        for output in range(len(start)):
            for slot in range(n_rows * n_blocks):
                store(sums, output * plane + origin + slot * LANES, spread(start[output]))

        for root in roots:
            live[:] = ALL_LANES
            for row in range(n_rows):
                at[row], walking[row] = root, row
            n_walking, n_branches, n_queued = n_rows * (root >= 0), 0, 0

            while n_walking:
                kept = 0
                for index in range(n_walking):
                    row = walking[u(index)]
                    node = u(at[row])
                    feature = nodes[node, FEATURE]
                    lanes = load(donated, (row * n_features + feature) * LANES)
                    lefts = np.int64(at_most(lanes, spread(thresholds[node, THRESHOLD])))
                    left = lefts & 1
                    at[row], other = nodes[node, u(RIGHT - left)], nodes[node, u(LEFT + left)]
                    walking[u(kept)] = row
                    kept += at[row] >= 0
                    for holder in range(first_holders[u(feature)], first_holders[u(feature + 1)]):
                        block = holders[u(holder)]
                        leaving = live[row, u(block)] & (lefts ^ -left)
                        live[row, u(block)] ^= leaving
                        branch = u(n_branches)
                        branch_at[branch], queue[u(n_queued)] = other, branch
                        branches[branch, 0] = row * n_features
                        branches[branch, 1] = block * n_features
                        branches[branch, 2] = leaving
                        branches[branch, 3] = row * n_blocks + block
                        n_branches += leaving != 0
                        n_queued += (leaving != 0) & (other >= 0)
                n_walking = kept

            while n_queued:
                kept = 0
                for index in range(n_queued):
                    branch = queue[u(index)]
                    node = u(branch_at[branch])
                    feature = u(nodes[node, FEATURE])
                    threshold = thresholds[node, THRESHOLD]
                    position = branches[branch, 0] + feature
                    right = own_values[position] > threshold
                    if holds[branches[branch, 1] + feature]:
                        mask = branches[branch, 2]
                        lanes = load(donated, position * u(LANES))
                        lefts = np.int64(mask & at_most(lanes, spread(threshold)))
                        right = lefts == 0
                        splits = (lefts != 0) & (lefts != mask)
                        twin = u(n_branches)
                        for field in range(4):
                            branches[twin, field] = branches[branch, field]
                        branch_at[twin], branches[twin, 2] = nodes[node, RIGHT], mask ^ lefts
                        branches[branch, 2] = mask if right else lefts
                        following[u(kept)] = twin
                        n_branches += splits
                        kept += splits & (nodes[node, RIGHT] >= 0)
                    child = nodes[node, u(LEFT + right)]
                    branch_at[branch], following[u(kept)] = child, branch
                    kept += child >= 0
                queue, following, n_queued = following, queue, kept

            for row in range(n_rows):
                entry, last = u(~at[row]), False
                while not last:
                    last, value = outputs[entry] >= LAST, values[entry]
                    position = (outputs[entry] & ~LAST) * plane + origin + row * n_blocks * LANES
                    for block in range(n_blocks):
                        mask = live[u(row), u(block)]
                        _add_leaf(sums, position + block * LANES, mask, scale, value)
                    entry += u(1)
            for index in range(n_branches):
                branch = u(index)
                entry, last = u(~branch_at[branch]), False
                while not last:
                    last, value = outputs[entry] >= LAST, values[entry]
                    place = (outputs[entry] & ~LAST) * plane + origin + branches[branch, 3] * LANES
                    _add_leaf(sums, place, branches[branch, 2], scale, value)
                    entry += u(1)
