"""What may be said of the curves: only for important features, and what the folds agree on."""

from collections.abc import Iterator, Sequence
from enum import auto
from typing import Any

from permimp.methods.effects.chart import shown
from permimp.methods.effects.directions import AGREEING
from permimp.methods.effects.records import Direction, by_curve, is_category, quantity_of
from permimp.results import Results
from permimp.statements import Findings, Statement, Topic

# Of several classes, a feature's sentences name those whose curves move most.
_MOST_CLASSES = 2


class Curves(Topic):
    """What the figure shows, for its note. The method's whole template reads these facts."""

    DRAWN = auto()


class Shape(Topic):
    """One curve, several that simply rise or fall, or why nothing is said of some.

    `in_full` says to name what is predicted: the first time, and where there are several classes.
    """

    RISES = auto()
    FALLS = auto()
    PEAKS = auto()
    DIPS = auto()
    LEVELS = auto()
    ALL_RISE = auto()
    ALL_FALL = auto()
    UNSETTLED = auto()
    NOT_IMPORTANT = auto()
    NO_FOLDS = auto()


class Trend(Topic):
    """The shapes in brief, for one class: each is a clause of the summary's one sentence."""

    RISES = auto()
    FALLS = auto()
    PEAKS = auto()
    DIPS = auto()
    LEVELS = auto()


class CurveLimit(Topic):
    CORRELATED = auto()


Legs = Sequence[Direction]
Described = tuple[Shape, dict[str, Any]]
_TOGETHER = {"RISES": Shape.ALL_RISE, "FALLS": Shape.ALL_FALL}


def statements(results: Results, found: Findings) -> Iterator[Statement]:
    curves = by_curve(results.further["Effects"])
    drawn = shown(results)
    important = {it.name for it in found.supported}
    is_finding = found.verdict == "ranked" and (
        found.basis == "split" or not important.isdisjoint(drawn)
    )
    yield Curves.DRAWN(
        is_finding=is_finding,
        is_all=len(drawn) == len(results.run.features),
        quantity=quantity_of(results),
        features=list(drawn),
        labels=list(next(iter(drawn.values()))),
        has_rug=not all(is_category(results, it) for it in drawn),
        has_levels=any(is_category(results, it) for it in drawn),
        agreeing=round(100 * AGREEING),
        is_part=sum(len(it) for by_class in drawn.values() for it in by_class.values())
        < len(results.further["Effects"]),
    )
    if not is_finding:
        return
    if found.basis == "split":
        yield Shape.NO_FOLDS()
        return

    agreed = by_curve(results.further.get("Directions", ()))
    described = [it for it in curves if it in important and it in agreed]
    by_feature = [list(agreed[it].values()) for it in described if it in drawn]
    has_classes = any(len(it) > 1 for it in drawn.values())
    shapes = _one_by_one(results, by_feature) if has_classes else _by_direction(results, by_feature)
    for at, (shape, facts) in enumerate(shapes):
        yield shape(in_full=has_classes or not at, **facts)
    if unsettled := [it for it in drawn if it in important and it not in agreed]:
        yield Shape.UNSETTLED(features=unsettled)
    if others := [it for it in drawn if it not in important]:
        yield Shape.NOT_IMPORTANT(features=others)
    if described:
        yield from _trends(results, [it for name in described for it in agreed[name].values()])
    masked = {*found.masked.correlated, *found.masked.predictable}
    if correlated := [it for it in described if it in masked]:
        yield CurveLimit.CORRELATED(features=correlated)


def _one_by_one(results: Results, features: Sequence[Sequence[Legs]]) -> Iterator[Described]:
    for curves in features:
        for at, legs in enumerate(sorted(curves, key=lambda it: -_size(it))[:_MOST_CLASSES]):
            shape, first = Shape[_shape(results, legs)], legs[0]
            if shape is Shape.LEVELS:
                ends = (first.start, first.end) if first.change > 0 else (first.end, first.start)
                yield shape, {"leg": first, "lowest": ends[0], "highest": ends[1], "again": at > 0}
            else:
                unit = results.column(first.feature).unit
                yield shape, {"legs": legs, "unit": unit, "again": at > 0}


def _by_direction(results: Results, features: Sequence[Sequence[Legs]]) -> Iterator[Described]:
    """Curves that simply rise share a sentence, as do those that fall. Each feature has one."""
    alike: dict[str, list[Legs]] = {}
    for (legs,) in features:
        shape = _shape(results, legs)
        is_simple = shape in _TOGETHER and legs[0].steep_start is None
        alike.setdefault(shape if is_simple else f"only {legs[0].feature}", []).append(legs)
    for shape, curves in alike.items():
        if curves[1:]:
            moves = [(leg, results.column(leg.feature).unit) for (leg,) in curves]
            yield _TOGETHER[shape], {"moves": moves}
        else:
            yield from _one_by_one(results, [curves])


def _size(legs: Legs) -> float:
    return max(abs(leg.change) for leg in legs)


def _shape(results: Results, legs: Legs) -> str:
    if is_category(results, legs[0].feature):
        return "LEVELS"
    if len(legs) == 1:
        return "RISES" if legs[0].change > 0 else "FALLS"
    return "PEAKS" if legs[0].change > 0 else "DIPS"


def _trends(results: Results, curves: Sequence[Legs]) -> Iterator[Statement]:
    label = max(curves, key=_size)[0].label
    shapes = {legs[0].feature: _shape(results, legs) for legs in curves if legs[0].label == label}
    for trend in Trend:
        if features := [name for name, shape in shapes.items() if shape == trend.name]:
            yield trend(label=label, features=features)
