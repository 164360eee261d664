"""The tables of the results."""

from collections.abc import Sequence

from permimp.messages import say
from permimp.report.content.cells import Cells
from permimp.report.content.descriptives import Descriptives
from permimp.report.content.design import Design
from permimp.report.content.wording import NOTHING, Wording
from permimp.results import Group, Importance, Results
from permimp.statements import Findings, Standing

# Beyond so many features, the body shows as many as the figures do, and the appendix has all.
_MOST_ROWS = 40
_TOP_ROWS = 20
_CONTRAST_ROWS = 10
_MOST_MEMBERS = 12


class BodyTables:
    def __init__(self, results: Results, design: Design, found: Findings, words: Wording) -> None:
        self._results, self._design, self._found, self._words = results, design, found, words
        self._shown = _MOST_ROWS if len(results.importance) <= _MOST_ROWS else _TOP_ROWS

    def all(self) -> dict[str, Cells]:
        """Those that have rows."""
        results, ranking = self._results, self._found.ranking
        shown = {row.name for row in ranking[: self._shown]}
        cut = len(ranking) > self._shown
        features = [it for it in results.columns if it.role == "feature" and it.name in shown]
        tables = Descriptives(results, features, self._words).tables() | {
            "metrics": self._metrics(),
            "importance": self._importance(results.importance[: self._shown]),
            "contrast": self._contrast(),
            "stability": self._stability(ranking[: self._shown]),
            "groups": self._groups(self._design.groups),
            "clusters": self._groups(self._design.clusters),
            "models": self._models(),
            "all_importance": self._importance(results.importance if cut else ()),
            "all_stability": self._stability(ranking if cut else ()),
        }
        return {name: cells for name, cells in tables.items() if cells.rows}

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
        bounds = "[{}, {}]".format(*words.bounds(row, "importance"))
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

    def _groups(self, groups: Sequence[Group]) -> Cells:
        words, rows = self._words, []
        on_split = {group.name: group for group in groups}
        for joint in [it for it in self._found.groups if it.standing.name in on_split][:_MOST_ROWS]:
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
