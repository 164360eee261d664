"""What a feature adds to the others, on request: conditional and drop-column importance.

`conditioning` predicts each feature from the others, with the `learners`, and keeps its
`residuals`, which `conditional` shuffles. `drop_column` refits. `measuring` makes the sheets of
both; `beside`, `chart` and `statements` set them beside the plain importance, and need only those.
"""

from permimp.methods.added.beside import SHEETS
from permimp.methods.added.chart import charts
from permimp.methods.added.forecast import seconds
from permimp.methods.added.statements import statements
from permimp.methods.method import Method, Study
from permimp.results import Results, Stability


def _run(study: Study) -> Results:
    if not study.results.options.also:
        return study.results
    from permimp.methods.added.measuring import measure

    return measure(study)


ADDED = Method(
    name="added",
    position=40,
    run=_run,
    seconds=seconds,
    sheets=dict.fromkeys(SHEETS.values(), Stability),
    charts=charts,
    statements=statements,
)
