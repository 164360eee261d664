"""Cell addresses, size limits, and a cell's text."""

import re
import unicodedata
from collections.abc import Sequence
from datetime import date, datetime, time
from typing import Any

from permimp.data.records import Box
from permimp.messages import Message, refuse
from permimp.messages.answers import Answer

MOST_ROWS = 1_048_575
MOST_COLUMNS = 16_384
MOST_CELLS = 50_000_000
CELLS_NAMED = 3
# Up to this many cells, a table is read although a stray cell makes it mostly empty.
LARGE_AREA = 4_000_000

# Invisible characters that come along when text is pasted from the web.
INVISIBLE = "\u200b\u200c\u200d\u200e\u200f\u202a\u202c\u2060\ufeff\0"
# Typographic and full-width forms of plain characters.
PLAIN_FORMS = str.maketrans(
    "【】〔〕‘’“”‐‑‒–—−﹣" + "".join(map(chr, range(0xFF01, 0xFF5F))),
    "[][]''\"\"-------" + "".join(map(chr, range(0x21, 0x7F))),
    INVISIBLE,
)
_PADDING = INVISIBLE + "".join(filter(str.isspace, map(chr, range(0x3001))))
_RANGE = re.compile(r"([A-Z]{1,3})?(\d{1,7})?(?::([A-Z]{1,3})?(\d{1,7})?)?")


def letter(column: int) -> str:
    """The letters of a column counted from 1."""
    ahead, last = divmod(column - 1, 26)
    return (letter(ahead) if ahead else "") + chr(ord("A") + last)


def column_number(letters: str) -> int:
    return sum((ord(char) - ord("A") + 1) * 26**power for power, char in enumerate(letters[::-1]))


def box_text(box: Box) -> str:
    return f"{letter(box[1])}{box[0]}:{letter(box[3])}{box[2]}"


def parse_box(text: str) -> Box:
    """The corners of "A1:F200", "$A:$F" or "3:200"; an open side runs to the sheet's edge."""
    found = _RANGE.fullmatch(re.sub(r"[\s$]", "", unicodedata.normalize("NFKC", text)).upper())
    left, top, right, bottom = found.groups() if found else (None,) * 4
    rows = sorted([int(top or 1), int(bottom or MOST_ROWS + 1)])
    columns = sorted([column_number(left or "A"), column_number(right or letter(MOST_COLUMNS))])
    if not (right or bottom) or rows[0] < 1:
        raise refuse("data.bad_range", range=text)
    return rows[0], columns[0], rows[1], columns[1]


def fits_limits(rows: int, columns: int) -> bool:
    """Whether that many rows, the header among them, and columns may be read."""
    return rows - 1 <= MOST_ROWS and columns <= MOST_COLUMNS and (rows - 1) * columns <= MOST_CELLS


def check_size(rows: int, columns: int) -> None:
    if not fits_limits(rows, columns):
        limits = {"most_rows": MOST_ROWS, "most_columns": MOST_COLUMNS, "most_cells": MOST_CELLS}
        raise refuse("data.too_large", rows=rows - 1, columns=columns, **limits)


def fault(
    code: str, sheet: str, addresses: Sequence[str], /, *answers: Answer, **facts: Any
) -> Message:
    """A problem with some cells; its words name the first of them as {cells}."""
    shown = list(addresses[:CELLS_NAMED])
    cells = Message("data.at.cells", {"cells": shown})
    if len(addresses) > CELLS_NAMED:
        cells = Message("data.at.first_cells", {"cells": shown})
    if sheet:
        cells = Message("data.at.sheet", {"sheet": sheet, "cells": cells})
    return Message(code, {**facts, "cells": cells}, cell=(sheet, addresses[0]), answers=answers)


def addresses(column: str, rows: Any) -> list[str]:
    """Enough addresses in a column for `fault` to name the first and to know of more."""
    return [f"{column}{row}" for row in rows[: CELLS_NAMED + 1]]


def cell_text(cell: Any) -> str:
    """The cell as one would type it, without the spaces around it; "" for a blank."""
    if isinstance(cell, str):
        return cell.strip(_PADDING)
    if cell is None or cell != cell:
        return ""
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, float):
        return repr(float(cell)).removesuffix(".0")
    if isinstance(cell, datetime) and cell.time() == time() and not cell.tzinfo:
        return date.isoformat(cell)
    return str(cell)
