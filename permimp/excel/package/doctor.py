"""Tries each part of the add-in in the user's own Excel, in a new workbook."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from math import cos, sin
from typing import Any

from permimp.excel import desktop, home
from permimp.excel.launch import Click
from permimp.excel.live import as_cell, read_cells
from permimp.excel.package.install import addin_path, installed_files, is_current
from permimp.excel.package.xlam import ADDIN
from permimp.excel.session import ExcelSession
from permimp.excel.set_up import set_up
from permimp.messages import LANGUAGES, Language, say
from permimp.setup_sheet import SETUP_SHEET
from permimp.setup_sheet.rows import read_setup

_PATIENCE_SECONDS = 60
_HEADER = ["signal", "噪声", "y"]


class _Fault(Exception):
    """A check ran and found something wrong; its text is the detail."""


def examine(lang: Language) -> tuple[list[str], bool]:
    lines = []

    def passes(name: str, check: Callable[[], object]) -> bool:
        title = say(f"excel.doctor.check.{name}", lang)
        try:
            check()
        except Exception as error:
            home.log_fault()
            remedy = say(f"excel.doctor.remedy.{name}", lang)
            lines.append(say("excel.doctor.failed", lang, check=title, remedy=remedy))
            lines.extend([f"        {error}"] if str(error) else [])
            return False
        lines.append(say("excel.doctor.passed", lang, check=title))
        return True

    # Refuses a system that has no Excel.
    addin_path()
    passed = [passes("files", _check_files), passes("excel", desktop.connect)]
    if all(passed):
        app = desktop.connect()
        with _sample_book(app) as book:
            passed.append(passes("macro", lambda: _check_macro(app)))
            passed.append(passes("copy", lambda: _check_copy(app, book, lang)))
            if not desktop.is_mac():
                passed.append(passes("function", lambda: _check_function(book)))
    return [*lines, say("excel.doctor.log", lang, path=str(home.log_path()))], all(passed)


def _check_files() -> None:
    for lang in LANGUAGES:
        if all(is_current(*file) for file in installed_files(lang).items()):
            return
    raise _Fault(addin_path())


@contextmanager
def _sample_book(app: Any) -> Iterator[Any]:
    book = app.books.add()
    try:
        # Measurements, since whole numbers that are all different would be taken for an ID.
        rows = [[sin(n * n), cos(n * n * n), 3 * sin(n * n) + n % 4 / 9] for n in range(40)]
        book.sheets[0].range("A1:C41").raw_value = [_HEADER, *rows]
        yield book
    finally:
        book.close()
        app.status_bar = False


def _check_macro(app: Any) -> None:
    """VBA starts Python, and that Python reaches this Excel."""
    asked = time.time()
    app.macro(f"{ADDIN}!PermimpCheck")()
    while not home.signalled("doctor", since=asked):
        if time.time() > asked + _PATIENCE_SECONDS:
            raise _Fault
        time.sleep(0.1)


def _check_copy(app: Any, book: Any, lang: Language) -> None:
    set_up(ExcelSession(Click("set_up", lang, "$A$1", book.sheets[0].name, book.name), app))
    columns = read_setup(read_cells(book.sheets[SETUP_SHEET])).columns
    roles = {row.name: row.role for row in columns}
    if roles != dict.fromkeys(_HEADER, "feature"):
        raise _Fault(roles)


def _check_function(book: Any) -> None:
    """The table's heading, and that the column which decides y leads the ranking."""

    def shown(row: int) -> Any:
        cell = book.sheets[0].range(f"E{row}")
        cell.formula = f'=INDEX(PERMIMP(A1:C41,"y",,"linear"),{row},1)'
        return as_cell(cell.raw_value)

    # In place of the heading there may be a sentence that says what went wrong.
    if shown(1) not in [say("sheets.Importance.feature", lang) for lang in LANGUAGES]:
        raise _Fault(shown(1))
    if shown(2) != _HEADER[0]:
        raise _Fault(shown(2))
