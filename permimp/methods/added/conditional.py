"""Conditional importance: what a model loses when only a feature's residuals are shuffled."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product

import numpy as np

from permimp.engine.replaced_scores import score_replaced
from permimp.engine.replacement import HELD_VALUES, Replacement
from permimp.engine.shuffles import LANES, donor_batches, draw_seed
from permimp.engine.workload import slices
from permimp.fitting.fit import Fit
from permimp.fitting.preparation import Encoder, Floats
from permimp.methods.added.learners import Indices
from permimp.methods.added.residuals import Residuals
from permimp.models.family import Tick


def conditional_importances(
    fit: Fit,
    jobs: int,
    tick: Tick,
    *,
    sets: Sequence[Mapping[int, Residuals]],
    repeats: int,
    fits: int,
) -> Floats:
    """The mean for each set, in the target's unit, with the row orders of the plain shuffles."""
    X, y, rows, recipe = fit.test, fit.y_test * fit.target_scale, fit.split.test, fit.recipe
    # So many sets at a time that their new values fit in memory.
    parts = slices(len(sets), len(sets) * HELD_VALUES // (LANES * X.size))
    steps, losses = len(parts) * -(-repeats // (LANES - 1)), np.zeros(len(sets))
    batches = donor_batches(len(rows), repeats, draw_seed(recipe.seed))
    for step, (donors, part) in enumerate(
        it for batch in batches for it in product([batch], parts)
    ):

        def tell(done: float, step: int = step) -> None:
            tick((step + done) / steps)

        scores = score_replaced(
            fit.model,
            X,
            y,
            list(_replacements(fit.encoder, sets[part], rows, rows[donors.T])),
            scoring=recipe.scorer.name,
            positive=recipe.event,
            jobs=jobs,
            expected_calls=fits,
            on_progress=tell,
        )
        # In the first version each row is its own donor, so a change without effect gives 0.
        losses[part] += [(it[0] - it[1:]).sum() for it in scores]
    return losses / repeats / fit.score_scale


def _replacements(
    encoder: Encoder, sets: Sequence[Mapping[int, Residuals]], rows: Indices, donors: Indices
) -> Iterator[Replacement]:
    blocks = encoder.blocks
    for members in sets:
        values = [
            _of_one_feature(encoder, j).encode(residuals.shuffled(rows, donors).reshape(-1, 1))
            for j, residuals in members.items()
        ]
        columns = [column for j in members for column in blocks[j]]
        yield Replacement(columns, np.hstack(values).reshape(*donors.shape, -1))


def _of_one_feature(encoder: Encoder, j: int) -> Encoder:
    fillings = {0: encoder.fillings[j]} if j in encoder.fillings else {}
    return Encoder(fillings, encoder.means[[j]], encoder.scales[[j]], [encoder.levels[j]])
