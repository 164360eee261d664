"""The Set up and Example buttons."""

from dataclasses import replace
from datetime import datetime
from pathlib import Path

from permimp.data.dataset.build import propose
from permimp.data.load import load_table
from permimp.excel import desktop, home
from permimp.excel.live import find_sheet, read_grid
from permimp.excel.selection import Selected, selected_table
from permimp.excel.sheets import bring_in, check_can_add_sheets
from permimp.excel.study import data_sheet, read_area
from permimp.excel.visit import Visit
from permimp.messages import InputError, refuse
from permimp.options import Options, parse_options
from permimp.output.setup_form import FIRST_ROLE_CELL, write_setup_workbook
from permimp.setup_sheet import SETUP_SHEET
from permimp.setup_sheet.choices import option_choices
from permimp.setup_sheet.rows import SINGLE_ROLES, ColumnRow, Setup, read_setup


def set_up(visit: Visit) -> str | None:
    """Write the Setup sheet for the selected table. An earlier one's choices are kept."""
    book, click = visit.book, visit.click
    check_can_add_sheets(book)
    old_sheet = find_sheet(book, SETUP_SHEET)
    try:
        old = read_setup(read_grid(old_sheet)) if old_sheet else Setup()
    except InputError:
        visit.confirm("replace_damaged", sheet=SETUP_SHEET)
        old = Setup()
    # A value that is wrong stays on the sheet, for Run to point at.
    chosen, _ = option_choices(old.options)
    reading = parse_options({"lang": chosen.get("lang", click.lang)})
    roles = {row.role: row.name for row in old.columns}

    if click.sheet.casefold() == SETUP_SHEET.casefold():
        given = {name: chosen.get(name) for name in ("range", "no_header")}
        reading = parse_options({"lang": reading.lang, "target": roles.get("target"), **given})
        grid = read_area(visit, data_sheet(book, old), reading)
        selected = Selected(load_table(grid, reading), reading.range)
    else:
        is_same_sheet = chosen.get("sheet") == click.sheet
        reading = reading.model_copy(
            update={"no_header": is_same_sheet and chosen.get("no_header", False)}
        )
        selected, reading = _from_selection(visit, reading)

    table = selected.table
    names = {column.name for column in table.columns}
    if "target" in roles and roles["target"] not in names:
        visit.confirm("other_table", target=roles["target"], sheet=table.sheet, range=table.range)
    # These decide which rows count, and so which columns are mostly blank.
    needed = {role: roles[role] for role in SINGLE_ROLES if roles.get(role) in names}
    proposal = propose(table, reading.model_copy(update={"target": None, **needed}))
    options = reading.model_copy(update={"range": selected.range})
    with home.scratch() as folder:
        form = folder / "setup.xlsx"
        write_setup_workbook(form, table, proposal, options, kept=_kept(old, selected))
        replacing = [old_sheet.name] if old_sheet else []
        bring_in(book, form, {SETUP_SHEET: SETUP_SHEET}, after=table.sheet, replacing=replacing)
    visit.select(SETUP_SHEET, FIRST_ROLE_CELL)
    notes = [note.words(click.lang) for note in proposal.notes]
    found = visit.say("found", sheet=table.sheet, range=table.range, rows=len(table.rows))
    return "\n\n".join([found, *notes]) if notes else None


def example(visit: Visit) -> None:
    from permimp.output.names import DEMO_WORKBOOK
    from permimp.workflow.demo import write_demo

    # A new name each time: an earlier example may be open, or hold the user's changes.
    name = Path(DEMO_WORKBOOK)
    path = home.documents() / name.with_stem(f"{name.stem}_{datetime.now():%Y%m%d_%H%M%S}")
    path.parent.mkdir(parents=True, exist_ok=True)
    if not path.exists():
        write_demo(path, visit.click.lang)
    desktop.bring_forward(visit.app.books.open(path).sheets[SETUP_SHEET])


def _from_selection(visit: Visit, reading: Options) -> tuple[Selected, Options]:
    click = visit.click
    sheet = find_sheet(visit.book, click.sheet)
    if sheet is None:
        raise refuse("excel.selection.none")
    grid = read_grid(sheet, progress=visit.reading)
    try:
        return selected_table(sheet, grid, click.selection, reading), reading
    except InputError as error:
        # The option is on the sheet that does not exist yet.
        if reading.no_header or "--no-header" not in error.words(click.lang):
            raise
        visit.confirm("no_header", problem=error.words(click.lang))
    reading = reading.model_copy(update={"no_header": True})
    return selected_table(sheet, grid, click.selection, reading), reading


def _kept(old: Setup, selected: Selected) -> Setup:
    """The earlier choices, but for where the table is and which columns were selected."""
    rows = {row.name: row for row in old.columns}
    for name in selected.unselected:
        rows[name] = replace(rows.get(name, ColumnRow(name, "")), role="ignore", proposed="feature")
    options = (row for row in old.options if row.name not in ("sheet", "range", "no_header"))
    return Setup(tuple(rows.values()), tuple(options))
