"""What the numbers allow a report to conclude. Decided here once; templates only word it.

`find` weighs the importances, and each other module states what follows for one part of the text.
Nothing here imports scikit-learn, since a report of saved results needs none.
"""

from permimp.analysis.conclusions import (
    closing,
    comparison,
    groups,
    limitations,
    performance,
    ranking,
    single_split,
)
from permimp.analysis.conclusions.findings import find
from permimp.methods import METHODS, Method
from permimp.results import Results
from permimp.statements import Findings, Statement

__all__ = ["find", "methods_of", "state"]

_PARTS = (performance, ranking, single_split, groups, comparison, limitations, closing)


def methods_of(results: Results) -> list[Method]:
    """The further methods that ran: those that left records."""
    return [
        method
        for method in METHODS.values()
        if any(results.further.get(sheet) for sheet in method.sheets)
    ]


def state(results: Results, found: Findings) -> tuple[Statement, ...]:
    """Everything that may be said. Within a topic, it is said in this order."""
    sources = [it.statements for it in _PARTS] + [it.statements for it in methods_of(results)]
    return tuple(statement for source in sources for statement in source(results, found))
