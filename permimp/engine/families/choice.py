"""Which strategy serves which model."""

from collections.abc import Callable
from typing import Any

from sklearn.base import is_classifier

from permimp.engine.families import linear, neighbours, svm, trees
from permimp.engine.strategy import Strategy
from permimp.engine.workload import Response, Workload, kind_of

Family = Callable[[Workload], Strategy | None]


def family_of(model: Any) -> Family | None:
    """The maker of this fitted model's strategy, if it is certain how the model predicts."""
    if kind_of(model):
        for family in (trees, linear, svm, neighbours):
            if family.serves(model):
                maker: Family = family.strategy_for
                return maker
    return None


def choose_strategy(workload: Workload) -> Strategy | None:
    family = family_of(workload.model)
    usual_task = is_classifier(workload.model) != (workload.response is Response.VALUE)
    answers = workload.response is not Response.PROBABILITY or hasattr(
        workload.model, "predict_proba"
    )
    return family(workload) if family and usual_task and answers else None
