"""Threads, progress and cancelling, and the limits that keep results the same for any of them."""

import threading
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from functools import cache
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")

REPORT_SECONDS = 0.02
_SEARCHING = threading.Lock()


def _pools() -> dict[str, Any]:
    # On Linux, searching the libraries while another thread goes on to load one can deadlock.
    with _SEARCHING:
        return _find_pools()


@cache
def _find_pools() -> dict[str, Any]:
    """Finding the loaded libraries takes milliseconds, so it is done once."""
    controller = ThreadpoolController()
    # Microsoft's OpenMP has one limit for the whole process, as BLAS has. Others have one a thread.
    process_wide = controller.select(user_api="blas", prefix="vcomp")
    return {"process": process_wide, "openmp": controller.select(user_api="openmp")}


def one_openmp_thread() -> AbstractContextManager[Any]:
    """scikit-learn breaks ties between neighbours differently on several threads."""
    limit: AbstractContextManager[Any] = _pools()["openmp"].limit(limits=1)
    return limit


class _ProcessLimit:
    """The limit is process-wide, so it lasts from the first caller's entry to the last's exit."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._callers = 0
        self._limit: Any = None

    def __enter__(self) -> None:
        pools = _pools()["process"]
        with self._lock:
            if not self._callers and any(pool["num_threads"] != 1 for pool in pools.info()):
                self._limit = pools.limit(limits=1)
                # threadpoolctl lets no other thread lift a limit until a `with` has ended here.
                with pools.limit(limits=1):
                    pass
            self._callers += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._callers -= 1
            if not self._callers and self._limit:
                with self._limit:
                    self._limit = None


_PROCESS_LIMIT = _ProcessLimit()


@contextmanager
def one_thread() -> Iterator[None]:
    """Holds BLAS and OpenMP at one thread. Several threads may be inside at once."""
    with _PROCESS_LIMIT, one_openmp_thread():
        yield


@cache
def _reuse_freed_memory() -> None:
    """glibc returns each freed temporary to the system, and faults it in again for the next,
    until it has seen a larger block freed. This one is never touched."""
    bytes(2**23)


class Workers:
    """The threads of one call. The first exception, from anywhere, stops them all."""

    def __init__(self, jobs: int, on_progress: Callable[[float], None] | None) -> None:
        self._pool = ThreadPoolExecutor(jobs, "permimp") if jobs > 1 else None
        self._on_progress = on_progress
        self._lock = threading.Lock()
        self._done = 0.0
        self._reported_at = -REPORT_SECONDS
        self._failure: BaseException | None = None

    @contextmanager
    def running(self) -> Iterator["Workers"]:
        """Holds the thread limits, and reports the end. An instance runs only once."""
        _reuse_freed_memory()
        token = _WORKERS.set(self)
        # scikit-learn swaps the warning filters in every call; overlapping calls leave strays.
        filters = warnings.catch_warnings() if self._pool else nullcontext()
        with one_thread(), filters:
            try:
                yield self
            except BaseException as failure:
                self._failure = failure
                raise
            finally:
                _WORKERS.reset(token)
                if self._pool:
                    self._pool.shutdown(cancel_futures=True)
        if self._on_progress:
            self._on_progress(1.0)

    def map(
        self,
        task: Callable[[Item], Result],
        items: Sequence[Item],
        share: float,
        *,
        brief: bool = False,
    ) -> Iterator[Result]:
        """Results in the items' order. Together the tasks make up `share` of the whole call.

        Tasks made of `brief` numpy calls stay on this thread, as they would fight for the GIL.
        """

        def run(item: Item) -> Result:
            _WORKERS.set(self)
            self.advance(0.0)
            result = task(item)
            self.advance(share / len(items))
            return result

        pool = None if brief or len(items) < 2 else self._pool
        return pool.map(run, items) if pool else map(run, items)

    def advance(self, share: float) -> None:
        """Count a share of the call as done, report it, and raise if the call has been stopped."""
        with self._lock:
            if self._failure:
                raise self._failure
            self._done += share
            if self._on_progress and time.monotonic() - self._reported_at >= REPORT_SECONDS:
                self._reported_at = time.monotonic()
                try:
                    self._on_progress(min(self._done, 1.0))
                except BaseException as failure:
                    self._failure = failure
                    raise


_WORKERS: ContextVar[Workers | None] = ContextVar("workers", default=None)


def check_cancelled() -> None:
    """Give the caller a chance to cancel from within a long task."""
    if workers := _WORKERS.get():
        workers.advance(0.0)
