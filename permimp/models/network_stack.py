"""Trains networks that differ only in their penalty as one stack of arrays, for tuning.

A small network's step is mostly Python's overhead, which the stack pays once. The steps, the random
draws and the rule for stopping are scikit-learn's, in single precision. Only scores of the inner
folds come from here: the chosen network is then fitted by scikit-learn itself.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from permimp.models.search import Floats, InnerFold

Singles = NDArray[np.float32]
# Weights (networks, inputs, units) and biases (networks, 1, units).
Layer = tuple[Singles, Singles]

_BATCH_ROWS = 200
# Arithmetic on numbers that underflow is many times slower, and idle units' weights decay to them.
_NEGLIGIBLE = 1e-12


def train_together(
    network: Any, penalties: Sequence[float], fold: InnerFold, y: NDArray[Any]
) -> Floats:
    """Values (networks, test rows), or probabilities (networks, test rows, classes).

    `network` is an unfitted ReLU network for Adam, and `y` holds class codes or scaled values.
    """
    X = np.ascontiguousarray(fold.X, np.float32)
    targets = (np.eye(fold.classes)[y] if fold.classes > 2 else y[:, None]).astype(np.float32)
    widths = [X.shape[1], *np.atleast_1d(network.hidden_layer_sizes).tolist(), targets.shape[1]]
    random = np.random.RandomState(network.random_state)
    stack = _Stack(network, widths, penalties, fold.classes, random)
    finished, training = stack.numbers.copy(), np.arange(len(penalties))
    best, stalled = np.full(len(penalties), np.inf), np.zeros(len(penalties))
    batch = _BATCH_ROWS if network.batch_size == "auto" else network.batch_size
    order = np.arange(len(X))
    for epoch in range(network.max_iter):
        fold.tick(epoch / network.max_iter)
        order = order[random.permutation(len(X))]
        batches = (order[start : start + batch] for start in range(0, len(X), batch))
        loss = sum(stack.step(X[rows], targets[rows]) for rows in batches) / len(X)
        stalled = np.where(loss <= best - network.tol, 0, stalled + 1)
        best, finished[training] = np.minimum(best, loss), stack.numbers
        going = stalled <= network.n_iter_no_change
        if not going.any():
            break
        if not going.all():
            training, best, stalled = training[going], best[going], stalled[going]
            stack.keep(going)
    outputs = _forward(_layers(finished, widths), fold.X_test.astype(np.float32))[-1]
    found = _linked(outputs.astype(np.float64), fold.classes)
    if fold.classes == 2:
        return np.concatenate([1 - found, found], axis=2)
    return found if fold.classes else found[..., 0]


class _Stack:
    """Each network's weights and biases in one row of `numbers`, with Adam's state beside them."""

    def __init__(
        self,
        network: Any,
        widths: list[int],
        penalties: Sequence[float],
        classes: int,
        random: np.random.RandomState,
    ) -> None:
        self.network, self.widths, self.classes, self.steps = network, widths, classes, 0
        start, is_weight = [], []
        for inputs, units in pairwise(widths):
            bound = np.sqrt(6 / (inputs + units))
            start.append(random.uniform(-bound, bound, (inputs + 1) * units))
            is_weight += [1] * (inputs * units) + [0] * units
        self.numbers = np.tile(np.concatenate(start).astype(np.float32), (len(penalties), 1))
        self.penalties = np.outer(penalties, is_weight).astype(np.float32)
        self.first, self.second = np.zeros_like(self.numbers), np.zeros_like(self.numbers)

    def keep(self, networks: NDArray[np.bool_]) -> None:
        self.numbers, self.penalties = self.numbers[networks], self.penalties[networks]
        self.first, self.second = self.first[networks], self.second[networks]

    def step(self, X: Singles, targets: Singles) -> Any:
        """Learns from one batch. Gives each network's loss, summed over the rows."""
        layers = _layers(self.numbers, self.widths)
        *inputs, outputs = _forward(layers, X)
        found = _linked(outputs, self.classes)
        gradient = self.penalties * self.numbers
        loss = _loss(found, targets, self.classes) + (gradient * self.numbers).sum(axis=1) / 2
        errors, ones = found - targets, np.ones((1, len(X)), np.float32)
        for depth, (weights, biases) in reversed(list(enumerate(_layers(gradient, self.widths)))):
            weights += inputs[depth].mT @ errors
            biases += ones @ errors
            if depth:
                errors = _back(errors, layers[depth][0])
                errors *= inputs[depth] > 0
        self._adam(gradient / len(X))
        return loss

    def _adam(self, gradient: Singles) -> None:
        network = self.network
        self.steps += 1
        self.first += (1 - network.beta_1) * (gradient - self.first)
        self.second += (1 - network.beta_2) * (gradient**2 - self.second)
        unbiased = (1 - network.beta_2**self.steps) ** 0.5 / (1 - network.beta_1**self.steps)
        rate = network.learning_rate_init * unbiased
        self.numbers -= rate * self.first / (np.sqrt(self.second) + network.epsilon)
        self.numbers *= np.abs(self.numbers) > _NEGLIGIBLE
        self.first *= np.abs(self.first) > _NEGLIGIBLE**2


def _layers(numbers: Singles, widths: list[int]) -> list[Layer]:
    """Views of the rows of numbers."""
    layers, start = [], 0
    for inputs, units in pairwise(widths):
        stop = start + (inputs + 1) * units
        both = numbers[:, start:stop].reshape(len(numbers), inputs + 1, units)
        layers.append((both[:, :-1], both[:, -1:]))
        start = stop
    return layers


def _forward(layers: list[Layer], X: Singles) -> list[Singles]:
    """Each layer's inputs, and then the last one's sums."""
    values = [X]
    for depth, (weights, biases) in enumerate(layers, 1):
        sums = values[-1] @ weights
        sums += biases
        values.append(np.maximum(sums, 0, out=sums) if depth < len(layers) else sums)
    return values


def _back(errors: Singles, weights: Singles) -> Singles:
    """numpy's matrix product is slow over an axis of length one."""
    return errors * weights.mT if errors.shape[2] == 1 else errors @ weights.mT


def _linked(sums: NDArray[Any], classes: int) -> NDArray[Any]:
    from scipy.special import expit, softmax

    if not classes:
        return sums
    return np.asarray(expit(sums) if classes == 2 else softmax(sums, axis=2))


def _loss(found: Singles, targets: Singles, classes: int) -> Any:
    if not classes:
        return np.square(found - targets).sum(axis=(1, 2)) / 2
    own = 1 - np.abs(found - targets) if classes == 2 else (found * targets).sum(2, keepdims=True)
    return -np.log(np.maximum(own, np.finfo(np.float32).eps)).sum(axis=(1, 2))
