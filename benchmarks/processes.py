"""Times a fresh Python process, and watches its memory."""

import compileall
import shutil
import statistics
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil
from rustpy_xlsxwriter import write_worksheet

import permimp

_ENOUGH_SECONDS, _MOST_RUNS = 10, 15


@dataclass(frozen=True)
class Measured:
    seconds: float
    megabytes: float


def measure(*arguments: object, out: Path | None = None, status: int = 0) -> Measured:
    """The median of up to 15 runs, as many as fit in ten seconds. `out` is cleared each time."""
    # As pip does for users. A checkout may otherwise be compiled again in every process.
    compileall.compile_dir(permimp.__path__[0], quiet=1)
    runs: list[Measured] = []
    while len(runs) < _MOST_RUNS and sum(run.seconds for run in runs) < _ENOUGH_SECONDS:
        if out:
            shutil.rmtree(out, ignore_errors=True)
        runs.append(_once([sys.executable, *map(str, arguments)], status))
    return Measured(statistics.median(r.seconds for r in runs), max(r.megabytes for r in runs))


def saved_as_workbook(frame: Any, path: Path) -> Path:
    # Shared strings, as Excel saves them.
    write_worksheet(frame, path, dedupe_strings=True)
    return path


def _once(command: list[str], status: int) -> Measured:
    started, peak = time.perf_counter(), 0
    process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    while process.poll() is None:
        with suppress(psutil.Error):
            family = [process, *process.children()]
            peak = max(peak, sum(member.memory_info().rss for member in family))
        time.sleep(0.02)
    seconds = time.perf_counter() - started
    errors = process.communicate()[1].decode("utf-8", "replace")
    if process.returncode != status:
        raise RuntimeError(f"{command} ended with status {process.returncode}:\n{errors}")
    return Measured(seconds, peak / 1e6)
