"""Permutation importance: how much of its test score a model loses when a feature is shuffled."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from permimp.fitting.fit import Fit
from permimp.fitting.preparation import Floats
from permimp.inference.intervals import stability
from permimp.inference.ranking import best_first, competition_ranks
from permimp.messages import refuse
from permimp.models.family import Tick
from permimp.results import Folds, Group, GroupOrigin, Importance, Run, Stability


@dataclass(frozen=True)
class FeatureSet:
    """Features that are shuffled together, by position."""

    members: tuple[int, ...]
    origin: GroupOrigin


@dataclass(frozen=True)
class Shuffled:
    """One fit's numbers, in the target's unit. Errors are positive."""

    score: float
    chance: float
    # (features and then groups, repeats)
    importances: Floats


def measure(
    fit: Fit, jobs: int, tick: Tick, *, groups: Sequence[FeatureSet], repeats: int, fits: int
) -> Shuffled:
    """`fits` is how many the run will measure, which tells the engine what pays."""
    from permimp.engine.importance import block_importances

    blocks, scorer = fit.encoder.blocks, fit.recipe.scorer
    joint = [[column for j in group.members for column in blocks[j]] for group in groups]
    found = block_importances(
        fit.model,
        fit.test,
        fit.y_test * fit.target_scale,
        blocks=blocks + joint,
        scoring=scorer.name,
        n_repeats=repeats,
        random_state=fit.recipe.seed,
        positive=fit.recipe.event,
        jobs=jobs,
        expected_calls=fits,
        on_progress=tick,
    )
    if not np.isfinite(found.values).all():
        raise refuse("analysis.not_finite")
    return Shuffled(
        score=scorer.display_score(found.baseline) / fit.score_scale,
        chance=scorer.chance(fit.y_train, fit.y_test),
        importances=found.values / fit.score_scale,
    )


def combine_folds(folds: Sequence[Shuffled], repetitions: int, features: int) -> Folds | None:
    if not folds:
        return None
    shape = (repetitions, -1)
    means = np.array([fold.importances.mean(axis=1) for fold in folds])
    means = means.reshape(*shape, means.shape[1])
    return Folds(
        score=np.reshape([fold.score for fold in folds], shape),
        chance=np.reshape([fold.chance for fold in folds], shape),
        features=means[..., :features],
        groups=means[..., features:],
    )


def stability_rows(run: Run, names: Sequence[str], values: Floats) -> tuple[Stability, ...]:
    """Best first, from values shaped (repetitions, folds, names)."""
    rows = _stability(run, names, values)
    return tuple(rows[j] for j in best_first(np.array([row.mean for row in rows]), run.score_size))


def importance_rows(run: Run, hold_out: Shuffled) -> tuple[Importance, ...]:
    values = hold_out.importances[: len(run.features)]
    means, stds = values.mean(axis=1), values.std(axis=1)
    ranks = competition_ranks(means, run.score_size)
    return tuple(
        Importance(run.features[j], float(means[j]), float(stds[j]), int(ranks[j]))
        for j in best_first(means, run.score_size)
    )


def _stability(run: Run, names: Sequence[str], values: Floats) -> list[Stability]:
    return stability(names, values, in_time_order=run.folds_by == "time", scale=run.score_size)


def group_rows(
    run: Run, groups: Mapping[str, FeatureSet], hold_out: Shuffled, folds: Folds | None
) -> tuple[Group, ...]:
    over_folds = _stability(run, list(groups), folds.groups) if folds else None
    values = hold_out.importances[len(run.features) :]
    return tuple(
        Group(
            name=name,
            members=tuple(run.features[j] for j in group.members),
            mean=float(values[index].mean()),
            std=float(values[index].std()),
            stability=over_folds[index] if over_folds else None,
            origin=group.origin,
        )
        for index, (name, group) in enumerate(groups.items())
    )
