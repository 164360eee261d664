"""Results as plain sheets of cells."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from permimp.messages import Language, say
from permimp.output import names
from permimp.output.workbook import layout
from permimp.output.workbook.cells import to_json
from permimp.output.workbook.descriptions import column_description, translated_predictions
from permimp.output.workbook.layout import Layout
from permimp.output.workbook.manifest import MANIFEST_KEY, in_words
from permimp.output.workbook.parameters import FORMAT_VERSION, holds_json, parameter_rows
from permimp.output.workbook.summary import Summary, summary_of
from permimp.results import Results, Rows

# A cell holds 32,767 UTF-16 units, and a character may take two.
_CELL_CHARACTERS = 16_000


@dataclass(frozen=True)
class Sheet:
    name: str
    table: Rows
    # None for the row-level sheets, whose columns are the user's.
    plan: Layout | None = None
    # Rows of the table that only permimp reads.
    hidden_rows: tuple[int, ...] = ()
    # All that the Summary sheet says; its table is the ranking.
    summary: Summary | None = None

    @property
    def hidden_columns(self) -> list[int]:
        return [list(self.plan.columns).index(it) for it in self.plan.hidden] if self.plan else []


def result_sheets(results: Results, figure_path: str = names.FIGURE_PATH) -> list[Sheet]:
    """The seven base sheets, the Summary, and each further one that has content, in their order."""
    lang = results.options.lang
    further = [sheet for sheet in _further_sheets(results) if len(sheet.table.columns[0])]
    manifests = []
    for plan in layout.method_layouts():
        if records := results.further.get(plan.sheet):
            rows, manifest = in_words(plan, records, lang)
            further.append(_records(plan, lang, rows))
            description = say("sheets.parameter.manifest", lang, sheet=plan.sheet)
            manifests.append((MANIFEST_KEY + plan.sheet, to_json(manifest), description))
    order = layout.sheet_order()
    listed = sorted([*layout.BASE_SHEETS, *(sheet.name for sheet in further)], key=order.index)
    summary = summary_of(results, listed)
    listed.insert(len(layout.BASE_SHEETS), layout.SUMMARY)
    # What a reader needs to tell a whole workbook from one with a warning or a sheet deleted.
    contents = {
        "n_checks": len(results.checks),
        "sheets": ", ".join(listed),
        "format_version": FORMAT_VERSION,
    }
    parameters = [
        *parameter_rows(results),
        *((key, value, say(f"sheets.parameter.{key}", lang)) for key, value in contents.items()),
        *manifests,
    ]
    base = [
        _parameters_sheet(parameters, lang),
        _records(layout.IMPORTANCE, lang, map(vars, results.importance)),
        _sheet(layout.METRICS, lang, results.metrics.items()),
        _sheet(layout.CHARTS, lang, [(names.FIGURE, figure_path)]),
        Sheet("RawData", results.raw),
        Sheet("ProcessedData", results.processed),
        Sheet("Predictions", translated_predictions(results.predictions, lang)),
        Sheet(layout.SUMMARY, summary.table, summary=summary),
    ]
    return sorted([*base, *further], key=lambda sheet: order.index(sheet.name))


def _parameters_sheet(rows: Sequence[Sequence[Any]], lang: Language) -> Sheet:
    is_raw = [
        bool(row[1]) and (holds_json(row[0]) or row[0].startswith(MANIFEST_KEY))
        for row in rows
        for _ in _continued(row)
    ]
    hidden = tuple(np.flatnonzero(is_raw).tolist())
    return replace(_sheet(layout.PARAMETERS, lang, rows), hidden_rows=hidden)


def _further_sheets(results: Results) -> Iterator[Sheet]:
    lang = results.options.lang
    groups = (
        vars(group)
        | {
            column: getattr(group.stability, name, None)
            for column, name in layout.OVER_FOLDS.items()
        }
        for group in results.groups
    )
    checks = (
        vars(check)
        | {"message": check.message.words(lang), "facts": {"kind": check.kind, **check.facts}}
        for check in results.checks
    )
    columns = (vars(it) | {layout.MEANING: column_description(it, lang)} for it in results.columns)
    yield _records(layout.STABILITY, lang, map(vars, results.stability))
    yield _records(layout.GROUPS, lang, groups)
    yield _records(layout.CHECKS, lang, checks)
    yield _records(layout.COLUMNS, lang, columns)
    if folds := results.folds:
        header = (
            *layout.FOLDS.header(lang),
            *results.run.features,
            *(g.name for g in results.groups),
        )
        numbers = np.indices(folds.score.shape) + 1.0
        cells = np.dstack([*numbers, folds.score, folds.chance, folds.features, folds.groups])
        yield Sheet(layout.FOLDS.sheet, Rows(header, tuple(cells.reshape(-1, len(header)).T)))
    yield _records(layout.MODELS, lang, map(vars, results.models))


def _records(plan: Layout, lang: Language, records: Iterable[Mapping[str, Any]]) -> Sheet:
    return _sheet(plan, lang, (plan.cells(record, lang) for record in records))


def _sheet(plan: Layout, lang: Language, rows: Iterable[Sequence[Any]]) -> Sheet:
    cells = np.array([part for row in rows for part in _continued(row)], dtype=object)
    columns = cells.reshape(-1, len(plan.columns)).T
    return Sheet(plan.sheet, Rows(tuple(plan.header(lang)), tuple(columns)), plan)


def _continued(row: Sequence[Any]) -> Iterator[list[Any]]:
    """The row, then as many more as its longest text needs."""
    first, *rest = row
    while True:
        yield [first, *(c[:_CELL_CHARACTERS] if isinstance(c, str) else c for c in rest)]
        rest = [c[_CELL_CHARACTERS:] or None if isinstance(c, str) else None for c in rest]
        if not any(rest):
            return
        first = layout.CONTINUED
