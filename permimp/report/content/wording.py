"""One run's names and numbers as text, the same in the prose and in the tables."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, time
from typing import Any

from permimp.inference.support import noise
from permimp.inference.thresholds import ALPHA
from permimp.messages import say
from permimp.output.decimals import Scale, decimals_for, decimals_in, settled
from permimp.report.content import numbers
from permimp.report.content.nouns import noun_for_cases
from permimp.report.document.blocks import printable
from permimp.results import ColumnSummary, Label, Results
from permimp.rounding import ROUNDING
from permimp.statements import Findings

NOTHING = "—"
_PLAIN_NAME = re.compile(r"(?!\d+$)\w[\w.%/-]{0,11}|[A-Za-z][A-Za-z0-9_. -]{0,29}")
_SCORE_DECIMALS = 3
_NEGLIGIBLE = 1e-6


class Wording:
    def __init__(self, results: Results, found: Findings) -> None:
        self.lang = results.options.lang
        self.noun = noun_for_cases(results.options.cases, self.lang)
        run = results.run
        used = (column for column in results.columns if column.role != "ignore")
        self._columns = {column.name: column for column in (*results.columns, *used)}
        shown = (it.display_name or it.name for it in results.columns if it.role != "ignore")
        # Whether names can stand in Chinese text without quotation marks. All do, or none.
        self._has_plain_names = all(map(_PLAIN_NAME.fullmatch, shown))
        power = run.scorer.unit_power
        self.unit = run.scorer.unit(self._columns[run.target].unit)

        # Errors, and the importances made of them, are as large as the target's unit makes them.
        error, spread = results.metrics.get("rmse", 0), self._columns[run.target].std or 1
        # What an exact fit leaves is rounding, and prints as 0.
        error = error if error > _NEGLIGIBLE * spread else spread
        self.error = self._error_scale(error)
        self.share = Scale(_SCORE_DECIMALS)
        self.score = self._error_scale(error**power) if power else self.share
        self._noise = noise(run)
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

    def column(self, name: str) -> ColumnSummary:
        return self._columns[name]

    def is_plain(self, name: str) -> bool:
        return self._has_plain_names and bool(_PLAIN_NAME.fullmatch(name))

    def heading(self, column: str | ColumnSummary) -> str:
        """Its name and its unit, for a table."""
        summary = self._columns.get(column) if isinstance(column, str) else column
        return summary.heading(self.lang) if summary else str(column)

    def level(self, label: Label, column: str | ColumnSummary) -> str:
        summary = self._columns[column] if isinstance(column, str) else column
        name = summary.level_name(label)
        return printable(name) if summary.level_names else self.value(label)

    def scale_of(self, column: ColumnSummary) -> Scale:
        """Each variable has its own decimals: enough for two digits of its SD."""
        known = [column.mean, column.std, column.minimum, column.median, column.maximum]
        largest = max(abs(value or 0) for value in known)
        decimals = decimals_for(column.std or largest or 1, 2)
        # Two decimals are customary, unless the SD runs into thousands.
        decimals = max(decimals, 2) if decimals > -2 else decimals
        return Scale.fitting(largest, decimals, self.lang)

    def values_of(self, column: ColumnSummary, values: Sequence[float | None]) -> list[str]:
        """Values or quantiles of a column, which are read together. A count is 34, not 34.00."""
        scale = self.scale_of(column)
        # Extremes can be whole by luck, but hardly the sum as well.
        total = round((column.mean or 0) * (column.count or 0), 4)
        whole = (column.minimum, column.maximum, total)
        is_count = not (scale.power or any((it or 0) % 1 for it in whole))
        is_count = is_count and not any((it or 0) % 0.25 for it in values)
        return [
            NOTHING
            if it is None
            else (replace(scale, decimals=decimals_in([it])) if is_count else scale)(it)
            for it in values
        ]

    def bounds(self, interval: Any, form: str = "importance") -> tuple[str, str]:
        """Its `low` and `high`. One that excludes zero has the decimals to show that."""
        scale: Scale = getattr(self, form)
        low, high = scale(interval.low), scale(interval.high)
        if interval.low > self._noise:
            low = scale.off_zero(interval.low)
        elif interval.high < -self._noise:
            high = scale.off_zero(interval.high)
        return low, high

    def with_unit(self, number: str, unit: str) -> str:
        return f"{number}{unit}" if unit in ("", "%", "‰", "°") else f"{number}\u00a0{unit}"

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

    def setting(self, value: Any) -> str:
        """Python's spelling, since scikit-learn tells max_features=1.0 from max_features=1."""
        return str(float(f"{settled(value):.6g}") if isinstance(value, float) else value)
