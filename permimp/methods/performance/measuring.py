"""From a run's fitted models to this method's sheets."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from permimp.fitting.fit import Fit
from permimp.inference.intervals import estimate
from permimp.messages import Message
from permimp.methods.method import Study
from permimp.methods.performance.curves import exact_points, grouped_points
from permimp.methods.performance.intervals import Interval
from permimp.methods.performance.metrics import Metric, metrics_for
from permimp.methods.performance.predictions import Predictions, predict, training_rows
from permimp.methods.performance.records import Confusion, Performance, RelativeImportance
from permimp.methods.performance.resampling import units_of
from permimp.methods.performance.uncertainty import intervals_on_test
from permimp.models.family import Tick
from permimp.results import Label, Results, Rows
from permimp.rounding import ROUNDING


def measure(study: Study) -> Results:
    results, fit, labels = study.results, study.hold_out, study.dataset.target.levels or ()
    unbalanced = bool(results.fired("imbalance"))
    asked = results.options.threshold
    threshold = _threshold(fit, asked, unbalanced)
    tested, in_folds = study.measure(partial(_predict_test, asked, unbalanced))
    trained = predict(fit, training_rows(fit), threshold, partial(study.progress, "measure"))

    metrics, units = metrics_for(len(labels)), units_of(study.dataset, fit.split.test)
    intervals = intervals_on_test(metrics, tested, units, results.options.seed)
    rows = [_row(it, trained, tested, intervals.get(it.name), in_folds, study) for it in metrics]
    notes = results.run.notes
    if results.run.scoring == "neg_log_loss" and any(map(_rules_out_a_class, [tested, *in_folds])):
        notes += (Message("performance.note.log_loss"),)
    results = replace(
        results,
        run=replace(results.run, threshold=threshold, notes=notes),
        predictions=_with_probabilities(results.predictions, tested, labels),
    )
    return (
        results.with_sheet("Performance", rows)
        .with_sheet("Confusion", _confusion(tested, labels))
        .with_sheet("Curves", exact_points(tested, labels, unbalanced))
        .with_sheet("GroupedCurves", grouped_points(tested, labels, unbalanced))
        .with_sheet("RelativeImportance", _relative(results))
    )


def _threshold(fit: Fit, asked: float | None, unbalanced: bool) -> float | None:
    """None where the model's own calls are used. Each fold takes the share in its own rows."""
    recipe = fit.recipe
    if not (recipe.gives_probabilities and fit.observations.y.max() == 1):
        return None
    return asked or (float(np.mean(fit.y_train == recipe.event)) if unbalanced else 0.5)


def _predict_test(
    asked: float | None, unbalanced: bool, fit: Fit, threads: int, tick: Tick
) -> Predictions:
    return predict(fit, fit.split.test, _threshold(fit, asked, unbalanced), tick)


def _rules_out_a_class(found: Predictions) -> bool:
    """Even if rightly: a shuffle soon gives that probability to a row of the class."""
    return any((found.score_of(code) == 0).any() for code in set(found.truth))


def _row(
    metric: Metric,
    trained: Predictions,
    tested: Predictions,
    interval: Interval | None,
    in_folds: Sequence[Predictions],
    study: Study,
) -> Performance:
    run, y_train = study.results.run, study.hold_out.y_train
    training, test = metric.value(trained), metric.value(tested)
    by_fold = np.array([metric.value(fold) for fold in in_folds])
    values = {"training": training, "test": test, "folds": by_fold.sum()}
    blank = [part for part, value in values.items() if math.isnan(value)]
    over_folds = [None] * 3
    if in_folds and "folds" not in blank:
        shaped = by_fold.reshape(run.cv_repeats, -1)
        it = estimate(shaped, in_time_order=run.folds_by == "time")
        over_folds = np.clip([it.mean, it.low, it.high], metric.lowest, metric.highest).tolist()
    chance = metric.chance(y_train, tested) if metric.chance and "test" not in blank else None
    return Performance(
        metric=metric.name,
        training=None if "training" in blank else training,
        test=None if "test" in blank else test,
        test_low=interval[0] if interval else None,
        test_high=interval[1] if interval else None,
        cv_mean=over_folds[0],
        cv_low=over_folds[1],
        cv_high=over_folds[2],
        chance=chance,
        note=_why_blank(metric, tested, blank, interval),
    )


def _why_blank(
    metric: Metric, tested: Predictions, parts: Sequence[str], interval: Interval | None
) -> Message | None:
    if not metric.is_possible(tested):
        return Message("performance.blank.no_probabilities")
    notes = []
    if parts:
        where = [Message(f"performance.part.{part}") for part in parts]
        notes.append(Message(f"performance.blank.{metric.blank}", {"where": where}))
    if interval is None and "test" not in parts:
        notes.append(Message("performance.blank.too_few"))
    if len(notes) > 1:
        return Message("performance.blank.both", {"first": notes[0], "second": notes[1]})
    return notes[0] if notes else None


def _with_probabilities(rows: Rows, tested: Predictions, labels: Sequence[Label]) -> Rows:
    if not tested.has_probabilities:
        return rows
    header = (*rows.header, *(f"probability {label}" for label in labels))
    return Rows(header, (*rows.columns, *map(tested.score_of, range(len(labels)))))


def _confusion(tested: Predictions, labels: Sequence[Label]) -> Iterator[Confusion]:
    if count := len(labels):
        cells = np.bincount(tested.truth * count + tested.predicted, minlength=count**2)
        for cell, rows in enumerate(cells.tolist()):
            yield Confusion(labels[cell // count], labels[cell % count], rows)


def _relative(results: Results) -> Iterator[RelativeImportance]:
    """The folds' mean and limits are divided by the folds' mean error, which is taken as known."""
    run = results.run
    errors = [run.baseline_score, *([run.cv_score.mean] if run.cv_score else [])]
    if not run.scorer.is_error or min(errors) <= ROUNDING * run.chance_score:
        return
    on_test = {row.feature: 100 * row.mean / errors[0] for row in results.importance}
    for row in results.stability:
        over_folds = (100 * value / errors[1] for value in (row.mean, row.low, row.high))
        yield RelativeImportance(row.name, on_test[row.name], *over_folds)
    if not results.stability:
        yield from (RelativeImportance(*pair, None, None, None) for pair in on_test.items())
