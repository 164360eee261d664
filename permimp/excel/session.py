"""One action's dealings with Excel: the workbook, the status bar, and work that takes time."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from permimp.excel import desktop, dialogs, home
from permimp.excel.launch import Click
from permimp.messages import refuse, say
from permimp.progress import Cancelled, Progress, Stage
from permimp.setup_sheet import SETUP_SHEET

T = TypeVar("T")

_STATUS_SECONDS = 0.4
_CANCEL_SECONDS = 0.05


@dataclass(frozen=True)
class ExcelSession:
    click: Click
    app: Any

    @property
    def book(self) -> Any:
        try:
            return self.app.books[self.click.book]
        except KeyError:
            raise refuse("excel.book_gone", book=self.click.book) from None

    def say(self, code: str, **facts: Any) -> str:
        return say(f"excel.{code}", self.click.lang, **facts)

    def confirm(self, code: str, **facts: Any) -> None:
        """Go on only if the user says yes."""
        if not dialogs.ask(self.say(f"ask.{code}", **facts), self.click.lang):
            raise Cancelled

    def folder(self) -> Path:
        path = desktop.local_path(self.book)
        return path.parent if path else home.documents()

    def select(self, sheet: str, address: str) -> None:
        desktop.bring_forward(self.book.sheets[sheet])
        self.book.sheets[sheet].range(address).select()

    def point_at(self, sheet: str, address: str) -> None:
        """Select the cell that a message is about, if its sheet is not hidden or gone."""
        with suppress(Exception):
            self.select(sheet, address)
            if sheet == SETUP_SHEET:
                desktop.unfold(self.book.sheets[sheet].range(address))

    def show_status(self, text: str | None) -> None:
        """None gives the status bar back. A job outlives an Excel that was closed meanwhile."""
        with suppress(Exception):
            self.app.status_bar = text or False

    def check_cancel(self) -> None:
        if home.signalled("cancel", since=self.click.time):
            raise Cancelled

    def reading(self, stage: Stage, done: float) -> None:
        """The Progress of this thread's own work."""
        self.check_cancel()
        self._show_progress(stage, done)

    def work(self, job: Callable[[Progress], T]) -> T:
        """Run `job` in a thread of its own, and show its progress from this one.

        COM objects stay with their thread, and a call waits for as long as a cell is being edited.
        """
        latest: tuple[Stage, float] = ("read", 0)
        checked = 0.0

        def progress(stage: Stage, done: float) -> None:
            nonlocal latest, checked
            latest = stage, done
            if time.monotonic() > checked + _CANCEL_SECONDS:
                # Before the clock is set, so that every thread of a cancelled job stops.
                self.check_cancel()
                checked = time.monotonic()

        with ThreadPoolExecutor(1) as worker:
            running = worker.submit(job, progress)
            while not running.done():
                self._show_progress(*latest)
                wait([running], _STATUS_SECONDS)
        return running.result()

    def _show_progress(self, stage: Stage, done: float) -> None:
        words = say(f"common.stage.{stage}", self.click.lang)
        seconds = time.time() - self.click.time
        self.show_status(self.say("status", stage=words, done=done, seconds=seconds))
