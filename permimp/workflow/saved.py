"""Jobs on a saved results workbook: a report and an export. Nothing is fitted again."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from permimp.data.display import for_display
from permimp.data.names import Header
from permimp.messages import InputError, refuse
from permimp.messages.answers import flag
from permimp.options import FORMATS, PRESENTATION, parse_options
from permimp.output import names
from permimp.output.charts.figures import draw_figures, font_notices
from permimp.output.workbook.exporting import export_workbook
from permimp.output.workbook.reading import holds_results, read_results
from permimp.progress import Progress, no_progress
from permimp.results import Results
from permimp.workflow.outcome import Outcome
from permimp.workflow.ownership import is_permimps
from permimp.workflow.run import REPORT_FIGURES
from permimp.workflow.staging import Destination


def report_saved(
    workbook: Path, flags: Mapping[str, Any], progress: Progress = no_progress
) -> Outcome:
    """Render the report into `flags["out"]`, or into a new folder beside the workbook."""
    from permimp.report.write import write_reports

    progress("read", 0)
    results = restyled(_read(workbook), {"format": FORMATS, **flags})
    options = results.options
    if not options.format:
        raise refuse("output.no_format")
    destination = Destination.time_stamped(workbook.parent, names.REPORT)
    if options.out:
        folder = options.out.absolute()
        # Markdown shows the figures of the folder, so it is replaced whenever they are.
        if (folder / f"{names.REPORT}.md").exists() and "md" not in options.format:
            options = options.model_copy(update={"format": (*options.format, "md")})
            results = replace(results, options=options)
        owned = [*(f"{names.REPORT}.{kind}" for kind in options.format), *REPORT_FIGURES]
        destination = Destination(folder, owned, options.overwrite, [names.REPORT_FILES])
    destination.check()
    progress("report", 0)
    figures = draw_figures(results)
    with destination.staging() as staged:
        reports = write_reports(results, figures, staged)
        progress("report", 1)
        folder = destination.publish(staged)
    written = tuple(folder / report.name for report in reports)
    return Outcome(results, folder, workbook, written, font_notices(figures))


def export(workbook: Path, destination: Path, flags: Mapping[str, Any]) -> Outcome:
    """Save As: the result sheets, and the figure in `<stem>_plots/`, where Charts points."""
    place = export_destination(destination, overwrite=parse_options(flags).overwrite)
    _, figure_path = place.owned
    place.check(workbook)
    results = restyled(_read(workbook), flags)
    figures = draw_figures(results, for_report=False)
    with place.staging() as staged:
        export_workbook(workbook, staged / destination.name, results, figure_path)
        figures["bars"].save(staged / figure_path)
        folder = place.publish(staged)
    return Outcome(results, folder, folder / destination.name, notices=font_notices(figures))


def export_destination(path: Path, *, overwrite: bool) -> Destination:
    """It owns the workbook and the figure, in that order."""
    if path.suffix.lower() != ".xlsx":
        raise refuse("output.not_xlsx", path=str(path))
    # permimp wrote it, but it is the data that results came from.
    if is_permimps(path) and not holds_results(path):
        raise refuse("output.is_data", path=str(path))
    owned = [path.name, f"{path.stem}_plots/{names.FIGURE}.png"]
    return Destination(path.absolute().parent, owned, overwrite)


def _read(workbook: Path) -> Results:
    if not holds_results(workbook):
        raise refuse("output.no_results", file=workbook.name)
    return read_results(workbook)


def restyled(results: Results, flags: Mapping[str, Any]) -> Results:
    """The results in the language and with the names that the flags ask for."""
    asked, saved = parse_options(flags), results.options
    changes = {name: getattr(asked, name) for name in asked.model_fields_set}
    # A flag that repeats what the workbook says is harmless; another would be silently ignored.
    fixed = [
        flag(name)
        for name, value in changes.items()
        if name not in PRESENTATION
        and value not in (getattr(saved, name), getattr(results.run, name, None))
    ]
    if fixed:
        raise refuse("output.already_analysed", flags=fixed)
    changes |= {
        "label": saved.label | asked.label,
        "unit": saved.unit | asked.unit,
        "levels": saved.levels | asked.levels,
        "omit_data": saved.omit_data or asked.omit_data,
    }
    options = saved.model_copy(update={k: v for k, v in changes.items() if k in PRESENTATION})
    header = Header([column.name for column in results.columns])
    labels, units = header.texts(asked.label, "--label"), header.texts(asked.unit, "--unit")
    if header.problems:
        raise InputError(*header.problems)
    columns = tuple(
        replace(c, display_name=labels.get(at, c.display_name), unit=units.get(at, c.unit))
        for at, c in enumerate(results.columns)
    )
    results = replace(results, options=options, columns=for_display(columns, asked.levels))
    return results.without_rows() if options.omit_data else results
