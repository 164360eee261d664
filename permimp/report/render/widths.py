"""Column widths for Word, which breaks a number across lines where a browser would not."""

import re
from functools import cache
from itertools import pairwise

from permimp.report.document.blocks import TableBlock, plain

# In ems.
_PADDING = 1.3
# Sets text off from the right-aligned numbers before it.
_INDENT = 1
_LONGEST_WORD = 12
_WIDE = re.compile("[\u2e80-\U0003ffff]")
# Any other character is half an em wide, as the digits are.
_WIDTHS = (
    (_WIDE, 1.0),
    (re.compile("[A-HK-Zmw%]"), 0.72),
    (re.compile("[−<>=±]"), 0.56),
    (re.compile("[acesz]"), 0.43),
    (re.compile(r"[fijlrtIJ()\[\]:;/-]"), 0.3),
    (re.compile("[ .,\u00a0]"), 0.25),
)
_BREAK = re.compile(f" |(?<=-)|(?={_WIDE.pattern})")


def column_widths(table: TableBlock, total: int, em: int) -> list[int]:
    """Shares of `total`, for text of size `em`. Names and headers wrap before numbers do."""
    least, most, is_indented = [], [], follows_numbers(table)
    for position, column in enumerate(table.columns):
        header = plain(column.header)
        cells = sorted({row[position] for row in table.rows}, key=len)[-20:]
        words = [word for text in (header, *cells) for word in _BREAK.split(text)]
        unbroken = [min(ems(word), _LONGEST_WORD) for word in words]
        padding = _PADDING + _INDENT * is_indented[position]
        least.append(max([2, *unbroken, *map(ems, cells if column.numeric else [])]) + padding)
        most.append(max(least[-1], max(map(ems, (header, *cells))) + padding))
    widths, spare = list(least), max(total / em - sum(least), 0)
    # Columns that want little get it all; the others share what is left.
    waiting = sorted(range(len(widths)), key=lambda position: most[position] - least[position])
    for served, position in enumerate(waiting):
        extra = min(most[position] - least[position], spare / (len(waiting) - served))
        widths[position] += extra
        spare -= extra
    widths = [width + spare / len(widths) for width in widths]
    return [int(total * width / sum(widths)) for width in widths]


def follows_numbers(table: TableBlock) -> list[bool]:
    """For each column, whether it is one of text after one of numbers."""
    numeric = [column.numeric for column in table.columns]
    return [before and not own for before, own in pairwise([False, *numeric])]


def ems(text: str) -> float:
    """Roughly the width in Times New Roman and 宋体.

    >>> ems("0.25"), ems("年龄")
    (1.75, 2.0)
    """
    return sum(map(_width_of, text))


@cache
def _width_of(character: str) -> float:
    return next((width for pattern, width in _WIDTHS if pattern.match(character)), 0.5)
