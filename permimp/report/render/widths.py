"""Column widths for Word, which breaks a number across lines where a browser would not."""

import re

from permimp.report.document.blocks import TableBlock, plain

# In ems.
_PADDING = 1.2
_LONGEST_WORD = 12
_WIDE = re.compile("[\u2e80-\U0003ffff]")
_CAPITAL = re.compile("[A-Zmw%]")
_BREAK = re.compile(f" |(?<=-)|(?={_WIDE.pattern})")


def column_widths(table: TableBlock, total: int, em: int) -> list[int]:
    """Shares of `total`, for text of size `em`. Names and headers wrap before numbers do."""
    least, most = [], []
    for position, column in enumerate(table.columns):
        header = plain(column.header)
        cells = sorted({row[position] for row in table.rows}, key=len)[-20:]
        words = [word for text in (header, *cells) for word in _BREAK.split(text)]
        unbroken = [min(ems(word), _LONGEST_WORD) for word in words]
        least.append(max([2, *unbroken, *map(ems, cells if column.numeric else [])]) + _PADDING)
        most.append(max(least[-1], max(map(ems, (header, *cells))) + _PADDING))
    widths, spare = list(least), max(total / em - sum(least), 0)
    # Columns that want little get it all; the others share what is left.
    waiting = sorted(range(len(widths)), key=lambda position: most[position] - least[position])
    for served, position in enumerate(waiting):
        extra = min(most[position] - least[position], spare / (len(waiting) - served))
        widths[position] += extra
        spare -= extra
    widths = [width + spare / len(widths) for width in widths]
    return [int(total * width / sum(widths)) for width in widths]


def ems(text: str) -> float:
    """Roughly the width in Times New Roman and 宋体."""
    return 0.5 * len(text) + 0.5 * len(_WIDE.findall(text)) + 0.25 * len(_CAPITAL.findall(text))
