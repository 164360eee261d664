"""The nearest training rows of shuffled rows, from one pass of distances per row.

A distance without the block's terms is a lower bound for every repeat. Each lane keeps its
k + 1 best distances, starting from the unshuffled row's neighbours, and only the training rows
under the worst of them are looked at. A distance carries its training row in its lowest bits.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from permimp.engine.lanes import (
    aligned,
    at_most,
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
from permimp.engine.problem import Array, Floats, Indices, Tile
from permimp.engine.shuffles import LANES

FAR = 1e300
BATCH = 4
"""Rows that share each read of the training table."""
ROUNDING = 1e-13
"""A generous bound on the error of a distance, relative to the rows' own lengths."""


@dataclass(frozen=True)
class Training:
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
    columns = aligned((rows.shape[1], -(-len(rows) // LANES) * LANES))
    columns[:, : len(rows)], columns[:, len(rows) :] = rows.T, 0
    return columns


def tallies(
    training: Training, X: Floats, blocks: list[Indices], tile: Tile
) -> tuple[Floats, Array]:
    """Votes or mean targets as (rows, blocks, lanes, outputs), and each cell's number of ties.

    That number counts the chosen neighbours that the model may choose or weigh otherwise.
    """
    n_rows, n_blocks, n_lanes = tile.shape
    totals = np.zeros((max(1, training.n_classes), n_rows, n_blocks, n_lanes))
    ties = np.zeros((n_rows, n_blocks, n_lanes), np.int32)
    distances = aligned((BATCH, training.columns.shape[1]))
    best = aligned((training.k + 1, LANES))
    donated = aligned((max(len(block) for block in blocks), LANES))
    _search(
        *(training.columns, training.targets, training.squared, training.weighted),
        *(X, np.ascontiguousarray(tile.donors)),
        *(np.concatenate(blocks), np.cumsum([0, *map(len, blocks)])),
        *(distances, best, donated, training.n_classes > 0, totals, ties),
    )
    return totals.transpose(1, 2, 3, 0), ties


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


@kernel
def _search(
    columns: Floats,
    targets: Floats,
    squared: bool,
    weighted: bool,
    X: Floats,
    donors: Indices,
    members: Indices,
    starts: Indices,
    distances: Floats,
    best: Floats,
    donated: Floats,
    voting: bool,
    totals: Floats,
    ties: Array,
) -> None:
    n_features, stride = columns.shape
    n_lanes, k = donors.shape[1], len(best) - 1
    room = 1
    while room < stride:
        room = 2 * room + 1
    blur, rounding = room * 2.0**-50, ROUNDING * max(1.0, n_features / 50)
    tags = best.view(np.int64)
    found = np.empty(stride, np.int64)
    seeds, seed_distances = np.empty(stride, np.int64), np.empty(stride)
    masks, chunks = np.empty(stride // LANES + 1, np.int64), np.empty(stride // LANES + 1, np.int64)
    lengths = np.empty(LANES)

    for first_row in range(0, len(donors), BATCH):
        n_rows = min(BATCH, len(donors) - first_row)
        for start in range(0, stride, LANES):
            for row in range(n_rows):
                own, total = u(donors[first_row + row, 0]), spread(0.0)
                for feature in range(n_features):
                    theirs = load(columns, feature * stride + start)
                    total = _add_term(total, spread(X[own, u(feature)]), theirs, squared)
                store(distances, row * stride + start, total)
        distances[:, len(targets) :] = FAR

        for row in range(n_rows):
            here, own = first_row + row, u(donors[first_row + row, 0])
            length = 0.0
            for feature in range(n_features):
                length += _term(X[own, feature], squared)

            # The seeds: about two dozen near rows, and k + 1 at least. They leave the scan.
            best[:] = FAR
            depth = min(k + 1, 1 + k // 8)
            worst = spread(FAR)
            for start in range(0, stride, LANES):
                worst = _insert(best[:depth], load(distances, row * stride + start))
            cut = np.sort(best[:depth].ravel())[min(depth * LANES - 1, 16 + 2 * k)]
            n_seeds = 0
            for start in range(0, stride, LANES):
                mask = np.int64(at_most(load(distances, row * stride + start), spread(cut)))
                while mask:
                    other = start + lowest_bit(mask)
                    mask &= mask - 1
                    if other < len(targets):
                        seeds[n_seeds], seed_distances[n_seeds] = other, distances[row, other]
                        distances[row, other] = FAR
                        n_seeds += 1

            for block in range(len(starts) - 1):
                first, width = starts[block], starts[block + 1] - starts[block]
                lengths[:] = 2 * length
                for member in range(width):
                    feature = u(members[first + member])
                    for lane in range(LANES):
                        donor = u(donors[here, u(lane if lane < n_lanes else 0)])
                        donated[u(member), u(lane)] = X[donor, feature]
                    for lane in range(LANES):
                        lengths[lane] += _term(donated[member, lane], squared)
                for place in range(k + 1):
                    store(best, place * LANES, spread(FAR))

                for index in range(n_seeds):
                    other, rest = seeds[u(index)], seed_distances[u(index)]
                    total = spread(0.0)
                    for member in range(width):
                        feature = u(members[u(first + member)])
                        theirs = columns[feature, u(other)]
                        rest -= _term(X[own, feature] - theirs, squared)
                        total = _add_term(
                            total, load(donated, member * LANES), spread(theirs), squared
                        )
                    worst = _insert(best, tagged(plus(total, spread(abs(rest))), room, other))

                bound, n_chunks = spread(min(largest(worst), FAR / 2)), 0
                for start in range(0, stride, LANES):
                    total = bound
                    for member in range(width):
                        feature = members[u(first + member)]
                        theirs = load(columns, feature * stride + start)
                        total = _add_term(total, spread(X[own, u(feature)]), theirs, squared)
                    mask = np.int64(at_most(load(distances, row * stride + start), total))
                    masks[u(n_chunks)], chunks[u(n_chunks)] = mask, start
                    n_chunks += mask != 0
                n_found, chunk = 0, 0
                while chunk < n_chunks:
                    mask = masks[u(chunk)]
                    found[u(n_found)] = chunks[u(chunk)] + lowest_bit(mask)
                    n_found += 1
                    mask &= mask - 1
                    masks[u(chunk)] = mask
                    chunk += mask == 0

                for index in range(n_found):
                    other = found[u(index)]
                    rest, total = distances[u(row), u(other)], spread(0.0)
                    for member in range(width):
                        feature = u(members[u(first + member)])
                        theirs = columns[feature, u(other)]
                        rest -= _term(X[own, feature] - theirs, squared)
                        total = _add_term(
                            total, load(donated, member * LANES), spread(theirs), squared
                        )
                    total = plus(total, spread(abs(rest)))
                    if at_most(total, worst):
                        worst = _insert(best, tagged(total, room, other))

                for lane in range(n_lanes):
                    runner_up = best[k, lane]
                    error = rounding * lengths[lane] + (rounding + blur) * runner_up
                    n_ties, total_weight, mean = 0, 0.0, 0.0
                    for place in range(k):
                        distance = best[u(place), u(lane)]
                        target = targets[u(tags[u(place), u(lane)] & room)]
                        n_ties += runner_up - distance <= error
                        weight = 1.0
                        if weighted:
                            n_ties += distance <= 1e8 * rounding * lengths[lane] + 1e-300
                            weight = 1 / (np.sqrt(distance) if squared else distance)
                        total_weight += weight
                        if voting:
                            totals[u(target), u(here), u(block), u(lane)] += weight
                        else:
                            mean += weight * target
                    if not voting:
                        totals[0, u(here), u(block), u(lane)] = mean / total_weight
                    ties[u(here), u(block), u(lane)] = n_ties
