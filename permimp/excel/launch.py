"""From a click on the ribbon to a process of its own.

Excel is frozen while `launch` runs, so this module imports next to nothing.
"""

import subprocess
import sys
import time
from dataclasses import dataclass, field
from typing import cast

from permimp.excel import home
from permimp.messages import Language


@dataclass(frozen=True)
class Click:
    """A button, and where the user was when it was clicked."""

    action: str
    lang: Language
    # Such as "$A$1:$B$9,$D:$D"; empty when a picture or a chart is selected.
    selection: str = ""
    sheet: str = ""
    book: str = ""
    # Excel's window, on Windows.
    hwnd: int | None = None
    time: float = field(default_factory=time.time)

    @classmethod
    def from_arguments(cls, action: str, place: str, hwnd: str = "") -> "Click":
        """`place` is what PythonCall in addin/PermimpRibbon.bas encodes."""
        lang, selection, sheet, book = bytes.fromhex(place).decode("utf-16-be").split("\n", 3)
        return cls(action, cast(Language, lang), selection, sheet, book, int(hwnd or 0) or None)


def launch(action: str, place: str) -> None:
    """What VBA calls. Starts `python -m permimp.excel`, and does not wait for it."""
    hwnd = [word.removeprefix("--hwnd=") for word in sys.argv if word.startswith("--hwnd=")]
    with home.log_path().open("ab") as log:
        subprocess.Popen(
            [sys.executable, "-P", "-m", "permimp.excel", action, place, *hwnd],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            start_new_session=True,
        )
