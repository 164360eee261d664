"""A whole run: read, analyse, and write the results folder."""

import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from permimp.data.dataset.build import build_dataset
from permimp.data.dataset.records import Dataset
from permimp.data.load import load_table
from permimp.data.records import Table
from permimp.messages import Message
from permimp.options import FORMATS, Options
from permimp.output import names
from permimp.output.charts.figures import Figures, draw_figures, font_notices, save_figures
from permimp.output.repro import write_repro
from permimp.output.workbook.writing import writing_workbook
from permimp.progress import Progress, no_progress
from permimp.results import Results
from permimp.workflow.outcome import Outcome
from permimp.workflow.questions import all_questions
from permimp.workflow.staging import Destination

# Named so that an edited one stops a job early. Any further figures are found in their folder.
REPORT_FIGURES = tuple(
    f"{names.REPORT_FILES}/{stem}.{suffix}"
    for stem in (names.FIGURE, names.INTERVALS_FIGURE)
    for suffix in ("png", "svg")
)
_OWNED = (
    names.WORKBOOK,
    names.FIGURE_PATH,
    names.REPRO_SCRIPT,
    names.REPRO_INPUT,
    names.REPRO_WORKBOOK,
    *(f"{names.REPORT}.{suffix}" for suffix in FORMATS),
    *REPORT_FIGURES,
)


def run(
    source: Any,
    options: Options,
    progress: Progress = no_progress,
    base: Path = Path(),
    attachments: Sequence[Path] = (),
) -> Outcome:
    """Analyse a file, a Grid or a DataFrame; write to `options.out`, or under `base`/results."""
    _destination(options, base, attachments).check(source)
    if options.templates:
        from permimp.report.templating import own_folders

        # A mistyped folder should not cost a long analysis.
        own_folders(options.templates)
    progress("read", 0)
    with all_questions(source, options):
        table = load_table(source, options)
        results = analyze_table(table, options, progress)
    return save(results, table, base, progress, attachments, is_only_copy=True)


def analyze_table(table: Table, options: Options, progress: Progress = no_progress) -> Results:
    return analyze_dataset(build_dataset(table, options), options, progress)


def analyze_dataset(
    dataset: Dataset, options: Options, progress: Progress = no_progress
) -> Results:
    # Only now, so that a mistake in the data is reported without waiting for scikit-learn.
    from permimp.analysis.study import study

    return study(dataset, options, progress)


def save(
    results: Results,
    table: Table,
    base: Path,
    progress: Progress = no_progress,
    attachments: Sequence[Path] = (),
    *,
    is_only_copy: bool = False,
) -> Outcome:
    """Write the results folder, with a copy of each attachment in it.

    Results that the caller will not hold on to are kept elsewhere if they cannot go there.
    """
    progress("write", 0)
    options = results.options
    figures = draw_figures(results, for_report=bool(options.format or options.figure_format))
    destination = replace(_destination(results.options, base, attachments), is_costly=is_only_copy)
    with destination.staging() as staged:
        workbook = staged / names.WORKBOOK
        with writing_workbook(workbook, results, lambda done: progress("write", done / 2)):
            figures["bars"].save(staged / names.FIGURE_PATH)
            if not results.options.omit_data:
                write_repro(staged, results, table)
            reports = _write_reports(results, figures, staged)
        for attachment in attachments:
            shutil.copy(attachment, staged)
        progress("write", 1)
        folder = destination.publish(staged)
    notices = font_notices(figures) + (Message("output.omitted"),) * results.options.omit_data
    written = tuple(folder / report.name for report in reports)
    return Outcome(results, folder, folder / names.WORKBOOK, written, notices)


def _write_reports(results: Results, figures: Figures, folder: Path) -> list[Path]:
    if not results.options.format:
        if results.options.figure_format:
            save_figures(figures, folder)
        return []
    from permimp.report.write import write_reports

    return write_reports(results, figures, folder)


def _destination(options: Options, base: Path, attachments: Sequence[Path]) -> Destination:
    if not options.out:
        return Destination.time_stamped(base / "results", names.FOLDER)
    owned = [*_OWNED, *(attachment.name for attachment in attachments)]
    return Destination(options.out.absolute(), owned, options.overwrite, [names.REPORT_FILES])
