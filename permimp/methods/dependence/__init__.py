"""Shared information: how far each feature can be predicted from the others.

A model can use the others in such a feature's place, so its low importance proves nothing.
"""

from dataclasses import replace

import numpy as np

from permimp.fitting.preparation import learn_encoder
from permimp.inference.thresholds import HIGH_VIF
from permimp.messages import Message
from permimp.methods.dependence.chart import charts
from permimp.methods.dependence.correlations import correlation_rows
from permimp.methods.dependence.inflation import inflation
from permimp.methods.dependence.records import Correlation, Dependence
from permimp.methods.dependence.statements import statements
from permimp.methods.method import Method, Study
from permimp.results import Check, Results

# The heatmap's features. At most half are there for their VIF alone.
_MOST_MAPPED = 16


def _run(study: Study) -> Results:
    results, dataset = study.results, study.dataset.development
    names = results.run.features
    if len(names) < 2:
        return results
    observations, rows = study.hold_out.observations, np.arange(len(dataset.rows))
    encoder = learn_encoder(observations, rows)
    found = inflation(encoder.encode(observations.take(rows)), encoder.blocks)
    if found is None:
        records = [Dependence(name, None, ()) for name in names]
        notes = (*results.run.notes, Message("dependence.undefined", {"rows": len(rows)}))
        results = replace(results, run=replace(results.run, notes=notes))
    else:
        records = [
            Dependence(name, it.vif, tuple(names[other] for other in it.predictors))
            for name, it in zip(names, found, strict=True)
        ]
        records.sort(key=lambda it: -(it.vif or 0))

    ranking = [it.name for it in results.stability] or [it.feature for it in results.importance]
    high = [it.feature for it in records if it.is_high]
    mapped = set(list(dict.fromkeys(high[: _MOST_MAPPED // 2] + ranking))[:_MOST_MAPPED])
    pairs = correlation_rows([it for it in dataset.features if it.name in mapped])
    # The least important first, since a long list is cut short.
    masked = tuple(name for name in reversed(ranking) if name in high)
    checks = [Check("correlated", "vif", masked, {"limit": HIGH_VIF})] if masked else []
    results = results.with_sheet("Dependence", records).with_sheet("Correlations", pairs)
    return results.with_checks(checks)


DEPENDENCE = Method(
    name="dependence",
    position=30,
    run=_run,
    # It fits nothing, and runs once.
    seconds=lambda dataset, options, one_split: 0.0,
    sheets={"Dependence": Dependence, "Correlations": Correlation},
    charts=charts,
    statements=statements,
)
