"""Support vector machines."""

from typing import Any

from permimp.models.family import DOUBLE_PRECISION, FitSize, ModelFamily
from permimp.models.solvers import fit_in_background
from permimp.task import Task


def _build(task: Task, seed: int) -> Any:
    from sklearn.svm import SVC, SVR

    return SVC(random_state=seed) if task == "classification" else SVR()


def _seconds(size: FitSize) -> float:
    fits = 4 if size.is_calibrated else 1
    # Beyond some 20,000 rows the kernel's cache no longer holds what the solver asks for.
    pairs = size.train**2 * (2 if size.train > 20_000 else 1)
    return fits * pairs * (2e-8 + 1e-9 * size.width) + 2e-10 * size.test * size.train * size.width


SVM = ModelFamily(
    name="svm",
    position=30,
    build=_build,
    fit=fit_in_background,
    converged=lambda machine: not machine.fit_status_,
    seconds=_seconds,
    stated_params=lambda task: ("kernel", "C", "gamma", "epsilon"),
    # SVR's own defaults, which suit only a target of unit scale.
    scaled_params={"C": 1.0, "epsilon": 0.1, "tol": 0.001},
    needs_sizeable_target=False,
    gives_probabilities=False,
    largest_value=DOUBLE_PRECISION,
    fewest_rows=lambda machine: 2,
)
