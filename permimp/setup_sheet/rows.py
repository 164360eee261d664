"""The rows of the Setup sheet, and how they are found among its cells.

A row is known by what it holds, not by where it is, so rows may be added, moved or sorted.
An option goes by its label in either language or, as on the sheets of version 1.0.0, by its flag.
"""

from dataclasses import dataclass, replace
from typing import Any

from permimp.data.cells import cell_text, letter
from permimp.data.names import Header
from permimp.data.records import Grid
from permimp.messages import refuse
from permimp.setup_sheet.words import codes, option_labelled

SETUP_SHEET = "permimp Setup"

ROLES = ("target", "feature", "category", "subject", "time", "ignore")
SINGLE_ROLES = ("target", "subject", "time")
# The sheet's columns, from A. An option has its label under "name" and its value under "role".
FIELDS = ("name", "role", "type", "blanks", "group", "label", "unit", "proposed", "reason")


@dataclass(frozen=True)
class ColumnRow:
    """What the sheet says about one column of the table."""

    name: str
    # One of ROLES, or whatever else was typed.
    role: str
    # "feature" or "ignore": what the automatic choice made of it. Empty on a row added by hand.
    proposed: str = ""
    group: str = ""
    label: str = ""
    unit: str = ""
    # The address of the role.
    cell: str = ""
    # For the user alone, as the sheet shows them.
    type: str = ""
    blanks: str = ""
    reason: str = ""


@dataclass(frozen=True)
class OptionRow:
    name: str
    # As typed; None leaves the default.
    value: Any
    # The address of the value.
    cell: str = "A1"


@dataclass(frozen=True)
class Setup:
    columns: tuple[ColumnRow, ...] = ()
    options: tuple[OptionRow, ...] = ()

    def option(self, name: str) -> OptionRow:
        """Its row; of several, one that is filled in."""
        rows = (row for row in self.options if row.name == name)
        return min(rows, key=lambda row: row.value is None, default=OptionRow(name, None))


def read_setup(grid: Grid) -> Setup:
    """The sheet's rows in either language. Their values are not judged yet.

    The column that the target's row names has the role "target", whatever its own row says.
    """
    roles, headings = codes("setup.role", ROLES), codes("setup.field", ["role", "value"])
    header_row, position = _header(grid)
    role_letter = letter(grid.first_column + position["role"])
    columns, options = [], []
    for number, cells in enumerate(grid.rows, start=grid.first_row):
        text = dict.fromkeys(FIELDS, "")
        text |= {field: cell_text(cells[at]) for field, at in position.items() if at < len(cells)}
        name, value, cell = text["name"], text["role"], f"{role_letter}{number}"
        role, is_above = roles.get(value.casefold()), number < header_row
        option = option_labelled(name) if is_above or not role else None
        if name.startswith("--"):
            option = name[2:].lower().replace("-", "_")
        if option and not text["proposed"]:
            options.append(OptionRow(option, value or None, cell))
        elif value.casefold() in headings:
            continue
        elif role or text["proposed"] or (value and not is_above):
            proposed = roles.get(text["proposed"].casefold(), "")
            columns.append(
                ColumnRow(**text | {"role": role or value, "proposed": proposed}, cell=cell)
            )
        elif value:
            # Its label was changed. Passing it over would drop a choice without a word.
            options.append(OptionRow(name, value, cell))
    for row in options:
        if row.name == "target" and row.value:
            columns = _with_target(columns, row)
    unchosen = (replace(row, value=None) if row.name == "target" else row for row in options)
    return Setup(tuple(columns), tuple(unchosen))


def _with_target(columns: list[ColumnRow], chosen: OptionRow) -> list[ColumnRow]:
    found = Header([row.name for row in columns]).fitting(chosen.value)
    if len({columns[at].name for at in found}) != 1:
        return [*columns, ColumnRow(chosen.value, "target", cell=chosen.cell)]
    return [
        replace(row, role="target", cell=chosen.cell) if at in found else row
        for at, row in enumerate(columns)
    ]


def _header(grid: Grid) -> tuple[int, dict[str, int]]:
    """The number of the row above the columns, and where each field is in it."""
    fields = codes("setup.field", FIELDS)
    for number, cells in enumerate(grid.rows, start=grid.first_row):
        found = {fields.get(cell_text(cell).casefold(), ""): at for at, cell in enumerate(cells)}
        if {"name", "role", "proposed"} <= found.keys():
            return number, {field: at for field, at in found.items() if field}
    raise refuse("setup.no_header", sheet=SETUP_SHEET)
