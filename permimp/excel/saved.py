"""The buttons that start from results: Report, Save As and Open folder."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from permimp.excel import desktop, dialogs, history, home
from permimp.excel.live import Area, find_sheet, read_cells
from permimp.excel.session import ExcelSession
from permimp.excel.setup_request import fingerprint, read_request
from permimp.messages import InputError, refuse
from permimp.options import OPTIONS, Options
from permimp.output.names import REPORT, SHEET_PREFIX, WORKBOOK
from permimp.setup_sheet import SETUP_SHEET
from permimp.workflow.digest import written
from permimp.workflow.saved import export, export_destination, report_saved
from permimp.workflow.staging import Destination

_BY_COLUMN = ("label", "unit", "levels")


@dataclass(frozen=True)
class _Source:
    workbook: Path
    # The language, names and formats that the Setup sheet now asks for.
    flags: dict[str, Any] = field(default_factory=dict)


def report(session: ExcelSession) -> str:
    source = _source(session)
    # Run writes no report for the format "none"; this button is a request for one.
    flags = {name: value for name, value in source.flags.items() if (name, value) != ("format", ())}
    try:
        Destination.time_stamped(source.workbook.parent, REPORT).check()
    except InputError:
        # The folder of the results is read-only, or so deep that no further one fits in.
        flags["out"] = Destination.time_stamped(home.documents(), REPORT).folder
    outcome = session.work(lambda progress: report_saved(source.workbook, flags, progress))
    dialogs.show(min(outcome.reports, key=lambda path: path.suffix != ".docx"))
    return written(outcome, session.click.lang)


def save_as(session: ExcelSession) -> str:
    source = _source(session)
    name = Path(session.click.book).stem
    proposed = WORKBOOK if name == Path(WORKBOOK).stem else f"{name}_results.xlsx"
    answer = dialogs.choose_file(session.app, _existing(session.folder()) / proposed)
    if answer is None:
        return ""
    is_online = "://" in answer
    path = home.documents() / unquote(answer.rpartition("/")[2]) if is_online else Path(answer)
    if path.suffix.lower() != ".xlsx":
        path = path.with_name(f"{path.name}.xlsx")
    if is_online:
        session.confirm("online", address=answer, path=str(path))
    # The Mac does not lock a workbook that is open.
    open_paths = filter(None, map(desktop.local_path, session.app.books))
    if path.exists() and any(map(path.samefile, open_paths)):
        raise refuse("excel.open_in_excel", path=str(path))
    place = export_destination(path, overwrite=True)
    # What a yes could not replace is refused without asking.
    place.check(source.workbook)
    in_the_way = [name for name in place.owned if (place.folder / name).exists()]
    if in_the_way:
        session.confirm("overwrite", path=str(place.folder / in_the_way[0]))
    flags = source.flags | {"overwrite": bool(in_the_way)}
    return written(session.work(lambda _: export(source.workbook, path, flags)), session.click.lang)


def open_folder(session: ExcelSession) -> None:
    """The folder of this workbook's latest run; for results, the folder that they are in."""
    if runs := _runs_of(history.book_key(session.book)):
        dialogs.show(runs[0].results.parent)
    elif _holds_results(session.book) and (path := desktop.local_path(session.book)):
        dialogs.show(path.parent)
    else:
        dialogs.show(_source(session).workbook.parent)


def _source(session: ExcelSession) -> _Source:
    """The results that the user means. If they may be out of date, the user is asked."""
    book = session.book
    runs, holds_results = _runs_of(history.book_key(book)), _holds_results(book)
    flags: dict[str, Any] = {}
    if find_sheet(book, SETUP_SHEET):
        try:
            request = read_request(session)
        except InputError:
            if not runs and not holds_results:
                raise
        else:
            current, flags = fingerprint(request.table, request.options), _wording(request.options)
            # Another workbook's run counts too: this one may have been saved under a new name.
            for run in [*runs, *history.past_runs()]:
                if run.fingerprint == current and run.results.is_file():
                    return _Source(run.results, flags)
        # The earlier results need not have the columns that the sheet now names.
        flags = {name: value for name, value in flags.items() if name not in _BY_COLUMN}
        if runs:
            session.confirm("stale", folder=str(runs[0].results.parent))
            return _Source(runs[0].results, flags)
        if holds_results:
            session.confirm("unverified")
    if not holds_results:
        raise refuse("excel.no_results")
    return _Source(_own_file(session), flags)


def _own_file(session: ExcelSession) -> Path:
    book = session.book
    path = desktop.local_path(book)
    if path is None:
        raise refuse("excel.not_on_disk", book=book.name)
    own = [run for run in history.past_runs() if run.results.parent == path.parent]
    latest = _runs_of(own[0].book)[:1] if own else []
    if latest and latest[0].fingerprint != own[0].fingerprint:
        session.confirm("superseded", folder=str(latest[0].results.parent))
    if not desktop.is_saved(book):
        session.confirm("save", book=book.name)
        book.save()
    return path


def _runs_of(key: str) -> list[history.PastRun]:
    return [run for run in history.past_runs() if run.book == key and run.results.is_file()]


def _holds_results(book: Any) -> bool:
    sheet = find_sheet(book, SHEET_PREFIX + "Parameters") or find_sheet(book, "Parameters")
    return bool(sheet) and any(
        "format_version" in row for row in read_cells(sheet, Area.parse("A:A")).rows
    )


def _wording(options: Options) -> dict[str, Any]:
    names = ["label", "unit", *(name for name, meta in OPTIONS.items() if meta.scope == "report")]
    return {name: getattr(options, name) for name in names}


def _existing(folder: Path) -> Path:
    return next(path for path in (folder, *folder.parents) if path.is_dir())
