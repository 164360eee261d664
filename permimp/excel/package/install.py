"""Puts the add-in where Excel loads it at start-up, for this user alone."""

import os
import sys
from pathlib import Path

from permimp.excel.package.vba import APPLESCRIPT, own_source
from permimp.excel.package.xlam import ADDIN, addin_bytes
from permimp.messages import Language, refuse


def addin_path() -> Path:
    return _locations()[0]


def installed_files(lang: Language) -> dict[Path, bytes]:
    """Each file of an installation, with what it should hold."""
    contents = (addin_bytes(lang, sys.executable), own_source(APPLESCRIPT).encode("ascii"))
    return dict(zip(_locations(), contents, strict=False))


def is_current(path: Path, content: bytes) -> bool:
    return path.is_file() and not _is_private_copy(path) and path.read_bytes() == content


def write_whole(path: Path, content: bytes) -> None:
    # Excel opens every file in its start-up folder, so no part of one may stay there.
    partial = path.with_name(f"{path.name}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            partial.write_bytes(content)
            if _is_private_copy(partial):
                raise refuse("excel.addin.store_python", python=sys.executable)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise refuse("excel.addin.cannot_change", path=str(path), detail=error.strerror) from error


def _is_private_copy(path: Path) -> bool:
    """What the Microsoft Store's Python writes under AppData goes where only it can see."""
    return "localcache" in (part.lower() for part in path.resolve().parts)


def remove_files() -> list[Path]:
    found = [path for path in _locations() if path.exists()]
    for path in found:
        try:
            path.unlink()
        except OSError as error:
            facts = {"path": str(path), "detail": error.strerror}
            raise refuse("excel.addin.cannot_change", **facts) from error
    return found


def _locations() -> list[Path]:
    """The add-in, then the script that the Mac needs."""
    system: str = sys.platform
    if system == "win32":
        return [Path(os.environ["APPDATA"], "Microsoft", "Excel", "XLSTART", ADDIN)]
    if system == "darwin":
        library = Path.home() / "Library"
        content = library / "Group Containers/UBF8T346G9.Office/User Content.localized"
        return [
            content / "Startup.localized/Excel" / ADDIN,
            library / "Application Scripts/com.microsoft.Excel" / APPLESCRIPT,
        ]
    raise refuse("excel.addin.no_excel_here")
