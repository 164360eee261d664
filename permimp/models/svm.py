"""Support vector machines."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from permimp.models.family import (
    ANY_SPREAD,
    DOUBLE_PRECISION,
    FitSize,
    Floats,
    ModelFamily,
)
from permimp.models.search import InnerFold, SearchPlan, Setting, by_class, response
from permimp.models.solvers import fit_in_background
from permimp.task import Task

# The kernel matrix of more rows takes more than 70 MB.
_MOST_KERNEL_ROWS = 3_000


def _build(task: Task, seed: int) -> Any:
    from sklearn.svm import SVC, SVR

    return SVC(random_state=seed) if task == "classification" else SVR()


def _seconds(size: FitSize) -> float:
    fits = 4 if size.is_calibrated else 1
    # Beyond some 20,000 rows the kernel's cache no longer holds what the solver asks for.
    pairs = size.train**2 * (2 if size.train > 20_000 else 1)
    return fits * pairs * (2e-8 + 1e-9 * size.width) + 2e-10 * size.test * size.train * size.width


def _units(task: Task, X: Floats, y: NDArray[Any]) -> Mapping[str, float]:
    """The values that an untuned run takes."""
    gamma = {"gamma": 1 / (X.shape[1] * float(X.var()) or 1)}
    return gamma if task == "classification" else gamma | {"C": float(np.std(y))}


def _one_kernel(machine: Any, settings: Sequence[Setting], fold: InnerFold) -> list[Floats] | None:
    """The kernel's values do not depend on C or epsilon."""
    from sklearn.metrics.pairwise import rbf_kernel

    is_plain = machine.kernel == "rbf" and not isinstance(machine.gamma, str)
    if not is_plain or fold.needs_probabilities or len(fold.y) > _MOST_KERNEL_ROWS:
        return None
    train, test = (rbf_kernel(rows, fold.X, machine.gamma) for rows in (fold.X, fold.X_test))
    machine.kernel, responses = "precomputed", []
    if not fold.classes:
        # The last digits take a third of the time, and move R² by about 0.001.
        machine.tol = max(machine.tol, 0.01 * fold.y.std())
    for done, setting in enumerate(settings):
        fold.tick(done / len(settings))
        # `set_params` would take a good part of the time of so small a fit.
        vars(machine).update(setting)
        machine.fit(train, fold.y)
        if fold.classes > 2:
            responses.append(response(machine, replace(fold, X_test=test)))
            continue
        sums = test[:, machine.support_] @ machine.dual_coef_[0] + machine.intercept_
        responses.append(by_class(sums) if fold.classes else sums)
    return responses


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
    params_for_rows=lambda rows: {},
    standardises_target=False,
    workable_spread=ANY_SPREAD,
    gives_probabilities=False,
    largest_value=DOUBLE_PRECISION,
    fewest_rows=lambda machine: 2,
    needs_every_class=False,
    library=None,
    search=SearchPlan(
        grid=lambda task: {
            "C": (0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0),
            "gamma": (0.03, 0.1, 0.3, 1.0, 3.0),
        },
        units=_units,
        shared=("C", "epsilon"),
        sweep=_one_kernel,
        is_one_fit=lambda task: False,
    ),
)
