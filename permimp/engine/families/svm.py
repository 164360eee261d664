"""libsvm's machines, bare or calibrated: from one-against-one decisions to the response."""

from functools import partial
from itertools import combinations
from typing import Any

import numpy as np

from permimp.engine import internals
from permimp.engine.families import linear, rbf
from permimp.engine.families.decisions import class_sum, first_largest, quick_expit
from permimp.engine.predictor import ModelPredictor, model_response
from permimp.engine.shuffles import LANES
from permimp.engine.strategy import Answer, Responder, Strategy, stacked_strategy
from permimp.engine.workload import Floats, Response, Workload, dense, kind_of

KINDS = {"SVC", "NuSVC", "SVR", "NuSVR"}
WEIGHT_VALUES = 2**23
TYPICAL_TERMS = 32


def serves(model: Any) -> bool:
    """Whether this is a fitted machine with a built-in kernel, or one calibrated as a whole."""
    machine = _machine_of(model)
    return (
        kind_of(machine) in KINDS
        and hasattr(machine, "support_")
        and machine.kernel in ("rbf", "linear", "poly", "sigmoid")
    )


def _machine_of(model: Any) -> Any:
    calibrated = getattr(model, "calibrated_classifiers_", [])
    if kind_of(model) == "CalibratedClassifierCV" and len(calibrated) == 1:
        return internals.calibrated_estimator(model)
    return model


def strategy_for(workload: Workload) -> Strategy:
    """Linear and RBF kernels have a shortcut; the model predicts the others in stacks."""
    fitted = _machine_of(workload.model)
    n_vectors = len(fitted.support_)
    row_seconds = 1e-6 + n_vectors * (10 + workload.X.shape[1] / 3) * 1e-9
    predictor = ModelPredictor(workload, partial(model_response, workload), row_seconds)
    sigmoids = [] if fitted is workload.model else internals.calibration_sigmoids(workload.model)
    if not _has_shortcut(workload, fitted, sigmoids):
        return stacked_strategy(predictor)

    machine = _read(fitted)
    n_outputs = len(machine.intercepts)
    if fitted.kernel == "linear":
        weights = np.zeros((n_outputs, workload.X.shape[1]))
        for part in machine.parts:
            weights[part.outputs] += part.coefficients.T @ machine.vectors[part.vectors]
        sizes = sum(
            np.abs(part.coefficients).sum(axis=1) @ np.abs(machine.vectors[part.vectors])
            for part in machine.parts
        )
        error = linear.decision_error(workload.X, np.atleast_2d(sizes), machine.intercepts)
        unshuffled = workload.X @ weights.T + machine.intercepts
        shuffled = partial(linear.shuffled_decisions, workload, weights, unshuffled)
        rows, blocks = linear.tile_size(workload, n_outputs)
    else:
        error = machine.error()
        shuffled = partial(rbf.shuffled_decisions, workload, machine)
        per_block = max(n_vectors * len(machine.parts[0].outputs), len(workload.X)) * TYPICAL_TERMS
        blocks = max(1, min(len(workload.blocks), 64, WEIGHT_VALUES // per_block))
        by_memory = min(rbf.KERNEL_VALUES // n_vectors, 2**21 // (blocks * LANES * n_outputs))
        rows = min(256, max(16, by_memory))

    if workload.response in (Response.VALUE, Response.DECISION):
        tolerance = error * min(n_outputs, 2)
    else:
        slope = max((abs(a) for a, _ in sigmoids), default=0.0)
        tolerance = 1e-13 + 2 * min(n_outputs, 2) * error * slope

    def answer(decisions: Floats) -> Answer:
        if workload.response is Response.VALUE:
            return Answer(decisions[..., 0])
        # Between several classes, a decision near zero can turn a vote.
        votes_count = n_outputs > 1 or workload.response is Response.LABEL
        doubts = np.asarray((np.abs(decisions) <= error).any(axis=-1)) if votes_count else None
        if workload.response is Response.DECISION:
            values = _decision_function(decisions, len(fitted.classes_))
            return Answer(workload.for_event(values), doubts)
        if not sigmoids:
            return Answer(first_largest(_votes(decisions, len(fitted.classes_))).response, doubts)
        probabilities = _calibrated(decisions, sigmoids)
        if workload.response is Response.PROBABILITY:
            return Answer(workload.for_event(probabilities), doubts)
        if n_outputs == 1:
            probabilities = np.concatenate([1 - probabilities, probabilities], axis=-1)
        chosen = first_largest(probabilities, tolerance)
        return Answer(chosen.response, np.logical_or(np.asarray(doubts), np.asarray(chosen.doubts)))

    def prepare(part: slice) -> Responder:
        decide = shuffled(part)
        return lambda tile: answer(decide(tile))

    return Strategy(f"{fitted.kernel} SVM", prepare, rows, blocks, predictor, tolerance=tolerance)


def _has_shortcut(workload: Workload, fitted: Any, sigmoids: list[tuple[float, float]]) -> bool:
    if fitted.kernel not in ("rbf", "linear") or not len(fitted.support_):
        return False
    if not np.abs(workload.X).max() < 1e100:
        return False
    if workload.response is Response.DECISION:
        return len(fitted.classes_) == 2 or fitted.decision_function_shape == "ovr"
    if fitted is workload.model:
        return workload.response is not Response.PROBABILITY and not getattr(
            fitted, "break_ties", 0
        )
    return bool(
        sigmoids
        and fitted.decision_function_shape == "ovr"
        and np.array_equal(fitted.classes_, workload.model.classes_)
    )


def _read(fitted: Any) -> rbf.Machine:
    """libsvm's own signs: a positive decision is a vote for the first class of a pair."""
    solution = internals.libsvm_solution(fitted)
    coefficients = solution.coefficients
    parts = [rbf.Part(slice(None), [0], coefficients)]
    if len(getattr(fitted, "classes_", ())) > 2:
        pairs = list(combinations(range(len(fitted.classes_)), 2))
        ends = np.cumsum(fitted.n_support_)
        spans = [slice(end - n, end) for end, n in zip(ends, fitted.n_support_, strict=True)]
        parts = [
            rbf.Part(span, [i for i, pair in enumerate(pairs) if label in pair], coefficients[span])
            for label, span in enumerate(spans)
        ]
    return rbf.Machine(dense(fitted.support_vectors_), solution.gamma, parts, solution.intercepts)


def _per_class(decisions: Floats, n_classes: int, dtype: type) -> Floats:
    """Zeros of shape (rows, blocks, lanes, classes), with each class in one run of memory."""
    return np.moveaxis(
        np.array([np.zeros_like(decisions[..., 0], dtype) for _ in range(n_classes)]), 0, -1
    )


def _votes(decisions: Floats, n_classes: int) -> Floats:
    """How many of its pairs each class wins."""
    votes = _per_class(decisions, n_classes, np.uint16)
    for output, (first, second) in enumerate(combinations(range(n_classes), 2)):
        wins = decisions[..., output] > 0
        votes[..., first] += wins
        votes[..., second] += ~wins
    return votes


def _decision_function(decisions: Floats, n_classes: int) -> Floats:
    """scikit-learn's: for several classes, votes plus squeezed confidences."""
    if n_classes <= 2:
        return -decisions
    values = _per_class(decisions, n_classes, np.float64)
    for output, (first, second) in enumerate(combinations(range(n_classes), 2)):
        values[..., first] += decisions[..., output]
        values[..., second] -= decisions[..., output]
    values /= 3 * (np.abs(values) + 1)
    values += _votes(decisions, n_classes)
    return values


def _calibrated(decisions: Floats, sigmoids: list[tuple[float, float]]) -> Floats:
    """Sigmoids of `decision_function`."""
    n_classes = len(sigmoids)
    values = _decision_function(decisions, n_classes)
    values *= [-a for a, _ in sigmoids]
    values -= [b for _, b in sigmoids]
    probabilities = quick_expit(values)
    if n_classes > 1:
        probabilities /= class_sum(probabilities)
    return probabilities
