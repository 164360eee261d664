"""Weighs the importances: whether they may be read at all, and which of them stand out."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations, takewhile

import numpy as np

from permimp.inference.intervals import ahead_of, corrected_t
from permimp.inference.ranking import ranks_by_name
from permimp.inference.support import is_supported, noise
from permimp.inference.thresholds import MODEST_SKILL
from permimp.results import Check, CheckCode, Estimate, Results, Run, Stability
from permimp.rounding import ROUNDING
from permimp.statements import (
    Basis,
    Findings,
    Joint,
    Masked,
    Order,
    SingleSplit,
    Skill,
    Standing,
    Verdict,
)

# How many features or groups a sentence names, and how many that met the criterion.
TOP = 3
MOST_NAMED = 5
# The features that the tables and the figures always have room for.
SHOWN = 20
_NO_CONCLUSION = ("copy_kept", "sum_kept", "blanks_kept", "interpolated")


def find(results: Results) -> Findings:
    run = results.run
    basis: Basis = "split" if not results.stability else "intervals"
    if run.folds_by == "time":
        basis = "ranges"
    on_split = {row.feature: row.mean for row in results.importance}
    ranking = _standings(on_split, results.stability, run)
    groups = _joints(results, ranking)
    supported = tuple(row for row in ranking if row.supported)
    positive = tuple(row for row in ranking if row.mean > noise(run))
    leaders = supported[:MOST_NAMED] if basis == "intervals" else positive[:TOP]
    masked = Masked(
        correlated=frozenset(
            name
            for it in fired(results, "correlated", "cluster", "categories")
            for name in it.columns
        ),
        predictable=tuple(
            name for it in fired(results, "correlated", "vif") for name in it.columns
        ),
        constant_in_test_period=tuple(
            name for it in fired(results, "constant", "test_period") for name in it.columns
        ),
    )
    return Findings(
        verdict=_verdict(results, [*ranking, *(group.standing for group in groups)]),
        basis=basis,
        ranking=ranking,
        supported=supported,
        leaders=leaders,
        groups=groups,
        order=_order(results, ranking, supported) if basis == "intervals" else Order((), (), ()),
        split=_single_split(results, ranking, min(len(leaders), TOP), masked),
        skill=Skill(
            not results.fired("no_better_than_chance"), _is_modest(run), _within_limits(run)
        ),
        masked=masked,
    )


def fired(results: Results, code: CheckCode, *kinds: str) -> list[Check]:
    return [check for check in results.fired(code) if check.kind in kinds]


def exceeds_the_score(found: Findings, run: Run) -> bool:
    """Whether an importance does, which looks like an error. The first result says why it can."""
    score = run.cv_score.mean if run.cv_score else run.baseline_score
    standings = [*found.ranking, *(it.standing for it in found.groups)]
    return any(run.scorer.lowest < 0 < score < it.mean for it in standings)


def _verdict(results: Results, standings: Sequence[Standing]) -> Verdict:
    if fired(results, "leakage", *_NO_CONCLUSION):
        return "arithmetic"
    if results.fired("no_better_than_chance"):
        return "chance"
    return "zero" if all(abs(row.mean) <= noise(results.run) for row in standings) else "ranked"


def _standings(
    on_split: Mapping[str, float], over_folds: Sequence[Stability], run: Run
) -> tuple[Standing, ...]:
    stability = {row.name: row for row in over_folds}
    means = {row.name: row.mean for row in over_folds} or on_split
    rank, split_rank = (ranks_by_name(it, run.score_size) for it in (means, on_split))
    return tuple(
        Standing(
            name=name,
            mean=means[name],
            rank=rank[name],
            split_rank=split_rank[name],
            stability=stability.get(name),
            supported=name in stability and is_supported(stability[name], run),
        )
        for name in sorted(means, key=rank.__getitem__)
    )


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
        matters = standing.supported if tested else standing.mean > noise(results.run)
        apart = sum(max(mean, 0) for mean in means)
        joint = Joint(
            standing=standing,
            members=group.members,
            cluster=group.origin != "user",
            dummies=group.origin == "dummies",
            strongest_member=max(means),
            matters=matters,
            masking=matters and standing.mean > apart + noise(results.run),
            only_together=tested and matters and not any(it.supported for it in members),
        )
        joints.append(joint)
    return tuple(joints)


def _single_split(
    results: Results, ranking: Sequence[Standing], top: int, masked: Masked
) -> SingleSplit:
    run, zero = results.run, noise(results.run)
    means = {row.feature: row.mean for row in results.importance}
    moved = (
        row
        for row in ranking
        if row.rank != row.split_rank
        and (row.rank <= top or (row.split_rank <= top and means[row.name] > zero))
    )
    return SingleSplit(
        leaders=tuple(name for name, mean in means.items() if mean > zero)[:TOP],
        idle=tuple(
            name
            for name, mean in means.items()
            if mean <= zero and name not in masked.constant_in_test_period
        ),
        all_zero=all(abs(mean) <= zero for mean in means.values()),
        beats_chance=run.scorer.skill(run.baseline_score, run.chance_score) > ROUNDING,
        moved=tuple(moved)[: 2 * TOP],
    )


def _order(results: Results, ranking: Sequence[Standing], supported: Sequence[Standing]) -> Order:
    compared = tuple(supported[:MOST_NAMED])
    settled = takewhile(_has_its_rank, ranking[: len(compared)])
    return Order(
        rivals=_rivals(results, supported[0], ranking) if supported else (),
        settled=tuple(settled),
        indistinguishable_sets=tuple(_indistinguishable_sets(results, compared)),
    )


def _has_its_rank(row: Standing) -> bool:
    ranks = row.stability
    return row.supported and ranks is not None and ranks.best_rank == ranks.worst_rank


def _rivals(results: Results, first: Standing, ranking: Sequence[Standing]) -> tuple[str, ...]:
    assert results.folds
    values, features = results.folds.features, results.run.features
    _, low, high, _ = corrected_t(values[..., [features.index(first.name)]] - values)
    close = {name for name, it in zip(features, (low <= 0) & (high >= 0), strict=True) if it}
    return tuple(row.name for row in ranking if row.name in close and row is not first)


def _indistinguishable_sets(results: Results, top: Sequence[Standing]) -> Iterator[tuple[str, ...]]:
    """The largest sets of top features of which no two are told apart; each such pair is in one."""
    assert results.folds
    positions = [results.run.features.index(row.name) for row in top]
    values = results.folds.features[..., positions]
    above = np.array([ahead_of(values, one) for one in range(len(top))], dtype=bool)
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
    return run.scorer.skill(score, max(chance, 0)) < MODEST_SKILL


def _within_limits(run: Run) -> Estimate | None:
    if (score := run.cv_score) is None:
        return None
    return replace(
        score, low=max(score.low, run.scorer.lowest), high=min(score.high, run.scorer.highest)
    )
