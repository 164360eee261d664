"""Writes the results workbook: a draft of all its cells, then the Summary and the charts."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from threading import Event
from zipfile import ZipFile

from permimp.output import names
from permimp.output.charts.figures import charts_of
from permimp.output.workbook.cell_charts import CellChart, SheetNumbers, cell_chart
from permimp.output.workbook.draft import Draft
from permimp.output.workbook.layout import SUMMARY, method_layouts
from permimp.output.workbook.package import rendered, repack, sheet_part
from permimp.output.workbook.sheets import Sheet, result_sheets
from permimp.output.workbook.styling import NAVY
from permimp.output.workbook.summary_page import page_of
from permimp.progress import Cancelled
from permimp.results import Results

_PROGRESS_SECONDS = 0.1
_CHARTED = ("Importance", "Stability", "Groups", "Models", "Predictions")


def write_workbook(path: Path, results: Results, figure_path: str = names.FIGURE_PATH) -> None:
    """Rows are streamed, so memory does not grow with the table. Every text stays a text."""
    _write(path, results, result_sheets(results, figure_path), lambda _: None)


@contextmanager
def writing_workbook(
    path: Path, results: Results, on_rows: Callable[[float], None]
) -> Iterator[None]:
    """`write_workbook`, with a block that runs while the file is being compressed.

    The writer needs the interpreter while it takes the rows, and not after, so the block starts
    then. `on_rows` gets the fraction that it has taken, and may raise to stop it.
    """
    sheets = result_sheets(results)
    total, taken = sum(len(sheet.table.columns[0]) for sheet in sheets if not sheet.summary), 0
    has_rows, is_abandoned = Event(), Event()

    def advance(rows: int) -> None:
        nonlocal taken
        taken += rows
        if is_abandoned.is_set():
            raise Cancelled
        if taken == total:
            has_rows.set()

    with ThreadPoolExecutor(1) as writer:
        writing = writer.submit(_write, path, results, sheets, advance)
        try:
            while not has_rows.wait(_PROGRESS_SECONDS) and not writing.done():
                on_rows(taken / total)
            if has_rows.is_set():
                on_rows(1)
            else:
                writing.result()
            yield
        finally:
            is_abandoned.set()
    writing.result()


def _write(
    path: Path, results: Results, sheets: Sequence[Sheet], advance: Callable[[int], None]
) -> None:
    charts, draft = _charts_by_sheet(results, sheets), Draft()
    position, summary = next((at, it.summary) for at, it in enumerate(sheets) if it.summary)
    # In the user's workbook the sheets may be renamed, and a link would lead to another's.
    page = page_of(summary, with_links=results.options.results_in != "this_workbook")
    for sheet in sheets:
        if sheet.summary:
            draft.add_stand_in(sheet.name, page, charts[sheet.name])
        else:
            draft.add(sheet, charts[sheet.name], advance)
    with ZipFile(draft.saved()) as package, path.open("wb") as file:
        styles = re.findall(
            r'<c r="[A-Z]+2" s="(\d+)"', package.read(sheet_part(position)).decode()
        )
        changes = _opening_on(position, package) | _chart_parts(sheets, charts)
        changes[sheet_part(position)] = rendered(
            "page.xml.j2",
            page=page,
            styles=dict(zip(page.looks, styles, strict=True)),
            tab_colour=NAVY,
            has_chart=bool(charts[SUMMARY]),
        )
        repack(package, file, changes)


def _charts_by_sheet(results: Results, sheets: Sequence[Sheet]) -> dict[str, list[CellChart]]:
    """Each panel of the run's figures goes to the first sheet that holds its numbers."""
    lang = results.options.lang
    charted = (*_CHARTED, *(plan.sheet for plan in method_layouts()))
    numbers = {sheet.name: SheetNumbers(sheet.table) for sheet in sheets if sheet.name in charted}
    charts: dict[str, list[CellChart]] = {sheet.name: [] for sheet in sheets}
    for panel in (panel for chart in charts_of(results).values() for panel in chart.panels):
        for name, cells in numbers.items():
            if found := cell_chart(panel, cells, lang):
                charts[name].append(found)
                break
    for sheet in sheets:
        if sheet.summary and (
            found := cell_chart(sheet.summary.chart, SheetNumbers(sheet.table), lang)
        ):
            charts[sheet.name].append(found)
    return charts


def _chart_parts(
    sheets: Sequence[Sheet], charts: Mapping[str, Sequence[CellChart]]
) -> dict[str, bytes]:
    """The writer numbers its stand-ins through the workbook."""
    placed = [(sheet, chart) for sheet in sheets for chart in charts[sheet.name]]
    return {
        f"xl/charts/chart{number}.xml": rendered(
            "chart.xml.j2",
            chart=chart,
            sheet=sheet.name,
            first_row=2 + (len(sheet.summary.above) if sheet.summary else 0),
        )
        for number, (sheet, chart) in enumerate(placed, start=1)
    }


def _opening_on(position: int, package: ZipFile) -> dict[str, bytes]:
    """The writer always opens a workbook on its first sheet."""
    view = f'<workbookView activeTab="{position}" tabRatio="850" '.encode()
    return {
        "xl/workbook.xml": package.read("xl/workbook.xml").replace(b"<workbookView ", view),
        sheet_part(0): package.read(sheet_part(0)).replace(b' tabSelected="1"', b"", 1),
    }
