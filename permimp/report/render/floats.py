"""Lets text run ahead of a table or figure that would leave a page half empty.

Word moves such a block to the next page and floats nothing. The heights here are estimates for the
built-in styles; where one is wrong, an exhibit merely stands a little after its first mention.
"""

import math
from collections.abc import Sequence

from permimp.report.document.blocks import (
    Block,
    Document,
    Equation,
    Figure,
    Heading,
    Paragraph,
    TableBlock,
    Text,
    plain,
)
from permimp.report.render.widths import column_widths, ems

# In points: the text area of an A4 page, and a line of the body.
_WIDTH, _PAGE = 451, 698
_LINE = {"en": 20.7, "zh": 22}
_ROW = {"en": 12.1, "zh": 15.1}
# From these shares of a page on, a gap is filled: with text, with the next section, and with more.
_GAP, _WIDE_GAP, _GLARING_GAP = 0.15, 0.25, 0.34
# A table with more rows, or with a cell of more characters, may break across pages.
_MOST_ROWS, _LONGEST_CELL = 14, 150
_LARGEST_PICTURE = (6.0, 7.8)


def floated(document: Document) -> list[Block]:
    """The blocks in an order that fills the pages. Exhibits stay in their numbers’ order."""
    waiting, placed = list(document.blocks), []
    used = 30.0 * _lines(document.title, 15) + 6
    # Whether a heading has already passed the next exhibit, which should stay near its text.
    is_overdue = False
    while waiting:
        start = 0
        is_overdue = is_overdue and isinstance(waiting[0], TableBlock | Figure)
        if is_whole(waiting[0]) and _height(waiting[0], document) > _PAGE - used:
            start = _filler(waiting, _PAGE - used, document, is_overdue)
        block = waiting.pop(start)
        placed.append(block)
        while isinstance(block, Heading) and start:
            # It is never parted from its paragraph.
            is_overdue = True
            used = _after(used, block, document)
            block = waiting.pop(start)
            placed.append(block)
        used = _after(used, block, document)
    return placed


def _filler(blocks: Sequence[Block], room: float, document: Document, is_overdue: bool) -> int:
    """The position of a block to set before `blocks[0]`, which has no room; 0 if there is none."""
    if room < _GAP * _PAGE:
        return 0
    passed = set()
    for at, block in enumerate(blocks):
        if isinstance(block, TableBlock | Figure):
            fits = not is_whole(block) or _height(block, document) <= room
            if block.kind not in passed and fits:
                return at
            passed.add(block.kind)
        elif isinstance(block, Heading):
            following = next(it for it in (*blocks[at:], None) if not isinstance(it, Heading))
            may_start = room > (_GLARING_GAP if is_overdue else _WIDE_GAP) * _PAGE
            may_start = may_start and not block.is_back_matter
            return at if may_start and isinstance(following, Paragraph) else 0
        else:
            is_command = any(getattr(it, "style", "") == "command" for it in blocks[at : at + 2])
            return 0 if is_command else at
    return 0


def is_whole(block: Block) -> bool:
    """Whether it is kept on one page."""
    if isinstance(block, TableBlock):
        cells = (cell for row in block.rows for cell in row)
        return len(block.rows) <= _MOST_ROWS and all(len(it) <= _LONGEST_CELL for it in cells)
    return isinstance(block, Figure)


def _after(used: float, block: Block, document: Document) -> float:
    """How much of the current page is taken once the block is set."""
    height = _height(block, document)
    if isinstance(block, Heading):
        return height if used + height + 2 * _LINE[document.lang] > _PAGE else used + height
    if used + height <= _PAGE:
        return used + height
    return height if is_whole(block) or isinstance(block, Equation) else (used + height) % _PAGE


def _height(block: Block, document: Document) -> float:
    is_chinese = document.lang == "zh"
    if isinstance(block, Heading):
        return (22 if block.level == 1 else 16) + (19 if is_chinese else 14)
    if isinstance(block, Equation):
        latex = block.formula.latex
        return 23 + 9 * latex.count("\\frac") + 11 * latex.count("\\sum") ** 2
    if isinstance(block, Paragraph):
        if block.style == "source" and is_chinese:
            return 15.5 * _lines(block.text, 10.5, 3)
        return _LINE[document.lang] * _lines(block.text, 12, 3 * (block.style != "flush"))
    caption = 25 if is_chinese else 14 + 18.4 * (1 + _lines(block.caption, 12))
    note = 6 + (13 if is_chinese else 11.5) * max(_lines(block.note, 9 if is_chinese else 10), 1)
    if isinstance(block, Figure):
        return caption + note + 8 + 72 * picture_size(block)[1]
    room = [width / 210 - 0.5 for width in column_widths(block, 20 * _WIDTH, 210)]
    rows = ([plain(it.header) for it in block.columns], *block.rows)
    lines = sum(
        max(math.ceil(ems(it) / most) or 1 for it, most in zip(row, room, strict=True))
        for row in rows
    )
    return caption + note + 4 * len(rows) + _ROW[document.lang] * lines


def _lines(text: Text, size: float, indent: float = 0) -> int:
    # Running text is narrower than the names and numbers that `ems` is meant for.
    words = "".join(plain((it,)) if not hasattr(it, "latex") else "xxx" for it in text)
    width = ems(words) - 0.102 * len(words.encode("ascii", "ignore"))
    return math.ceil((width + indent) * size / _WIDTH) if words else 0


def picture_size(figure: Figure) -> tuple[float, float]:
    """In inches, shrunk if need be to fit a page with its caption."""
    shrink = min(1, _LARGEST_PICTURE[0] / figure.width, _LARGEST_PICTURE[1] / figure.height)
    return figure.width * shrink, figure.height * shrink
