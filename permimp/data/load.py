"""Any source to a Table."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from permimp.data.cells import cell_text
from permimp.data.names import Header
from permimp.data.records import Body, Grid, Table
from permimp.data.sources.frames import frame_body
from permimp.data.sources.text_files import read_text
from permimp.data.sources.workbooks import is_workbook, read_sheet, sheet_names
from permimp.data.table.columns import read_body
from permimp.data.table.headers import ROWS_SEARCHED_FOR_TARGET
from permimp.data.table.layout import find_body
from permimp.messages import InputError, Message, refuse
from permimp.options import Options

if TYPE_CHECKING:
    from pandas import DataFrame

_OWN_SHEETS = "permimp"


def load_table(source: "Path | Grid | DataFrame", options: Options) -> Table:
    """The table in a file, a grid or a DataFrame. Raises InputError where there is none."""
    if isinstance(source, Path):
        body = _file_body(source, options)
    elif isinstance(source, Grid):
        body = find_body(source, options)
    else:
        body = frame_body(source, options)
    return read_body(body, options)


def _file_body(path: Path, options: Options) -> Body:
    if not is_workbook(path):
        return find_body(read_text(path, options.encoding, options.lang), options)
    typed = options.sheet or (options.range or "").rpartition("!")[0].strip("'")
    if not typed:
        return _search_sheets(path, options)
    names = sheet_names(path)
    found = Header(names).matches(typed)
    return find_body(read_sheet(path, names[found[0]] if len(found) == 1 else typed), options)


def _search_sheets(path: Path, options: Options) -> Body:
    """The one visible sheet that has the target; without any, the largest."""
    visible = sheet_names(path, visible_only=True)
    sheets = [name for name in visible if not name.casefold().startswith(_OWN_SHEETS)]
    found = {sheet: _examine(path, sheet, options) for sheet in sheets}
    best = max((evidence for evidence, _ in found.values()), default=0)
    having = [sheet for sheet, (evidence, _) in found.items() if evidence == best > 0]
    if len(having) > 1:
        raise refuse("data.several_sheets", name=options.target, sheets=having)
    outcomes = [found[sheet][1] for sheet in having or sheets]
    bodies = [outcome for outcome in outcomes if isinstance(outcome, Body)]
    errors = [outcome for outcome in outcomes if isinstance(outcome, InputError)]
    # Blank sheets and notes beside the data are no fault; any other may hide the target.
    faults = [e for e in errors if e.problems[0].code not in ("data.no_data", "data.no_rows")]
    if not bodies or (faults and options.target):
        raise (faults or errors or [refuse("data.no_data", source=path.name)])[0]
    body = max(bodies, key=lambda body: len(body.keep) * len(body.names))
    if not any(isinstance(it, Body) and it is not body for _, it in found.values()):
        return body
    note = Message(f"data.note.{'sheet' if having else 'largest_sheet'}", {"sheet": body.sheet})
    return replace(body, notes=(note, *body.notes))


def _examine(path: Path, sheet: str, options: Options) -> tuple[int, Body | InputError]:
    """The sheet's table, after 2 if it has the target, 1 if it may be a codebook, otherwise 0."""
    grid = Grid(())
    try:
        grid = read_sheet(path, sheet)
        body = find_body(grid, options)
    except InputError as error:
        top = [cell_text(cell) for row in grid.rows[:ROWS_SEARCHED_FOR_TARGET] for cell in row]
        is_table = error.problems[0].code in ("data.stacked", "data.several_tables")
        return (1 + is_table) * _has_target(top, options), error
    return (2 - body.by_target) * _has_target(body.names, options), body


def _has_target(names: Sequence[str], options: Options) -> bool:
    return bool(options.target and Header(names).matches(options.target))
