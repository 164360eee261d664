"""Results and their figures to a Document, and the Document to files."""

from collections.abc import Callable
from pathlib import Path

from permimp.options import Format
from permimp.output import names
from permimp.output.charts.figures import Figures, save_figures
from permimp.report.content.appendix import appendix_tables
from permimp.report.content.prose import Prose
from permimp.report.content.tables import BodyTables
from permimp.report.document.blocks import Document
from permimp.report.document.compose import ExhibitsByName, compose
from permimp.report.render.html import render_html
from permimp.report.render.markdown import render_markdown
from permimp.results import Results


def write_reports(results: Results, figures: Figures, folder: Path) -> list[Path]:
    """Write one report per format of `results.options` into `folder`, and return their paths.

    Raises InputError for a fault in the user's own templates.
    """
    options = results.options
    if not options.format:
        return []
    document = build_document(results, figures)
    reports = {
        folder / f"{names.REPORT}.{extension}": _renderer(extension)(document, options.templates)
        for extension in options.format
    }
    save_figures(figures, folder)
    for path, content in reports.items():
        path.write_bytes(content)
    return list(reports)


def build_document(results: Results, figures: Figures) -> Document:
    prose = Prose(results)
    files = {names.figure_stem(name): _path(name) for name in figures} | {
        names.FIGURE: names.FIGURE_PATH
    }
    tables = BodyTables(results, prose.design, prose.found, prose.words).all()
    tables |= appendix_tables(results, files, prose.words)
    short = [name for name, cells in tables.items() if not cells.is_long]
    root = prose.render(
        "report", tables=tables, short_tables=short, figures=figures, files=_file_names()
    )
    exhibits = ExhibitsByName(tables, {name: (it, _path(name)) for name, it in figures.items()})
    return compose(root, exhibits, results.options.lang, results.options.chapter)


def _path(name: str) -> str:
    return f"{names.REPORT_FILES}/{names.figure_stem(name)}.png"


def _file_names() -> dict[str, str]:
    return {
        "workbook": names.WORKBOOK,
        "script": names.REPRO_SCRIPT,
        "input": names.REPRO_INPUT,
        "repro_workbook": names.REPRO_WORKBOOK,
        "figures": names.REPORT_FILES,
    }


def _renderer(extension: Format) -> Callable[[Document, Path | None], bytes]:
    if extension == "docx":
        # python-docx takes a tenth of a second to import.
        from permimp.report.render.word import render_word

        return render_word
    return render_html if extension == "html" else render_markdown
