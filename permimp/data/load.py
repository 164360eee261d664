"""Any source to a Table."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from permimp.data.frames import frame_body
from permimp.data.layout import find_body
from permimp.data.names import Header
from permimp.data.records import Body, Grid, Table
from permimp.data.tables import read_body
from permimp.data.text_files import read_text
from permimp.data.workbooks import read_sheet, sheet_names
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
    names = sheet_names(path)
    if not names:
        return find_body(read_text(path, options.encoding, options.lang), options)
    typed = options.sheet or (options.range or "").rpartition("!")[0].strip("'")
    if not typed:
        return _search_sheets(path, options)
    found = Header(names).matches(typed)
    return find_body(read_sheet(path, names[found[0]] if len(found) == 1 else typed), options)


def _search_sheets(path: Path, options: Options) -> Body:
    """The one visible sheet that has the target; without any, the largest."""
    visible = sheet_names(path, visible_only=True)
    sheets = [name for name in visible if not name.casefold().startswith(_OWN_SHEETS)]
    bodies, errors = [], []
    for sheet in sheets:
        try:
            bodies.append(find_body(read_sheet(path, sheet), options))
        except InputError as error:
            # Notes and blank sheets beside the data are no fault.
            if len(sheets) == 1 or error.problems[0].code not in ("data.no_data", "data.no_rows"):
                errors.append(error)
    having = [b for b in bodies if options.target and Header(b.names).matches(options.target)]
    if len(having) > 1:
        # A codebook names the target too, but in a row that only the name makes look like a header.
        having = [body for body in having if not body.by_target] or having
    if len(having) > 1:
        raise refuse("data.several_sheets", name=options.target, sheets=[b.sheet for b in having])
    if errors and not having and (options.target or not bodies):
        raise InputError(*(problem for error in errors for problem in error.problems))
    if not bodies:
        raise refuse("data.no_data", source=path.name)
    body = max(having or bodies, key=lambda body: len(body.keep) * len(body.names))
    if len(bodies) == 1:
        return body
    note = Message(
        "data.note.sheet" if having else "data.note.largest_sheet", {"sheet": body.sheet}
    )
    return replace(body, notes=(note, *body.notes))
