"""A whole analysis: from a Dataset and Options to Results."""

import platform
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import scipy
import sklearn
from joblib import cpu_count

from permimp.analysis import row_tables
from permimp.analysis.checks import all_checks
from permimp.analysis.plan import Plan, make_plan
from permimp.analysis.scores import prediction_metrics, training_score
from permimp.analysis.trials import run_trials
from permimp.data.dataset.records import Dataset
from permimp.engine.workers import one_thread
from permimp.fitting.families import left_out
from permimp.fitting.fit import Fit
from permimp.fitting.recipe import hyperparameters
from permimp.inference.intervals import estimate
from permimp.inference.thresholds import USUAL_TEST_SIZE
from permimp.messages import Message
from permimp.methods import METHODS, Study, permutation
from permimp.methods.permutation import Shuffled
from permimp.models.libraries import library_versions
from permimp.options import Options
from permimp.progress import Progress, no_progress
from permimp.results import Folds, Results, Run
from permimp.scorers.r2 import rmse_reduction
from permimp.version import VERSION


def study(
    dataset: Dataset,
    options: Options,
    progress: Progress = no_progress,
    target_scale: float | None = None,
) -> Results:
    """`target_scale` repeats an earlier run's; by default it follows from the target."""
    plan, jobs = make_plan(dataset, options, target_scale), options.jobs or cpu_count()
    with one_thread():
        fits, models = run_trials(plan, options.repeats, jobs, progress)
        results = _base_results(dataset, options, plan, fits, models[0].shuffled)
        for method in METHODS.values():
            results = method.run(Study(dataset, results, fits[0], fits[1:], jobs, progress, models))
    return results.without_rows() if options.omit_data else results


def _base_results(
    dataset: Dataset,
    options: Options,
    plan: Plan,
    fits: Sequence[Fit],
    shuffled: Sequence[Shuffled],
) -> Results:
    fit, (hold_out, *in_folds) = fits[0], shuffled
    folds = permutation.combine_folds(in_folds, len(plan.folds), len(dataset.features))
    run = _run(dataset, options, plan, fit, hold_out, folds)
    predictions = fit.predict(plan.observations.take(fit.split.test))
    return Results(
        options=options,
        run=run,
        columns=dataset.columns,
        importance=permutation.importance_rows(run, hold_out),
        metrics=prediction_metrics(dataset.task, fit.y_test, predictions),
        raw=row_tables.raw_rows(dataset),
        processed=row_tables.processed_rows(dataset),
        predictions=row_tables.prediction_rows(dataset, fit.split.test, predictions),
        stability=permutation.stability_rows(run, run.features, folds.features) if folds else (),
        folds=folds,
        groups=permutation.group_rows(run, plan.groups, hold_out, folds),
        checks=all_checks(dataset, plan, run, folds, sum(not it.converged for it in fits)),
    )


def _run(
    dataset: Dataset,
    options: Options,
    plan: Plan,
    fit: Fit,
    hold_out: Shuffled,
    folds: Folds | None,
) -> Run:
    recipe, split, table = fit.recipe, fit.split, dataset.table
    estimator = recipe.estimator(fit.y_train)
    notes, labels = dataset.notes, dataset.target.levels or ()
    if not USUAL_TEST_SIZE[0] <= options.test_size <= USUAL_TEST_SIZE[1]:
        low, high = USUAL_TEST_SIZE
        facts = {"test_size": options.test_size, "low": low, "high": high}
        notes += (Message("analysis.note.test_size", facts),)
    cv_score = cv_gain = reduction = None
    if folds:
        forward = plan.folds_by == "time"
        cv_score = replace(estimate(folds.score, in_time_order=forward), p=None)
        cv_gain = estimate(recipe.scorer.gain(folds.score, folds.chance), in_time_order=forward)
        if recipe.scorer.is_tested_on_rmse:
            reduction = estimate(rmse_reduction(folds.score, folds.chance), in_time_order=forward)
    return Run(
        target=dataset.target.name,
        features=tuple(feature.name for feature in dataset.features),
        task=dataset.task,
        scoring=recipe.scoring,
        positive=labels[recipe.event] if len(labels) == 2 else None,
        estimator=type(estimator).__name__,
        hyperparameters=hyperparameters(estimator),
        calibration_folds=recipe.calibration_folds(fit.y_train),
        standardised_target=recipe.standardises_target,
        compared=tuple(it.model for it in plan.recipes) if options.compare else (),
        baseline_score=hold_out.score,
        chance_score=hold_out.chance,
        train_score=training_score(fit),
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
        target_scale=plan.observations.target_scale,
        source_file=table.file,
        source_sheet=table.sheet,
        source_range=table.range,
        test_source_file=table.appended.file if table.appended else "",
        test_source_sheet=table.appended.sheet if table.appended else "",
        test_source_range=table.appended.range if table.appended else "",
        notes=(*notes, *left_out(options)),
        versions={
            "python": platform.python_version(),
            "permimp": VERSION,
            "scikit-learn": sklearn.__version__,
            "numpy": np.__version__,
            "scipy": scipy.__version__,
            **library_versions([it.family for it in plan.recipes]),
        },
    )
