"""Progress on standard error: a bar in a terminal, and an occasional line in a log."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from permimp.messages import Language, say
from permimp.progress import Progress, Stage

_SECONDS_BETWEEN_LINES = 10


@contextmanager
def progress_bar(lang: Language) -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield _lines(lang)
        return
    from rich import console, progress

    columns = (*progress.Progress.get_default_columns()[:-1], progress.TimeElapsedColumn())
    with progress.Progress(*columns, console=console.Console(stderr=True), transient=True) as bar:
        task = bar.add_task("", total=None)

        def update(stage: Stage, done: float) -> None:
            # Short of the total, which would stop the clock.
            words = say(f"common.stage.{stage}", lang)
            bar.update(task, description=words, completed=done, total=1.001)

        yield update


def _lines(lang: Language) -> Progress:
    last = time.monotonic()

    def update(stage: Stage, done: float) -> None:
        nonlocal last
        if time.monotonic() - last > _SECONDS_BETWEEN_LINES:
            last = time.monotonic()
            print(f"{say(f'common.stage.{stage}', lang)} {done:.0%}", file=sys.stderr, flush=True)

    return update
