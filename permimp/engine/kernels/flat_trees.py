"""scikit-learn's trees in a few compact arrays: 16 bytes for a split instead of 64."""

from typing import Any, NamedTuple

import numpy as np

from permimp.engine.internals import FittedTrees, tree_arrays
from permimp.engine.kernels.lanes import aligned, kernel
from permimp.engine.workers import check_cancelled
from permimp.engine.workload import Array, Floats

FEATURE, THRESHOLD, LEFT, RIGHT = range(4)
LAST = 1 << 31
"""Marks the last entry of a leaf."""


class FlatTrees(NamedTuple):
    """A child or root below zero is a leaf, and its complement the leaf's first entry.

    A leaf has an entry for each output to which it adds something. In a forest of classes, the
    pure leaves of a class share one entry, which then stays in the cache.
    """

    roots: Array
    nodes: Array
    """Shape (splits, 4): FEATURE, THRESHOLD, LEFT and RIGHT."""
    thresholds: Array
    """The same memory, read as float32."""
    outputs: Array
    """For each entry, the output that its value is added to."""
    values: Array


def flatten(fitted: FittedTrees, first_outputs: list[int], factor: float) -> FlatTrees:
    """Copy the trees, with the leaf values multiplied by `factor`.

    `first_outputs` has, for each tree, the output to which its leaves' first value belongs.
    """
    trees = fitted.trees
    n_splits = sum(count // 2 for count in fitted.node_counts)
    # Only the pages that entries are written to take up memory.
    n_entries = (n_splits + len(trees) + 1) * fitted.n_values
    roots, nodes = np.empty(len(trees), np.int32), aligned((n_splits, 4), np.int32)
    outputs, values = np.empty(n_entries, np.uint32), np.empty(n_entries)
    flat = FlatTrees(roots, nodes, nodes.view(np.float32), outputs, values)
    n_shared = fitted.n_values if fitted.n_values > 1 else 0
    outputs[:n_shared], values[:n_shared] = np.arange(n_shared) | LAST, factor
    used = (0, n_shared)
    for index, (tree, output) in enumerate(zip(trees, first_outputs, strict=True)):
        check_cancelled()
        records, leaf_values = tree_arrays(tree)
        codes = np.empty(len(records), np.int32)
        used = _append(flat, used, records, leaf_values, output, factor, codes)
        roots[index] = codes[0]
    return flat


@kernel
def _append(
    flat: FlatTrees,
    used: tuple[int, int],
    tree: Any,
    leaf_values: Floats,
    first_output: int,
    factor: float,
    codes: Array,
) -> tuple[int, int]:
    """Add one tree after the `used` splits and entries. `codes` gets each node's new place."""
    _, nodes, thresholds, outputs, values = flat
    n_nodes, n_entries = used
    for index in range(len(tree)):
        if tree[index]["left_child"] >= 0:
            codes[index] = n_nodes
            n_nodes += 1
            continue
        codes[index] = ~n_entries
        first = n_entries
        for output in range(leaf_values.shape[1]):
            value = leaf_values[index, output]
            outputs[n_entries], values[n_entries] = first_output + output, factor * value
            n_entries += value != 0
        n_entries = max(n_entries, first + 1)
        if leaf_values.shape[1] > 1 and n_entries == first + 1 and values[first] == factor:
            codes[index], n_entries = ~np.int32(outputs[first]), first
        else:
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
    return n_nodes, n_entries
