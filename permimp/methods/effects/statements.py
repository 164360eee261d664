"""What may be said of the curves: only for important features, and what the folds agree on."""

from collections.abc import Iterator, Sequence
from enum import auto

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
    """One curve, or why nothing is said of some."""

    RISES = auto()
    FALLS = auto()
    PEAKS = auto()
    DIPS = auto()
    LEVELS = auto()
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


def statements(results: Results, found: Findings) -> Iterator[Statement]:
    curves = by_curve(results.further["Effects"])
    drawn = shown(results)
    yield Curves.DRAWN(
        quantity=quantity_of(results),
        features=list(drawn),
        labels=list(next(iter(drawn.values()))),
        has_rug=not all(is_category(results, it) for it in drawn),
        has_levels=any(is_category(results, it) for it in drawn),
        agreeing=round(100 * AGREEING),
        is_part=sum(len(it) for by_class in drawn.values() for it in by_class.values())
        < len(results.further["Effects"]),
    )
    if found.verdict != "ranked":
        return
    if found.basis == "split":
        yield Shape.NO_FOLDS()
        return

    important = {it.name for it in found.supported}
    agreed = by_curve(results.further.get("Directions", ()))
    described = [it for it in curves if it in important and it in agreed]
    for feature in (it for it in described if it in drawn):
        largest = sorted(agreed[feature].values(), key=lambda legs: -_size(legs))
        unit = results.column(feature).unit
        for index, legs in enumerate(largest[:_MOST_CLASSES]):
            yield Shape[_shape(results, legs)](legs=legs, unit=unit, again=index > 0)
    if unsettled := [it for it in drawn if it in important and it not in agreed]:
        yield Shape.UNSETTLED(features=unsettled)
    if others := [it for it in drawn if it not in important]:
        yield Shape.NOT_IMPORTANT(features=others)
    if described:
        yield from _trends(results, [it for name in described for it in agreed[name].values()])
    masked = {*found.masked.correlated, *found.masked.predictable}
    if correlated := [it for it in described if it in masked]:
        yield CurveLimit.CORRELATED(features=correlated)


def _size(legs: Sequence[Direction]) -> float:
    return max(abs(leg.change) for leg in legs)


def _shape(results: Results, legs: Sequence[Direction]) -> str:
    if is_category(results, legs[0].feature):
        return "LEVELS"
    if len(legs) == 1:
        return "RISES" if legs[0].change > 0 else "FALLS"
    return "PEAKS" if legs[0].change > 0 else "DIPS"


def _trends(results: Results, curves: Sequence[Sequence[Direction]]) -> Iterator[Statement]:
    label = max(curves, key=_size)[0].label
    shapes = {legs[0].feature: _shape(results, legs) for legs in curves if legs[0].label == label}
    for trend in Trend:
        if features := [name for name, shape in shapes.items() if shape == trend.name]:
            yield trend(label=label, features=features)
