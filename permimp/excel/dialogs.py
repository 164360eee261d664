"""Message boxes and the Save As dialog.

They belong to the system, not to Excel: they show while Excel is busy or gone, leave it usable,
and do not time out as an Apple event would.
"""

import ctypes
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from permimp.excel import task_dialog
from permimp.messages import Language, say

_TITLE = "permimp"
_YES_NO, _QUESTION, _WARNING, _INFORMATION, _IN_FRONT, _YES = 0x4, 0x20, 0x30, 0x40, 0x50000, 6


def tell(text: str, *, is_problem: bool = False) -> None:
    if sys.platform == "darwin":
        kind = "critical" if is_problem else "informational"
        _osascript(f"display alert (item 1 of argv) message (item 2 of argv) as {kind}", text)
    else:
        _message_box(text, _WARNING if is_problem else _INFORMATION)


def ask(text: str, lang: Language) -> bool:
    if sys.platform == "darwin":
        statement = (
            "display alert (item 1 of argv) message (item 2 of argv)"
            " buttons {item 3 of argv, item 4 of argv} cancel button 1 default button 2"
        )
        words = [say(f"common.{answer}", lang).capitalize() for answer in ("no", "yes")]
        return _osascript(statement, text, *words) is not None
    return _message_box(text, _YES_NO | _QUESTION) == _YES


def choose(question: str, answers: Sequence[str], lang: Language) -> int | None:
    """The position of the answer that the user picks, the first being offered; None for Cancel."""
    if sys.platform != "darwin":
        return task_dialog.choose(_TITLE, question, answers)
    statement = (
        "set picked to choose from list (items 5 thru -1 of argv) with title (item 1 of argv)"
        " with prompt (item 2 of argv) default items {item 5 of argv}"
        " OK button name (item 3 of argv) cancel button name (item 4 of argv)\n"
        "if picked is false then error number -128\n"
        "item 1 of picked"
    )
    buttons = [say(f"excel.dialog.{button}", lang) for button in ("go_on", "cancel")]
    numbered = [f"{number}. {answer}" for number, answer in enumerate(answers, start=1)]
    picked = _osascript(statement, question, *buttons, *numbered)
    return None if picked is None else int(picked.partition(".")[0]) - 1


def choose_file(app: Any, proposed: Path) -> str | None:
    """Where to save a workbook: a path or, on OneDrive, an address. None if the user cancels."""
    if sys.platform == "darwin":
        statement = (
            "POSIX path of (choose file name default name (item 2 of argv)"
            " default location ((POSIX file (item 3 of argv)) as alias))"
        )
        answer = _osascript(statement, proposed.name, str(proposed.parent))
    else:
        answer = app.api.GetSaveAsFilename(str(proposed), "Excel (*.xlsx),*.xlsx")
    return answer or None


def show(path: Path) -> None:
    """Open a file or a folder as a double click would."""
    if click.launch(str(path)):
        click.launch(str(path), locate=True)


def _message_box(text: str, style: int) -> int:
    system: Any = ctypes
    return int(system.windll.user32.MessageBoxW(None, text, _TITLE, style | _IN_FRONT))


def _osascript(statement: str, *texts: str) -> str | None:
    """Texts go as arguments, never into the script. None means that the user cancelled."""
    script = f"on run argv\nactivate\n{statement}\nend run"
    command = ["/usr/bin/osascript", "-e", script, _TITLE, *texts]
    done = subprocess.run(command, capture_output=True, encoding="utf-8")
    if "(-128)" in done.stderr:
        return None
    if done.returncode:
        raise OSError(done.stderr)
    return done.stdout.removesuffix("\n")
