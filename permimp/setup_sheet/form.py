"""Writes the Setup sheet: a form with drop-down lists and help."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from openpyxl import Workbook
from openpyxl.formatting.rule import FormulaRule
from openpyxl.styles import Alignment, Border, Font, PatternFill, Side
from openpyxl.worksheet.datavalidation import DataValidation

from permimp.data.dataset.records import Proposal
from permimp.data.records import Table
from permimp.messages import Language, say
from permimp.messages.answers import flag
from permimp.options import OPTIONS, Options
from permimp.results import ColumnSummary
from permimp.setup_sheet.rows import FIELDS, ROLES, SETUP_SHEET, SHEET_OPTIONS, ColumnRow, Setup
from permimp.text_width import display_width

if TYPE_CHECKING:
    from pandas import DataFrame

_TOP = 4
FIRST_ROLE_CELL = f"B{_TOP + 1}"

_WIDTHS = dict(zip("BCDEFGHI", (29, 11, 9, 14, 24, 11, 12, 44), strict=True))
_TO_FILL_IN = ("role", "group", "label", "unit")
_BLUE = "1F4E79"
_QUIET = Font(name="Calibri", size=10, color="595959")
_HEADING = Font(name="Calibri", size=11, bold=True, color="FFFFFF")
_BOX = Border(*[Side(style="thin", color="D0D7DE")] * 4)
_LEFT = Alignment(horizontal="left", vertical="center")
_LONGEST_PROMPT = 255


def write_setup_workbook(
    path: Path,
    table: Table,
    proposal: Proposal,
    options: Options,
    data_sheet: "DataFrame | None" = None,
    kept: Setup | None = None,
) -> None:
    """A new workbook with the Setup sheet, after `data_sheet` if there is one.

    The choices in `kept`, an earlier sheet's, take the place of what `options` and `proposal` say.
    """
    kept = kept or Setup()
    lang = options.lang
    book = Workbook()
    book.properties.creator = "permimp"
    sheet = book.active
    if data_sheet is not None:
        _write_data(sheet, table.sheet, data_sheet)
        sheet = book.create_sheet()
    sheet.title = SETUP_SHEET
    sheet.sheet_view.showGridLines = False
    sheet.sheet_properties.tabColor = _BLUE
    sheet.sheet_properties.pageSetUpPr.fitToPage = True
    sheet.page_setup.orientation, sheet.page_setup.fitToHeight = "landscape", 0
    longest = max(display_width(column.name) for column in proposal.columns)
    for letter, width in {"A": min(max(longest + 3, 20), 60), **_WIDTHS}.items():
        sheet.column_dimensions[letter].width = width
    title = _put(sheet, 1, 1, say("setup.title", lang))
    title.font = Font(name="Calibri", size=15, bold=True, color=_BLUE)
    sheet.row_dimensions[1].height = 26
    _put(sheet, 2, 1, say("setup.instructions", lang)).font = _QUIET
    rows = list(_column_rows(proposal, options, kept))
    _write_columns(sheet, _TOP, rows, proposal.columns, lang)
    values = {name: _shown(getattr(options, name), lang) for name in SHEET_OPTIONS}
    values["format"] = ",".join(options.format) or "none"
    values["sheet"] = table.sheet
    values |= {row.name: row.value for row in kept.options if row.name in values}
    _write_options(sheet, _TOP + len(rows) + 2, values, lang)
    book.save(path)


def _column_rows(proposal: Proposal, options: Options, kept: Setup) -> Iterator[ColumnRow]:
    before = {row.name: row for row in kept.columns}
    groups = {name: label for label, names in options.group.items() for name in names}
    for column in proposal.columns:
        name = column.name
        # What copies this target may not copy the next, so each run decides that anew.
        leaks = column.reason in ("target_copy", "target_sum", "target_blanks")
        role: str = "feature" if leaks else column.role
        is_chosen_out = column.reason in ("excluded", "not_chosen")
        is_unfit = (role == "ignore" and not is_chosen_out) or name in options.include
        if name == proposal.subject:
            role, is_unfit = "subject", is_unfit or role == "subject"
        elif role == "subject" and not options.subject:
            # Each run finds again that the beginnings of its labels repeat.
            role, is_unfit = "ignore", True
        row = ColumnRow(
            name,
            "category" if role == "feature" and name in options.categorical else role,
            "ignore" if is_unfit else "feature",
            groups.get(name, ""),
            options.label.get(name, ""),
            column.unit,
        )
        if old := before.get(name):
            # A subject that the user turned down is not proposed again.
            is_untouched = old.role in ("", old.proposed) and name != proposal.subject
            role = row.role if is_untouched or not old.role else old.role
            row = replace(old, role=role, proposed=row.proposed, unit=old.unit or row.unit)
        yield row


def _write_columns(
    sheet: Any,
    top: int,
    rows: Sequence[ColumnRow],
    columns: Sequence[ColumnSummary],
    lang: Language,
) -> None:
    words = {role: say(f"setup.role.{role}", lang) for role in ROLES}
    _heading(sheet, top, FIELDS, lang)
    for number, (row, column) in enumerate(zip(rows, columns, strict=True), start=top + 1):
        values = vars(row) | {
            "role": words.get(row.role, row.role),
            "proposed": words[row.proposed],
            "type": say(f"data.type.{column.type}", lang),
            "blanks": column.blanks,
            "reason": say(f"data.reason.{column.reason}", lang) if column.reason else "",
        }
        for at, field in enumerate(FIELDS, start=1):
            cell = _put(sheet, number, at, values[field])
            cell.alignment = _LEFT
            if field in _TO_FILL_IN:
                _to_fill_in(cell, is_text=True)
            elif field != "name":
                cell.font = _QUIET
    first, last = top + 1, top + len(rows)
    _offer(sheet, f"B{first}:B{last}", list(words.values()), say("setup.role_help", lang))
    styles = {
        "target": {"font": Font(bold=True), "fill": PatternFill(bgColor="C6EFCE")},
        "ignore": {"font": Font(color="8C8C8C")},
    }
    for role, style in styles.items():
        rule = FormulaRule(formula=[f'$B{first}="{words[role]}"'], **style)
        sheet.conditional_formatting.add(f"A{first}:B{last}", rule)


def _write_options(sheet: Any, top: int, values: dict[str, Any], lang: Language) -> None:
    _heading(sheet, top, ["option", "value", "help"], lang)
    for number, (name, value) in enumerate(values.items(), start=top + 1):
        meaning = say(f"options.help.{name}", lang)
        # Without the prefix, Excel would take the flag for a formula once it is edited.
        _put(sheet, number, 1, flag(name)).quotePrefix = True
        _put(sheet, number, 3, meaning).font = _QUIET
        is_number = OPTIONS[name].metavar in ("N", "FRACTION")
        if is_number and re.fullmatch(r"\d+(\.\d+)?", str(value)):
            value = float(value)
        cell = _put(sheet, number, 2, value)
        _to_fill_in(cell, is_text=not is_number)
        is_switch = Options.model_fields[name].annotation is bool
        switch = [_shown(True, lang), _shown(False, lang)]
        _offer(sheet, cell.coordinate, switch if is_switch else OPTIONS[name].choices, meaning)


def _shown(value: Any, lang: Language) -> Any:
    if isinstance(value, bool):
        return say("common.yes" if value else "common.no", lang)
    if isinstance(value, dict):
        return "; ".join(f"{name}={item}" for name, item in value.items())
    if isinstance(value, tuple):
        return "; ".join(value)
    return value


def _heading(sheet: Any, row: int, fields: Sequence[str], lang: Language) -> None:
    for at, field in enumerate(fields, start=1):
        _put(sheet, row, at, say(f"setup.field.{field}", lang)).font = _HEADING
    for at in range(1, len(FIELDS) + 1):
        sheet.cell(row, at).fill = PatternFill("solid", fgColor=_BLUE)


def _to_fill_in(cell: Any, *, is_text: bool) -> None:
    cell.fill, cell.border, cell.alignment = PatternFill("solid", fgColor="FFFBEB"), _BOX, _LEFT
    if is_text:
        cell.number_format = "@"


def _offer(sheet: Any, cells: str, choices: Sequence[str], meaning: str) -> None:
    """Help that shows when a cell is selected, and a drop-down list if there are choices."""
    rule = DataValidation(
        sqref=cells, prompt=meaning[:_LONGEST_PROMPT], showInputMessage=True, allow_blank=True
    )
    if choices:
        rule.type, rule.formula1, rule.showErrorMessage = "list", f'"{",".join(choices)}"', True
    sheet.add_data_validation(rule)


def _write_data(sheet: Any, name: str, frame: "DataFrame") -> None:
    sheet.title, sheet.freeze_panes = name, "A2"
    for at, header in enumerate(frame.columns, start=1):
        cell = _put(sheet, 1, at, str(header))
        cell.font, cell.fill = _HEADING, PatternFill("solid", fgColor=_BLUE)
        width = display_width(str(header)) + 3
        sheet.column_dimensions[cell.column_letter].width = max(width, 10)
    cells = frame.astype(object).where(frame.notna(), None)
    for number, values in enumerate(cells.itertuples(index=False), start=2):
        for at, value in enumerate(values, start=1):
            _put(sheet, number, at, value)


def _put(sheet: Any, row: int, column: int, value: Any) -> Any:
    """Write one cell. Text stays text, even when it reads like a formula or an error."""
    cell = sheet.cell(row, column)
    if not isinstance(value, str):
        cell.value = value
    elif value:
        # The file format's escape for control characters, and for what looks like that escape.
        unwritable = r"[\x00-\x08\x0b-\x1f]|_(?=x[0-9A-Fa-f]{4}_)"
        cell.value = re.sub(unwritable, lambda found: f"_x{ord(found[0]):04X}_", value)
        cell.data_type = "s"
    return cell
