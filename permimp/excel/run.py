"""The Run button."""

import shutil
from itertools import count
from pathlib import Path
from typing import Any

from permimp.analysis.conclusions import find
from permimp.data.dataset.build import build_dataset
from permimp.data.dataset.records import Dataset
from permimp.excel import desktop, history, home
from permimp.excel.questions import settle
from permimp.excel.session import ExcelSession
from permimp.excel.setup_request import SetupRequest, fingerprint, given_area, read_request
from permimp.excel.sheets import bring_in_results, check_can_add_sheets, result_sheets
from permimp.messages import InputError, Message
from permimp.output.names import FIGURE_PATH, FOLDER
from permimp.output.verdict import verdict
from permimp.output.workbook.layout import SUMMARY
from permimp.progress import Progress
from permimp.setup_sheet import SETUP_SHEET
from permimp.setup_sheet.rows import Setup
from permimp.workflow.digest import written
from permimp.workflow.outcome import Outcome
from permimp.workflow.run import analyze_dataset, save
from permimp.workflow.staging import Destination


def run(session: ExcelSession) -> str:
    """Each answer goes on the Setup sheet, and the run starts again from there."""
    is_range_agreed = False
    while True:
        try:
            request = read_request(session)
            if request.options.results_in == "this_workbook":
                check_can_add_sheets(session.book)
            if not is_range_agreed and _has_outgrown_range(request):
                session.confirm("outgrown", sheet=request.table.sheet, range=request.options.range)
                is_range_agreed = True
            return _analyse(session, request)
        except InputError as error:
            is_range_agreed |= "range" in settle(session, error)


def _analyse(session: ExcelSession, request: SetupRequest) -> str:
    table, options = request.table, request.options
    base, key = _writable(session.folder()), history.book_key(session.book)

    def job(progress: Progress) -> Outcome:
        dataset = build_dataset(table, options)
        _check_setup_is_current(request.setup, dataset)
        results = analyze_dataset(dataset, options, progress)
        return save(results, table, base, progress, is_only_copy=True)

    outcome = session.work(job)
    history.remember(history.PastRun(key, fingerprint(table, options), outcome.workbook))
    # The results are safe by now, whatever Excel does next.
    try:
        remark = _show(session, outcome)
    except InputError as error:
        remark = error.words(session.click.lang)
    except Exception:
        home.log_fault()
        remark = session.say("not_shown", log=str(home.log_path()))
    lang = session.click.lang
    headline = verdict(outcome.results, find(outcome.results)).words(lang)
    return "\n\n".join(filter(None, [remark, headline, written(outcome, lang)]))


def _check_setup_is_current(setup: Setup, dataset: Dataset) -> None:
    """No column may be used that the Setup sheet does not show as used."""
    announced = {row.name for row in setup.columns if row.role != "ignore"}
    unannounced = [feature.name for feature in dataset.features if feature.name not in announced]
    if unannounced:
        facts = {"columns": unannounced, "sheet": SETUP_SHEET}
        raise InputError(Message("excel.setup_outdated", facts, (SETUP_SHEET, "A1")))


def _has_outgrown_range(request: SetupRequest) -> bool:
    """Whether there are cells right below the range, or right beside it. See read_area."""
    grid, area = request.grid, given_area(request.options)
    if area is None:
        return False
    height, width = area.bottom + 1 - grid.first_row, area.right + 1 - grid.first_column
    below = [cell for row in grid.rows[height:] for cell in row[:width]]
    beside = [cell for row in grid.rows[:height] for cell in row[width:]]
    return any(cell is not None for cell in below + beside)


def _writable(folder: Path) -> Path:
    """The workbook's folder or, where that is read-only or too deep for Windows, Documents."""
    try:
        Destination.time_stamped(folder / "results", FOLDER).check()
    except InputError:
        folder = home.documents()
        Destination.time_stamped(folder / "results", FOLDER).check()
    return folder


def _show(session: ExcelSession, outcome: Outcome) -> str | None:
    """Bring the Summary to the front. Returns what the user should know about that."""
    results = outcome.results
    if results.options.results_in == "this_workbook":
        try:
            book = session.book
            names, earlier = bring_in_results(book, outcome.workbook, results.run.source_sheet)
        except InputError as error:
            _open(session.app, outcome.workbook)
            return f"{error.words(session.click.lang)} {session.say('opened_instead')}"
        figure, folder = outcome.folder / FIGURE_PATH, desktop.local_path(book)
        if folder and figure.is_relative_to(folder.parent):
            figure = figure.relative_to(folder.parent)
        book.sheets[names["Charts"]].range("B2").value = figure.as_posix()
        session.select(names[SUMMARY], "A1")
        return session.say("earlier_kept", sheet=earlier[0]) if earlier else None
    _open(session.app, outcome.workbook)
    return session.say("old_sheets") if result_sheets(session.book) else None


def _open(app: Any, workbook: Path) -> None:
    """Excel cannot open two workbooks of one name, and every run's has the same."""
    taken = {book.name.casefold() for book in app.books}
    if workbook.name.casefold() in taken:
        earlier = app.books[workbook.name]
        if desktop.is_saved(earlier):
            earlier.close()
        else:
            copies = (workbook.with_stem(f"{workbook.stem} ({number})") for number in count(2))
            free = next(path for path in copies if path.name.casefold() not in taken)
            workbook = shutil.copyfile(workbook, free)
    opened = app.books.open(workbook)
    desktop.bring_forward(opened.sheets[SUMMARY])
    # Excel may count its recalculation on opening as a change.
    desktop.mark_saved(opened)
