"""The scores that scikit-learn computes in float32, because the model answers in float32.

Such a score is good to 1e-7, so it only equals scikit-learn's if every step rounds alike. Each
function takes the truth and whole lines of shape (outputs, lines, rows) in C order.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial

import numpy as np
from scipy.special import xlogy

from permimp.engine.predictor import UnusualResponse
from permimp.engine.workload import Array, Floats, Workload

LineScores = Callable[[Array, Array], Array]
PROBES = ((24, 1), (6, 150))
"""Lines, and their rows per class. Short ones show how each term rounds, and long ones the sum."""


@dataclass(frozen=True)
class SinglePrecision:
    metric: str
    """The function in `sklearn.metrics` that is imitated."""
    ways: tuple[LineScores, ...]
    """As different releases of scikit-learn compute it."""
    is_loss: bool = True
    """A scorer gives a loss with a minus sign."""

    def is_used(self, workload: Workload) -> bool:
        """From 1.10 on, scikit-learn takes the model's precision even for a float64 truth."""
        return _is_single(self.metric, workload.n_classes, workload.truth_type)

    def scores(self, workload: Workload, lines: Array) -> Floats:
        """The signed scores."""
        way = _installed_way(self, workload.n_classes, workload.truth_type)
        # Of two classes the lines are about the event, which the ways take for class 1.
        y = workload.positives[0].view(np.uint8) if workload.n_classes == 2 else workload.y
        found = way(y, np.ascontiguousarray(lines)).astype(np.float64)
        return -found if self.is_loss else found


@cache
def _is_single(metric: str, n_classes: int, truth_type: type) -> bool:
    return any(
        _by_scikit_learn(metric, y, truth_type, responses)
        != _by_scikit_learn(metric, y, truth_type, responses.astype(np.float64))
        for y, responses in _probes(n_classes, PROBES[1:])
    )


@cache
def _installed_way(scorer: SinglePrecision, n_classes: int, truth_type: type) -> LineScores:
    """The way that equals the installed scikit-learn, to the bit, on some made-up lines."""
    ways = list(scorer.ways)
    for y, responses in _probes(n_classes, PROBES):
        wanted = _by_scikit_learn(scorer.metric, y, truth_type, responses)
        lines = np.atleast_3d(responses).transpose(2, 0, 1).copy()
        ways = [way for way in ways if way(y, lines).tolist() == wanted]
    if not ways:
        raise UnusualResponse("scikit-learn rounds this score otherwise.")
    return ways[0]


def _probes(n_classes: int, sizes: Sequence[tuple[int, int]]) -> Iterator[tuple[Array, Array]]:
    generator = np.random.default_rng(0)
    for n_lines, copies in sizes:
        y = np.tile(np.arange(max(2, n_classes)), copies)
        shares = generator.dirichlet(np.ones(max(2, n_classes)), (n_lines, len(y)))
        yield y, (shares if n_classes > 2 else shares[..., 0]).astype(np.float32)


def _by_scikit_learn(metric: str, y: Array, truth_type: type, responses: Array) -> list[float]:
    from sklearn import metrics

    given: Array = y.astype(truth_type if np.dtype(truth_type).kind in "biuf" else int)
    return [getattr(metrics, metric)(given, response) for response in responses]


def _errors(y: Array, lines: Array) -> Array:
    return np.asarray(y.astype(np.float32) - lines[0])


def _squared_error(y: Array, lines: Array) -> Array:
    return np.asarray(np.square(_errors(y, lines)).mean(axis=1))


def _r2(y: Array, lines: Array) -> Array:
    y = y.astype(np.float32)
    errors, spread = np.square(_errors(y, lines)).sum(axis=1), np.square(y - y.mean()).sum()
    return np.asarray(1 - errors / spread if spread else errors == 0)


def _every_class(lines: Array) -> Array:
    return np.concatenate([1 - lines, lines]) if len(lines) == 1 else lines


def _brier(y: Array, lines: Array) -> Array:
    probabilities = _every_class(lines)
    errors = np.square((y == np.arange(len(probabilities))[:, None, None]) - probabilities)
    # numpy adds fewer than eight numbers one by one, wherever they lie.
    if len(errors) < 8:
        return np.asarray(errors.sum(axis=0).mean(axis=1) / (2 if len(lines) == 1 else 1))
    return np.asarray(np.moveaxis(errors, 0, -1).copy().sum(axis=-1).mean(axis=1))


def _log_loss(log: Callable[[Array], Array], y: Array, lines: Array) -> Array:
    least, probabilities = np.finfo(np.float32).eps, _every_class(lines)
    own = probabilities[y, :, np.arange(len(y))].T.copy()
    return np.asarray(-log(np.clip(own, least, 1 - least)).mean(axis=1))


def _average_precision(y: Array, lines: Array) -> Array:
    def of_one(is_event: Array, line: Array) -> float:
        order = np.argsort(-line)
        ends = np.append(np.flatnonzero(np.diff(line[order])), len(line) - 1)
        hits = np.cumsum(is_event[order])[ends].astype(np.float32)
        precision, recall = hits / (ends + 1).astype(np.float32), hits / hits[-1]
        return float(-np.sum(np.diff(np.append(recall[::-1], 0.0)) * precision[::-1]))

    events = range(len(lines)) if len(lines) > 1 else [1]
    scores = [
        [of_one(y == it, line) for line in own] for it, own in zip(events, lines, strict=True)
    ]
    return np.asarray(np.array(scores).T.copy().mean(axis=1))


R2 = SinglePrecision("r2_score", (_r2,), is_loss=False)
SQUARED_ERROR = SinglePrecision("mean_squared_error", (_squared_error,))
ROOT_SQUARED_ERROR = SinglePrecision(
    "root_mean_squared_error", (lambda y, lines: np.sqrt(_squared_error(y, lines)),)
)
ABSOLUTE_ERROR = SinglePrecision(
    "mean_absolute_error", (lambda y, lines: np.abs(_errors(y, lines)).mean(axis=1),)
)
BRIER = SinglePrecision("brier_score_loss", (_brier,))
# scikit-learn 1.8 calls xlogy, in a precision that depends on the type of the labels.
_LOGS = (np.log, partial(xlogy, np.float32(1)), partial(xlogy, np.float64(1)))
LOG_LOSS = SinglePrecision("log_loss", tuple(partial(_log_loss, log) for log in _LOGS))
AVERAGE_PRECISION = SinglePrecision("average_precision_score", (_average_precision,), is_loss=False)
