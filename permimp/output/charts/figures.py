"""The two figures of a run, as records. `drawing` turns a Chart into a Picture."""

from dataclasses import dataclass
from pathlib import Path

from permimp.inference.thresholds import ALPHA
from permimp.messages import Language, Message
from permimp.results import Group, Results, Run, Stability

MOST_FEATURES = 20
MOST_GROUPS = 5


@dataclass(frozen=True)
class Mark:
    label: str
    value: float
    low: float
    high: float
    filled: bool = True
    is_group: bool = False


@dataclass(frozen=True)
class Chart:
    """Marks from top to bottom, as bars or as dots."""

    marks: tuple[Mark, ...]
    bars: bool
    axis: Message
    # The axis without the user's unit, in case that has no font or no room.
    plain_axis: Message
    lang: Language


@dataclass(frozen=True)
class Picture:
    png: bytes
    # Empty unless a report needs it.
    svg: bytes
    # In inches.
    width: float
    height: float
    # How many features it shows, and how many groups below them.
    shown: int
    groups: int
    # No font has some label's characters, so marks are labelled "#1", "#2", … from the top.
    keyed: bool

    def save(self, path: Path) -> None:
        path.parent.mkdir()
        path.write_bytes(self.png)


@dataclass(frozen=True)
class Figures:
    importance: Picture
    intervals: Picture | None

    def notices(self) -> tuple[Message, ...]:
        keyed = self.importance.keyed or (self.intervals and self.intervals.keyed)
        return (Message("output.no_font"),) if keyed else ()


def draw_figures(results: Results, *, vector: bool = True) -> Figures:
    from permimp.output.charts.drawing import draw

    bars = [
        Mark(_label(results, row.feature), row.mean, row.mean - row.std, row.mean + row.std)
        for row in results.importance[:MOST_FEATURES]
    ]
    dots = [_dot(_label(results, row.name), row) for row in results.stability[:MOST_FEATURES]]
    dots += [
        _dot(_group_label(results, group), group.stability, is_group=True)
        for group in leading_groups(results)
        if group.stability
    ]
    return Figures(
        draw(_chart(results, bars, bars=True), vector),
        draw(_chart(results, dots, bars=False), vector) if dots else None,
    )


def leading_groups(results: Results) -> list[Group]:
    """The groups that are shown with the features, best first."""
    return sorted(results.groups, key=lambda it: -(it.stability or it).mean)[:MOST_GROUPS]


def importance_title(run: Run) -> Message:
    return Message("output.axis.plain", {"loss": Message(f"scorers.{run.scoring}.loss")})


def _label(results: Results, feature: str) -> str:
    return results.column(feature).display_name or feature


def _group_label(results: Results, group: Group) -> str:
    if group.origin == "user":
        return group.name
    return f"{group.name}: {' + '.join(_label(results, member) for member in group.members)}"


def _dot(label: str, row: Stability, *, is_group: bool = False) -> Mark:
    return Mark(label, row.mean, row.low, row.high, (row.adjusted_p or 0) < ALPHA, is_group)


def _chart(results: Results, marks: list[Mark], *, bars: bool) -> Chart:
    run = results.run
    axis = plain = importance_title(run)
    if run.scorer.is_error and (unit := results.column(run.target).unit):
        axis = Message("output.axis.in_unit", {**plain.facts, "unit": " ".join(unit.split())})
    return Chart(tuple(marks), bars, axis, plain, results.options.lang)
