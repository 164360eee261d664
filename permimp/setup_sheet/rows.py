"""The rows of the Setup sheet, and how they are found among its cells.

A row is known by what it holds, not by where it is, so rows may be added, moved or sorted.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from permimp.data.cells import cell_text, letter
from permimp.data.records import Grid
from permimp.messages import LANGUAGES, refuse, say
from permimp.options import OPTIONS

SETUP_SHEET = "permimp Setup"

ROLES = ("target", "feature", "category", "subject", "time", "ignore")
SINGLE_ROLES = ("target", "subject", "time")
# The sheet's columns, from A. An option has its flag under "name" and its value under "role".
FIELDS = ("name", "role", "type", "blanks", "group", "label", "unit", "proposed", "reason")
SHEET_OPTIONS = tuple(
    name for name, meta in OPTIONS.items() if meta.scope not in ("columns", "machine")
)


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
    """The sheet's rows in either language. Their values are not judged yet."""
    fields, roles = codes("setup.field", FIELDS), codes("setup.role", ROLES)
    headings = codes("setup.field", ["role", "value"])
    position = _header(grid, fields)
    role_letter = letter(grid.first_column + position["role"])
    columns, options = [], []
    for number, cells in enumerate(grid.rows, start=grid.first_row):
        text = {field: cell_text(cells[at]) for field, at in position.items() if at < len(cells)}
        name, role, proposed = (text.get(field, "") for field in ("name", "role", "proposed"))
        cell = f"{role_letter}{number}"
        if name.startswith("--") and not proposed:
            options.append(OptionRow(name[2:].lower().replace("-", "_"), role or None, cell))
        elif (role or proposed) and role.casefold() not in headings:
            role, proposed = roles.get(role.casefold(), role), roles.get(proposed.casefold(), "")
            group, label, unit = (text.get(field, "") for field in ("group", "label", "unit"))
            columns.append(ColumnRow(name, role, proposed, group, label, unit, cell))
    return Setup(tuple(columns), tuple(options))


def codes(area: str, names: Iterable[str]) -> dict[str, str]:
    """From the words for `names`, in every language, back to the names."""
    return {say(f"{area}.{name}", lang).casefold(): name for name in names for lang in LANGUAGES}


def _header(grid: Grid, fields: dict[str, str]) -> dict[str, int]:
    for cells in grid.rows:
        found = {fields.get(cell_text(cell).casefold(), ""): at for at, cell in enumerate(cells)}
        if {"name", "role", "proposed"} <= found.keys():
            return found
    raise refuse("setup.no_header", sheet=SETUP_SHEET)
