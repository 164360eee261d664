"""Whether a job is long enough to pay for loading, or even compiling, a numba kernel."""

import os
import sys
import zlib
from collections import defaultdict
from functools import cache
from pathlib import Path

LOAD_SECONDS = 0.4
LOAD_ANOTHER_SECONDS = 0.02
COMPILE_SECONDS = 3.0
SOURCES: tuple[str, ...] = ("../shuffles", "lanes", "flat_trees", "tree_kernel", "neighbour_kernel")
SOURCES += ("network_kernel", "exponential")

_FOLDER = Path(__file__).parent
_seconds_without: defaultdict[str, float] = defaultdict(float)


def worth_loading(module: str, seconds: float, expected_calls: int) -> bool:
    """Judge one call that takes `seconds` without the kernel.

    Time already lost counts too, so a long series of small calls ends up with the kernel.
    """
    if f"{__package__}.{module}" in sys.modules:
        return True
    if not _is_cached(module):
        price = COMPILE_SECONDS
    elif f"{__package__}.lanes" in sys.modules:
        price = LOAD_ANOTHER_SECONDS
    else:
        price = LOAD_SECONDS
    if max(seconds * expected_calls, _seconds_without[module] / 2) >= price:
        return True
    _seconds_without[module] += seconds
    return False


@cache
def source_stamp() -> str:
    """Goes into the cache's file names: numba itself only watches a kernel's own file."""
    sources = b"".join((_FOLDER / f"{name}.py").read_bytes() for name in SOURCES)
    return f"{zlib.crc32(sources):08x}"


def _is_cached(module: str) -> bool:
    """Look for numba's index file without importing numba."""
    python = f"py{sys.version_info.major}{sys.version_info.minor}"
    pattern = f"{module}.*{source_stamp()}*.{python}*.nbi"
    if folder := os.environ.get("NUMBA_CACHE_DIR"):
        return any(Path(folder).glob(f"*/{pattern}"))
    return any((_FOLDER / "__pycache__").glob(pattern))
