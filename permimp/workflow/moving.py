"""Moves and removes files that another program may be holding.

Windows renames no file that is open, nor a folder with such a file in it, and virus scanners and
sync clients open every new file for a moment.
"""

import shutil
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

_PAUSES = (0.05, 0.1, 0.2, 0.4, 0.8, 1.6)


def patiently(action: Callable[..., object], *paths: Path) -> None:
    """Try again for three seconds while access is refused."""
    for pause in _PAUSES:
        with suppress(PermissionError):
            action(*paths)
            return
        time.sleep(pause)
    action(*paths)


def rename(source: Path, target: Path) -> None:
    patiently(Path.rename, source, target)


def rename_or_copy(source: Path, target: Path) -> None:
    """After a copy the source is still there. A copy that fails leaves no target."""
    with suppress(PermissionError):
        return rename(source, target)
    # Claimed first, so that nothing else of that name is written into, or removed below.
    if source.is_dir():
        target.mkdir()
    else:
        target.touch(exist_ok=False)
    try:
        if source.is_dir():
            shutil.copytree(source, target, dirs_exist_ok=True)
        else:
            shutil.copyfile(source, target)
    except BaseException:
        discard(target)
        raise


def discard(path: Path) -> None:
    """Remove a file or a folder, as far as it can be removed."""
    with suppress(OSError):
        patiently(shutil.rmtree if path.is_dir() else Path.unlink, path)
