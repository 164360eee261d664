"""Partial dependence: which way the prediction moves with each of the leading features.

`grid` chooses a feature's values, `curves` predicts at them, `directions` finds what the folds
agree on, and `chart` and `statements` show it.
"""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from permimp.data.dataset.records import Dataset, Variable
from permimp.fitting.preparation import Floats
from permimp.inference.intervals import bands
from permimp.methods.effects.chart import charts
from permimp.methods.effects.curves import measure
from permimp.methods.effects.directions import legs_of_curve, legs_of_levels
from permimp.methods.effects.grid import POINTS, grid_of
from permimp.methods.effects.records import Direction, Effect, quantity_of
from permimp.methods.effects.statements import statements
from permimp.methods.method import Method, Study
from permimp.options import Options
from permimp.results import Label, Results


def _run(study: Study) -> Results:
    results, run = study.results, study.results.run
    if not (grids := _leading_grids(study)):
        return results
    on_one = partial(measure, grids=grids, quantity=quantity_of(results), fits=1 + len(study.folds))
    hold_out, folds = study.measure(on_one)

    effects: list[Effect] = []
    directions: list[Direction] = []
    for position, grid in grids.items():
        feature = study.dataset.features[position]
        values = [feature.levels[int(it)] if feature.levels else it for it in grid.tolist()]
        for output, label in enumerate(_classes(study)):
            by_fold = np.array([fold[position][:, output] for fold in folds])
            by_fold = by_fold.reshape(run.cv_repeats, run.cv_folds, len(grid))
            band: Sequence[Sequence[float | None]] = [[None] * len(grid)] * 3
            if folds and not np.isnan(by_fold).any():
                band = _band(results, by_fold)
                directions += _directions(results, feature, label, values, by_fold)
            columns = (values, hold_out[position][:, output].tolist(), *band)
            effects += [Effect(feature.name, label, *row) for row in zip(*columns, strict=True)]
    return results.with_sheet("Effects", effects).with_sheet("Directions", directions)


def _leading_grids(study: Study) -> dict[int, Floats]:
    """By the features' positions, best first. A feature with one value has no curve."""
    results = study.results
    ranking = [it.name for it in results.stability] or [it.feature for it in results.importance]
    grids: dict[int, Floats] = {}
    for name in ranking:
        if len(grids) == results.options.effects:
            break
        position = results.run.features.index(name)
        feature = study.dataset.features[position]
        grid = grid_of(feature.values[study.hold_out.split.train], feature.levels is not None)
        if len(grid) > 1:
            grids[position] = grid
    return grids


def _classes(study: Study) -> Sequence[Label | None]:
    """The class of each curve. Of two classes only the event has one."""
    labels = study.dataset.target.levels
    if labels is None:
        return [None]
    return labels if len(labels) > 2 else [labels[study.hold_out.recipe.event]]


def _band(results: Results, by_fold: Floats) -> Sequence[Sequence[float | None]]:
    """The means, lows and highs of curves shaped (repetitions, folds, points)."""
    band = np.array(bands(by_fold, in_time_order=results.run.folds_by == "time"))
    return list((band.clip(0, 1) if quantity_of(results) == "probability" else band).tolist())


def _directions(
    results: Results,
    feature: Variable,
    label: Label | None,
    values: Sequence[Label],
    by_fold: Floats,
) -> Iterator[Direction]:
    in_time_order = results.run.folds_by == "time"
    if feature.levels:
        legs = legs_of_levels(by_fold, in_time_order=in_time_order)
    else:
        legs = legs_of_curve(by_fold, np.array(values), in_time_order=in_time_order)
    for leg in legs:
        steep = [values[point] for point in leg.steep] if leg.steep else [None, None]
        ends = values[leg.start], values[leg.end]
        yield Direction(feature.name, label, *ends, leg.change, *steep)


def _seconds(dataset: Dataset, options: Options, one_split: float) -> float:
    """A point of a curve costs what a shuffle does, and shuffles are a fifth of a split's time."""
    features = len(dataset.features)
    return 0.2 * one_split * min(options.effects, features) * POINTS / (features * options.repeats)


EFFECTS = Method(
    name="effects",
    position=20,
    run=_run,
    seconds=_seconds,
    sheets={"Effects": Effect, "Directions": Direction},
    charts=charts,
    statements=statements,
)
