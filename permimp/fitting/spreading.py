"""Spreads the work on many splits over joblib: on threads, or on the caller's Dask cluster."""

import warnings
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, TypeVar

from permimp.models.family import Tick

Item = TypeVar("Item")
Part = TypeVar("Part")


def spread(
    work: Callable[[Item, int, Tick], Part], items: Sequence[Item], jobs: int, tick: Tick
) -> list[Part]:
    """Calls `work(item, threads, tick)` for each item. `tick` gets the mean of their fractions.

    >>> spread(lambda item, threads, tick: item * threads, [1, 2], 4, print)
    [2, 4]
    """
    from joblib import Parallel, delayed

    from permimp.engine.workers import one_thread

    tracker, threads = _Tracker(len(items), tick), -(-jobs // len(items))
    # Warnings are for programmers: a fit that fails to converge, or overflows, is reported by us.
    # They are also recorded, since a forest on another thread empties the filters now and then.
    with one_thread(), warnings.catch_warnings(record=True):
        warnings.simplefilter("ignore", UserWarning)
        warnings.simplefilter("ignore", RuntimeWarning)
        parallel = Parallel(n_jobs=min(jobs, len(items)), prefer="threads")
        call = delayed(_on_one_split)
        return list(parallel(call(work, it, threads, tracker, i) for i, it in enumerate(items)))


def spread_within(
    work: Callable[[Item, Tick], Part], items: Sequence[Item], jobs: int, tick: Tick
) -> list[Part]:
    """Calls `work(item, tick)` on the threads that `spread` gave to one split."""
    from permimp.engine.workers import one_thread

    tracker = _Tracker(len(items), tick)

    def on_one(index: int) -> Part:
        with one_thread():
            part = work(items[index], partial(tracker.advance, index))
        tracker.advance(index, 1)
        return part

    if jobs == 1:
        return [on_one(index) for index in range(len(items))]
    pool = ThreadPoolExecutor(jobs)
    try:
        return list(pool.map(on_one, range(len(items))))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


class _Tracker:
    """Adds up the items' progress."""

    def __init__(self, items: int, tick: Tick | None) -> None:
        self.done = [0.0] * items
        self.tick = tick

    def __reduce__(self) -> tuple[Any, ...]:
        # A worker in another process cannot reach the user's progress bar.
        return _Tracker, (len(self.done), None)

    def advance(self, item: int, done: float) -> None:
        self.done[item] = done
        if self.tick:
            self.tick(sum(self.done) / len(self.done))


def _on_one_split(
    work: Callable[[Item, int, Tick], Part], item: Item, threads: int, tracker: _Tracker, index: int
) -> Part:
    from permimp.engine.workers import one_thread

    # Again, because OpenMP counts per thread, and a cluster's worker is another process.
    with one_thread():
        return work(item, threads, lambda done: tracker.advance(index, done))
