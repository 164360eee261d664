"""The performance figure and the decision curve, from the sheets alone."""

from collections.abc import Sequence
from dataclasses import replace

from permimp.charts import Axis, Chart, Heatmap, Line, Panel, Reference, Scatter
from permimp.messages import Message
from permimp.methods.performance.intervals import Interval
from permimp.methods.performance.records import Curve, Point
from permimp.methods.performance.saved import benefit_of_all, calibration_intervals, metric, points
from permimp.results import Label, Results
from permimp.rounding import ROUNDING
from permimp.text_width import display_width

# More lines than this cannot be told apart, and share one style.
_MOST_LINES = 10
# Beyond these, a confusion matrix needs half of the figure's width and not a third.
_MOST_NARROW_CLASSES, _LONGEST_NARROW_NAME = 5, 12
# A rare event's probabilities would crowd into one corner of axes that run to 1.
_CALIBRATION_TOPS = (0.1, 0.2, 0.4, 0.6, 1)


def charts(results: Results) -> dict[str, Chart]:
    if "Performance" not in results.further:
        return {}
    panels = _of_classes(results) if "Confusion" in results.further else _of_values(results)
    widths = [display_width(name) for name in _classes(results).values()]
    is_crowded = len(widths) > _MOST_NARROW_CLASSES or max(widths, default=0) > _LONGEST_NARROW_NAME
    columns = min(len(panels), 2 if is_crowded else 3)
    found = {"performance": Chart(panels, columns)} if panels else {}
    if decision := points(results, "decision"):
        found["decision_curve"] = Chart([_decision(results, decision)])
    return found


def _words(key: str, **facts: object) -> Message:
    return Message(f"performance.figure.{key}", facts)


def _shares(key: str, top: float = 1) -> Axis:
    return Axis(_words(key), limits=(0, top), ticks=(0, top / 2, top))


def _xy(curve: Sequence[Point]) -> tuple[list[float], list[float]]:
    return [point.x for point in curve], [point.y for point in curve]


def _of_values(results: Results) -> list[Panel]:
    if not (curve := points(results, "prediction")):
        return []
    predicted, observed = _xy(curve)
    residuals = [point.y - point.x for point in curve]
    unit = " ".join(results.column(results.run.target).unit.split())

    def axis(key: str) -> Axis:
        plain = _words(key)
        return Axis(_words("in_unit", title=plain, unit=unit) if unit else plain, plain_title=plain)

    fit = (Reference("diagonal"), Scatter(predicted, observed))
    errors = (Reference("horizontal"), Scatter(predicted, residuals))
    return [
        Panel(axis("predicted"), axis("observed"), fit),
        Panel(axis("predicted"), axis("residual"), errors),
    ]


def _of_classes(results: Results) -> list[Panel]:
    panels = []
    if lines := _lines(results, "roc"):
        axes = _shares("fall_out"), _shares("sensitivity")
        auc = metric(results, "roc_auc")
        has_one_area = auc and auc.test is not None and len(lines) == 1
        title = _words("roc_with_area", area=auc.test) if auc and has_one_area else _words("roc")
        panels.append(Panel(*axes, (Reference("diagonal"), *lines), title))
    if lines := _lines(results, "precision_recall"):
        chance = metric(results, "average_precision")
        floor = [Reference("horizontal", chance.chance)] if chance and chance.chance else []
        axes = _shares("recall"), _shares("precision")
        panels.append(Panel(*axes, (*floor, *lines), _words("precision_recall")))
    if curve := points(results, "calibration"):
        panels.append(_calibration(curve, calibration_intervals(results)))
    return [*panels, _confusion(results)]


def _calibration(curve: Sequence[Point], intervals: Sequence[Interval]) -> Panel:
    x, y = _xy(curve)
    highest = max(*x, *y, *(high for _, high in intervals))
    top = next(it for it in _CALIBRATION_TOPS if highest <= it + ROUNDING)
    whiskers = (Line([at, at], ends) for at, ends in zip(x, intervals, strict=False))
    lines = [Line(x, y, markers=True), *whiskers]
    titles = "probability", "share" if curve[0].label is not None else "right"
    across, up = (_shares(title, top) for title in titles)
    return Panel(across, up, (Reference("diagonal"), *lines), _words("calibration"))


def _classes(results: Results) -> dict[Label, str]:
    """Each class's name, in the order in which they are shown."""
    column = results.column(results.run.target)
    labels = column.in_order(label for label, _ in column.levels)
    return {label: column.level_name(label) for label in labels}


def _lines(results: Results, curve: Curve) -> list[Line]:
    by_class: dict[Label | None, list[Point]] = {}
    for point in points(results, curve):
        by_class.setdefault(point.label, []).append(point)
    classes = {label: name for label, name in _classes(results).items() if label in by_class}
    lines = []
    for series, (label, name) in enumerate(classes.items()):
        x, y = _xy(by_class[label])
        line = Line([0, *x], [*y, y[-1]], steps=True) if curve == "precision_recall" else Line(x, y)
        is_named = 1 < len(classes) <= _MOST_LINES
        lines.append(replace(line, series=series, label=name) if is_named else line)
    return lines


def _confusion(results: Results) -> Panel:
    """Shaded by the share of the observed class, so that a rare class shows as well."""
    classes = _classes(results)
    cells = {(cell.observed, cell.predicted): cell.rows for cell in results.further["Confusion"]}
    counts = [[cells[observed, predicted] for predicted in classes] for observed in classes]
    shades = [[count / max(sum(row), 1) for count in row] for row in counts]
    zero = "0" if len(classes) <= _MOST_LINES else ""
    heatmap = Heatmap(shades, (0, 1), [[str(count or zero) for count in row] for row in counts])
    names = list(classes.values())
    x, y = (Axis(_words(f"{side}_class"), categories=names) for side in ("predicted", "observed"))
    return Panel(x, y, (heatmap,), _words("confusion"))


def _decision(results: Results, curve: Sequence[Point]) -> Panel:
    thresholds, benefit = _xy(curve)
    of_all = [benefit_of_all(results, threshold) for threshold in thresholds]
    most = benefit_of_all(results, 0)
    layers = (
        Reference("horizontal", label=_words("none")),
        Line(thresholds, of_all, series=1, label=_words("all")),
        Line(thresholds, benefit, label=_words("model")),
    )
    y = Axis(_words("benefit"), limits=(-most / 4, most))
    return Panel(Axis(_words("threshold"), limits=(0, 1)), y, layers)
