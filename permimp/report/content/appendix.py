"""The cells of the appendix's tables: parameters, previews of the rows, and the figures' files."""

import math
from collections.abc import Collection, Mapping
from numbers import Real
from typing import Any

import numpy as np
from markupsafe import Markup

from permimp.output.decimals import Scale, decimals_for, decimals_in
from permimp.report.content.cells import Cells
from permimp.report.content.wording import NOTHING, Wording
from permimp.report.document.blocks import printable
from permimp.results import Results, Rows

_ROWS = 5
_COLUMNS = 6
_LONGEST_CELL = 40
_DIGITS = 5
_LARGEST_WHOLE = 1e10


def appendix_tables(results: Results, files: Mapping[str, str], words: Wording) -> dict[str, Cells]:
    """`files` are the figures' paths, by name."""
    tables = {
        "parameters": _parameters(results, words),
        "files": Cells.of(words, "figure path", files.items()),
    }
    if results.options.omit_data:
        return tables
    target = results.run.target
    # A thesis is public, and these columns may name people.
    private = {
        column.name
        for column in results.columns
        if column.role == "subject" or column.reason not in (None, "target_copy", "target_sum")
    } - {target, *results.run.features}
    tables["raw"] = _preview(results.raw, {}, target, private, words)
    if not _repeats(results.processed, results.raw, words):
        names = {name: words.heading(name) for name in results.processed.header}
        tables["processed"] = _preview(results.processed, names, target, (), words)
    return tables | {"predictions": _predictions(results, words)}


def _repeats(processed: Rows, raw: Rows, words: Wording) -> bool:
    """Whether the first rows of the processed data are those of the raw data."""

    def first_rows(rows: Rows) -> set[tuple[str, ...]]:
        return {
            (name, *map(words.value, column[:_ROWS].tolist()))
            for name, column in zip(rows.header, rows.columns, strict=True)
        }

    return first_rows(processed) <= first_rows(raw)


def _predictions(results: Results, words: Wording) -> Cells:
    rows, target = results.predictions, results.column(results.run.target)
    headers, columns = {}, []
    for name, column in zip(rows.header, rows.columns, strict=True):
        key, _, label = name.partition(" ")
        if key == "probability":
            column = column[:_ROWS].astype(float).round(3)
        headers[name] = words.say(f"column.{key}", label=target.level_name(label))
        if target.level_names and key in ("y_true", "y_pred"):
            column = np.array([words.level(it, target) for it in column[:_ROWS].tolist()], object)
        columns.append(column)
    # Some classes' probabilities without the others would mislead.
    chances = [name for name in rows.header if name.startswith("probability ")]
    hidden = chances if len(rows.header) > _COLUMNS else ()
    return _preview(Rows(rows.header, tuple(columns)), headers, "", hidden, words)


def _parameters(results: Results, words: Wording) -> Cells:
    """What a reader needs of the Parameters sheet, under its keys."""
    run, options = results.run, results.options
    settings = (f"{name}={words.setting(value)}" for name, value in run.hyperparameters.items())
    values = {
        "target": run.target,
        "task": run.task,
        "model": options.model,
        "estimator": f"{run.estimator}({', '.join(settings)})",
        "scoring": run.scoring,
        "baseline_score": words.score(run.baseline_score),
        "chance_score": words.score(run.chance_score),
        "test_size": None if run.split_by == "given" else options.test_size,
        "subject": run.subject,
        "time": options.time,
        "independent": options.independent or None,
        "target_scale": None if run.target_scale == 1 else run.target_scale,
        "n_repeats": options.repeats,
        "random_state": options.seed,
        "normalize": options.normalize,
        "missing": None if options.missing == "refuse" else options.missing,
        "cv_folds": run.cv_folds or None,
        "cv_repeats": run.cv_repeats,
        "version": ", ".join(f"{name} {version}" for name, version in run.versions.items()),
    }
    rows = (
        [key, words.setting(value), words.say(f"parameter.{key}")]
        for key, value in values.items()
        if value is not None
    )
    return Cells.of(words, "parameter setting meaning", rows)


def _preview(
    rows: Rows, headers: Mapping[str, str], target: str, hidden: Collection[str], words: Wording
) -> Cells:
    """The first rows of the first columns, and of the target."""
    positions = [position for position, name in enumerate(rows.header) if name not in hidden]
    kept = sorted(sorted(positions, key=lambda it: rows.header[it] != target)[:_COLUMNS])
    columns = [_column(rows.columns[position][:_ROWS].tolist(), words) for position in kept]
    names = (headers.get(rows.header[position], rows.header[position]) for position in kept)
    return Cells(
        headers=tuple(Markup("<verbatim>{}</verbatim>").format(name) for name in names),
        numeric=tuple(numeric for _, numeric in columns),
        rows=tuple(zip(*(texts for texts, _ in columns), strict=True)),
    )


def _column(cells: list[Any], words: Wording) -> tuple[list[str], bool]:
    known = [cell for cell in cells if words.value(cell)]
    numeric = all(isinstance(cell, Real) and not isinstance(cell, bool) for cell in known)
    show: Any = words.value
    if numeric and known and all(map(math.isfinite, known)):
        largest, decimals = max(map(abs, known)), decimals_in(known)
        if decimals or largest >= _LARGEST_WHOLE:
            show = Scale.fitting(largest, min(decimals, decimals_for(largest, _DIGITS)), words.lang)
    texts = [printable(show(cell)) if words.value(cell) else NOTHING for cell in cells]
    return [f"{it[:_LONGEST_CELL]}…" if len(it) > _LONGEST_CELL else it for it in texts], numeric
