"""Lets text run ahead of a table or figure that would leave a page half empty.

Word moves such a block to the next page and floats nothing. The heights here are estimates for the
built-in styles; where one is wrong, an exhibit is merely a little later or smaller than need be.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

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
_ROW = {"en": 12.1, "zh": 14}
# A heading or a caption takes this space as its own, and a paragraph does not.
_BELOW_NOTE = 12
# The space above is dropped at the top of a page, and that below before another heading.
_ABOVE_HEADING, _ABOVE_CAPTION, _BELOW_HEADING = {1: 18, 2: 12}, 8, 8
_REPEATED_HEADER = 28
# From these shares of a page on, a gap is filled: from the same section, and from the next one.
_GAP, _GLARING_GAP = 0.15, 0.34
# A figure shrinks this far to stay on its page, and leaves a little room for a wrong estimate.
_SMALLEST_FIGURE, _SLACK = 0.8, 12
# A table with more rows, or with a cell of more characters, may break across pages.
_MOST_ROWS, _LONGEST_CELL = 14, 150
_LARGEST_PICTURE = (6.0, 7.8)


def floated(document: Document) -> list[Block]:
    """The blocks in an order that fills the pages. Exhibits stay in their numbers’ order."""
    waiting = list(document.blocks)
    placed: list[Block] = []
    used = 30.0 * _lines(document.title, 16 if document.lang == "zh" else 13.5)
    # Whether a heading has already passed the next exhibit, which should stay near its text.
    is_overdue = False
    while waiting:
        start = 0
        is_overdue = is_overdue and isinstance(waiting[0], TableBlock | Figure)
        if isinstance(waiting[0], Figure):
            waiting[0] = _fitted(waiting[0], _PAGE - used, document)
        if is_whole(waiting[0]) and _height(waiting[0], document) > _PAGE - used:
            start = _filler(waiting, _PAGE - used, document, is_overdue)
        block = waiting.pop(start)
        if isinstance(block, Paragraph) and placed and isinstance(placed[-1], TableBlock | Figure):
            used += _BELOW_NOTE
        placed.append(block)
        while isinstance(block, Heading) and start:
            # It is never parted from its paragraph.
            is_overdue = True
            used = _after(used, block, waiting[start:], document)
            block = waiting.pop(start)
            placed.append(block)
        used = _after(used, block, waiting[start:], document)
    return placed


def _fitted(figure: Figure, room: float, document: Document) -> Figure:
    """A little smaller, if it then has room."""
    width, height = picture_size(figure)
    excess = _height(figure, document) + _SLACK - room
    share = 1 - excess / (72 * height)
    if not _SMALLEST_FIGURE <= share < 1:
        return figure
    return replace(figure, width=width * share, height=height * share)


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
            # An exhibit never leaves its part, and passes one subheading at most.
            may_start = block.level > 1 and not is_overdue and room > _GLARING_GAP * _PAGE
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


def _after(used: float, block: Block, following: Sequence[Block], document: Document) -> float:
    """How much of the current page is taken once the block is set."""
    height, line = _height(block, document), _LINE[document.lang]
    if isinstance(block, Heading):
        # It stays with any subheading, and with two lines of text.
        kept = list(takewhile(lambda it: isinstance(it, Heading), following))
        height -= _BELOW_HEADING * bool(kept)
        needed = height + sum(_height(it, document) for it in kept) + 2 * line
        return height - _ABOVE_HEADING[block.level] if used + needed > _PAGE else used + height
    if used + height <= _PAGE:
        return used + height
    if isinstance(block, Paragraph):
        # Neither page gets a single line.
        staying = min((_PAGE - used) // line, round(height / line) - 2)
        return height - line * staying * (staying >= 2)
    if isinstance(block, Equation):
        return height
    if is_whole(block):
        return height - _ABOVE_CAPTION
    return (used + height) % _PAGE + _REPEATED_HEADER


def _height(block: Block, document: Document) -> float:
    is_chinese = document.lang == "zh"
    if isinstance(block, Heading):
        return (25 if block.level == 1 else 16) + (19 if is_chinese else 14)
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
        return caption + note - 2 + 72 * picture_size(block)[1]
    room = [width / 210 - 1 for width in column_widths(block, 20 * _WIDTH, 210)]
    rows = ([plain(it.header) for it in block.columns], *block.rows)
    lines = sum(
        max(math.ceil(ems(it) / most) or 1 for it, most in zip(row, room, strict=True))
        for row in rows
    )
    return caption + note + 4 * len(rows) + _ROW[document.lang] * lines


def _lines(text: Text, size: float, indent: float = 0) -> int:
    words = "".join(plain((it,)) if not hasattr(it, "latex") else "xxx" for it in text)
    # Lines of Latin words end short of the margin.
    room = _WIDTH / size - (1.5 if words.count(" ") > len(words) / 8 else 0.5)
    return math.ceil((ems(words) + indent) / room) if words else 0


def picture_size(figure: Figure) -> tuple[float, float]:
    """In inches, shrunk if need be to fit a page with its caption."""
    shrink = min(1, _LARGEST_PICTURE[0] / figure.width, _LARGEST_PICTURE[1] / figure.height)
    return figure.width * shrink, figure.height * shrink
