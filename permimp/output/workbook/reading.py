"""Reads Results back from a saved workbook, also one that another program saved again."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from permimp.inference.ranking import best_first
from permimp.messages import LANGUAGES, refuse
from permimp.output.workbook import layout
from permimp.output.workbook.cells import from_cell, from_json
from permimp.output.workbook.descriptions import untranslated_predictions
from permimp.output.workbook.manifest import MANIFEST_KEY, Manifest
from permimp.output.workbook.parameters import FORMAT_VERSION, read_parameters
from permimp.output.workbook.saved_book import SavedBook
from permimp.results import (
    METRICS,
    Check,
    ColumnSummary,
    Folds,
    Group,
    Importance,
    Results,
    Rows,
    Run,
    Stability,
)

Record = TypeVar("Record")


def holds_results(path: Path) -> bool:
    """Whether this is a results workbook, whole or not, rather than data with such sheet names."""
    book = SavedBook(path)
    if book.find("Parameters") and any("format_version" in row for row in book.rows("Parameters")):
        return True
    if not book.find("Importance"):
        return False
    header = [list(row[: len(layout.IMPORTANCE.columns)]) for row in book.rows("Importance")[:1]]
    return any(header == [layout.IMPORTANCE.header(lang)] for lang in LANGUAGES)


def read_results(path: Path, *, all_rows: bool = False) -> Results:
    """Raises InputError, naming the sheet or the version, for a workbook that is not whole."""
    book = SavedBook(path)
    parameters = [list(record.values()) for record in book.records(layout.PARAMETERS)]
    with book.reading("Parameters"):
        about = {row[0]: row[1] for row in parameters}
        if (version := int(about["format_version"])) > FORMAT_VERSION:
            raise refuse("output.newer", file=path.name, version=version, known=FORMAT_VERSION)
        book.listed = from_cell(about["sheets"], tuple[str, ...])
        options, run = read_parameters(parameters)
        for note in run.notes:
            note.words(options.lang)
    book.require([sheet for sheet in book.listed if sheet != layout.SUMMARY])
    groups, folds = _groups_and_folds(book, run)
    row_sheets = {
        field: read_rows(book, name, all_rows=all_rows) for name, field in layout.ROW_SHEETS.items()
    }
    return Results(
        options=options,
        run=run,
        columns=_columns(book, run),
        importance=_importance(book, run),
        metrics=_metrics(book, run),
        stability=_stability(book, run) if folds else (),
        folds=folds,
        groups=groups,
        checks=_checks(book, about.get("n_checks")),
        models=book.validated(layout.MODELS),
        further=_further(book, about),
        **row_sheets,
    )


def read_rows(book: SavedBook, sheet: str, *, all_rows: bool) -> Rows:
    rows = book.table(sheet, all_rows)
    return untranslated_predictions(rows) if sheet == "Predictions" else rows


def _for_each(
    names: Sequence[str], found: Sequence[str], records: Sequence[Record]
) -> list[Record]:
    """The records in the order of `names`, however the user has sorted the sheet."""
    by_name = dict(zip(found, records, strict=True))
    return [by_name[name] for name in names]


def _importance(book: SavedBook, run: Run) -> tuple[Importance, ...]:
    rows = book.validated(layout.IMPORTANCE)
    with book.reading("Importance"):
        ordered = _for_each(run.features, [row.feature for row in rows], rows)
    return tuple(sorted(ordered, key=lambda row: row.rank))


def _stability(book: SavedBook, run: Run) -> tuple[Stability, ...]:
    rows = book.validated(layout.STABILITY)
    with book.reading("Stability"):
        ordered = _for_each(run.features, [row.name for row in rows], rows)
    return tuple(
        ordered[j] for j in best_first(np.array([r.mean for r in ordered]), run.score_size)
    )


def _metrics(book: SavedBook, run: Run) -> dict[str, float]:
    with book.reading("Metrics"):
        metrics = {row["key"]: float(row["value"]) for row in book.records(layout.METRICS)}
        return {key: metrics[key] for key in METRICS[run.task]}


def _columns(book: SavedBook, run: Run) -> tuple[ColumnSummary, ...]:
    rows = book.validated(layout.COLUMNS)
    with book.reading("Columns"):
        _for_each([*run.features, run.target], [row.name for row in rows], rows)
    return rows


def _checks(book: SavedBook, count: object) -> tuple[Check, ...]:
    with book.reading("Checks"):
        rows = [row | {"kind": row["facts"].pop("kind")} for row in book.records(layout.CHECKS)]
        checks = book.validated(layout.CHECKS, rows)
        if len(checks) != count:
            raise ValueError("a check was deleted")
        for check in checks:
            check.message.words(LANGUAGES[0])
    return checks


def _groups_and_folds(book: SavedBook, run: Run) -> tuple[tuple[Group, ...], Folds | None]:
    rows = book.records(layout.GROUPS)
    for row in rows:
        over_folds = {name: row[column] for column, name in layout.OVER_FOLDS.items()}
        row["stability"] = over_folds | {"name": row["name"]} if run.cv_folds else None
    groups = book.validated(layout.GROUPS, rows)
    if not run.cv_folds:
        return groups, None
    with book.reading("Folds"):
        header, *cells = book.rows("Folds")
        start, end = len(layout.FOLDS.columns), len(layout.FOLDS.columns) + len(run.features)
        values = np.array(sorted(map(tuple, cells)), dtype=np.float64)
        values = values.reshape(run.cv_repeats, run.cv_folds, len(header))
        if tuple(header[start:end]) != run.features or np.isnan(values).any():
            raise ValueError("not the features' columns")
    with book.reading("Groups"):
        groups = tuple(_for_each(header[end:], [group.name for group in groups], groups))
    return groups, Folds(values[..., 2], values[..., 3], values[..., start:end], values[..., end:])


def _further(book: SavedBook, parameters: Mapping[str, Any]) -> dict[str, tuple[Any, ...]]:
    further = {}
    for plan in (it for it in layout.method_layouts() if it.sheet in book.listed):
        with book.reading("Parameters"):
            manifest = Manifest(**from_json(parameters[MANIFEST_KEY + plan.sheet]))
            for message in manifest.messages.values():
                message.words(LANGUAGES[0])
        with book.reading(plan.sheet):
            rows = manifest.restored(plan, book.records(plan, manifest.fields))
        further[plan.sheet] = book.validated(plan, rows)
    return further
