"""Answers a click on the ribbon, and turns whatever goes wrong into a message box."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from filelock import FileLock, Timeout

from permimp.excel import dialogs, home
from permimp.excel.launch import Click
from permimp.messages import InputError, refuse, say
from permimp.progress import Cancelled
from permimp.resources import resource_folder

if TYPE_CHECKING:
    from permimp.excel.session import ExcelSession

# These need neither Excel nor the seconds that importing xlwings takes.
AT_ONCE: dict[str, Callable[[Click], None]] = {
    "cancel": lambda click: home.signal("cancel", click.time),
    "help": lambda click: dialogs.show(resource_folder("addin") / f"help.{click.lang}.html"),
}


def actions() -> dict[str, Callable[["ExcelSession"], str | None]]:
    """The other buttons. Each returns what there is to tell the user."""
    from permimp.excel import run, saved, set_up

    return {
        "set_up": set_up.set_up,
        "run": run.run,
        "report": saved.report,
        "save_as": saved.save_as,
        "open_folder": saved.open_folder,
        "example": set_up.example,
        "answer_doctor": lambda session: home.signal("doctor", session.click.time),
    }


def respond(click: Click) -> None:
    if click.action in AT_ONCE:
        return _reporting(click, AT_ONCE[click.action])
    from permimp.excel.wording import as_setup_row, naming

    with naming(as_setup_row):
        return _reporting(click, _in_excel)


def _reporting(click: Click, action: Callable[[Click], str | None]) -> None:
    try:
        words = action(click)
    except Cancelled:
        return
    except InputError as error:
        dialogs.tell(error.words(click.lang), is_problem=True)
    except Exception as error:
        home.log_fault()
        facts = {"error": f"{type(error).__name__}: {error}"[:300], "log": str(home.log_path())}
        dialogs.tell(say("excel.fault", click.lang, **facts), is_problem=True)
    else:
        if words:
            dialogs.tell(words)


def _in_excel(click: Click) -> str | None:
    from permimp.excel import desktop
    from permimp.excel.session import ExcelSession

    session = ExcelSession(click, desktop.connect(click.hwnd))
    try:
        with _one_at_a_time():
            return actions()[click.action](session)
    except InputError as error:
        if cell := next((problem.cell for problem in error.problems if problem.cell), None):
            session.point_at(*cell)
        raise
    finally:
        session.show_status(None)


@contextmanager
def _one_at_a_time() -> Iterator[None]:
    # The system releases the lock of a process that is killed.
    try:
        held = FileLock(home.folder() / "busy.lock").acquire(blocking=False)
    except Timeout:
        raise refuse("excel.busy") from None
    with held:
        yield
