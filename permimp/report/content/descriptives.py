"""The tables that describe the data: by class or cohort where there are some, and else in all."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from markupsafe import escape

from permimp.methods.characteristics import SHEET, Characteristic, Grouping, is_counted
from permimp.output.decimals import Scale
from permimp.report.content.cells import Cells
from permimp.report.content.numbers import percent
from permimp.report.content.wording import NOTHING, Wording
from permimp.results import ColumnSummary, Label, Results

_MOST_LEVELS = 12
_MOST_CLASSES = 30
# Beyond this size of skewness, the median and quartiles describe a variable better.
_SKEWED = 1
_INDENT = "\u2003"

# One variable in one group: its own record, and under their labels those of its levels.
Records = dict[Label | None, Characteristic]


class Descriptives:
    def __init__(self, results: Results, features: Sequence[ColumnSummary], words: Wording) -> None:
        self._results, self._words = results, words
        self._target, self._features = results.column(results.run.target), features
        self._records: dict[tuple[str, str], dict[Label | None, Records]] = defaultdict(dict)
        for it in results.further.get(SHEET, ()):
            self._records[it.by, it.variable].setdefault(it.group, {})[it.level] = it

    def tables(self) -> dict[str, Cells]:
        columns = [self._target, *self._features]
        grouped = {
            f"by_{by}": self._grouped(by, described)
            for by in ("cohort", "class")
            if (described := [it for it in columns if (by, it.name) in self._records])
        }
        counted = [it for it in columns if is_counted(self._results, it.name)]
        return grouped or {
            "numeric": self._numeric([it for it in columns if it not in counted]),
            "levels": self._frequencies(counted),
        }

    def _numeric(self, columns: Sequence[ColumnSummary]) -> Cells:
        words, has_extremes = self._words, not self._results.options.omit_data
        rows = []
        for it in columns:
            order = (it.minimum, it.median, it.maximum) if has_extremes else (it.median,)
            moments = (_shown(words.scale_of(it), value) for value in (it.mean, it.std))
            values = words.values_of(it, order)
            rows.append([words.heading(it), words.count(it.count or 0), *moments, *values])
        headers = "#minimum #median #maximum" if has_extremes else "#median"
        return Cells.of(words, f"variable #n #m #sd {headers}", rows)

    def _frequencies(self, columns: Sequence[ColumnSummary]) -> Cells:
        rows = []
        for column in columns:
            name, total = self._words.heading(column), column.count or 0
            for label, count in self._level_counts(column):
                rows.append([name, label, self._words.count(count), percent(count, total)])
                name = ""
        return Cells.of(self._words, "variable level #n #percent", rows)

    def _level_counts(self, column: ColumnSummary) -> Iterator[tuple[str, int]]:
        counts = dict(column.levels)
        if column.type == "number":
            records = self._records["all", column.name][None]
            counts = {level: it.count for level, it in records.items() if level is not None}
        if not counts:
            yield self._words.say("withheld_levels", count=column.distinct), column.count or 0
        most = _MOST_CLASSES if column.role == "target" else _MOST_LEVELS
        frequent = sorted(counts, key=lambda label: -counts[label])
        rest = frequent[most - 1 :] if len(counts) > most else []
        for label in column.in_order(frequent[: len(frequent) - len(rest)]):
            yield self._words.level(label, column), counts[label]
        if rest:
            yield (
                self._words.say("other_levels", count=len(rest)),
                sum(map(counts.__getitem__, rest)),
            )

    def _grouped(self, by: Grouping, columns: Sequence[ColumnSummary]) -> Cells:
        words = self._words
        first = self._records[by, columns[0].name]
        groups: dict[tuple[str, Label | None], str]
        if by == "cohort":
            groups = {(by, it): words.say(f"cohort.{it}") for it in ("training", "test")}
        else:
            labels = self._target.in_order(it for it in first if it is not None)
            # With more than two classes, the page has no room for the total.
            groups = {("all", None): words.say("column.all")} if len(labels) == 2 else {}
            groups |= {(by, it): self._class_heading(it) for it in labels}

        def across(column: ColumnSummary) -> list[Records]:
            return [self._records[kind, column.name][group] for kind, group in groups]

        sizes = (it[None].count + (it[None].blanks or 0) for it in across(columns[0]))
        headers = [
            words.say("column.group_of", name=escape(name), count=words.count(size))
            for name, size in zip(groups.values(), sizes, strict=True)
        ]
        blanks = {it.name: self._records["all", it.name][None][None].blanks or 0 for it in columns}
        headers += [words.say("column.difference")] * (by == "cohort")
        headers += [words.say("column.blanks")] * any(blanks.values())
        rows = []
        for column in columns:
            missing = words.count(blanks[column.name])
            for *cells, difference in self._rows(column, across(column)):
                cells += [difference] * (by == "cohort") + [missing] * any(blanks.values())
                rows.append(cells)
                missing = ""
        numeric = (False, *[True] * len(headers))
        return Cells.made((words.say("column.variable"), *headers), numeric, rows)

    def _class_heading(self, label: Label) -> str:
        """A bare code would say nothing."""
        name = self._words.level(label, self._target)
        return f"{self._words.display(self._target)}\u00a0=\u00a0{name}" if name.isdigit() else name

    def _rows(self, column: ColumnSummary, groups: Sequence[Records]) -> Iterator[list[str]]:
        """A label, a cell for each group, and the last group's standardised difference."""
        words, name = self._words, self._words.heading(column)

        def difference(level: Label | None) -> str:
            return _shown(Scale(2), groups[-1][level].difference)

        if not is_counted(self._results, column.name):
            overall = self._records["all", column.name][None][None]
            is_skewed = abs(overall.skewness or 0) > _SKEWED
            yield [
                name,
                *self._summaries(column, [it[None] for it in groups], is_skewed),
                difference(None),
            ]
            return
        levels = column.in_order(it for it in groups[0] if it is not None)
        if len(levels) == 2:
            # The other level is the rest.
            label = words.say("with_level", name=name, level=words.level(levels[1], column))
            yield [
                label,
                *(self._share(it[levels[1]].count, it) for it in groups),
                difference(levels[1]),
            ]
            return
        yield [name, *[""] * (len(groups) + 1)]
        for level in levels:
            shares = (self._share(it[level].count, it) for it in groups)
            yield [_INDENT + words.level(level, column), *shares, difference(level)]
        if unlisted := (column.distinct or 0) - len(levels):
            label = words.say("other_levels" if levels else "withheld_levels", count=unlisted)
            rests = (it[None].count - sum(it[level].count for level in levels) for it in groups)
            yield [_INDENT + label, *map(self._share, rests, groups), ""]

    def _summaries(
        self, column: ColumnSummary, records: Sequence[Characteristic], is_skewed: bool
    ) -> Iterator[str]:
        scale = self._words.scale_of(column)
        quartiles = [(it.median, it.lower_quartile, it.upper_quartile) for it in records]
        texts = self._words.values_of(column, sum(quartiles, ()))
        for at, record in enumerate(records):
            if record.mean is None:
                yield NOTHING
            elif is_skewed:
                yield "{} [{},\u00a0{}]".format(*texts[3 * at : 3 * at + 3])
            else:
                yield f"{scale(record.mean)} ({_shown(scale, record.std)})"

    def _share(self, count: int, group: Records) -> str:
        total = group[None].count
        return f"{self._words.count(count)} ({percent(count, total)}%)" if total else NOTHING


def _shown(scale: Scale, value: float | None) -> str:
    return NOTHING if value is None else scale(value)
