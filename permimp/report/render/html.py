"""A Document as one HTML file that needs nothing else."""

from base64 import b64encode
from pathlib import Path

from markupsafe import Markup, escape

from permimp.report.document.blocks import Document, Inline, Label, Span, plain
from permimp.report.templating import Templates


def render_html(document: Document, templates: Path | None) -> bytes:
    filters = {
        "inline": lambda text: Markup().join(map(_inline, text)),
        "plain": plain,
        "mathml": lambda formula: Markup(formula.mathml),
        "base64": lambda data: Markup(b64encode(data).decode("ascii")),
    }
    page = Templates(templates, filters).render("layout/page.html.j2", document=document)
    return f"{page}\n".encode()


def _inline(item: Inline) -> Markup:
    if isinstance(item, Label):
        return Markup('<a href="#{}">{}</a>').format(item.anchor, str(item))
    if not isinstance(item, Span):
        return Markup(f"<math>{item.mathml}</math>")
    markup = escape(item.text)
    for mark in sorted(item.marks):
        markup = Markup("<{0}>{1}</{0}>").format(mark, markup)
    return markup
