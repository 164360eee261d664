"""The results in one paragraph, for a cell or a notebook."""

from permimp.report.content.prose import Prose
from permimp.report.document.blocks import plain
from permimp.report.document.conventions import CONVENTIONS
from permimp.report.document.inlines import InlineReader
from permimp.results import Results


def summary_paragraph(results: Results) -> str:
    """The report's own sentences on performance and ranking, with their caveats, as plain text."""
    reader = InlineReader(CONVENTIONS[results.options.lang], labels={}, citations={})
    return plain(reader.read(Prose(results).render("summary"))).replace("\u00a0", " ")
