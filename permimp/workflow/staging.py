"""Files are written in a hidden folder and moved into place last: all of them, or none."""

import errno
import os
import secrets
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from itertools import count
from pathlib import Path

from permimp.messages import refuse


@dataclass(frozen=True)
class Destination:
    folder: Path
    # What a job of this kind may leave in the folder. Stale ones must not outlive a new result.
    owned: Sequence[str] = ()
    overwrite: bool = False
    # A folder of the job's own: if the name is taken, a number is added to it.
    fresh: bool = False

    @classmethod
    def time_stamped(cls, parent: Path, stem: str) -> "Destination":
        return cls(parent.absolute() / f"{stem}_{datetime.now():%Y%m%d_%H%M%S}", fresh=True)

    def check(self, source: object = None) -> None:
        """Refuse now what would fail after a long analysis."""
        with self.staging():
            for path in self._in_the_way():
                if isinstance(source, Path) and source.exists() and source.samefile(path):
                    raise refuse("output.is_source", path=str(path))
            self._refuse_existing()

    @contextmanager
    def staging(self) -> Iterator[Path]:
        """An empty folder on the destination's disk, removed unless it is published."""
        with _explained(self.folder):
            start = self.folder.parent if self.fresh else self.folder
            nearest = next((path for path in (start, *start.parents) if path.exists()), start)
            if nearest.is_file():
                raise refuse("output.not_a_folder", path=str(nearest))
            staged = _hidden_folder(nearest, "unfinished")
            try:
                yield staged
            finally:
                shutil.rmtree(staged, ignore_errors=True)

    def publish(self, staged: Path) -> Path:
        """Move what was staged into place, and return the folder that holds it."""
        self.folder.parent.mkdir(parents=True, exist_ok=True)
        if self.fresh:
            return _rename_to_free_name(staged, self.folder)
        if not self.folder.exists():
            return staged.rename(self.folder)
        self._refuse_existing()
        self._swap(staged)
        return self.folder

    def _in_the_way(self) -> list[Path]:
        paths = (path for pattern in self.owned for path in self.folder.glob(pattern))
        return [] if self.fresh else list(paths)

    def _refuse_existing(self) -> None:
        for path in self._in_the_way():
            if path.is_dir():
                raise refuse("output.is_a_folder", path=str(path))
            if not self.overwrite:
                raise refuse("output.exists", path=str(path))

    def _swap(self, staged: Path) -> None:
        """Old files go out before new ones come in, so that the two never mix."""
        new = [path for path in staged.rglob("*") if path.is_file()]
        backup = _hidden_folder(self.folder, "replaced")
        moves = [(old, backup / old.relative_to(self.folder)) for old in self._in_the_way()]
        moves += [(path, self.folder / path.relative_to(staged)) for path in new]
        begun = []
        try:
            for source, target in moves:
                begun.append((source, target))
                with _explained(source if backup in target.parents else target):
                    target.parent.mkdir(parents=True, exist_ok=True)
                    source.rename(target)
        except BaseException:
            for source, target in reversed(begun):
                if not source.exists():
                    target.rename(source)
            shutil.rmtree(backup, ignore_errors=True)
            raise
        shutil.rmtree(backup, ignore_errors=True)
        for emptied in {source.parent for source, _ in moves} - {self.folder}:
            with suppress(OSError):
                emptied.rmdir()


def _hidden_folder(parent: Path, purpose: str) -> Path:
    # Not tempfile's: its owner-only permissions would stay with the results.
    folder = parent / f".permimp-{purpose}-{secrets.token_hex(4)}"
    folder.mkdir()
    return folder


def _rename_to_free_name(staged: Path, wanted: Path) -> Path:
    for number in count(1):
        folder = wanted if number == 1 else wanted.with_name(f"{wanted.name}_{number}")
        try:
            if not folder.exists():
                return staged.rename(folder)
        except OSError:
            # Another run may have taken the name since the look.
            if not folder.exists():
                raise
    raise AssertionError("count() does not end")


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = "other"
        if error.errno in (errno.ENOSPC, errno.EFBIG):
            cause = "full"
        elif isinstance(error, PermissionError) or error.errno == errno.EROFS:
            cause = "denied"
        detail = os.strerror(error.errno) if error.errno else str(error)
        raise refuse(f"output.cannot_write.{cause}", path=str(path), detail=detail) from error
