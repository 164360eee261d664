"""How well the model predicts: metrics with intervals, probabilities, and the figures of both.

`measuring` makes the sheets from the fitted models; `figures` and `statements` need only those.
"""

from permimp.methods.method import Method, Study
from permimp.methods.performance.figures import charts
from permimp.methods.performance.records import (
    Confusion,
    ExactPoint,
    GroupedPoint,
    Performance,
    RelativeImportance,
)
from permimp.methods.performance.statements import statements
from permimp.results import Results

# Predicting each row once is little beside fitting and shuffling.
_SHARE_OF_A_SPLIT = 0.05


def _run(study: Study) -> Results:
    from permimp.methods.performance.measuring import measure

    return measure(study)


PERFORMANCE = Method(
    name="performance",
    position=10,
    run=_run,
    seconds=lambda dataset, options, one_split: _SHARE_OF_A_SPLIT * one_split,
    sheets={
        "Performance": Performance,
        "Confusion": Confusion,
        "Curves": ExactPoint,
        "GroupedCurves": GroupedPoint,
        "RelativeImportance": RelativeImportance,
    },
    charts=charts,
    statements=statements,
)
