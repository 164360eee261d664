"""A whole analysis: from a Dataset and Options to Results."""

import platform
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import scipy
import sklearn
from joblib import cpu_count
from numpy.typing import NDArray

from permimp.analysis import row_tables
from permimp.analysis.checks import all_checks
from permimp.analysis.evaluation import Evaluation, Trial, evaluate_all
from permimp.analysis.plan import Plan, make_plan
from permimp.analysis.scores import chance_score, gain, prediction_metrics, rmse_reduction
from permimp.data.dataset.records import Dataset
from permimp.fitting.recipe import hyperparameters
from permimp.inference.intervals import estimate, stability
from permimp.inference.ranking import best_first, competition_ranks
from permimp.inference.thresholds import USUAL_TEST_SIZE
from permimp.messages import Message
from permimp.options import Options
from permimp.progress import Progress, Stage, no_progress
from permimp.results import Folds, Group, Importance, ModelComparison, Results, Run, Stability
from permimp.version import VERSION

_TOP_FEATURES = 3


def study(
    dataset: Dataset,
    options: Options,
    progress: Progress = no_progress,
    target_scale: float | None = None,
) -> Results:
    """`target_scale` repeats an earlier run's; by default it follows from the target."""
    plan = make_plan(dataset, options, target_scale)
    by_model = _evaluate(plan, options, progress)
    hold_out, *in_folds = by_model[0]
    assert hold_out.predictions is not None
    folds = _folds(plan, in_folds, len(dataset.features))
    run = _run(dataset, options, plan, hold_out, folds)
    truth = plan.problem.y[plan.hold_out.test]
    unconverged = sum(not evaluation.converged for evaluation in by_model[0])
    results = Results(
        options=options,
        run=run,
        columns=dataset.columns,
        importance=_importance(run, hold_out),
        metrics=prediction_metrics(dataset.task, truth, hold_out.predictions),
        raw=row_tables.raw_rows(dataset),
        processed=row_tables.processed_rows(dataset),
        predictions=row_tables.prediction_rows(dataset, plan.hold_out.test, hold_out.predictions),
        folds=folds,
        groups=_groups(plan, run, hold_out, folds),
        checks=all_checks(dataset, plan, run, folds, unconverged),
        models=_comparison(plan, run, by_model) if options.compare else (),
    )
    if folds:
        rows = _stability(run, run.features, folds.features)
        order = best_first(np.array([row.mean for row in rows]), run.score_size)
        results = replace(results, stability=tuple(rows[j] for j in order))
    return results.without_rows() if options.omit_data else results


def _evaluate(plan: Plan, options: Options, progress: Progress) -> list[list[Evaluation]]:
    """For each model, the hold-out split and then the folds."""
    chosen, *others = plan.recipes
    folds = [split for repetition in plan.folds for split in repetition]
    groups = [group.members for group in plan.groups.values()]
    trials = [
        Trial(chosen, plan.hold_out, groups, with_predictions=True),
        *(Trial(chosen, split, groups) for split in folds),
        *(Trial(recipe, split) for recipe in others for split in [plan.hold_out, *folds]),
    ]
    stage: Stage | None = "compare" if others else "folds" if folds else None
    done = evaluate_all(plan.problem, trials, stage, options.jobs or cpu_count(), progress)
    step = 1 + len(folds)
    return [done[start : start + step] for start in range(0, len(done), step)]


def _folds(plan: Plan, evaluations: Sequence[Evaluation], features: int) -> Folds | None:
    if not evaluations:
        return None
    shape, y, scoring = (len(plan.folds), -1), plan.problem.y, plan.recipes[0].scoring
    means = np.array([evaluation.importances.mean(axis=1) for evaluation in evaluations])
    means = means.reshape(*shape, means.shape[1])
    chance = [[chance_score(scoring, y[s.train], y[s.test]) for s in part] for part in plan.folds]
    return Folds(
        score=np.reshape([evaluation.score for evaluation in evaluations], shape),
        chance=np.array(chance),
        features=means[..., :features],
        groups=means[..., features:],
    )


def _run(
    dataset: Dataset, options: Options, plan: Plan, hold_out: Evaluation, folds: Folds | None
) -> Run:
    recipe, split, table = plan.recipes[0], plan.hold_out, dataset.table
    y_train, y_test = plan.problem.y[split.train], plan.problem.y[split.test]
    estimator = recipe.estimator(y_train)
    notes = dataset.notes
    if not USUAL_TEST_SIZE[0] <= options.test_size <= USUAL_TEST_SIZE[1]:
        low, high = USUAL_TEST_SIZE
        facts = {"test_size": options.test_size, "low": low, "high": high}
        notes += (Message("analysis.note.test_size", facts),)
    cv_score = cv_gain = reduction = None
    if folds:
        forward = plan.folds_by == "time"
        cv_score = replace(estimate(folds.score, in_time_order=forward), p=None)
        cv_gain = estimate(gain(recipe.scoring, folds.score, folds.chance), in_time_order=forward)
        if recipe.scoring == "r2":
            reduction = estimate(rmse_reduction(folds.score, folds.chance), in_time_order=forward)
    assert hold_out.train_score is not None
    return Run(
        target=dataset.target.name,
        features=tuple(feature.name for feature in dataset.features),
        task=dataset.task,
        scoring=recipe.scoring,
        estimator=type(estimator).__name__,
        hyperparameters=hyperparameters(estimator),
        calibration_folds=recipe.calibration_folds(y_train),
        baseline_score=hold_out.score,
        chance_score=chance_score(recipe.scoring, y_train, y_test),
        train_score=hold_out.train_score,
        n_rows_read=len(table.rows),
        n_rows=len(dataset.rows),
        n_train=len(split.train),
        n_test=len(split.test),
        subject=dataset.subject.name if dataset.subject else None,
        subject_prefix=dataset.subject_prefix,
        n_subjects=len(np.unique(dataset.subject.values)) if dataset.subject else None,
        split_by=plan.split_by,
        folds_by=plan.folds_by,
        cv_repeats=len(plan.folds),
        cv_folds=len(plan.folds[0]) if plan.folds else 0,
        cv_skipped=plan.cv_skipped,
        cv_score=cv_score,
        cv_chance=float(folds.chance.mean()) if folds else None,
        cv_gain=cv_gain,
        cv_rmse_reduction=reduction,
        clusters_categories=True,
        target_scale=plan.problem.target_scale,
        source_file=table.file,
        source_sheet=table.sheet,
        source_range=table.range,
        notes=notes,
        versions={
            "python": platform.python_version(),
            "permimp": VERSION,
            "scikit-learn": sklearn.__version__,
            "numpy": np.__version__,
            "scipy": scipy.__version__,
        },
    )


def _importance(run: Run, hold_out: Evaluation) -> tuple[Importance, ...]:
    values = hold_out.importances[: len(run.features)]
    means, stds = values.mean(axis=1), values.std(axis=1)
    ranks = competition_ranks(means, run.score_size)
    return tuple(
        Importance(run.features[j], float(means[j]), float(stds[j]), int(ranks[j]))
        for j in best_first(means, run.score_size)
    )


def _stability(run: Run, names: Sequence[str], values: NDArray[np.float64]) -> list[Stability]:
    return stability(names, values, in_time_order=run.folds_by == "time", scale=run.score_size)


def _groups(plan: Plan, run: Run, hold_out: Evaluation, folds: Folds | None) -> tuple[Group, ...]:
    over_folds = _stability(run, list(plan.groups), folds.groups) if folds else None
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
        for index, (name, group) in enumerate(plan.groups.items())
    )


def _comparison(
    plan: Plan, run: Run, by_model: Sequence[Sequence[Evaluation]]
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
