"""Several model families on the same splits."""

from collections.abc import Sequence

import numpy as np

from permimp.analysis.plan import Plan
from permimp.inference.ranking import best_first, competition_ranks
from permimp.methods.permutation import Shuffled
from permimp.results import ModelComparison, Run

_TOP_FEATURES = 3


def compare_models(
    plan: Plan, run: Run, by_model: Sequence[Sequence[Shuffled]]
) -> tuple[ModelComparison, ...]:
    rows, chosen_ranks = [], None
    for recipe, (hold_out, *in_folds) in zip(plan.recipes, by_model, strict=True):
        values = [each.importances[: len(run.features)] for each in in_folds or [hold_out]]
        means = np.mean(values, axis=(0, 2))
        # Mid-ranks, whose correlation is Spearman's.
        ranks = competition_ranks(means, hold_out.score) - competition_ranks(-means, hold_out.score)
        chosen_ranks = ranks if chosen_ranks is None else chosen_ranks
        varied = ranks.any() and chosen_ranks.any()
        leaders = [j for j in best_first(means, hold_out.score)[:_TOP_FEATURES] if means[j] > 0]
        rows.append(
            ModelComparison(
                model=recipe.model,
                score=hold_out.score,
                cv_score=float(np.mean([each.score for each in in_folds])) if in_folds else None,
                top_features=tuple(run.features[j] for j in leaders),
                agreement=float(np.corrcoef(ranks, chosen_ranks)[0, 1]) if varied else None,
            )
        )
    return tuple(rows)
