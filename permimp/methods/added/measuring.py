"""The two sheets, from the folds alone: the features, best first, and then the groups."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from permimp.fitting.preparation import Floats
from permimp.fitting.spreading import spread
from permimp.messages import refuse
from permimp.methods.added.beside import SHEETS
from permimp.methods.added.conditional import conditional_importances
from permimp.methods.added.conditioning import Members, residuals_of
from permimp.methods.added.drop_column import drop_column_importances
from permimp.methods.method import Study
from permimp.methods.permutation import stability_rows
from permimp.results import Results


def measure(study: Study) -> Results:
    results, run = study.results, study.results.run
    position = {name: j for j, name in enumerate(run.features)}
    groups = {
        it.name: tuple(sorted(map(position.__getitem__, it.members))) for it in results.groups
    }
    features = {name: (j,) for name, j in position.items()}
    # A group may repeat another, or hold one feature.
    sets = list(dict.fromkeys([*features.values(), *groups.values()]))
    place = {members: index for index, members in enumerate(sets)}
    for kind, in_folds in (("conditional", _conditional), ("drop_column", _drop_column)):
        if kind not in results.options.also:
            continue
        values = np.reshape(in_folds(study, sets), (run.cv_repeats, run.cv_folds, len(sets)))
        if not np.isfinite(values).all():
            raise refuse("analysis.not_finite")
        # Groups are ranked and adjusted among themselves, as on the Groups sheet.
        parts = (
            stability_rows(run, list(named), values[..., [place[it] for it in named.values()]])
            for named in (features, groups)
        )
        results = results.with_sheet(SHEETS[kind], (row for part in parts for row in part))
    return results


def _conditional(study: Study, sets: Sequence[Members]) -> list[Floats]:
    options, folds = study.results.options, study.folds
    tick = partial(study.progress, "conditional")
    residuals = residuals_of(
        study.dataset.development, sets, options.seed, study.jobs, lambda it: tick(it / 2)
    )
    shuffle = partial(
        conditional_importances, sets=residuals, repeats=options.repeats, fits=len(folds)
    )
    return spread(shuffle, folds, study.jobs, lambda it: tick((1 + it) / 2))


def _drop_column(study: Study, sets: Sequence[Members]) -> list[Floats]:
    refit = partial(drop_column_importances, sets=sets)
    return spread(refit, study.folds, study.jobs, partial(study.progress, "drop_column"))
