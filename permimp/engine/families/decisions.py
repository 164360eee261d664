"""From decision values, with the outputs last, to labels and probabilities."""

import numpy as np

from permimp.engine.strategy import Answer
from permimp.engine.workload import Array, Floats, Response, Workload

PAIRWISE_SUM_FROM = 8
"""numpy adds fewer numbers than this one by one."""


def from_logits(workload: Workload, logits: Floats, error: float) -> Answer:
    """The response of a model whose last step is a sigmoid or a softmax, or none for values."""
    binary = logits.shape[-1] == 1
    if workload.response is Response.VALUE:
        return Answer(logits[..., 0])
    if workload.response is Response.PROBABILITY:
        return Answer(workload.for_event(quick_expit(logits)) if binary else softmax(logits))
    if workload.response is Response.DECISION:
        return Answer(workload.for_event(logits))
    return above_zero(logits[..., 0], error) if binary else first_largest(logits, error)


def first_largest(values: Array, tolerance: float | None = None) -> Answer:
    """`argmax`, a class at a time. With a tolerance, a close runner-up is a doubt.

    >>> answer = first_largest(np.array([[0.2, 0.8], [0.5, 0.5]]), tolerance=1e-9)
    >>> answer.response.tolist(), answer.doubts.tolist()
    ([1, 0], [False, True])
    """
    best = values.max(axis=-1)
    if tolerance is not None:
        best -= tolerance
    labels = np.zeros_like(best, np.min_scalar_type(values.shape[-1]))
    found = values[..., 0] >= best
    doubts = None if tolerance is None else np.zeros_like(found)
    for output in range(1, values.shape[-1]):
        labels += ~found
        reaches = values[..., output] >= best
        if doubts is not None:
            doubts |= found & reaches
        found |= reaches
    return Answer(labels, doubts)


def above_zero(values: Floats, tolerance: float) -> Answer:
    """Label 1 above zero and label 0 below it; within the tolerance of zero, a doubt."""
    labels = values > tolerance
    return Answer(labels.view(np.uint8), labels != (values >= -tolerance))


def class_sum(values: Floats) -> Floats:
    """The sum over the classes, rounded as it is in one of scikit-learn's rows."""
    if values.shape[-1] >= PAIRWISE_SUM_FROM:
        values = np.ascontiguousarray(values)
    return np.asarray(values.sum(axis=-1, keepdims=True))


def softmax(values: Floats) -> Floats:
    """In place, with scikit-learn's own steps."""
    values -= values.max(axis=-1, keepdims=True)
    np.exp(values, out=values)
    values /= class_sum(values)
    return values


def quick_expit(values: Floats) -> Floats:
    """In place. Several times quicker than scipy's, and a unit in the last place from it."""
    with np.errstate(over="ignore"):
        np.exp(np.negative(values, out=values), out=values)
    values += 1
    return np.reciprocal(values, out=values)
