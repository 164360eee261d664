"""Seeded synthetic tables of the kinds that people analyse."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

TARGET = "target"


@dataclass(frozen=True)
class Table:
    features: pd.DataFrame
    target: NDArray[Any]
    """Floats, or class codes from 0."""

    @property
    def categories(self) -> list[str]:
        return list(self.features.select_dtypes(exclude="number"))

    def frame(self) -> pd.DataFrame:
        """The features, then the target."""
        return self.features.assign(**{TARGET: self.target})


def continuous(rows: int, features: int, classes: int = 0, seed: int = 0) -> Table:
    """Correlated normal columns. In every maker, `classes=0` gives a regression target."""
    generator = np.random.default_rng(seed)
    values = _correlated(generator, rows, features)
    return Table(_named(values), _target(generator, values, classes))


def wide(rows: int, features: int = 300, classes: int = 0, seed: int = 0) -> Table:
    """Many skewed columns on different scales, nearly all of them noise."""
    generator = np.random.default_rng(seed)
    values = _correlated(generator, rows, features)
    measured = np.exp(values / 2) * 10 ** generator.uniform(-1, 3, features)
    return Table(_named(measured), _target(generator, values, classes))


def heavy_tailed(rows: int, features: int, classes: int = 0, seed: int = 0) -> Table:
    """Student's t with two degrees of freedom."""
    generator = np.random.default_rng(seed)
    values = generator.standard_t(2, (rows, features))
    return Table(_named(values), _target(generator, np.arcsinh(values), classes))


def likert(rows: int, features: int, classes: int = 0, seed: int = 0) -> Table:
    """Ratings from 1 to 5. One row in ten repeats another's answers, with its own target."""
    generator = np.random.default_rng(seed)
    ratings = np.clip(np.rint(3.3 + 1.1 * _correlated(generator, rows, features)), 1, 5)
    copies = generator.choice(rows, rows // 10, replace=False)
    ratings[copies] = ratings[generator.integers(rows, size=len(copies))]
    return Table(_named(ratings.astype(np.int64)), _target(generator, ratings - 3.3, classes))


def categorical(rows: int, features: int, classes: int = 0, seed: int = 0) -> Table:
    """Every third column is text, with 2 to 12 unevenly filled levels."""
    generator = np.random.default_rng(seed)
    values = _correlated(generator, rows, features)
    frame = _named(values.copy())
    for column in range(0, features, 3):
        cuts = np.sort(generator.normal(size=generator.integers(1, 12)))
        names = generator.permutation([f"level {level}" for level in range(len(cuts) + 1)])
        frame[frame.columns[column]] = names[np.searchsorted(cuts, values[:, column])]
    return Table(frame, _target(generator, values, classes))


MAKERS: dict[str, Callable[..., Table]] = {
    maker.__name__: maker for maker in (continuous, wide, heavy_tailed, likert, categorical)
}


def _correlated(generator: np.random.Generator, rows: int, features: int) -> NDArray[np.float64]:
    traits = generator.normal(size=(rows, 4))
    return 0.5 * traits[:, np.arange(features) % 4] + 0.87 * generator.normal(size=(rows, features))


def _named(values: NDArray[Any]) -> pd.DataFrame:
    return pd.DataFrame(values, columns=[f"x{column + 1}" for column in range(values.shape[1])])


def _target(generator: np.random.Generator, values: NDArray[Any], classes: int) -> NDArray[Any]:
    """Up to ten fading linear effects, a curve, an interaction and noise."""
    used = values[:, :10]
    signal = used @ (-0.8) ** np.arange(used.shape[1])
    signal += np.sin(2 * used[:, 0]) + 0.5 * used[:, 0] * used[:, -1]
    signal += 0.5 * signal.std() * generator.normal(size=len(signal))
    if not classes:
        return np.asarray(signal)
    return np.searchsorted(np.quantile(signal, np.arange(1, classes) / classes), signal)
