"""What the numbers allow a report to conclude. Decided here once; templates only word it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Literal

import numpy as np

from permimp.inference.intervals import ahead_of, corrected_t
from permimp.inference.ranking import competition_ranks
from permimp.inference.thresholds import ALPHA, MODEST_SKILL
from permimp.results import Check, Results, Run, Stability
from permimp.rounding import ROUNDING

# arithmetic: features or rows give the target away. chance: the model is not shown to beat chance.
# zero: no shuffle changed a score. Only "ranked" allows a conclusion.
Verdict = Literal["arithmetic", "chance", "zero", "ranked"]
# What conclusions rest on: folds with intervals, folds in time order, or the one split.
Basis = Literal["intervals", "ranges", "split"]

_NO_CONCLUSION = ("copy_kept", "sum_kept", "blanks_kept", "interpolated")
_TOP = 3
_MOST_NAMED = 5


@dataclass(frozen=True)
class Standing:
    """A feature or a group, on the evidence that conclusions rest on."""

    name: str
    mean: float
    rank: int
    split_rank: int
    stability: Stability | None
    # With intervals, its adjusted p is below ALPHA; in time order, it is positive in every fold.
    supported: bool


@dataclass(frozen=True)
class Joint:
    """A group beside its members."""

    standing: Standing
    members: tuple[str, ...]
    # It was found, not given. It may be the 0/1 columns of one category.
    cluster: bool
    dummies: bool
    strongest_member: float
    # Supported where there are intervals, and otherwise positive.
    matters: bool
    # Together they matter more than one by one, added up: they stand in for one another.
    masking: bool
    # It is supported although none of its members is.
    only_together: bool


@dataclass(frozen=True)
class Findings:
    verdict: Verdict
    basis: Basis
    # These two are best first.
    ranking: tuple[Standing, ...]
    groups: tuple[Joint, ...]
    # The few groups that the conclusion names.
    leading_groups: tuple[Joint, ...]
    supported: tuple[Standing, ...]
    # The few that the prose names: supported ones where there are intervals.
    leaders: tuple[Standing, ...]
    # Not supported, although ahead of a leader.
    unsteady: tuple[Standing, ...]
    # These two are never to be called unimportant: in a cluster, or constant in the test period.
    correlated: frozenset[str]
    frozen: tuple[str, ...]
    # The features that the first leader is not told apart from.
    rivals: tuple[str, ...]
    # How many top features were compared in pairs, and the sets of them not told apart.
    compared: int
    tangles: tuple[tuple[str, ...], ...]
    # How many top ranks of the split and the folds were compared, and the features that differ.
    agreed: int
    moved: tuple[Standing, ...]
    # On the split: the top features with a positive mean, and those at or below zero.
    split_leaders: tuple[str, ...]
    split_idle: tuple[str, ...]
    split_all_zero: bool
    split_beats_chance: bool
    beats_chance: bool
    # The interval of the score reaches beyond what the scorer can give.
    score_out_of_bounds: bool
    modest: bool
    # Some interval and its adjusted p-value point different ways.
    interval_and_p_differ: bool
    # The top features that every compared model has, if models were compared.
    shared_by_models: tuple[str, ...]
    # The checks whose doubts only the user can settle: the conclusion is made conditional on them.
    provisos: tuple[Check, ...]
    # By "code.kind".
    checks: Mapping[str, Sequence[Check]]


def find(results: Results) -> Findings:
    run = results.run
    checks: dict[str, list[Check]] = {}
    for check in results.checks:
        checks.setdefault(f"{check.code}.{check.kind}", []).append(check)
    basis: Basis = "split" if not results.stability else "intervals"
    if run.folds_by == "time":
        basis = "ranges"
    noise = _noise(run)
    on_split = {row.feature: row.mean for row in results.importance}
    ranking = _standings(on_split, results.stability, run)
    groups = _joints(results, ranking)
    supported = tuple(row for row in ranking if row.supported)
    positive = tuple(row for row in ranking if row.mean > noise)
    leaders = supported[:_MOST_NAMED] if basis == "intervals" else positive[:_TOP]
    ahead = ranking[: ranking.index(leaders[-1])] if leaders else ()
    correlated = {name for check in results.fired("correlated") for name in check.columns}
    frozen = [name for check in checks.get("constant.test_period", ()) for name in check.columns]
    compared = min(len(ranking), max(len(supported), _TOP), _MOST_NAMED)
    top = min(len(leaders), _TOP)
    return Findings(
        verdict=_verdict(results, [*ranking, *(group.standing for group in groups)], noise),
        basis=basis,
        ranking=ranking,
        groups=groups,
        leading_groups=tuple(
            group
            for group in groups
            if group.matters
            and (not group.cluster or group.only_together or group.standing.mean > ranking[0].mean)
        )[:_TOP],
        supported=supported,
        leaders=leaders,
        unsteady=tuple(row for row in ahead if not row.supported),
        correlated=frozenset(correlated),
        frozen=tuple(frozen),
        rivals=_rivals(results, leaders[0], ranking) if leaders and basis == "intervals" else (),
        compared=compared,
        tangles=tuple(_tangles(results, ranking[:compared])) if basis == "intervals" else (),
        agreed=top,
        moved=tuple(
            row
            for row in ranking
            if row.rank != row.split_rank
            and (row.rank <= top or (row.split_rank <= top and on_split[row.name] > noise))
        )[: 2 * _TOP],
        split_leaders=tuple(name for name, mean in on_split.items() if mean > noise)[:_TOP],
        split_idle=tuple(n for n, mean in on_split.items() if mean <= noise and n not in frozen),
        split_all_zero=all(abs(mean) <= noise for mean in on_split.values()),
        split_beats_chance=_skill(run, run.baseline_score, run.chance_score) > ROUNDING,
        beats_chance=not results.fired("no_better_than_chance"),
        score_out_of_bounds=_out_of_bounds(run),
        modest=_is_modest(run),
        interval_and_p_differ=any(
            row.stability and row.supported != (row.stability.low > 0) for row in ranking
        ),
        shared_by_models=tuple(
            row.name
            for row in ranking
            if results.models and all(row.name in model.top_features for model in results.models)
        ),
        provisos=tuple(check for check in results.checks if _is_proviso(check, run)),
        checks=checks,
    )


def _is_proviso(check: Check, run: Run) -> bool:
    if check.code == "duplicates":
        return run.folds_by != "duplicates"
    if check.code == "leakage":
        return check.kind in ("separates", "near", "blanks")
    return check.code in ("repeated_subjects", "time_order")


def _noise(run: Run) -> float:
    """An importance this small is zero but for rounding."""
    return ROUNDING * run.score_size


def _verdict(results: Results, standings: Sequence[Standing], noise: float) -> Verdict:
    if any(check.kind in _NO_CONCLUSION for check in results.fired("leakage")):
        return "arithmetic"
    if results.fired("no_better_than_chance"):
        return "chance"
    return "zero" if all(abs(row.mean) <= noise for row in standings) else "ranked"


def _standings(
    on_split: Mapping[str, float], over_folds: Sequence[Stability], run: Run
) -> tuple[Standing, ...]:
    def ranks(means: Mapping[str, float]) -> dict[str, int]:
        values = np.array(list(means.values()), dtype=np.float64)
        return dict(zip(means, competition_ranks(values, run.score_size).tolist(), strict=True))

    stability = {row.name: row for row in over_folds}
    means = {row.name: row.mean for row in over_folds} or on_split
    rank, split_rank = ranks(means), ranks(on_split)
    return tuple(
        Standing(
            name=name,
            mean=means[name],
            rank=rank[name],
            split_rank=split_rank[name],
            stability=stability.get(name),
            supported=name in stability and _is_supported(stability[name], run),
        )
        for name in sorted(means, key=rank.__getitem__)
    )


def _is_supported(row: Stability, run: Run) -> bool:
    if row.adjusted_p is None:
        return row.low > _noise(run)
    return row.adjusted_p < ALPHA


def _joints(results: Results, ranking: Sequence[Standing]) -> tuple[Joint, ...]:
    alone = {row.name: row for row in ranking}
    groups = {group.name: group for group in results.groups}
    on_split = {group.name: group.mean for group in results.groups}
    over_folds = [group.stability for group in results.groups if group.stability]
    joints = []
    for standing in _standings(on_split, over_folds, results.run):
        group = groups[standing.name]
        members = [alone[member] for member in group.members]
        means = [member.mean for member in members]
        tested = standing.stability is not None and standing.stability.p is not None
        matters = standing.supported if tested else standing.mean > _noise(results.run)
        apart = sum(max(mean, 0) for mean in means)
        joint = Joint(
            standing=standing,
            members=group.members,
            cluster=group.origin != "user",
            dummies=group.origin == "dummies",
            strongest_member=max(means),
            matters=matters,
            masking=matters and standing.mean > apart + _noise(results.run),
            only_together=tested and matters and not any(it.supported for it in members),
        )
        joints.append(joint)
    return tuple(joints)


def _rivals(results: Results, first: Standing, ranking: Sequence[Standing]) -> tuple[str, ...]:
    assert results.folds
    values, features = results.folds.features, results.run.features
    _, low, high, _ = corrected_t(values[..., [features.index(first.name)]] - values)
    close = {name for name, it in zip(features, (low <= 0) & (high >= 0), strict=True) if it}
    return tuple(row.name for row in ranking if row.name in close and row is not first)


def _tangles(results: Results, top: Sequence[Standing]) -> Iterator[tuple[str, ...]]:
    """The largest sets of top features of which no two are told apart; each such pair is in one."""
    assert results.folds
    positions = [results.run.features.index(row.name) for row in top]
    values = results.folds.features[..., positions]
    above = np.array([ahead_of(values, one) for one in range(len(top))])
    apart = above | above.T
    found: list[tuple[int, ...]] = []
    for size in range(len(top), 1, -1):
        for members in combinations(range(len(top)), size):
            known = any(set(members) <= set(larger) for larger in found)
            if not known and not apart[np.ix_(members, members)].any():
                found.append(members)
    return (tuple(top[member].name for member in members) for members in sorted(found))


def _is_modest(run: Run) -> bool:
    score, chance = run.baseline_score, run.chance_score
    if run.cv_score and run.cv_chance is not None:
        score, chance = run.cv_score.mean, run.cv_chance
    # A drifting target puts R²'s chance level far below 0, which would flatter any model.
    return _skill(run, score, max(chance, 0)) < MODEST_SKILL


def _out_of_bounds(run: Run) -> bool:
    if run.cv_score is None:
        return False
    below = run.cv_score.low < 0 and run.scoring != "r2"
    return below or (run.cv_score.high > 1 + ROUNDING and not run.scorer.is_error)


def _skill(run: Run, score: float, chance: float) -> float:
    """0 at chance and 1 when perfect. Errors are squared, which puts them on R²'s scale."""
    if run.scorer.is_error:
        return 1 - (score / chance) ** 2 if chance else 0
    return (score - chance) / (1 - chance) if chance < 1 else 0
