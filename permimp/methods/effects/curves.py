"""One fitted model's partial dependence: its mean prediction with a feature set to each value."""

from collections.abc import Mapping

import numpy as np

from permimp.fitting.fit import Fit
from permimp.fitting.preparation import Floats
from permimp.methods.effects.records import Quantity
from permimp.models.family import Tick


def measure(
    fit: Fit,
    jobs: int,
    tick: Tick,
    *,
    grids: Mapping[int, Floats],
    quantity: Quantity,
    fits: int,
) -> dict[int, Floats]:
    """For each feature's position, shape (points, classes), in the target's unit.

    A regression has one column, and so have two classes: that of the event.
    """
    from permimp.engine.replacement import Replacement, predict_replaced
    from permimp.engine.workload import Response

    # Columns are encoded one by one, so a few made-up rows can carry all the grids.
    raw = np.zeros((max(map(len, grids.values())), len(fit.encoder.levels)))
    for position, grid in grids.items():
        raw[: len(grid), position] = grid
    encoded, blocks = fit.encoder.encode(raw), fit.encoder.blocks
    curves = predict_replaced(
        fit.model,
        fit.test,
        [Replacement(blocks[j], encoded[: len(it), None, blocks[j]]) for j, it in grids.items()],
        response=Response[quantity.upper()],
        summarise=_mean_of_rows,
        event=fit.recipe.event,
        jobs=jobs,
        expected_calls=fits,
        on_progress=tick,
    )
    if quantity == "value":
        return {j: curve / fit.target_scale for j, curve in zip(grids, curves, strict=True)}
    return {j: _for_all_classes(fit, it, quantity) for j, it in zip(grids, curves, strict=True)}


def _for_all_classes(fit: Fit, curve: Floats, quantity: Quantity) -> Floats:
    """A class that a fold's training rows lack has the probability 0, and no decision value."""
    known, count = fit.model.classes_, fit.observations.y.max() + 1
    if len(known) == count:
        return curve
    whole = np.full((len(curve), count), 0.0 if quantity == "probability" else np.nan)
    if quantity == "probability":
        # Of several classes the event is 1, which is here the second of those that are known.
        whole[:, known] = np.hstack([1 - curve, curve]) if len(known) == 2 else curve
    return whole


def _mean_of_rows(responses: Floats) -> Floats:
    # scikit-learn's memory order, which decides how single-precision predictions add up.
    return np.asarray(np.ascontiguousarray(responses).mean(axis=1), np.float64)
