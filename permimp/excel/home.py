"""The add-in's own folders: its log, and signals between its processes."""

import os
import sys
import tempfile
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

import platformdirs

from permimp.version import VERSION

Signal = Literal["cancel", "doctor"]


def folder() -> Path:
    return platformdirs.user_state_path("permimp", appauthor=False, ensure_exists=True)


def documents() -> Path:
    """Where results go when the workbook has no folder that can take them."""
    return platformdirs.user_documents_path() / "permimp"


@contextmanager
def scratch() -> Iterator[Path]:
    """A temporary folder that Excel may read. On a Mac, any other makes it ask for access."""
    shared = Path.home() / "Library/Group Containers/UBF8T346G9.Office"
    parent = shared if shared.is_dir() else None
    with tempfile.TemporaryDirectory("", "permimp-", parent, ignore_cleanup_errors=True) as name:
        yield Path(name)


def log_path() -> Path:
    return folder() / "permimp.log"


def log_fault() -> None:
    """Record the exception that is being handled."""
    with log_path().open("a", encoding="utf-8", errors="backslashreplace") as log:
        print(f"\n{time.ctime()}, permimp {VERSION}, Python {sys.version}", file=log)
        traceback.print_exc(file=log)


def signal(name: Signal, when: float) -> None:
    path = folder() / name
    path.touch()
    os.utime(path, (when, when))


def signalled(name: Signal, *, since: float) -> bool:
    """Signals are never cleared: one from before `since` was meant for another process."""
    path = folder() / name
    return path.exists() and since <= path.stat().st_mtime <= time.time()
