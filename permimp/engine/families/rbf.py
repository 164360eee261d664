"""Decision values of an RBF machine for shuffled rows, from one kernel matrix.

Replacing a row's x by v multiplies its kernel value with a support vector s by
exp(-gamma * ((v - s)^2 - (x - s)^2)). That factor is the same for all support vectors that
hold one *level* of the block, and a short power series in s for those near one centre. Either
way, a few weighted sums of the row's kernel values serve every repeat.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from permimp.engine.predictor import ModelPredictor
from permimp.engine.workers import check_cancelled
from permimp.engine.workload import Floats, Indices, Tile, Workload, distinct_rows, slices

LARGEST_ARGUMENT = 6.0
"""Beyond this, the terms of the series cancel and take digits with them."""
LAST_TERM = 1e-15
FARTHEST = 300.0
"""A block may shrink a kernel value by exp(-FARTHEST) and still be divided out again."""
FLOOR = -400.0
"""Smaller exponents count for nothing and would make slow, subnormal numbers."""
FEW_LEVELS = 16
OUTLIERS = 32
MOST_LEVELS = 128
KERNEL_VALUES = 2**21


@dataclass(frozen=True)
class Part:
    """Support vectors of one class, with their coefficients in the outputs they belong to."""

    vectors: slice
    outputs: list[int]
    coefficients: Floats
    """Shape (vectors, outputs)."""


@dataclass(frozen=True)
class Machine:
    """A fitted machine. It has one output per pair of classes, or one for a regression."""

    vectors: Floats
    """Shape (support vectors, columns)."""
    gamma: float
    parts: list[Part]
    intercepts: Floats

    @cached_property
    def _centre(self) -> Floats:
        """Distances from a matrix product lose digits far from the origin."""
        return np.asarray(self.vectors.mean(axis=0))

    @cached_property
    def _factors(self) -> Floats:
        centred = self.vectors - self._centre
        squares = np.square(centred).sum(axis=1)
        return self.gamma * np.vstack([2 * centred.T, -squares, -np.ones(len(centred))])

    @cached_property
    def _reach(self) -> float:
        return float(-self._factors[-2].min())

    def kernel(self, X: Floats) -> Floats:
        """Shape (rows, support vectors)."""
        centred = X - self._centre
        squares = np.square(centred).sum(axis=1)
        exponents = np.column_stack([centred, np.ones(len(X)), squares]) @ self._factors
        if 2 * (self.gamma * squares.max() + self._reach) > -FLOOR:
            np.maximum(exponents, FLOOR, out=exponents)
        return np.asarray(np.exp(exponents, out=exponents))

    def decisions(self, X: Floats) -> Floats:
        """Shape (rows, outputs), computed afresh."""
        result = np.tile(self.intercepts, (len(X), 1))
        for rows in slices(len(X), max(32, 2**17 // len(self.vectors))):
            kernel = self.kernel(X[rows])
            for part in self.parts:
                result[rows, part.outputs] += kernel[:, part.vectors] @ part.coefficients
        return result

    def error(self) -> float:
        """A generous bound on the error of a decision value."""
        weight = sum(np.abs(part.coefficients).sum() for part in self.parts)
        return float((1e-12 + 2e-15 * self._reach) * (weight + np.abs(self.intercepts).max()))


@dataclass(frozen=True)
class Expansion:
    """How one block's factor is written, and the sums that it needs."""

    basis: Floats
    """Shape (support vectors, terms + levels): each sum's weights."""
    kinds: Indices
    factors: Floats
    """For each kind of test row, its kernel value with each level, over the block's columns."""
    offsets: Floats
    """Each test row's value, from the centre of the series."""
    radius: float = 0.0
    n_terms: int = 0


def shuffled_decisions(
    workload: Workload, machine: Machine, blocks: slice
) -> Callable[[Tile], Floats]:
    """A function from a tile of these blocks to its decisions, (rows, blocks, lanes, outputs).

    Cells that no expansion reaches get their kernel values afresh.
    """
    expansions = [_expand(workload.X, machine, block) for block in workload.blocks[blocks]]
    bases = [expansion.basis for expansion in expansions if expansion]
    basis = np.hstack([np.empty((len(machine.vectors), 0)), *bases])
    weights = [
        part.coefficients.T[:, :, None] * basis[None, part.vectors] for part in machine.parts
    ]
    direct = ModelPredictor(workload, machine.decisions, 3e-9 * len(machine.vectors))

    def decide(tile: Tile) -> Floats:
        n_rows, n_blocks, n_lanes = tile.shape
        sums = np.zeros((len(machine.intercepts), basis.shape[1], n_rows))
        if bases:
            kernel = machine.kernel(workload.X[tile.rows])
            for part, weight in zip(machine.parts, weights, strict=True):
                check_cancelled()
                sums[part.outputs] += weight.transpose(0, 2, 1) @ kernel[:, part.vectors].T

        result = np.zeros((len(sums), n_blocks, n_lanes, n_rows))
        out_of_reach = np.ones((n_blocks, n_lanes, n_rows), bool)
        donors, start = np.ascontiguousarray(tile.donors.T), 0
        for index, expansion in enumerate(expansions):
            if expansion:
                own = sums[:, start : start + expansion.basis.shape[1]]
                start += own.shape[1]
                out = result[:, index]
                out_of_reach[index] = _evaluate(expansion, machine.gamma, own, donors, out)
        result += machine.intercepts[:, None, None, None]

        decisions, missing = result.transpose(3, 1, 2, 0), out_of_reach.transpose(2, 0, 1)
        if missing.any():
            decisions[missing] = direct.ask(tile.cells(missing))
        return decisions

    return decide


def _expand(X: Floats, machine: Machine, block: Indices) -> Expansion | None:
    """None for a block that has neither few levels nor a single column."""
    values, support = X[:, block], machine.vectors[:, block]
    first, kinds = distinct_rows(support)
    if len(first) <= (FEW_LEVELS if len(block) == 1 else MOST_LEVELS):
        factors = _level_factors(values, support[first], machine.gamma)
        return Expansion(np.eye(len(first))[kinds], *factors, np.empty(0))
    if len(block) > 1:
        return None

    # Where a few outliers would put ordinary shuffles out of reach, they become levels.
    ordered, moves = support[first, 0], 2 * machine.gamma * np.sort(values[:, 0])
    usual_move, n_inner = moves[-1 - len(moves) // 25] - moves[len(moves) // 25], len(first)
    if usual_move * (ordered[-1] - ordered[0]) / 2 > LARGEST_ARGUMENT:
        n_inner -= min(OUTLIERS, n_inner // 2)
    low = int(np.argmin(ordered[n_inner - 1 :] - ordered[: len(first) - n_inner + 1]))
    centre = (ordered[low] + ordered[low + n_inner - 1]) / 2
    radius = ordered[low + n_inner - 1] - centre
    outer = np.r_[:low, low + n_inner : len(first)]

    argument, n_terms = min((moves[-1] - moves[0]) * radius, LARGEST_ARGUMENT), 1
    while argument**n_terms / math.factorial(n_terms) > LAST_TERM:
        n_terms += 1
    inner = (kinds >= low) & (kinds < low + n_inner)
    basis = np.empty((n_terms + len(outer), len(support)))
    basis[0], basis[n_terms:] = inner, outer[:, None] == kinds
    scaled = inner * (support[:, 0] - centre) / radius
    for term in range(1, n_terms):
        basis[term] = basis[term - 1] * scaled / term
    factors = _level_factors(values, ordered[outer, None], machine.gamma)
    return Expansion(basis.T, *factors, values[:, 0] - centre, radius, n_terms)


def _level_factors(values: Floats, levels: Floats, gamma: float) -> tuple[Indices, Floats]:
    if not len(levels):
        return np.empty(0, np.intp), np.empty((0, 0))
    first, kinds = distinct_rows(values)
    exponents = np.zeros((len(first), len(levels)))
    for ours, theirs in zip(values[first].T, levels.T, strict=True):
        exponents -= gamma * np.square(ours[:, None] - theirs)
    return kinds, np.exp(np.maximum(exponents, FLOOR))


def _evaluate(
    expansion: Expansion, gamma: float, sums: Floats, donors: Indices, out: Floats
) -> NDArray[np.bool_]:
    """Fill (outputs, lanes, rows), and return the cells that need a direct evaluation."""
    missing = np.zeros(donors.shape, bool)
    if expansion.n_terms:
        offsets = expansion.offsets[donors]
        arguments = 2 * gamma * expansion.radius * (offsets - offsets[0])
        missing |= np.abs(arguments) > LARGEST_ARGUMENT
        missing |= gamma * np.square(np.abs(offsets[0]) + expansion.radius) > FARTHEST
        arguments[missing] = 0
        for term in reversed(range(expansion.n_terms)):
            out *= arguments
            out += sums[:, None, term]
        exponents = gamma * (offsets[0] - offsets) * (offsets[0] + offsets)
        out *= np.exp(np.minimum(exponents, FARTHEST))

    if expansion.factors.size:
        factors = expansion.factors.take(expansion.kinds[donors], axis=0)
        missing |= factors[0].min(axis=1) < math.exp(-FARTHEST)
        own_sums = np.ascontiguousarray(sums[:, expansion.n_terms :].transpose(0, 2, 1))
        out += np.einsum("lrv,orv->olr", factors, own_sums / factors[0])
    return missing
