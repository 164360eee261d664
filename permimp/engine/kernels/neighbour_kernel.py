"""The nearest training rows of shuffled rows, from one pass of distances per row.

A distance without the block's terms is a lower bound for every repeat. Each lane keeps its
k + 1 best distances, starting from the unshuffled row's neighbours, and only the training rows
under the worst of them are looked at. A distance carries its training row in its lowest bits.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from permimp.engine.kernels.lanes import (
    aligned,
    all_lanes,
    at_most,
    count_bits,
    greater,
    inlined,
    kernel,
    largest,
    lesser,
    load,
    lowest_bit,
    magnitude,
    minus,
    multiply_add,
    plus,
    spread,
    store,
    tagged,
    u,
)
from permimp.engine.shuffles import LANES
from permimp.engine.workload import Array, Floats, Indices, Tile

FAR = 1e300
NEAR = 1e-290
"""Keeps a tagged distance of zero a normal number."""
BATCH = 4
"""Rows that share each read of the training table."""
DISTANCE_ERROR = 1e-13
"""A generous bound on the error of a distance, relative to the rows' own lengths."""


class Training(NamedTuple):
    """A fitted model, in a form that numba takes."""

    columns: Floats
    """Shape (features, rows), padded to whole vectors."""
    targets: Floats
    n_classes: int
    """Zero for regression."""
    k: int
    squared: bool
    """Euclidean if set, and otherwise Manhattan."""
    weighted: bool


def by_column(rows: Array) -> Floats:
    """Training rows in the form of `Training.columns`."""
    columns = aligned((rows.shape[1], -(-len(rows) // LANES) * LANES))
    columns[:, : len(rows)], columns[:, len(rows) :] = rows.T, 0
    return columns


class _Search(NamedTuple):
    distances: Floats
    """Shape (BATCH, training rows)."""
    best: Floats
    """Shape (k + 1, lanes), sorted in every lane."""
    tags: Array
    """The same memory, read as integers."""
    room: int
    """The bits that a tag takes."""
    donated: Floats
    """Shape (the block's columns, lanes)."""
    seeds: Indices
    seed_distances: Floats
    masks: Array
    found: Indices


def tallies(
    training: Training, X: Floats, blocks: list[Indices], tile: Tile
) -> tuple[Floats, Array]:
    """Votes or mean targets as (rows, blocks, lanes, outputs), and each cell's number of ties.

    That number counts the chosen neighbours that the model may choose or weigh otherwise.
    """
    stride, best = training.columns.shape[1], aligned((training.k + 1, LANES))
    search = _Search(
        distances=aligned((BATCH, stride)),
        best=best,
        tags=best.view(np.int64),
        room=2 ** stride.bit_length() - 1,
        donated=aligned((max(map(len, blocks)), LANES)),
        seeds=np.empty(stride, np.intp),
        seed_distances=np.empty(stride),
        masks=np.empty(stride // LANES + 1, np.int64),
        found=np.empty(stride + LANES, np.intp),
    )
    totals = np.zeros((max(1, training.n_classes), *tile.shape))
    ties = np.empty(tile.shape, np.int32)
    members, starts = np.concatenate(blocks), np.cumsum([0, *map(len, blocks)])
    _search_rows(training, X, all_lanes(tile.donors), members, starts, search, totals, ties)
    return totals.transpose(1, 2, 3, 0), ties


@kernel
def _search_rows(
    training: Training,
    X: Floats,
    donors: Indices,
    members: Indices,
    starts: Indices,
    search: _Search,
    totals: Floats,
    ties: Array,
) -> None:
    for first in range(0, len(donors), BATCH):
        last = min(first + BATCH, len(donors))
        _measure(training, X, donors[first:last], search.distances)
        for row in range(first, last):
            own, distances = X[donors[row, 0]], search.distances[row - first]
            n_seeds = _take_seeds(training, distances, search)
            length = 0.0
            for value in own:
                length += 2 * _term(value, training.squared)
            for index in range(len(starts) - 1):
                block, lengths = members[starts[index] : starts[index + 1]], spread(length)
                for member in range(len(block)):
                    for lane in range(LANES):
                        search.donated[member, lane] = X[u(donors[row, lane]), u(block[member])]
                    donated = load(search.donated, member * LANES)
                    lengths = _add_term(lengths, donated, spread(0.0), training.squared)
                # Told that a block is one column, the compiler drops the loops over columns.
                if len(block) == 1:
                    _search_block(training, own, block, np.int64(1), distances, n_seeds, search)
                else:
                    _search_block(training, own, block, len(block), distances, n_seeds, search)
                store(search.donated, 0, lengths)
                _tally(training, search, totals[:, row, index], ties[row, index])


@inlined
def _add_term(total: Any, left: Any, right: Any, squared: bool) -> Any:
    gap = minus(left, right)
    return multiply_add(gap, gap, total) if squared else plus(magnitude(gap), total)


@inlined
def _term(gap: Any, squared: bool) -> Any:
    return gap * gap if squared else abs(gap)


@inlined
def _insert(best: Floats, entry: Any) -> Any:
    """Sort one entry into every lane, and return the lanes' last."""
    last = entry
    for place in range(len(best)):
        held = load(best, place * LANES)
        last, entry = lesser(held, entry), greater(held, entry)
        store(best, place * LANES, last)
    return last


@inlined
def _measure(training: Training, X: Floats, donors: Indices, distances: Floats) -> None:
    """The distances from a few unshuffled rows to every training row."""
    n_features, stride = training.columns.shape
    for start in range(0, stride, LANES):
        for row in range(len(donors)):
            own, total = X[donors[row, 0]], spread(0.0)
            for feature in range(n_features):
                theirs = load(training.columns, feature * stride + start)
                total = _add_term(total, spread(own[u(feature)]), theirs, training.squared)
            store(distances, row * stride + start, total)
    for row in range(len(donors)):
        for padding in range(len(training.targets), stride):
            distances[row, padding] = FAR


@inlined
def _take_seeds(training: Training, distances: Floats, search: _Search) -> int:
    """Move about 16 + 2k of the nearest rows out of the distances."""
    nearest = search.best[: min(training.k + 1, 1 + training.k // 8)]
    _clear(nearest)
    for start in range(0, len(distances), LANES):
        _insert(nearest, load(distances, start))
    cut = FAR / 2
    for candidate in nearest.flat:
        rank = 0
        for place in range(len(nearest)):
            rank += count_bits(at_most(load(nearest, place * LANES), spread(candidate)))
        if rank > 16 + 2 * training.k:
            cut = min(cut, candidate)

    n_seeds = 0
    for start in range(0, len(distances), LANES):
        mask = np.int64(at_most(load(distances, start), spread(cut)))
        while mask:
            other = start + lowest_bit(mask)
            search.seeds[n_seeds], search.seed_distances[n_seeds] = other, distances[other]
            distances[other] = FAR
            n_seeds += 1
            mask &= mask - 1
    return n_seeds


@inlined
def _clear(best: Floats) -> None:
    for place in range(len(best)):
        store(best, place * LANES, spread(FAR))


@inlined
def _search_block(
    training: Training,
    own: Floats,
    block: Indices,
    width: int,
    distances: Floats,
    n_seeds: int,
    search: _Search,
) -> None:
    """Leave each lane's k + 1 nearest training rows in `search.best`."""
    _clear(search.best)
    worst = spread(FAR)
    for index in range(n_seeds):
        other, distance = search.seeds[u(index)], search.seed_distances[u(index)]
        shuffled = _shuffled(training, own, block, width, search.donated, other, distance)
        worst = _insert(search.best, tagged(shuffled, search.room, other))

    # The scan is free of branches. A mask's upper half says where its training rows start.
    bound, n_masks, n_found = spread(min(largest(worst), FAR / 2)), 0, 0
    for start in range(0, len(distances), LANES):
        limit = bound
        for member in range(width):
            theirs = load(training.columns, block[u(member)] * len(distances) + start)
            limit = _add_term(limit, spread(own[u(block[u(member)])]), theirs, training.squared)
        mask = np.int64(at_most(load(distances, start), limit))
        search.masks[u(n_masks)] = start << LANES | mask
        n_masks += mask != 0
    for index in range(n_masks):
        start, mask = search.masks[u(index)] >> LANES, search.masks[u(index)] & (2**LANES - 1)
        end = n_found + count_bits(mask)
        while n_found < end:
            for step in range(4):
                search.found[u(n_found + step)] = start + lowest_bit(mask)
                mask &= mask - 1
            n_found += 4
        n_found = end

    for index in range(n_found):
        other = search.found[u(index)]
        shuffled = _shuffled(
            training, own, block, width, search.donated, other, distances[u(other)]
        )
        if at_most(shuffled, worst):
            worst = _insert(search.best, tagged(shuffled, search.room, other))


@inlined
def _shuffled(
    training: Training,
    own: Floats,
    block: Indices,
    width: int,
    donated: Floats,
    other: int,
    distance: float,
) -> Any:
    """Every lane's distance to one training row, from the unshuffled distance."""
    for member in range(width):
        feature = u(block[u(member)])
        distance -= _term(own[feature] - training.columns[feature, u(other)], training.squared)
    total = spread(abs(distance) + NEAR)
    for member in range(width):
        theirs = spread(training.columns[u(block[u(member)]), u(other)])
        total = _add_term(total, load(donated, member * LANES), theirs, training.squared)
    return total


@inlined
def _tally(training: Training, search: _Search, totals: Floats, ties: Array) -> None:
    """`search.donated` starts with the lanes' lengths, which the rounding grows with."""
    k, rounding = training.k, DISTANCE_ERROR * max(1.0, len(training.columns) / 50)
    for lane in range(len(ties)):
        runner_up, noise = search.best[k, lane], rounding * search.donated[0, lane] + NEAR
        error = noise + (rounding + search.room * 2.0**-50) * runner_up
        n_ties, total_weight, total = 0, 0.0, 0.0
        for place in range(k):
            distance, weight = search.best[u(place), u(lane)], 1.0
            target = training.targets[u(search.tags[u(place), u(lane)] & search.room)]
            n_ties += runner_up - distance <= error
            if training.weighted:
                n_ties += distance <= 1e8 * noise
                weight = 1 / (math.sqrt(distance) if training.squared else distance)
            if training.n_classes:
                totals[u(target), u(lane)] += weight
            total_weight += weight
            total += weight * target
        if not training.n_classes:
            totals[0, u(lane)] = total / total_weight
        ties[u(lane)] = n_ties
