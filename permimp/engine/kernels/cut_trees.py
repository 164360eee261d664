"""Trees with blanks, categories or float64 thresholds, rewritten for the tree kernel.

The kernel only asks whether a float32 is at most a threshold. So each value becomes its *level*:
its position among the distinct test values of its column, where a blank comes last. Any split
sends some levels left, and can be written as *cuts*: the places at which the side changes.

With the levels 1.5, 2.5, 4 and blank, "at most 3, or blank" has the sides left, left, right, left.
It becomes two nodes: "level ≤ 1 goes left", and then "level ≤ 2 goes right, all else left".
"""

from collections import defaultdict
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from permimp.engine.workers import check_cancelled
from permimp.engine.workload import Array, Floats, Indices

if TYPE_CHECKING:
    from permimp.engine.kernels.flat_trees import FlatTrees

MOST_LEVELS = 2**24
"""float32 holds whole numbers up to here."""


@dataclass(frozen=True)
class SplitTrees:
    """`sizes` and `outputs` have an entry per tree; the rest one per node, tree after tree."""

    sizes: Indices
    outputs: Indices
    features: Indices
    thresholds: Floats
    """A value goes left if it is at most this."""
    blanks_go_left: Array
    lefts: Indices
    """Counted from the tree's first node, which is its root. Negative in a leaf."""
    rights: Indices
    values: Floats
    categories: dict[int, Array]
    """For each categorical split's node, the codes that go to one side."""
    categories_go_left: bool = True


def cut_trees(trees: SplitTrees, table: Floats, dtype: Any) -> "tuple[FlatTrees, Array] | None":
    """The kernel's trees, with leaves of this type, and the table's levels.

    None if a categorical column holds fractions, which each library reads in its own way.
    """
    from permimp.engine.kernels import flat_trees
    from permimp.engine.kernels.lanes import aligned

    found = _cuts(trees, table)
    if found is None or len(table) > MOST_LEVELS:
        return None
    levels, owners, cuts, starts_left = found
    splits = trees.lefts >= 0
    counts = np.bincount(owners, minlength=len(splits))
    # A split is found at its first cut, and a leaf at the complement of its number.
    codes = np.where(splits, np.cumsum(counts) - counts, -np.cumsum(~splits, dtype=np.intp))
    roots = np.cumsum(trees.sizes) - trees.sizes
    root = np.repeat(roots, trees.sizes)[owners]
    left, right = codes[root + trees.lefts[owners]], codes[root + trees.rights[owners]]
    step = np.arange(len(owners)) - codes[owners]
    goes_left, last = starts_left[owners] ^ (step % 2 == 1), step == counts[owners] - 1

    nodes = aligned((len(owners), 4), np.int32)
    thresholds = nodes.view(np.float32)
    nodes[:, flat_trees.FEATURE], thresholds[:, flat_trees.THRESHOLD] = trees.features[owners], cuts
    nodes[:, flat_trees.LEFT] = np.where(goes_left, left, right)
    other_side = np.where(goes_left, right, left)
    nodes[:, flat_trees.RIGHT] = np.where(last, other_side, np.arange(len(owners)) + 1)
    outputs = np.repeat(trees.outputs, trees.sizes)[~splits].astype(np.uint32) | flat_trees.LAST
    values = trees.values[~splits].astype(dtype)
    first_nodes = codes[roots].astype(np.int32)
    return flat_trees.FlatTrees(first_nodes, nodes, thresholds, outputs, values), levels


def _cuts(trees: SplitTrees, table: Floats) -> tuple[Array, Indices, Indices, Array] | None:
    """The levels; each cut's node and last level, in order; whether each node starts leftwards."""
    levels, starts_left = np.zeros(table.shape, np.float32), np.ones(len(trees.lefts), bool)
    numeric = trees.lefts >= 0
    numeric[list(trees.categories)] = False
    by_column = defaultdict(list)
    for node in trees.categories:
        if trees.lefts[node] >= 0:
            by_column[int(trees.features[node])].append(node)
    ordered = np.flatnonzero(numeric)[np.argsort(trees.features[numeric])]
    bounds = np.searchsorted(trees.features[ordered], np.arange(table.shape[1] + 1))

    owners, cuts = [np.empty(0, np.intp)], [np.empty(0, np.intp)]
    for column in sorted({*np.flatnonzero(np.diff(bounds)).tolist(), *by_column}):
        check_cancelled()
        distinct, levels[:, column] = np.unique(table[:, column], return_inverse=True)
        known = distinct[~np.isnan(distinct)]
        nodes = ordered[bounds[column] : bounds[column + 1]]
        owners.append(nodes)
        cuts.append(np.searchsorted(known, trees.thresholds[nodes], side="right") - 1)
        if len(known) < len(distinct):
            owners.append(nodes[trees.blanks_go_left[nodes]])
            cuts.append(np.full(len(owners[-1]), len(known) - 1))
        if column in by_column:
            if (known % 1).any():
                return None
            nodes = np.array(by_column[column])
            sides = _sides(trees, nodes, known, len(distinct))
            changes = np.diff(sides, axis=1, append=False)
            changes[:, -1] = ~changes[:, :-1].any(axis=1)  # Even one side needs a node.
            which, places = np.nonzero(changes)
            starts_left[nodes] = sides[:, 0]
            owners.append(nodes[which])
            cuts.append(places)
    order = np.argsort(np.concatenate(owners), kind="stable")
    return levels, np.concatenate(owners)[order], np.concatenate(cuts)[order], starts_left


def _sides(trees: SplitTrees, nodes: Indices, known: Floats, n_levels: int) -> Array:
    """Shape (categorical splits, levels): whether the level goes left."""
    sets = [trees.categories[node] for node in nodes.tolist()]
    codes, which = np.concatenate(sets), np.repeat(np.arange(len(sets)), [len(s) for s in sets])
    present = np.isin(codes, known)
    sides = np.full((len(nodes), n_levels), not trees.categories_go_left)
    sides[which[present], np.searchsorted(known, codes[present])] = trees.categories_go_left
    sides[:, len(known) :] = trees.blanks_go_left[nodes, None]
    return sides
