"""Reads Results back from a saved workbook, also one that another program saved again."""

import datetime as dt
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from pydantic import TypeAdapter

from permimp.data.sources.workbooks import read_sheet, sheet_names
from permimp.inference.ranking import best_first
from permimp.messages import LANGUAGES, InputError, refuse
from permimp.output.names import SHEET_PREFIX
from permimp.output.workbook import layout
from permimp.output.workbook.cells import from_cell
from permimp.output.workbook.layout import Layout
from permimp.output.workbook.parameters import FORMAT_VERSION, read_parameters
from permimp.results import (
    METRICS,
    Check,
    ColumnSummary,
    Folds,
    Group,
    Importance,
    ModelComparison,
    Results,
    Rows,
    Run,
    Stability,
)

PREVIEW_ROWS = 10
# Beyond this size, streaming the first rows is quicker than parsing whole sheets.
_LARGE_FILE_BYTES = 2_000_000

Record = TypeVar("Record")


def holds_results(path: Path) -> bool:
    """Whether this is a results workbook, whole or not, rather than data with such sheet names."""
    book = _Book(path)
    if book.find("Parameters") and any("format_version" in row for row in book.rows("Parameters")):
        return True
    if not book.find("Importance"):
        return False
    header = [list(row[: len(layout.IMPORTANCE.columns)]) for row in book.rows("Importance")[:1]]
    return any(header == [layout.IMPORTANCE.header(lang)] for lang in LANGUAGES)


def read_results(path: Path, *, all_rows: bool = False) -> Results:
    """Raises InputError, naming the sheet or the version, for a workbook that is not whole."""
    book = _Book(path)
    parameters = [list(record.values()) for record in book.records(layout.PARAMETERS)]
    with book.reading("Parameters"):
        about = {row[0]: row[1] for row in parameters}
        if (version := int(about["format_version"])) > FORMAT_VERSION:
            raise refuse("output.newer", file=path.name, version=version, known=FORMAT_VERSION)
        book.listed = from_cell(about["sheets"], tuple[str, ...])
        options, run = read_parameters(parameters)
        for note in run.notes:
            note.words(options.lang)
    book.require(book.listed)
    groups, folds = _groups_and_folds(book, run)
    row_sheets = {field: book.table(name, all_rows) for name, field in layout.ROW_SHEETS.items()}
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
        models=book.validated(layout.MODELS, ModelComparison),
        further={},
        **row_sheets,
    )


class _Book:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.names = sheet_names(path)
        # A sheet that Parameters does not list is the user's own, whatever its name.
        self.listed: Sequence[str] = layout.BASE_SHEETS

    def find(self, sheet: str) -> str | None:
        return next((name for name in (SHEET_PREFIX + sheet, sheet) if name in self.names), None)

    def require(self, sheets: Sequence[str]) -> None:
        if absent := [sheet for sheet in sheets if not self.find(sheet)]:
            raise refuse("output.missing_sheets", file=self.path.name, sheets=absent)

    def rows(self, sheet: str) -> Sequence[Sequence[Any]]:
        self.require([sheet])
        return read_sheet(self.path, self.find(sheet) or sheet).rows

    @contextmanager
    def reading(self, sheet: str) -> Iterator[None]:
        try:
            yield
        except InputError:
            raise
        except (ValueError, LookupError, TypeError) as error:
            raise refuse("output.damaged_sheet", file=self.path.name, sheet=sheet) from error

    def records(self, plan: Layout) -> list[dict[str, Any]]:
        """Columns are found by their headings, so the user may have added some."""
        if plan.sheet not in self.listed:
            return []
        with self.reading(plan.sheet):
            header, *rows = self.rows(plan.sheet)
            headings = max(map(plan.header, LANGUAGES), key=lambda h: len(set(h) & set(header)))
            places = [list(header).index(heading) for heading in headings]
            joined: list[list[Any]] = []
            for row in ([row[place] for place in places] for row in rows):
                if row[0] == layout.CONTINUED:
                    more = zip(joined[-1][1:], row[1:], strict=True)
                    joined[-1][1:] = [start + rest if rest else start for start, rest in more]
                elif any(cell is not None for cell in row):
                    joined.append(row)
            columns = plan.columns.items()
            return [
                {f: from_cell(cell, kind) for (f, kind), cell in zip(columns, row, strict=True)}
                for row in joined
            ]

    def validated(
        self, plan: Layout, record: type[Record], rows: Sequence[Any] | None = None
    ) -> tuple[Record, ...]:
        with self.reading(plan.sheet):
            rows = self.records(plan) if rows is None else rows
            return tuple(map(TypeAdapter(record).validate_python, rows))

    def table(self, sheet: str, all_rows: bool) -> Rows:
        with self.reading(sheet):
            if all_rows or self.path.stat().st_size < _LARGE_FILE_BYTES:
                header, *rows = self.rows(sheet)[: None if all_rows else PREVIEW_ROWS + 1]
            else:
                header, *rows = self._first_rows(self.find(sheet) or sheet)
            cells = np.array(rows, dtype=object).reshape(-1, len(header))
            return Rows(tuple(str(name or "") for name in header), tuple(map(_typed, cells.T)))

    def _first_rows(self, name: str) -> list[Sequence[Any]]:
        from openpyxl import load_workbook
        from openpyxl.utils.escape import unescape

        def plain(cell: Any) -> Any:
            if isinstance(cell, dt.datetime) and cell.time() == dt.time():
                return cell.date()
            return unescape(cell) if isinstance(cell, str) else cell

        with closing(load_workbook(self.path, read_only=True, data_only=True)) as book:
            rows = book[name].iter_rows(max_row=PREVIEW_ROWS + 1, values_only=True)
            return [[plain(cell) for cell in row] for row in rows]


def _typed(cells: Any) -> Any:
    return cells.astype(np.float64) if set(map(type, cells)) <= {float, int, type(None)} else cells


def _for_each(
    names: Sequence[str], found: Sequence[str], records: Sequence[Record]
) -> list[Record]:
    """The records in the order of `names`, however the user has sorted the sheet."""
    by_name = dict(zip(found, records, strict=True))
    return [by_name[name] for name in names]


def _importance(book: _Book, run: Run) -> tuple[Importance, ...]:
    rows = book.validated(layout.IMPORTANCE, Importance)
    with book.reading("Importance"):
        ordered = _for_each(run.features, [row.feature for row in rows], rows)
    return tuple(sorted(ordered, key=lambda row: row.rank))


def _stability(book: _Book, run: Run) -> tuple[Stability, ...]:
    rows = book.validated(layout.STABILITY, Stability)
    with book.reading("Stability"):
        ordered = _for_each(run.features, [row.name for row in rows], rows)
    return tuple(
        ordered[j] for j in best_first(np.array([r.mean for r in ordered]), run.score_size)
    )


def _metrics(book: _Book, run: Run) -> dict[str, float]:
    with book.reading("Metrics"):
        metrics = {row["key"]: float(row["value"]) for row in book.records(layout.METRICS)}
        return {key: metrics[key] for key in METRICS[run.task]}


def _columns(book: _Book, run: Run) -> tuple[ColumnSummary, ...]:
    rows = book.validated(layout.COLUMNS, ColumnSummary)
    with book.reading("Columns"):
        _for_each([*run.features, run.target], [row.name for row in rows], rows)
    return rows


def _checks(book: _Book, count: object) -> tuple[Check, ...]:
    with book.reading("Checks"):
        rows = [row | {"kind": row["facts"].pop("kind")} for row in book.records(layout.CHECKS)]
        checks = book.validated(layout.CHECKS, Check, rows)
        if len(checks) != count:
            raise ValueError("a check was deleted")
        for check in checks:
            check.message.words(LANGUAGES[0])
    return checks


def _groups_and_folds(book: _Book, run: Run) -> tuple[tuple[Group, ...], Folds | None]:
    rows = book.records(layout.GROUPS)
    for row in rows:
        over_folds = {name: row[column] for column, name in layout.OVER_FOLDS.items()}
        row["stability"] = over_folds | {"name": row["name"]} if run.cv_folds else None
    groups = book.validated(layout.GROUPS, Group, rows)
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
