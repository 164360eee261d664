"""The cells of the tables in the report's body. Captions and notes are in the templates."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from permimp.messages import say
from permimp.report.content.design import Design
from permimp.report.content.numbers import percent
from permimp.report.content.wording import NOTHING, Wording
from permimp.report.document.blocks import printable
from permimp.results import ColumnSummary, Importance, Results
from permimp.statements import Findings, Standing

# Beyond so many features, the body shows as many as the figures do, and the appendix has all.
_MOST_ROWS = 40
_TOP_ROWS = 20
_CONTRAST_ROWS = 10
_MOST_LEVELS = 12
_MOST_CLASSES = 30
_MOST_MEMBERS = 12


@dataclass(frozen=True)
class Cells:
    # With tags, as in the templates.
    headers: tuple[str, ...]
    numeric: tuple[bool, ...]
    rows: tuple[tuple[str, ...], ...]

    @classmethod
    def of(cls, words: Wording, columns: str, rows: Iterable[Sequence[str]]) -> "Cells":
        """`columns` are keys of the catalogue; # marks those that hold numbers."""
        keys = columns.split()
        return cls(
            tuple(words.say(f"column.{key.lstrip('#')}") for key in keys),
            tuple(key.startswith("#") for key in keys),
            tuple(tuple(map(printable, row)) for row in rows),
        )


class BodyTables:
    def __init__(self, results: Results, design: Design, found: Findings, words: Wording) -> None:
        self._results, self._design, self._found, self._words = results, design, found, words
        self._shown = _MOST_ROWS if len(results.importance) <= _MOST_ROWS else _TOP_ROWS

    def all(self) -> dict[str, Cells]:
        """Those that have rows."""
        results, ranking = self._results, self._found.ranking
        shown = {row.name for row in ranking[: self._shown]}
        cut = len(ranking) > self._shown
        described = [self._design.target]
        described += [c for c in results.columns if c.role == "feature" and c.name in shown]
        tables = {
            "numeric": self._numeric([column for column in described if column.type == "number"]),
            "levels": self._levels([column for column in described if column.type != "number"]),
            "metrics": self._metrics(),
            "importance": self._importance(results.importance[: self._shown]),
            "contrast": self._contrast(),
            "stability": self._stability(ranking[: self._shown]),
            "groups": self._groups(),
            "models": self._models(),
            "all_importance": self._importance(results.importance if cut else ()),
            "all_stability": self._stability(ranking if cut else ()),
        }
        return {name: cells for name, cells in tables.items() if cells.rows}

    def _numeric(self, columns: Sequence[ColumnSummary]) -> Cells:
        rows = (
            [
                self._words.heading(column),
                self._words.count(column.count or 0),
                *self._spread(column),
            ]
            for column in columns
        )
        order = "#median" if self._results.options.omit_data else "#minimum #median #maximum"
        return Cells.of(self._words, f"variable #n #m #sd {order}", rows)

    def _spread(self, column: ColumnSummary) -> list[str]:
        values = [column.mean, column.std, column.minimum, column.median, column.maximum]
        if self._results.options.omit_data:
            values = [column.mean, column.std, column.median]
        return [NOTHING if it is None else self._words.scale_of(column)(it) for it in values]

    def _levels(self, columns: Sequence[ColumnSummary]) -> Cells:
        rows = []
        for column in columns:
            name, total = self._words.heading(column), column.count or 0
            for label, count in self._level_counts(column):
                rows.append([name, label, self._words.count(count), percent(count, total)])
                name = ""
        return Cells.of(self._words, "variable level #n #percent", rows)

    def _level_counts(self, column: ColumnSummary) -> Iterator[tuple[str, int]]:
        most = _MOST_CLASSES if column.role == "target" else _MOST_LEVELS
        levels = [(self._words.value(label), count) for label, count in column.levels]
        if not levels:
            yield self._words.say("withheld_levels", count=column.distinct), column.count or 0
        if len(levels) <= most:
            yield from levels
            return
        levels.sort(key=lambda level: -level[1])
        rest = [count for _, count in levels[most - 1 :]]
        yield from levels[: most - 1]
        yield self._words.say("other_levels", count=len(rest)), sum(rest)

    def _metrics(self) -> Cells:
        words, unit, rows = self._words, self._design.target.unit, []
        for key, value in self._results.metrics.items():
            name, error = words.say(f"metric.{key}"), key in ("rmse", "mae")
            if error and unit:
                name = words.say("metric_with_unit", name=name, unit=unit)
            rows.append([name, (words.error if error else words.share)(value)])
        return Cells.of(words, "metric #value", rows)

    def _importance(self, importance: Sequence[Importance]) -> Cells:
        words = self._words
        rows = (
            [
                words.display(it.feature),
                *map(words.importance, (it.mean, it.std)),
                str(int(it.rank)),
            ]
            for it in importance
        )
        return Cells.of(words, "feature #importance_mean #importance_sd #rank", rows)

    def _contrast(self) -> Cells:
        words, baseline = self._words, self._results.run.baseline_score
        sign = 1 if self._results.run.scorer.is_error else -1
        rows = (
            [
                words.display(it.feature),
                *map(words.importance, (baseline, baseline + sign * it.mean, it.mean)),
            ]
            for it in self._results.importance[:_CONTRAST_ROWS]
        )
        return Cells.of(words, "feature #baseline #shuffled #importance_mean", rows)

    def _fold_columns(self) -> str:
        intervals = "#cv_mean #interval #p #adjusted_p"
        return {"intervals": intervals, "ranges": "#cv_mean #range", "split": ""}[self._found.basis]

    def _over_folds(self, standing: Standing) -> list[str]:
        words, row = self._words, standing.stability
        if row is None:
            return []
        bounds = f"[{words.importance(row.low)}, {words.importance(row.high)}]"
        p_values = (words.p(p) for p in (row.p, row.adjusted_p) if p is not None)
        return [words.importance(row.mean), bounds, *p_values]

    def _stability(self, ranking: Sequence[Standing]) -> Cells:
        rows = (
            [
                self._words.display(it.name),
                *self._over_folds(it),
                self._words.say("list.to").join(
                    f"{rank:.0f}" for rank in sorted({row.best_rank, row.worst_rank})
                ),
            ]
            for it in ranking
            if (row := it.stability)
        )
        return Cells.of(self._words, f"feature {self._fold_columns()} #rank_range", rows)

    def _listed(self, features: Sequence[str]) -> str:
        shown = self._words.say("list.in_cell").join(
            map(self._words.display, features[:_MOST_MEMBERS])
        )
        if len(features) <= _MOST_MEMBERS:
            return shown or NOTHING
        return say("common.long_list", self._words.lang, shown=shown, count=len(features))

    def _groups(self) -> Cells:
        words, rows = self._words, []
        on_split = {group.name: group for group in self._results.groups}
        for joint in self._found.groups[:_MOST_ROWS]:
            group, over_folds = on_split[joint.standing.name], self._over_folds(joint.standing)
            # The unadjusted p makes room for the members.
            numbers = [*over_folds[:2], *over_folds[3:]] or [words.importance(group.std)]
            rows.append(
                [group.name, self._listed(group.members), words.importance(group.mean), *numbers]
            )
        columns = self._fold_columns().replace("#p ", "")
        columns = f"#split_mean {columns}" if columns else "#importance_mean #importance_sd"
        return Cells.of(words, f"group members {columns}", rows)

    def _models(self) -> Cells:
        words, task, folds = self._words, self._results.run.task, self._found.basis != "split"
        rows = (
            [
                say(f"models.{it.model}.title.{task}", words.lang),
                *(words.score(score) for score in (it.score, it.cv_score) if score is not None),
                NOTHING if it.agreement is None or not position else words.bounded(it.agreement),
                self._listed(it.top_features),
            ]
            for position, it in enumerate(self._results.models)
        )
        scores = "#test_score #cv_score" if folds else "#test_score"
        return Cells.of(words, f"model {scores} #agreement top_features", rows)
