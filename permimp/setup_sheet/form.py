"""Writes the Setup sheet: a form with drop-down lists and help.

The main options come first. The others follow in sections that are folded away unless they hold
a choice, and the table's columns come last, since there may be thousands.
"""

import re
from collections.abc import Mapping, Sequence
from datetime import datetime
from itertools import groupby
from pathlib import Path
from typing import Any

from xlsxwriter import Workbook

from permimp.messages import Language, say
from permimp.options import OPTIONS, Options
from permimp.setup_sheet.data_sheets import HEADING, write_data_sheet, write_text
from permimp.setup_sheet.rows import FIELDS, ROLES, SETUP_SHEET, ColumnRow, Setup
from permimp.setup_sheet.words import RowWords, as_text, in_words, row_words
from permimp.text_width import display_width

_TARGET_ROW = 3
TARGET_CELL = f"B{_TARGET_ROW + 1}"

_BLUE = "#1F4E79"
_WIDTHS = (30, 11, 9, 18, 26, 11, 12, 36)
_TO_FILL_IN = ("role", "group", "label", "unit")
_PLAIN = {"align": "left", "valign": "vcenter"}
_QUIET = _PLAIN | {"font_size": 10, "font_color": "#595959"}
# Clear of the drop-down arrow.
_HELP = _QUIET | {"indent": 2}
_BOX = _PLAIN | {"bg_color": "#FFFBEB", "border": 1, "border_color": "#D0D7DE"}
_STYLES: dict[str, dict[str, Any]] = {
    "title": {"font_size": 15, "bold": True, "font_color": _BLUE},
    "heading": HEADING,
    "section": _PLAIN | {"bold": True, "font_color": _BLUE, "bg_color": "#DDE8F3"},
    "section_help": _HELP | {"bg_color": "#DDE8F3"},
    "name": _PLAIN | {"text_wrap": True},
    "label": _PLAIN | {"indent": 1},
    "quiet": _QUIET,
    "help": _HELP,
    "number": _BOX,
    # Excel would make a date of 1/2, and a formula of =x.
    "text": _BOX | {"num_format": "@"},
}
_HELP_WIDTH = 110


def write_form(
    path: Path,
    setup: Setup,
    lang: Language,
    data: Mapping[str, Sequence[Sequence[Any]]] | None = None,
) -> None:
    """A new workbook with the Setup sheet, after a sheet for each table in `data`."""
    with Workbook(path, {"in_memory": True}) as book:
        book.set_properties({"author": "permimp", "created": datetime(2000, 1, 1)})
        for name, rows in (data or {}).items():
            write_data_sheet(book, name, rows)
        _Form(book, setup, lang).write()


class _Form:
    """Writes from the top down; `row` is the next free one, counted from 0."""

    def __init__(self, book: Any, setup: Setup, lang: Language) -> None:
        self.book, self.setup, self.lang = book, setup, lang
        self.sheet = book.add_worksheet(SETUP_SHEET)
        self.styles = {name: book.add_format(style) for name, style in _STYLES.items()}
        self.target = next((row for row in setup.columns if row.role == "target"), None)
        self.row = 2
        self.was_folded = True

    def write(self) -> None:
        sheet = self.sheet
        sheet.activate()
        sheet.set_selection(TARGET_CELL)
        sheet.hide_gridlines(2)
        sheet.set_tab_color(_BLUE)
        sheet.set_landscape()
        sheet.fit_to_pages(1, 0)
        sheet.outline_settings(symbols_below=False)
        for at, width in enumerate((self._first_width(), *_WIDTHS)):
            sheet.set_column(at, at, width)
        sheet.set_row(0, 26)
        self._put(0, 0, say("setup.title", self.lang), "title")
        self._put(1, 0, say("setup.instructions", self.lang), "quiet")
        rows = row_words(self.lang)
        for section, names in groupby(rows, lambda name: rows[name].section):
            self._section(section, {name: rows[name] for name in names})
        self._columns()

    def _first_width(self) -> int:
        """Narrow enough for the cells beside it to be in view. A longer name wraps."""
        labels = [display_width(row.label) + 4 for row in row_words(self.lang).values()]
        names = [min(display_width(row.name) + 3, 50) for row in self.setup.columns]
        return max(labels + names)

    def _section(self, section: str, rows: Mapping[str, RowWords]) -> None:
        title = say(f"options.section.{section}", self.lang)
        can_fold = "target" not in rows
        is_folded = can_fold and not any(map(self._is_chosen, rows))
        if can_fold:
            # Excel takes this mark for the section below it, and LibreOffice for the one above.
            self.sheet.set_row(self.row, None, None, {"collapsed": is_folded and self.was_folded})
            self.was_folded = is_folded
            inside = say("common.separator", self.lang).join(row.label for row in rows.values())
            self._bar([title, "", _shortened(inside)], "section", "section_help")
        else:
            self._bar([title], "heading", "heading")
        for name, words in rows.items():
            for text in self._texts(name):
                if can_fold:
                    self.sheet.set_row(self.row, None, None, {"level": 1, "hidden": is_folded})
                self._option(name, text, words)

    def _texts(self, name: str) -> list[str]:
        """One for each row that the option has filled in, or else its default."""
        if name == "target":
            return [self.target.name if self.target else ""]
        rows = [row for row in self.setup.options if row.name == name]
        texts = [in_words(name, row.value, self.lang) for row in rows if row.value is not None]
        return texts or ["" if rows else self._default(name)]

    def _default(self, name: str) -> str:
        default = self.lang if name == "lang" else Options.model_fields[name].default
        return in_words(name, as_text(default), self.lang)

    def _is_chosen(self, name: str) -> bool:
        # The table's sheet is always filled in.
        return name != "sheet" and self._texts(name) not in ([""], [self._default(name)])

    def _option(self, name: str, text: str, words: RowWords) -> None:
        self._put(self.row, 0, words.label, "label")
        if _takes_a_number(name) and re.fullmatch(r"\d+(\.\d+)?", text):
            self.sheet.write_number(self.row, 1, float(text), self.styles["number"])
        else:
            self._put(self.row, 1, text, "number" if _takes_a_number(name) else "text")
        self._put(self.row, 2, words.help, "help")
        if words.choices:
            choices = list(words.choices.values())
            self._offer(self.row, self.row, choices, is_closed=not OPTIONS[name].repeatable)
        self.row += 1

    def _columns(self) -> None:
        self.sheet.set_row(self.row, None, None, {"collapsed": self.was_folded})
        self.row += 1
        self._bar(
            [say(f"setup.field.{field}", self.lang) for field in FIELDS], "heading", "heading"
        )
        roles = {role: say(f"setup.role.{role}", self.lang) for role in ROLES}
        first = self.row
        for column in self.setup.columns:
            self._column(column, roles)
        last = self.row - 1
        # The target is chosen at the top.
        others = [word for role, word in roles.items() if role != "target"]
        self._offer(first, last, others, prompt=say("setup.role_help", self.lang))
        self._offer(_TARGET_ROW, _TARGET_ROW, f"=$A${first + 1}:$A${last + 1}")
        is_target = (
            f'OR(EXACT($A{first + 1},$B${_TARGET_ROW + 1}),$B{first + 1}="{roles["target"]}")'
        )
        target = {"bold": True, "font_color": "#000000", "bg_color": "#C6EFCE"}
        # The target's row shows that role, and has its own again when another is chosen.
        self._highlight(
            (first, 1, last, 1), is_target, target | {"num_format": f';;;"{roles["target"]}"'}
        )
        self._highlight((first, 0, last, 0), is_target, target)
        is_ignored = f'$B{first + 1}="{roles["ignore"]}"'
        self._highlight((first, 0, last, 1), is_ignored, {"font_color": "#8C8C8C"})

    def _column(self, column: ColumnRow, roles: Mapping[str, str]) -> None:
        role = (column.proposed or "ignore") if column is self.target else column.role
        texts = vars(column) | {
            "role": roles.get(role, role),
            "proposed": roles.get(column.proposed, ""),
        }
        for at, field in enumerate(FIELDS):
            if field == "blanks" and column.blanks.isdecimal():
                self.sheet.write_number(self.row, at, int(column.blanks), self.styles["quiet"])
            else:
                style = "text" if field in _TO_FILL_IN else "quiet" if at else "name"
                self._put(self.row, at, texts[field], style)
        self.row += 1

    def _bar(self, texts: Sequence[str], first_style: str, style: str) -> None:
        for at in range(len(FIELDS)):
            self._put(
                self.row, at, texts[at] if at < len(texts) else "", style if at else first_style
            )
        self.row += 1

    def _put(self, row: int, column: int, text: str, style: str) -> None:
        write_text(self.sheet, row, column, text, self.styles[style])

    def _offer(
        self,
        first: int,
        last: int,
        choices: list[str] | str,
        is_closed: bool = False,
        prompt: str = "",
    ) -> None:
        """A drop-down list of the choices, or of those in a range. A closed one takes no other."""
        rule = {"validate": "list", "source": choices, "show_error": is_closed}
        self.sheet.data_validation(first, 1, last, 1, rule | {"input_message": prompt})

    def _highlight(self, box: Sequence[int], condition: str, style: Mapping[str, Any]) -> None:
        rule = {"type": "formula", "criteria": f"={condition}", "stop_if_true": True}
        self.sheet.conditional_format(*box, rule | {"format": self.book.add_format(style)})


def _shortened(text: str) -> str:
    """To what fits beside a section's title."""
    fitting = (end for end in range(len(text), 0, -1) if display_width(text[:end]) <= _HELP_WIDTH)
    end = next(fitting)
    return text if end == len(text) else re.sub("[^,、]*$", "", text[:end]) + " …"


def _takes_a_number(name: str) -> bool:
    annotation = Options.model_fields[name].annotation
    return annotation in (int, float, int | None, float | None)
