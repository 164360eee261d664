"""The checks that depend on the split or the model. `data` makes those on columns alone."""

import math
from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from permimp.analysis.giveaways import giveaways
from permimp.analysis.oversampling import interpolated_classes
from permimp.analysis.plan import Plan
from permimp.data.dataset.records import Dataset, Variable
from permimp.fitting.splits import Split
from permimp.inference import thresholds
from permimp.results import Check, CheckCode, Folds, Run, gravest_first
from permimp.scorers.r2 import R2


def all_checks(
    dataset: Dataset, plan: Plan, run: Run, folds: Folds | None, unconverged: int
) -> tuple[Check, ...]:
    checks = [
        *dataset.checks,
        *giveaways(dataset.development),
        *interpolated_classes(dataset.development),
        *_sample(dataset, plan),
        *_dependence(dataset, plan),
        *_chance(run, plan, folds),
    ]
    if unconverged:
        checks.append(Check("not_converged", "fit", facts={"fits": unconverged}))
    return gravest_first(checks)


def _named(code: CheckCode, kind: str, features: Iterable[Variable]) -> list[Check]:
    names = tuple(feature.name for feature in features)
    return [Check(code, kind, names)] if names else []


def _sample(dataset: Dataset, plan: Plan) -> Iterator[Check]:
    test, labels = plan.hold_out.test, dataset.target.levels
    if len(test) < thresholds.SMALL_TEST_ROWS:
        yield Check("small_sample", "test", facts={"rows": len(test)})
    if labels is None:
        return
    tested = np.bincount(plan.observations.y[test])
    if tested.min() < thresholds.SMALL_CLASS_ROWS:
        rarest = {"label": labels[tested.argmin()], "rows": int(tested.min())}
        yield Check("small_sample", "class", (dataset.target.name,), rarest)
    counts = np.bincount(plan.observations.y[: len(dataset.development.rows)])
    if counts.min() * thresholds.IMBALANCE_RATIO < counts.max():
        extremes = {
            "smallest": labels[counts.argmin()],
            "smallest_rows": int(counts.min()),
            "largest": labels[counts.argmax()],
            "largest_rows": int(counts.max()),
        }
        yield Check("imbalance", "classes", (dataset.target.name,), extremes)


def _dependence(dataset: Dataset, plan: Plan) -> Iterator[Check]:
    if identical := dataset.identical:
        kind: str = "split_otherwise" if dataset.subject or dataset.time else identical.equal_in
        yield Check("duplicates", kind, facts={"rows": identical.surplus})
    for cluster in plan.clusters:
        members = [dataset.features[member] for member in cluster.members]
        kind = "categories" if any(member.levels for member in members) else "cluster"
        # Rounded down, since the message says "at least".
        rho = math.floor(cluster.rho * 100 + 1e-9) / 100
        yield Check("correlated", kind, tuple(member.name for member in members), {"rho": rho})
    if plan.split_by == "time":
        constant_in_test_period = (
            feature
            for feature in dataset.features
            if _is_constant(feature.values[plan.hold_out.test]) and not _is_constant(feature.values)
        )
        yield from _named("constant", "test_period", constant_in_test_period)


def _is_constant(values: NDArray[np.float64]) -> bool:
    return len(np.unique(values)) == 1


def _chance(run: Run, plan: Plan, folds: Folds | None) -> Iterator[Check]:
    if run.cv_score and run.cv_lead:
        facts = {"score": run.cv_score.mean, "chance": run.cv_chance}
        kind = "score" if run.cv_lead.p is None else "interval"
        lead = run.cv_lead.mean if run.cv_lead.p is None else run.cv_lead.low
    else:
        facts, kind = {"score": run.baseline_score, "chance": run.chance_score}, "score"
        lead = run.scorer.gain(run.baseline_score, run.chance_score)
    if lead > 0:
        yield from _drift(run, plan, folds)
        return
    yield Check("no_better_than_chance", kind, facts=facts)
    # Where nine rows in ten are of one class, a training accuracy of 0.9 is no fit at all.
    y_train = plan.observations.y[plan.hold_out.train]
    scorer = plan.recipes[0].scorer if run.task == "classification" else R2
    skill = scorer.skill(run.train_score, scorer.chance(y_train, y_train))
    # An error has no scale of its own, so its skill stands in for the score.
    if skill >= 0.5 and (skill if scorer.is_error else run.train_score) >= thresholds.OVERFIT_SCORE:
        yield Check("overfit", "train", facts={"train_score": run.train_score})


def _drift(run: Run, plan: Plan, folds: Folds | None) -> Iterator[Check]:
    """Any feature that drifts beats the mean of long ago, even if it is unrelated to the target.

    So in time order the model must also follow the target within the test period, or within two
    of the folds' periods: do better there than that period's own level does.
    """
    if "time" not in (run.split_by, run.folds_by) or run.task != "regression":
        return

    def own_level(split: Split) -> float:
        return run.scorer.chance(*[plan.observations.y[split.test]] * 2)

    level = own_level(plan.hold_out)
    if run.scorer.gain(run.baseline_score, level) > 0:
        return
    levels = np.array([[own_level(split) for split in part] for part in plan.folds])
    if folds is None or np.sum(run.scorer.gain(folds.score, levels) > 0) < 2:
        facts = {"score": run.baseline_score, "chance": level}
        yield Check("no_better_than_chance", "drift", facts=facts)
