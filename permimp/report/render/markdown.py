"""A Document as Markdown: pipe tables, $$ equations, figures by relative path."""

import re
from pathlib import Path

from permimp.report.document.blocks import Document, Inline, Label, Span, Text, plain
from permimp.report.templating import Templates

_SPECIAL = re.compile(
    r"""[\\`*|$~^#@{}]
    | <(?!\s) | &(?=\#?\w+;)
    | (?<![^\W_])_ | _(?![^\W_])  # inside a word it means nothing
    | :(?=//|[a-z]\w*:) | (?<=www)\.   # bare links and emoji codes
    """,
    re.VERBOSE,
)
# Not escaped with a backslash, because many editors take \[ and \( for equations.
_MAKES_A_LINK = re.compile(r"(?<=\])[(\[:]|(?<=\[)\[")
_STARTS_A_BLOCK = re.compile(r"^(\d+(?=[.)]\s)|(?=[-+>=]))")


def render_markdown(document: Document, templates: Path | None) -> bytes:
    filters = {"inline": _text, "italic": _italic, "plain": plain, "text": _escape}
    page = Templates(templates, filters, autoescape=False).render(
        "layout/page.md.j2", document=document
    )
    return f"{page.strip()}\n".encode()


def _escape(text: str) -> str:
    escaped = _SPECIAL.sub(r"\\\g<0>", text)
    return _MAKES_A_LINK.sub(lambda found: f"&#{ord(found[0])};", escaped)


def _text(text: Text) -> str:
    return _STARTS_A_BLOCK.sub(r"\1\\", "".join(map(_inline, text)))


def _italic(text: Text) -> str:
    return _inline(Span(plain(text), frozenset({"i"})))


def _inline(item: Inline) -> str:
    if isinstance(item, Label):
        return str(item)
    if not isinstance(item, Span):
        return f"${item.latex}$"
    # Code spans know no escapes, so they take only text that needs none.
    code = "code" in item.marks and not re.search(r"[`|]", item.text)
    markdown = f"`{item.text}`" if code else _escape(item.text)
    for mark in sorted(item.marks - {"code"}):
        stars = {"i": "*", "b": "**"}.get(mark)
        markdown = f"{stars}{markdown}{stars}" if stars else f"<{mark}>{markdown}</{mark}>"
    return markdown
