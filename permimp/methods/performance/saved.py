"""Looks things up in this method's sheets."""

from permimp.methods.performance.intervals import Interval, wilson
from permimp.methods.performance.records import Curve, GroupedPoint, Performance, Point
from permimp.results import Label, Results


def metric(results: Results, name: str) -> Performance | None:
    return next((row for row in results.further["Performance"] if row.metric == name), None)


def points(results: Results, curve: Curve) -> list[Point]:
    """Row by row where the results still have that, and otherwise from groups of rows."""
    for sheet in ("Curves", "GroupedCurves"):
        if found := [point for point in results.further.get(sheet, ()) if point.curve == curve]:
            return found
    return []


def has_dependent_rows(results: Results) -> bool:
    return bool(results.options.time or results.run.subject)


def calibration_intervals(results: Results) -> list[Interval]:
    """For each point's observed share. None at all where the rows are not independent."""
    if has_dependent_rows(results):
        return []
    curve = points(results, "calibration")
    return [wilson(it.y, it.rows) for it in curve if isinstance(it, GroupedPoint) and it.rows]


def right_and_observed(results: Results) -> dict[Label, tuple[int, int]]:
    """For each class, its test rows that were called rightly, and all its test rows."""
    counts: dict[Label, tuple[int, int]] = {}
    for cell in results.further.get("Confusion", ()):
        right, rows = counts.get(cell.observed, (0, 0))
        is_right = cell.observed == cell.predicted
        counts[cell.observed] = right + cell.rows * is_right, rows + cell.rows
    return counts


def benefit_of_all(results: Results, threshold: float) -> float:
    """The net benefit of calling every test row positive."""
    assert results.run.positive is not None
    share = right_and_observed(results)[results.run.positive][1] / results.run.n_test
    return share - (1 - share) * threshold / (1 - threshold)
