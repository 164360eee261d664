"""Which rows train and which test: the hold-out split and the folds."""

import math
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from permimp.inference.thresholds import FEWEST_FOLDS, FOLDS
from permimp.results import SplitBy


@dataclass(frozen=True)
class Split:
    train: NDArray[np.intp]
    test: NDArray[np.intp]


@dataclass(frozen=True)
class Splitter:
    y: NDArray[Any]
    stratified: bool
    seed: int
    by: SplitBy = "row"
    # Each row's subject, set of identical rows, or time.
    keys: NDArray[Any] | None = None

    def hold_out(self, test_size: float) -> Split:
        """Raises ValueError where scikit-learn finds too few rows or subjects."""
        from sklearn.model_selection import train_test_split

        if self.keys is None:
            rows, classes = np.arange(len(self.y)), self.y if self.stratified else None
            return Split(
                *train_test_split(
                    rows, test_size=test_size, random_state=self.seed, stratify=classes
                )
            )
        if self.by == "time":
            return _latest(self.keys, test_size)
        return self._grouped(max(2, round(1 / test_size)), self.seed)[0]

    def folds(self, repetitions: int, is_sound: Callable[[Split], bool]) -> list[list[Split]]:
        """Folds by repetition: as many as are all sound, or none."""
        for count in range(FOLDS, FEWEST_FOLDS - 1, -1):
            try:
                splits = self._folds(count, repetitions)
            except ValueError:
                continue
            if all(is_sound(split) for split in splits):
                return [splits[start : start + count] for start in range(0, len(splits), count)]
        return []

    def _folds(self, count: int, repetitions: int) -> list[Split]:
        if self.keys is None:
            kind = "RepeatedStratifiedKFold" if self.stratified else "RepeatedKFold"
            return self._split(kind, n_splits=count, n_repeats=repetitions, random_state=self.seed)
        if self.by == "time":
            from sklearn.model_selection import TimeSeriesSplit

            times = np.unique(self.keys)
            forward = TimeSeriesSplit(count).split(times)
            return [_period(self.keys, times[test[0]], times[test[-1]]) for _, test in forward]
        seeds = range(self.seed, self.seed + repetitions)
        return [split for seed in seeds for split in self._grouped(count, seed)]

    def _grouped(self, count: int, seed: int) -> list[Split]:
        kind = "StratifiedGroupKFold" if self.stratified else "GroupKFold"
        return self._split(kind, n_splits=count, shuffle=True, random_state=seed)

    def _split(self, kind: str, **settings: Any) -> list[Split]:
        from sklearn import model_selection

        with warnings.catch_warnings():
            # A class with fewer rows than folds: the caller judges each fold itself.
            warnings.simplefilter("ignore", UserWarning)
            parts = getattr(model_selection, kind)(**settings).split(self.y, self.y, self.keys)
            return [Split(*part) for part in parts]


def _latest(times: NDArray[Any], test_size: float) -> Split:
    """The last rows in time, with all others of the same times."""
    ordered = np.sort(times)
    start = ordered[-math.ceil(test_size * len(times))]
    later = ordered[ordered > ordered[0]]
    return _period(times, max(start, later[0]) if len(later) else start, ordered[-1])


def _period(times: NDArray[Any], first: float, last: float) -> Split:
    order = np.argsort(times, kind="stable")
    ordered = times[order]
    return Split(order[ordered < first], order[(ordered >= first) & (ordered <= last)])
