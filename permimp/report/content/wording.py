"""One run's names and numbers as text, the same in the prose and in the tables."""

from collections.abc import Callable, Iterable, Sequence
from datetime import datetime, time
from typing import Any

from jinja2.runtime import LoopContext
from markupsafe import Markup

from permimp.inference.thresholds import ALPHA
from permimp.messages import Message, say
from permimp.report.content import numbers
from permimp.report.content.numbers import Scale, decimals_for
from permimp.report.document.blocks import printable
from permimp.results import ColumnSummary, Results
from permimp.rounding import ROUNDING
from permimp.statements import Findings

NOTHING = "—"
_SCORE_DECIMALS = 3
_LONGEST_LIST = 8
_NEGLIGIBLE = 1e-6


class Wording:
    def __init__(self, results: Results, found: Findings) -> None:
        self.lang = results.options.lang
        run = results.run
        used = (column for column in results.columns if column.role != "ignore")
        self._columns = {column.name: column for column in (*results.columns, *used)}
        power = run.scorer.unit_power
        self.unit = run.scorer.unit(self._columns[run.target].unit)

        # Errors, and the importances made of them, are as large as the target's unit makes them.
        error, spread = results.metrics.get("rmse", 0), self._columns[run.target].std or 1
        # What an exact fit leaves is rounding, and prints as 0.
        error = error if error > _NEGLIGIBLE * spread else spread
        self.error = self._error_scale(error)
        self.share = Scale(_SCORE_DECIMALS)
        self.score = self._error_scale(error**power) if power else self.share
        self.importance = self._importance_scale(found, run.score_size)

    def _error_scale(self, error: float) -> Scale:
        decimals = max(decimals_for(error, 3), min(decimals_for(error, 4), _SCORE_DECIMALS))
        return Scale.fitting(error, decimals, self.lang)

    def _importance_scale(self, found: Findings, baseline: float) -> Scale:
        """The score's decimals, and more where importances that the prose names would show as 0."""
        largest = max(abs(row.mean) for row in found.ranking)
        if self.score.power or largest <= ROUNDING * abs(baseline):
            return self.score
        named = found.leaders if found.verdict == "ranked" else ()
        needed = [decimals_for(largest, 2), *(decimals_for(row.mean, 1) for row in named)]
        decimals = min(max(self.score.decimals, *needed), self.score.decimals + 2)
        return Scale(decimals, self.score.thousands)

    def say(self, key: str, **facts: Any) -> str:
        return say(f"report.{key}", self.lang, **facts)

    def display(self, column: str | ColumnSummary) -> str:
        summary = self._columns.get(column) if isinstance(column, str) else column
        return (summary.display_name or summary.name) if summary else str(column)

    def heading(self, column: str | ColumnSummary) -> str:
        """Its name and its unit, for a table."""
        summary = self._columns.get(column) if isinstance(column, str) else column
        name = self.display(column)
        return (
            self.say("with_unit", name=name, unit=summary.unit)
            if summary and summary.unit
            else name
        )

    def scale_of(self, column: ColumnSummary) -> Scale:
        """Each variable has its own decimals: enough for two digits of its SD."""
        values = [column.mean, column.std, column.minimum, column.median, column.maximum]
        largest = max(abs(value or 0) for value in values)
        decimals = decimals_for(column.std or largest or 1, 2)
        # Two decimals are customary, unless the SD runs into thousands.
        return Scale.fitting(largest, max(decimals, 2) if decimals > -2 else decimals, self.lang)

    def count(self, value: float) -> str:
        return numbers.count(value, self.lang)

    def p(self, value: float) -> str:
        return numbers.p_value(value, ALPHA, self.lang)

    def bounded(self, value: float) -> str:
        return numbers.bounded(value, self.lang)

    def value(self, value: Any) -> str:
        """A cell, a label or a setting, whichever type a workbook gave it back as."""
        if value is None or value != value:
            return ""
        if isinstance(value, bool):
            return str(value).upper()
        if isinstance(value, int | float):
            return numbers.exact(value)
        if isinstance(value, datetime):
            return str(value.date() if value.time() == time() else value.replace(microsecond=0))
        return printable(str(value))

    def filters(self) -> dict[str, Callable[..., Any]]:
        """What templates may use. docs/report.md lists them."""
        return {
            "text": lambda value: _verbatim(self.value(value)),
            "quoted": lambda value: self._marked("quoted", self.value(value)),
            "name": self._name,
            "names": self._names,
            "series": lambda items: self._series(list(items), self.say("list.comma")),
            "joint": self._joint,
            "label": lambda column: _verbatim(self.display(column)),
            "heading": lambda column: _verbatim(self.heading(column)),
            "level": lambda label, column: _verbatim(self.value(label)),
            "of": self._of,
            "cases": self._cases,
            "spelled": self._spelled,
            "percent": numbers.percent,
            "whole": _or_dash(self.count),
            "score": _or_dash(self.score),
            "error": _or_dash(self.error),
            "share": _or_dash(self.share),
            "importance": _or_dash(self.importance),
            "bounded": _or_dash(self.bounded),
            "fixed": _or_dash(lambda value, decimals: Scale(decimals)(value)),
            "p_cell": _or_dash(self.p),
            "p": lambda p: text if "<" in (text := self.p(p)) else f"=\u00a0{text}",
            "setting": lambda value: _verbatim(self.setting(value)),
            "words": self._words,
        }

    def setting(self, value: Any) -> str:
        """Python's spelling, since scikit-learn tells max_features=1.0 from max_features=1."""
        return str(float(f"{numbers.settled(value):.6g}") if isinstance(value, float) else value)

    def _of(self, value: float, name: str, unit: bool = True) -> Markup:
        """A value of a column, with the column's decimals and unit."""
        column = self._columns[name]
        number = self.scale_of(column)(value)
        return _verbatim(f"{number}\u00a0{column.unit}" if unit and column.unit else number)

    def _cases(self, count: int) -> str:
        return self.say("one_case" if count == 1 else "cases", count=self._spelled(count))

    def _words(self, message: Message | str) -> Markup:
        return _verbatim(
            (Message(message) if isinstance(message, str) else message).words(self.lang)
        )

    def _marked(self, key: str, text: str) -> Markup:
        return Markup(self.say(key, text="{}")).format(_verbatim(text))

    def _name(self, item: Any) -> Markup:
        column = item if isinstance(item, str | ColumnSummary) else item.name
        return self._marked("name", self.display(column))

    def _names(self, items: Iterable[Any], most: int = _LONGEST_LIST) -> Markup:
        names, comma = [self._name(item) for item in items], self.say("list.between_names")
        if len(names) <= most + 1:
            return self._series(names, comma)
        others = self._spelled(len(names) - most)
        pattern = self.say("list.cut", shown="{}", others=others, total=len(names))
        return Markup(pattern).format(Markup(comma).join(names[:most]))

    def _series(self, items: Sequence[Any], comma: str) -> Markup:
        if len(items) < 2:
            return Markup().join(items)
        return Markup(self._conjunction(len(items))).join(
            [Markup(comma).join(items[:-1]), items[-1]]
        )

    def _joint(self, loop: LoopContext) -> str:
        """What follows an item of a list that a template writes in a loop."""
        if loop.last:
            return ""
        return self._conjunction(loop.length) if loop.revindex == 2 else self.say("list.comma")

    def _conjunction(self, length: int) -> str:
        return self.say("list.pair" if length == 2 else "list.last")

    def _spelled(self, value: int, one: str = "", many: str = "") -> str:
        """APA spells out counts below ten: "one row", "three classes", "12 features"."""
        words = self.say("small_numbers").split()
        number = words[value] if value < len(words) else self.count(value)
        return f"{number} {one if value == 1 else many or one + 's'}" if one else number


def _verbatim(text: str) -> Markup:
    return Markup("<verbatim>{}</verbatim>").format(text)


def _or_dash(form: Callable[..., str]) -> Callable[..., str]:
    return lambda value, *more: NOTHING if value is None else form(value, *more)
