"""Files are written in a hidden folder and moved into place last: all of them, or none."""

import errno
import os
import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import count
from pathlib import Path

from permimp.messages import InputError, refuse
from permimp.output import names
from permimp.workflow.moving import discard, patiently, rename, rename_or_copy
from permimp.workflow.ownership import is_permimps, seal
from permimp.workflow.path_limit import check_room


class _Stranded(InputError):
    """Finished results could be put nowhere, so the folder that they were staged in stays."""


@dataclass(frozen=True)
class Destination:
    """Where a job's files go.

    with destination.staging() as staged:
        (staged / "a.md").write_text(...)
        folder = destination.publish(staged)
    """

    folder: Path
    # The files that a job of this kind may leave in the folder. Stale ones must not outlive a new
    # result, so one that is not permimp's stops the job.
    owned: Sequence[str] = ()
    overwrite: bool = False
    # Subfolders with any number of files: permimp's are replaced, and the user's stay.
    shared: Sequence[str] = ()
    # A folder of the job's own: if the name is taken, a number is added to it.
    fresh: bool = False
    # Whether the files would take an analysis to make again. If they cannot go here, they are then
    # kept elsewhere, and the error says where.
    is_costly: bool = False

    @classmethod
    def time_stamped(cls, parent: Path, stem: str) -> "Destination":
        return cls(parent.absolute() / f"{stem}_{datetime.now():%Y%m%d_%H%M%S}", fresh=True)

    def check(self, source: object = None) -> None:
        """Refuse now what would fail after a long analysis."""
        with replace(self, is_costly=False).staging() as staged:
            check_room(self.folder, staged, self.owned, has_report=self.fresh or bool(self.shared))
            for path in self._existing(self.owned):
                if isinstance(source, Path) and source.exists() and source.samefile(path):
                    raise refuse("output.is_source", path=str(path))
            self._to_replace(self.owned)

    @contextmanager
    def staging(self) -> Iterator[Path]:
        """An empty folder on the destination's disk, removed unless it is published."""
        with _explained(self.folder):
            staged = self._new_staging_folder()
            try:
                yield staged
            except BaseException as error:
                if not isinstance(error, _Stranded):
                    discard(staged)
                raise
            discard(staged)

    def publish(self, staged: Path) -> Path:
        """Move what was staged into place, and return the folder that holds it."""
        try:
            with _explained(self.folder):
                return self._put_in_place(staged)
        except InputError as error:
            if not self.is_costly:
                raise
            problem = error.problems[0]
        try:
            kept = _move_to_free_name(staged, self.time_stamped(staged.parent, names.FOLDER).folder)
        except OSError:
            stranded = refuse("output.kept", problem=problem, folder=str(staged))
            raise _Stranded(*stranded.problems) from None
        raise refuse("output.kept", problem=problem, folder=str(kept))

    def _new_staging_folder(self) -> Path:
        start = self.folder.parent if self.fresh else self.folder
        existing = [path for path in (start, *start.parents) if path.exists()] or [start]
        if self.is_costly:
            # The place may have been locked or unplugged since it was checked.
            for parent in existing[:2]:
                with suppress(OSError):
                    return _hidden_folder(parent, "unfinished")
            return _hidden_folder(Path.home(), "unfinished")
        if existing[0].is_file():
            raise refuse("output.not_a_folder", path=str(existing[0]))
        return _hidden_folder(existing[0], "unfinished")

    def _put_in_place(self, staged: Path) -> Path:
        new = [path.relative_to(staged) for path in staged.rglob("*") if path.is_file()]
        for name in new:
            patiently(seal, staged / name)
        self.folder.parent.mkdir(parents=True, exist_ok=True)
        if self.fresh:
            return _move_to_free_name(staged, self.folder)
        if self.folder.exists():
            self._swap(staged, new, self._to_replace([*self.owned, *new]))
        else:
            rename_or_copy(staged, self.folder)
        return self.folder

    def _existing(self, files: Sequence[str | Path]) -> list[Path]:
        return [path for path in dict.fromkeys(self.folder / it for it in files) if path.exists()]

    def _to_replace(self, files: Sequence[str | Path]) -> list[Path]:
        """Those of `files` that exist, and permimp's in the shared folders; or else a refusal."""
        found = self._existing(files)
        for path in found:
            if path.is_dir():
                raise refuse("output.is_a_folder", path=str(path))
        if foreign := [str(path) for path in found if not is_permimps(path)]:
            raise refuse("output.not_ours", paths=foreign)
        others = [path for name in self.shared for path in (self.folder / name).glob("*")]
        found += [path for path in others if path not in found and is_permimps(path)]
        if found and not self.overwrite:
            raise refuse("output.exists", path=str(found[0]))
        return found

    def _swap(self, staged: Path, new: Sequence[Path], old: Sequence[Path]) -> None:
        """Old files go out before new ones come in, so that the two never mix."""
        backup = _hidden_folder(self.folder, "replaced")
        # An old file is never copied out: what cannot be renamed cannot be removed either.
        moves = [(rename, path, backup / path.relative_to(self.folder)) for path in old]
        moves += [(rename_or_copy, staged / name, self.folder / name) for name in new]
        begun, done = [], set()
        try:
            for move, source, target in moves:
                begun.append((source, target))
                with _explained(source if source in old else target):
                    target.parent.mkdir(parents=True, exist_ok=True)
                    move(source, target)
                done.add(target)
        except BaseException:
            _undo(begun, done, backup)
            discard(backup)
            raise
        discard(backup)
        for emptied in {path.parent for path in old} - {self.folder}:
            with suppress(OSError):
                emptied.rmdir()


def _undo(moves: Sequence[tuple[Path, Path]], done: set[Path], backup: Path) -> None:
    try:
        for source, target in reversed(moves):
            if not source.exists():
                rename_or_copy(target, source)
            elif target not in done:
                continue
            discard(target)
    except OSError as error:
        raise refuse("output.not_restored", folder=str(backup)) from error


def _hidden_folder(parent: Path, purpose: str) -> Path:
    # Not tempfile's: its owner-only permissions would stay with the results.
    folder = parent / f".permimp-{purpose}-{secrets.token_hex(4)}"
    folder.mkdir()
    return folder


def _move_to_free_name(staged: Path, wanted: Path) -> Path:
    for number in count(1):
        folder = wanted if number == 1 else wanted.with_name(f"{wanted.name}_{number}")
        try:
            if not folder.exists():
                rename_or_copy(staged, folder)
                return folder
        except OSError as error:
            # Another run may have taken the name since the look.
            if error.errno not in (errno.EEXIST, errno.ENOTEMPTY):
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
