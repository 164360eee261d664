"""Windows opens no path of over 259 characters, unless an administrator has allowed it."""

import ctypes
import sys
from collections.abc import Iterable
from pathlib import Path

from permimp.messages import refuse
from permimp.output import names

# A report's figures are named as they are drawn; this leaves room for any of them.
_DEEPEST_FIGURE = f"{names.REPORT_FILES}/{'x' * 56}"


def longest_path() -> int | None:
    """None where there is no limit to speak of."""
    system: str = sys.platform
    if system != "win32":
        return None
    ntdll = vars(ctypes)["windll"].ntdll
    is_lifted = hasattr(ntdll, "RtlAreLongPathsEnabled") and ntdll.RtlAreLongPathsEnabled() & 0xFF
    return None if is_lifted else 259


def check_room(folder: Path, staged: Path, files: Iterable[str], *, has_report: bool) -> None:
    """Refuse a folder in which one of the files could not be written, or not be staged."""
    limit = longest_path()
    inside = [*files, _DEEPEST_FIGURE] if has_report else list(files)
    paths = [str(place / name) for place in (folder, staged) for name in inside]
    longest = max((len(path.encode("utf-16-le")) // 2 for path in paths), default=0)
    if limit and longest > limit:
        raise refuse("excel.too_deep", path=str(folder), excess=longest - limit, limit=limit)
