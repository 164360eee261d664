"""The repro script and its input: the table as it was understood, in a CSV that loses nothing."""

import csv
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from numpy.typing import NDArray

from permimp.data.records import AppendedRows, Column, Table
from permimp.messages import refuse, say
from permimp.options import OPTIONS
from permimp.output import names
from permimp.output.workbook.cells import from_json, to_json
from permimp.output.workbook.parameters import FORMAT_VERSION
from permimp.resources import resource_folder
from permimp.results import Results

_ROWS_PER_BATCH = 2_000
_BOOLEANS = {"TRUE": True, "FALSE": False}
# A spreadsheet would run these as formulas; the others are escaped to keep escaping reversible.
_NEEDS_ESCAPE = re.compile(r"\s*[=+\-@＝＋－＠]|['\t\r]|(TRUE|FALSE)\Z")


def write_repro(folder: Path, results: Results, table: Table) -> None:
    path = folder / names.REPRO_INPUT
    path.parent.mkdir()
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(["row", *(_escaped(column.name) for column in table.columns)])
        for start in range(0, len(table.rows), _ROWS_PER_BATCH):
            batch = slice(start, start + _ROWS_PER_BATCH)
            fields = (_fields(column.values[batch]) for column in table.columns)
            writer.writerows(zip(table.rows[batch].tolist(), *fields, strict=True))
    (folder / names.REPRO_SCRIPT).write_text(_script(results, table), encoding="utf-8")


def read_repro_input(
    path: Path, columns: Sequence[Sequence[str]], source: Mapping[str, Any]
) -> Table:
    """The table that `write_repro` stored; `columns` and `source` stand in the script."""
    try:
        csv.field_size_limit(max(csv.field_size_limit(), min(path.stat().st_size, 2**31 - 1)))
        with path.open(encoding="utf-8-sig", newline="") as file:
            _, *records = csv.reader(file, quoting=csv.QUOTE_NONNUMERIC)
        rows, *fields = zip(*records, strict=True)
        read = tuple(_column(about, cells) for about, cells in zip(columns, fields, strict=True))
        numbers = np.array(rows, dtype=np.int64)
    except (OSError, ValueError, csv.Error) as error:
        raise refuse("output.repro_input", path=str(path)) from error
    notes = tuple(from_json(source["notes"]))
    appended = AppendedRows(**source["appended"]) if "appended" in source else None
    return Table(read, numbers, source["file"], source["sheet"], source["range"], notes, appended)


def _script(results: Results, table: Table) -> str:
    run, lang = results.run, results.options.lang
    # The decisions are pinned, so that no later rule of choice can change the numbers.
    pinned = ("target", "features", "task", "scoring", "positive", "subject", "subject_prefix")
    decided = {name: getattr(run, name) for name in pinned}
    decided["compare"] = run.compared or False
    given = results.options.model_dump(exclude={"exclude", "include", "format"}) | decided
    options = {
        name: value
        for name, value in given.items()
        if OPTIONS[name].scope in ("columns", "analysis", "report") and value not in (None, (), {})
    }
    loader = FileSystemLoader(resource_folder("templates"), encoding="utf-8")
    environment = Environment(
        loader=loader, undefined=StrictUndefined, trim_blocks=True, keep_trailing_newline=True
    )
    environment.filters["repr"] = repr
    source: dict[str, Any] = {"file": table.file, "sheet": table.sheet, "range": table.range}
    if table.appended:
        source["appended"] = asdict(table.appended)
    return environment.get_template("repro.py.j2").render(
        names=names,
        say=lambda key: say(f"output.script.{key}", lang),
        versions=run.versions,
        made_with={"format_version": FORMAT_VERSION, "target_scale": run.target_scale},
        options=options,
        columns=[(c.name, c.letter, c.kind, c.unit) for c in table.columns],
        source=source | {"notes": to_json(table.notes)},
        expected={row.feature: row.mean for row in results.importance},
    )


def _fields(values: NDArray[Any]) -> Any:
    if values.dtype == object:
        return map(_label_field, values)
    blank = np.isnan(values)
    cells = np.datetime_as_string(values) if values.dtype.kind == "M" else values
    return (np.where(blank, "", cells.astype(object)) if blank.any() else cells).tolist()


def _label_field(label: Any) -> Any:
    if isinstance(label, bool):
        return str(label).upper()
    return _escaped(label) if isinstance(label, str) else label


def _escaped(text: str) -> str:
    return "'" + text if _NEEDS_ESCAPE.match(text) else text


def _label(field: str | float) -> Any:
    if isinstance(field, float):
        return int(field) if field.is_integer() else field
    return _BOOLEANS.get(field, field.removeprefix("'") or None)


def _column(about: Sequence[Any], fields: Sequence[Any]) -> Column:
    name, letter, kind, unit = about
    if kind == "text":
        values = np.array([_label(field) for field in fields], dtype=object)
    elif kind == "date":
        values = np.array(fields, dtype="datetime64[us]")
    else:
        values = np.array([np.nan if field == "" else field for field in fields], dtype=np.float64)
    return Column(name, letter, kind, values, values, unit)
