"""Several model families on the same splits: their scores, paired by fold, and their rankings."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from enum import auto

import numpy as np

from permimp.charts import Axis, Chart, Dots, Heatmap, Panel, Reference
from permimp.fitting.preparation import Floats
from permimp.inference.ranking import best_first, competition_ranks
from permimp.inference.support import noise
from permimp.messages import Message
from permimp.messages.catalogue import entry
from permimp.methods.method import Method, ModelRuns, Study
from permimp.options import Model
from permimp.results import Estimate, ModelComparison, Results, Run
from permimp.statements import Findings, Statement, Topic

_TOP_FEATURES = 3
_DRAWN_FEATURES = 10


@dataclass(frozen=True)
class ModelRank:
    """One feature under one family: over the folds, or on the hold-out split without them."""

    model: Model
    feature: str
    importance: float
    rank: int


@dataclass(frozen=True)
class Rival:
    """Another family, as the report names it, with its score less the chosen model's."""

    title: Message
    in_text: str
    gap: Estimate


class Paired(Topic):
    """Where the rivals stand, by the interval of their difference."""

    AHEAD = auto()
    BEHIND = auto()
    ALIKE = auto()


class Differences(Topic):
    LISTED = auto()


def _run(study: Study) -> Results:
    if len(study.models) == 1:
        return study.results
    run, chosen = study.results.run, study.models[0]
    rows = tuple(_row(run, runs, chosen) for runs in study.models)
    ranks = (rank for runs in study.models for rank in _ranks(run, runs))
    return replace(study.results, models=rows).with_sheet("ModelRanks", ranks)


def _means(run: Run, runs: ModelRuns) -> Floats:
    values = [it.importances[: len(run.features)] for it in runs.shuffled[1:] or runs.shuffled]
    return np.asarray(np.mean(values, axis=(0, 2)))


def _ranks(run: Run, runs: ModelRuns) -> list[ModelRank]:
    means, scale = _means(run, runs), runs.shuffled[0].score
    ranks = competition_ranks(means, scale)
    return [
        ModelRank(runs.recipe.model, run.features[j], float(means[j]), int(ranks[j]))
        for j in best_first(means, scale)
    ]


def _mid_ranks(run: Run, runs: ModelRuns) -> Floats:
    """Their correlation is Spearman's."""
    means, scale = _means(run, runs), runs.shuffled[0].score
    return (competition_ranks(means, scale) - competition_ranks(-means, scale)) / 2


def _row(run: Run, runs: ModelRuns, chosen: ModelRuns) -> ModelComparison:
    from permimp.inference.intervals import estimate

    ranks, chosen_ranks = _mid_ranks(run, runs), _mid_ranks(run, chosen)
    varied = ranks.any() and chosen_ranks.any()
    leaders = _ranks(run, runs)[:_TOP_FEATURES]
    row = ModelComparison(
        model=runs.recipe.model,
        score=runs.shuffled[0].score,
        cv_score=None,
        top_features=tuple(it.feature for it in leaders if it.importance > 0),
        agreement=float(np.corrcoef(ranks, chosen_ranks)[0, 1]) if varied else None,
    )
    if not run.cv_repeats:
        return row
    scores, forward = _fold_scores(run, runs), run.folds_by == "time"
    own = estimate(scores, in_time_order=forward)
    low, high = np.clip([own.low, own.high], run.scorer.lowest, run.scorer.highest).tolist()
    row = replace(row, cv_score=own.mean, cv_low=low, cv_high=high)
    if runs is chosen:
        return row
    gaps = scores - _fold_scores(run, chosen)
    gaps[np.abs(gaps) <= noise(run)] = 0
    gap = estimate(gaps, in_time_order=forward)
    return replace(row, difference=gap.mean, difference_low=gap.low, difference_high=gap.high)


def _fold_scores(run: Run, runs: ModelRuns) -> Floats:
    """(repetitions, folds)"""
    return np.reshape([it.score for it in runs.shuffled[1:]], (run.cv_repeats, -1))


def _statements(results: Results, found: Findings) -> Iterator[Statement]:
    task, lang, rivals = results.run.task, results.options.lang, []
    for it in results.models:
        if not (it.difference is None or it.difference_low is None or it.difference_high is None):
            gap = Estimate(it.difference, it.difference_low, it.difference_high)
            in_text = entry(f"models.{it.model}.in_text", lang)[task]
            rivals.append(Rival(Message(f"models.{it.model}.title.{task}"), in_text, gap))
    if rivals:
        yield Differences.LISTED(rivals=rivals)
    for side in Paired:
        if those := [it for it in rivals if _side(it.gap, results.run.scorer.is_error) is side]:
            yield side(rivals=those)


def _side(gap: Estimate, is_error: bool) -> Paired:
    if gap.low <= 0 <= gap.high:
        return Paired.ALIKE
    return Paired.BEHIND if (gap.low > 0) == is_error else Paired.AHEAD


def _charts(results: Results) -> Mapping[str, Chart]:
    if "ModelRanks" not in results.further:
        return {}
    return {"families": Chart((_score_panel(results), _rank_panel(results)), columns=2)}


def _score_panel(results: Results) -> Panel:
    run, rows = results.run, results.models
    scores = Dots([it.score for it in rows])
    if run.cv_repeats:
        low, high = [it.cv_low for it in rows], [it.cv_high for it in rows]
        scores = Dots([it.cv_score for it in rows], low, high)
    chosen = rows[0].score if rows[0].cv_score is None else rows[0].cv_score
    title = "comparison.cv_score" if run.cv_repeats else "comparison.test_score"
    x = Axis(Message(title, {"scorer": Message(f"scorers.{run.scoring}.name")}))
    titles = [Message(f"models.{it.model}.title.{run.task}") for it in rows]
    return Panel(x, Axis(categories=titles), (Reference("vertical", chosen), scores))


def _rank_panel(results: Results) -> Panel:
    records: tuple[ModelRank, ...] = results.further["ModelRanks"]
    rank = {(it.model, it.feature): it.rank for it in records}
    features = [it.feature for it in records[:_DRAWN_FEATURES] if it.model == records[0].model]
    ranks = np.array([[rank[it.model, name] for it in results.models] for name in features])
    cells = Heatmap(
        np.maximum(len(features) + 1 - ranks, 0), (0, len(features)), ranks.astype(str).tolist()
    )
    names = [results.column(name).display_name for name in features]
    families = [Message(f"models.{it.model}.short") for it in results.models]
    return Panel(Axis(categories=families), Axis(categories=names), (cells,))


COMPARISON = Method(
    name="comparison",
    position=6,
    run=_run,
    # The forecast counts the other families with the fits.
    seconds=lambda dataset, options, one_split: 0,
    sheets={"ModelRanks": ModelRank},
    charts=_charts,
    statements=_statements,
)
