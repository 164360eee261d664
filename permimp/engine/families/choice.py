"""Which path serves which model."""

from collections.abc import Callable
from typing import Any

from sklearn.base import is_classifier

from permimp.engine.families import linear, neighbours, svm, trees
from permimp.engine.strategy import Path
from permimp.engine.workload import Problem, Response, kind_of

Family = Callable[[Problem], Path | None]


def family_of(model: Any) -> Family | None:
    """The maker of this fitted model's path, if it is certain how the model predicts."""
    if kind_of(model):
        for family in (trees, linear, svm, neighbours):
            if family.serves(model):
                maker: Family = family.path_for
                return maker
    return None


def choose_path(problem: Problem) -> Path | None:
    family = family_of(problem.model)
    usual_task = is_classifier(problem.model) != (problem.response is Response.VALUE)
    answers = problem.response is not Response.PROBABILITY or hasattr(
        problem.model, "predict_proba"
    )
    return family(problem) if family and usual_task and answers else None
