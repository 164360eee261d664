"""Brings sheets of a file into the user's workbook.

Excel would reinterpret text that is written to cells ("012", "1/2"), so whole sheets are copied.
"""

import secrets
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Any

from permimp.data.sources.workbooks import sheet_names as saved_sheet_names
from permimp.excel import desktop, home
from permimp.excel.live import find_sheet, sheet_names
from permimp.messages import Language, refuse
from permimp.output.names import SHEET_PREFIX
from permimp.setup_sheet.form import write_form
from permimp.setup_sheet.rows import SETUP_SHEET, Setup

_FORMATS_WITHOUT_ROOM = (".csv", ".tsv", ".txt", ".prn", ".xls", ".dbf", ".slk", ".dif")


def check_can_add_sheets(book: Any) -> None:
    # Saving a text file with another sheet showing would replace the user's data by that sheet.
    if book.name.lower().endswith(_FORMATS_WITHOUT_ROOM):
        raise refuse("excel.old_format", book=book.name)
    if desktop.is_protected(book):
        raise refuse("excel.protected", book=book.name)


def bring_in(
    book: Any,
    file: Path,
    names: Mapping[str, str],
    *,
    after: str,
    making_way: Mapping[str, str | None],
) -> None:
    """Copy each sheet of `names` under its new name.

    Once all are there, each sheet in `making_way` gets its new name or, for None, is deleted.
    """
    check_can_add_sheets(book)
    copies: list[str] = []
    with book.app.properties(screen_updating=False):
        try:
            with _opened(book.app, file) as source:
                for name in names:
                    # Under a name that the book has too, a chart could attach to the wrong sheet.
                    source.sheets[name].name = free = f"{name[:20]} {secrets.token_hex(4)}"
                    # By name throughout: on the Mac, a sheet fetched by position stays a position.
                    last = book.sheets[copies[-1] if copies else after]
                    copies.append(source.sheets[free].copy(after=last).name)
        except Exception:
            for name in copies:
                with suppress(Exception):
                    book.sheets[name].delete()
            raise
        for name, new_name in making_way.items():
            if new_name:
                book.sheets[name].name = new_name
            else:
                book.sheets[name].delete()
        for copy, name in zip(copies, names.values(), strict=True):
            book.sheets[copy].name = name


def replace_setup(book: Any, setup: Setup, lang: Language, after: str = "") -> None:
    """Put a new Setup sheet after that sheet, or else in the old one's place."""
    old = find_sheet(book, SETUP_SHEET)
    with home.scratch() as folder:
        form = folder / "setup.xlsx"
        write_form(form, setup, lang)
        replaced = {old.name: None} if old else {}
        names = {SETUP_SHEET: SETUP_SHEET}
        bring_in(book, form, names, after=after or old.name, making_way=replaced)


def bring_in_results(book: Any, file: Path, data_sheet: str) -> tuple[dict[str, str], list[str]]:
    """Add the result sheets. Returns what each is called there, and the earlier ones' new names.

    Deleting an earlier sheet would break the formulas and charts that point at it.
    """
    present = sheet_names(book)
    earlier = _numbered([name for name in result_sheets(book) if name != data_sheet], present)
    taken = {name.casefold() for name in present if name not in earlier}
    names = {}
    for name in saved_sheet_names(file):
        # A report would read the prefixed sheet in place of the other.
        if (SHEET_PREFIX + name).casefold() in taken:
            raise refuse("excel.name_taken", sheet=SHEET_PREFIX + name)
        names[name] = SHEET_PREFIX + name if name.casefold() in taken else name
    last_visible = next(name for name in reversed(present) if _is_visible(book.sheets[name]))
    bring_in(book, file, names, after=last_visible, making_way=earlier)
    for name in names.values():
        book.sheets[name].range("A1").name = f"'{name}'{_mark(name)}"
    return names, list(earlier.values())


def _numbered(sheets: Sequence[str], present: Sequence[str]) -> dict[str, str]:
    """New names for one run's sheets, all with a number that no sheet has yet."""
    free = (
        n for n in count(1) if not any(name.lower().endswith(f" (run {n})") for name in present)
    )
    number = next(free)
    return {name: f"{name.removeprefix(SHEET_PREFIX)} (run {number})" for name in sheets}


def result_sheets(book: Any) -> list[str]:
    """The sheets that an earlier run put there. A copy, or a renamed one, is the user's own."""
    return [
        name
        for name in sheet_names(book)
        if any(local.name.endswith(_mark(name)) for local in book.sheets[name].names)
    ]


def _mark(sheet: str) -> str:
    """A defined name, local to a result sheet, that tells it from a user's sheet of that name."""
    return f"!permimp_{sheet.removeprefix(SHEET_PREFIX)}"


def _is_visible(sheet: Any) -> bool:
    # Windows gives -1 for visible, and 2 for "very hidden".
    return sheet.visible in (True, -1)


@contextmanager
def _opened(app: Any, file: Path) -> Iterator[Any]:
    with home.scratch() as folder:
        # Excel cannot open two workbooks of one name.
        copy = shutil.copyfile(file, folder / f"permimp-{secrets.token_hex(4)}.xlsx")
        book = app.books.open(copy)
        try:
            yield book
        finally:
            book.close()
