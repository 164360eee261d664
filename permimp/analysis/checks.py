"""The checks that depend on the split or the model. `data` makes those on columns alone."""

import math
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from permimp.analysis import thresholds
from permimp.analysis.plan import Plan
from permimp.analysis.scores import gain
from permimp.data.dataset.records import Dataset, Variable
from permimp.data.dataset.variables import ROWS_PER_LEVEL
from permimp.results import Check, CheckCode, Run, gravest_first


def all_checks(dataset: Dataset, plan: Plan, run: Run, unconverged: int) -> tuple[Check, ...]:
    checks = [
        *dataset.checks,
        *_separation(dataset, plan.problem.y),
        *_sample(dataset, plan),
        *_dependence(dataset, plan),
        *_chance(run),
    ]
    if unconverged:
        checks.append(Check("not_converged", "fit", facts={"fits": unconverged}))
    return gravest_first(checks)


def _named(code: CheckCode, kind: str, features: Iterable[Variable]) -> list[Check]:
    names = tuple(feature.name for feature in features)
    return [Check(code, kind, names)] if names else []


def _separation(dataset: Dataset, y: NDArray[Any]) -> list[Check]:
    if dataset.task != "classification":
        return []
    known = {name for check in dataset.checks if check.code == "leakage" for name in check.columns}
    luck = thresholds.SEPARATION_LUCK / len(dataset.features)
    suspects = (f for f in dataset.features if f.name not in known and _separates(f, y, luck))
    return _named("leakage", "separates", suspects)


def _separates(feature: Variable, y: NDArray[Any], luck: float) -> bool:
    present = ~np.isnan(feature.values)
    values, classes = feature.values[present], y[present]
    counts = np.bincount(classes, minlength=y.max() + 1)
    if not counts.all():
        return False
    # The chance that a random order keeps each class in one run.
    ways = math.lgamma(len(counts) + 1) + sum(math.lgamma(count + 1) for count in counts)
    if ways - math.lgamma(len(values) + 1) > math.log(luck):
        return False
    if feature.levels is not None:
        pairs, levels = len(np.unique(values * len(counts) + classes)), len(np.unique(values))
        # Levels of a row or two each are pure whatever the target is.
        return pairs == levels and ROWS_PER_LEVEL * levels <= len(values)
    low, high = np.full(len(counts), np.inf), np.full(len(counts), -np.inf)
    np.minimum.at(low, classes, values)
    np.maximum.at(high, classes, values)
    order = np.argsort(low)
    return bool((high[order][:-1] < low[order][1:]).all())


def _sample(dataset: Dataset, plan: Plan) -> Iterator[Check]:
    test, labels = plan.hold_out.test, dataset.target.levels
    if len(test) < thresholds.SMALL_TEST_ROWS:
        yield Check("small_sample", "test", facts={"rows": len(test)})
    if labels is None:
        return
    tested = np.bincount(plan.problem.y[test])
    if tested.min() < thresholds.SMALL_CLASS_ROWS:
        rarest = {"label": labels[tested.argmin()], "rows": int(tested.min())}
        yield Check("small_sample", "class", (dataset.target.name,), rarest)
    counts = np.bincount(plan.problem.y)
    if counts.min() * thresholds.IMBALANCE_RATIO < counts.max():
        extremes = {
            "smallest": labels[counts.argmin()],
            "smallest_rows": int(counts.min()),
            "largest": labels[counts.argmax()],
            "largest_rows": int(counts.max()),
        }
        yield Check("imbalance", "classes", (dataset.target.name,), extremes)


def _dependence(dataset: Dataset, plan: Plan) -> Iterator[Check]:
    if plan.duplicate_rows:
        kind = "rows" if plan.split_by == "row" else "split_otherwise"
        yield Check("duplicates", kind, facts={"rows": plan.duplicate_rows})
    for cluster in plan.clusters:
        names = tuple(dataset.features[member].name for member in cluster.members)
        # Rounded down, since the message says "at least".
        rho = math.floor(cluster.rho * 100 + 1e-9) / 100
        yield Check("correlated", "cluster", names, {"rho": rho})
    if plan.split_by == "time":
        frozen = (
            feature
            for feature in dataset.features
            if _is_constant(feature.values[plan.hold_out.test]) and not _is_constant(feature.values)
        )
        yield from _named("constant", "test_period", frozen)


def _is_constant(values: NDArray[np.float64]) -> bool:
    return len(np.unique(values)) == 1


def _chance(run: Run) -> Iterator[Check]:
    if run.cv_score and run.cv_gain:
        facts = {"score": run.cv_score.mean, "chance": run.cv_chance}
        kind = "score" if run.cv_gain.p is None else "interval"
        lead = run.cv_gain.mean if run.cv_gain.p is None else run.cv_gain.low
    else:
        facts, kind = {"score": run.baseline_score, "chance": run.chance_score}, "score"
        lead = gain(run.scoring, run.baseline_score, run.chance_score)
    if lead > 0:
        return
    yield Check("no_better_than_chance", kind, facts=facts)
    if run.train_score >= thresholds.OVERFIT_SCORE:
        yield Check("overfit", "train", facts={"train_score": run.train_score})
