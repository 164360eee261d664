"""Whether a job is long enough to pay for loading, or even compiling, a numba kernel."""

import os
import sys
from collections import defaultdict
from pathlib import Path

LOAD_SECONDS = 0.4
LOAD_ANOTHER_SECONDS = 0.02
COMPILE_SECONDS = 4.0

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


def _is_cached(module: str) -> bool:
    """Look for numba's index file without importing numba."""
    source = Path(__file__).with_name(f"{module}.py")
    pattern = f"{module}.*.py{sys.version_info.major}{sys.version_info.minor}.nbi"
    if folder := os.environ.get("NUMBA_CACHE_DIR"):
        indexes = Path(folder).glob(f"{source.parent.name}_*/{pattern}")
    else:
        indexes = (source.parent / "__pycache__").glob(pattern)
    return any(index.stat().st_mtime >= source.stat().st_mtime for index in indexes)
