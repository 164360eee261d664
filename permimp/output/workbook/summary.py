"""What the Summary sheet says: the verdict, the ranking, the checks in words, and links."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from permimp.analysis.conclusions import find
from permimp.charts import Axis, Bars, Panel
from permimp.messages import Language, Message, say
from permimp.methods.importance_marks import importance_axis
from permimp.output.charts.importance import MOST_FEATURES, leading_groups
from permimp.output.verdict import qualifications, reading, verdict
from permimp.output.workbook.layout import method_layouts
from permimp.results import Results, Rows
from permimp.statements import Findings, Standing

_MOST_REMARKS = 12


@dataclass(frozen=True)
class SummaryLine:
    """A text across the sheet."""

    text: str
    look: Literal["title", "heading", "verdict", "warning", "plain", "remark"] = "plain"


@dataclass(frozen=True)
class Summary:
    above: Sequence[SummaryLine]
    # The ranking. Its last two columns are hidden: they give the chart's whiskers their lengths.
    fields: Sequence[str]
    table: Rows
    below: Sequence[SummaryLine]
    # Each other sheet's name, and what it holds.
    contents: Sequence[tuple[str, str]]
    chart: Panel


def summary_of(results: Results, sheets: Sequence[str]) -> Summary:
    found, lang = find(results), results.options.lang
    rows = list(_ranking(results, found))
    fields = [name for name in rows[0] if any(row[name] is not None for row in rows)]
    header = tuple(say(f"summary.column.{name}", lang) for name in fields)
    columns = tuple(np.array([row[name] for row in rows], dtype=object) for name in fields)
    features = rows[: min(len(found.ranking), MOST_FEATURES)]
    bars = Bars(
        [row["mean"] for row in features],
        [row["mean"] - row["down"] for row in features],
        [row["mean"] + row["up"] for row in features],
    )
    return Summary(
        above=list(_opening(results, found)),
        fields=fields,
        table=Rows(header, columns),
        below=list(_remarks(results, found)),
        contents=[(sheet, _about(sheet, lang)) for sheet in sheets],
        chart=Panel(
            importance_axis(results), Axis(categories=[r["name"] for r in features]), [bars]
        ),
    )


def _opening(results: Results, found: Findings) -> Iterator[SummaryLine]:
    run, lang = results.run, results.options.lang
    yield SummaryLine(say("summary.title", lang, target=results.display_name(run.target)), "title")
    facts = {
        "model": Message(f"models.{results.options.model}.name"),
        "task": Message(f"common.task.{run.task}"),
        "count": len(run.features),
    }
    yield SummaryLine(say("summary.run", lang, **vars(run) | facts), "remark")
    is_ranked = found.verdict == "ranked"
    yield SummaryLine(verdict(results, found).words(lang), "verdict" if is_ranked else "warning")
    yield from (SummaryLine(message.words(lang)) for message in qualifications(results, found))
    if results.checks:
        yield SummaryLine(say("summary.see_checks", lang))
    yield SummaryLine(say("summary.heading.ranking", lang), "heading")


def _ranking(results: Results, found: Findings) -> Iterator[dict[str, Any]]:
    lang = results.options.lang
    spreads = {row.feature: row.std for row in results.importance}
    for row in found.ranking[:MOST_FEATURES]:
        name = results.display_name(row.name)
        yield _row(row, name, row.rank, spreads[row.name], found, lang)
    standings = {group.standing.name: group.standing for group in found.groups}
    for group in leading_groups(results):
        members = [results.display_name(member) for member in group.members]
        name = say("summary.group", lang, name=group.name, members=members)
        yield _row(standings[group.name], name, None, group.std, found, lang)


def _row(
    row: Standing, name: str, rank: int | None, std: float, found: Findings, lang: Language
) -> dict[str, Any]:
    """A column that is None in every row is left out."""
    folds, how = row.stability, reading(row, found)
    low, high = ("lowest", "highest") if found.basis == "ranges" else ("low", "high")
    return {
        "name": name,
        "rank": rank,
        "mean": row.mean,
        "std": None if folds else std,
        low: folds.low if folds else None,
        high: folds.high if folds else None,
        "adjusted_p": folds.adjusted_p if folds else None,
        "reading": how.words(lang) if how else None,
        "down": row.mean - folds.low if folds else std,
        "up": folds.high - row.mean if folds else std,
    }


def _remarks(results: Results, found: Findings) -> Iterator[SummaryLine]:
    lang = results.options.lang
    if (more := len(found.ranking) - MOST_FEATURES) > 0:
        sheet = "Stability" if results.stability else "Importance"
        yield SummaryLine(say("summary.more", lang, count=more, sheet=sheet), "remark")
    loss = Message(f"scorers.{results.run.scoring}.loss")
    yield SummaryLine(say(f"summary.meaning.{found.basis}", lang, loss=loss), "remark")
    yield SummaryLine(say("summary.heading.checks", lang), "heading")
    checks = [check.message for check in results.checks]
    yield from _listed(checks or [Message("summary.no_checks")], "Checks", lang)
    if results.run.notes:
        yield SummaryLine(say("summary.heading.notes", lang), "heading")
        yield from _listed(results.run.notes, "Parameters", lang)
    yield SummaryLine(say("summary.heading.sheets", lang), "heading")


def _listed(messages: Sequence[Message], sheet: str, lang: Language) -> Iterator[SummaryLine]:
    yield from (SummaryLine(f"• {message.words(lang)}") for message in messages[:_MOST_REMARKS])
    if (more := len(messages) - _MOST_REMARKS) > 0:
        yield SummaryLine(say("summary.more", lang, count=more, sheet=sheet), "remark")


def _about(sheet: str, lang: Language) -> str:
    """A method describes a sheet under `[about]` in its catalogue, or else its headings do."""
    plan = next((it for it in method_layouts() if it.sheet == sheet), None)
    if not plan:
        return say(f"summary.about.{sheet}", lang)
    try:
        return say(f"{plan.area}.about.{sheet}", lang)
    except KeyError:
        return say("common.separator", lang).join(plan.header(lang))
