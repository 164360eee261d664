"""What a reader sees in each format, found with parsers that the report does not use to write."""

from dataclasses import dataclass

import docx
from docx.table import Table
from lxml import html
from markdown_it import MarkdownIt


@dataclass(frozen=True)
class Seen:
    paragraphs: list[str]
    # Each is rows of cells, the header first.
    tables: list[list[list[str]]]

    @property
    def prose(self):
        return "\n".join(self.paragraphs)

    def table(self, *header):
        return next(rows[1:] for rows in self.tables if rows[0][: len(header)] == list(header))


def tree_of(path):
    text = path.read_text(encoding="utf-8")
    if path.suffix == ".md":
        text = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(text)
    return html.fromstring(text)


def read(path):
    return _read_word(path) if path.suffix == ".docx" else _read_page(tree_of(path))


def _spaces(text):
    return text.replace("\u00a0", " ").replace("\u200b", "")


def _read_page(tree):
    return Seen(
        [_spaces(paragraph.text_content()) for paragraph in tree.iter("p")],
        [
            [[_spaces(cell.text_content()) for cell in row] for row in table.iter("tr")]
            for table in tree.iter("table")
        ],
    )


def _read_word(path):
    blocks = list(docx.Document(path).iter_inner_content())
    tables = [it for it in blocks if isinstance(it, Table) and it.style.name == "Three-Line Table"]
    return Seen(
        [_spaces(block.text) for block in blocks if not isinstance(block, Table)],
        [[[_spaces(cell.text) for cell in row.cells] for row in table.rows] for table in tables],
    )
