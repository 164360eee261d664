"""The Set up and Example buttons."""

from dataclasses import replace
from datetime import datetime
from pathlib import Path

from permimp.data.dataset.build import propose
from permimp.excel import desktop, home
from permimp.excel.live import find_sheet, read_cells, read_grid
from permimp.excel.questions import read_provisionally
from permimp.excel.selection import Selected, selected_table
from permimp.excel.session import ExcelSession
from permimp.excel.setup_request import data_sheet, read_area
from permimp.excel.sheets import check_can_add_sheets, replace_setup
from permimp.messages import InputError, Message, refuse
from permimp.options import OPTIONS, Options, parse_options
from permimp.setup_sheet import SETUP_SHEET
from permimp.setup_sheet.choices import option_choices
from permimp.setup_sheet.form import TARGET_CELL
from permimp.setup_sheet.proposal import proposed_setup
from permimp.setup_sheet.rows import SINGLE_ROLES, ColumnRow, Setup, read_setup

# Where the table is. The selection decides that anew.
_PLACE = ("sheet", "range", "no_header")
# How its cells are read. Roles are proposed without the test set.
_READING = {name for name, meta in OPTIONS.items() if meta.scope == "table"}
_READING = _READING - {*_PLACE, "test_sheet"} | {"missing"}


def set_up(session: ExcelSession) -> str | None:
    """Write the Setup sheet for the selected table. An earlier one's choices are kept."""
    book, click = session.book, session.click
    check_can_add_sheets(book)
    old_sheet = find_sheet(book, SETUP_SHEET)
    try:
        old = read_setup(read_cells(old_sheet)) if old_sheet else Setup()
    except InputError:
        session.confirm("replace_damaged", sheet=SETUP_SHEET)
        old = Setup()
    # A value that is wrong stays on the sheet, for Run to point at.
    chosen, _ = option_choices(old.options)
    roles = {row.role: row.name for row in old.columns}
    given = {name: chosen.get(name) for name in _READING} | {"lang": chosen.get("lang", click.lang)}

    if click.sheet.casefold() == SETUP_SHEET.casefold():
        place = {name: chosen.get(name) for name in ("range", "no_header")}
        reading = parse_options({"target": roles.get("target"), **given, **place})
        grid = read_area(session, data_sheet(book, old), reading)
        selected = Selected(read_provisionally(grid, reading), reading.range)
    else:
        no_header = chosen.get("no_header") if chosen.get("sheet") == click.sheet else None
        selected, reading = _from_selection(
            session, parse_options(given | {"no_header": no_header})
        )

    table = selected.read.table
    names = {column.name for column in table.columns}
    if "target" in roles and roles["target"] not in names:
        session.confirm("other_table", target=roles["target"], sheet=table.sheet, range=table.range)
    # These decide which rows count, and so which columns are mostly blank.
    needed = {role: roles[role] for role in SINGLE_ROLES if roles.get(role) in names}
    proposal = propose(table, reading.model_copy(update={"target": None, **needed}))
    options = reading.model_copy(update={"range": selected.range})
    setup = proposed_setup(table, proposal, options, _kept(old, selected))
    replace_setup(book, setup, options.lang, after=table.sheet)
    session.select(SETUP_SHEET, TARGET_CELL)
    if selected.read.questions or any(map(_is_about_the_table, proposal.problems)):
        # Run will ask. The notes would tell of answers that the user has not given.
        return None
    found = session.say("found", sheet=table.sheet, range=table.range, rows=len(table.rows))
    notes = [note.words(click.lang) for note in proposal.notes]
    return "\n\n".join([found, *notes]) if notes else None


def _is_about_the_table(problem: Message) -> bool:
    return any(OPTIONS[name].scope == "table" for answer in problem.answers for name in answer)


def example(session: ExcelSession) -> None:
    from permimp.output.names import DEMO_WORKBOOK
    from permimp.workflow.demo import write_demo

    # A new name each time: an earlier example may be open, or hold the user's changes.
    name = Path(DEMO_WORKBOOK)
    path = home.documents() / name.with_stem(f"{name.stem}_{datetime.now():%Y%m%d_%H%M%S}")
    path.parent.mkdir(parents=True, exist_ok=True)
    if not path.exists():
        write_demo(path, session.click.lang)
    desktop.bring_forward(session.app.books.open(path).sheets[SETUP_SHEET])


def _from_selection(session: ExcelSession, reading: Options) -> tuple[Selected, Options]:
    click = session.click
    sheet = find_sheet(session.book, click.sheet)
    if sheet is None:
        raise refuse("excel.selection.none")
    grid = read_grid(sheet, progress=session.reading)
    try:
        return selected_table(sheet, grid, click.selection, reading), reading
    except InputError as error:
        # The option is on the sheet that does not exist yet.
        if reading.no_header or not any({"no_header": True} in it.answers for it in error.problems):
            raise
        session.confirm("no_header", problem=error.words(click.lang))
    reading = reading.model_copy(update={"no_header": True})
    return selected_table(sheet, grid, click.selection, reading), reading


def _kept(old: Setup, selected: Selected) -> Setup:
    """The earlier choices, but for where the table is and which columns were selected."""
    rows = {row.name: row for row in old.columns}
    for name in selected.unselected:
        rows[name] = replace(rows.get(name, ColumnRow(name, "")), role="ignore", proposed="feature")
    options = (row for row in old.options if row.name not in _PLACE)
    return Setup(tuple(rows.values()), tuple(options))
