"""What a finished job tells the user, as plain text."""

from collections.abc import Collection, Iterator, Sequence
from itertools import starmap

from permimp.analysis.conclusions import find
from permimp.inference.support import noise
from permimp.messages import Language, Message, say
from permimp.methods.importance_marks import importance_title
from permimp.output.charts.importance import leading_groups
from permimp.output.verdict import even_decimals, qualifications, reading, verdict
from permimp.results import CHOSEN_BY_USER, Group, Importance, Results
from permimp.statements import Findings, Standing
from permimp.text_width import display_width
from permimp.workflow.outcome import Outcome

_TOP = 10
_MOST_CHECKS = 12
_LONGEST_NAME = 40


def digest(outcome: Outcome, lang: Language) -> str:
    """What a run prints: its findings, and the paths written."""
    return f"{findings(outcome.results, lang)}\n\n{written(outcome, lang)}"


def report_digest(outcome: Outcome, lang: Language) -> str:
    """The user has seen the analysis of a saved workbook, so its verdict is enough."""
    said = verdict(outcome.results, find(outcome.results))
    return f"{said.words(lang)}\n\n{written(outcome, lang)}"


def findings(results: Results, lang: Language) -> str:
    """The verdict and the ranking that it rests on, then the checks, then what was analysed."""
    found = find(results)
    opening = (verdict(results, found), *qualifications(results, found))
    parts = [
        [message.words(lang) for message in opening],
        _ranking(results, found, lang),
        _models(results, lang),
        _checks(results, lang),
        _about(results, lang),
    ]
    return "\n\n".join("\n".join(lines) for lines in parts if lines)


def written(outcome: Outcome, lang: Language) -> str:
    paths = [outcome.workbook] if outcome.workbook.parent == outcome.folder else []
    lines = [notice.words(lang) for notice in outcome.notices]
    if outcome.results.options.omit_data:
        lines += _remaining_labels(outcome.results, lang)
    lines.append(say("digest.written", lang, folder=outcome.folder))
    return "\n".join([*lines, *(f"  {path.name}" for path in [*paths, *outcome.reports])])


def _remaining_labels(results: Results, lang: Language) -> Iterator[str]:
    """Only the user can tell whether a label names someone."""
    for column in results.columns:
        if labels := [label for label, _ in column.levels]:
            # In full: a list in a message is cut short.
            listed = (say("common.quoted", lang, text=label) for label in labels)
            joined = say("common.separator", lang).join(listed)
            yield say("digest.labels", lang, name=column.name, labels=joined)


def aligned(rows: Sequence[Sequence[str]], right: Collection[int] = ()) -> list[str]:
    """Rows of one line each, in columns that line up in a terminal.

    >>> aligned([["a", "1.0"], ["bcd", "-1.0"]], right=[1])
    ['a     1.0', 'bcd  -1.0']
    """
    cells = [[_one_line(cell) for cell in row] for row in rows]
    widths = [max(map(display_width, column)) for column in zip(*cells, strict=True)]

    def padded(at: int, cell: str) -> str:
        room = " " * (widths[at] - display_width(cell))
        return room + cell if at in right else cell + room

    return ["  ".join(starmap(padded, enumerate(row))).rstrip() for row in cells]


def _one_line(text: str) -> str:
    text = "".join(character if character.isprintable() else " " for character in text)
    return text if len(text) <= _LONGEST_NAME else text[: _LONGEST_NAME - 1] + "…"


def _about(results: Results, lang: Language) -> list[str]:
    run = results.run
    left_out = [
        Message(
            "digest.left_out_column", {"name": c.name, "why": Message(f"data.reason.{c.reason}")}
        )
        for c in results.columns
        if c.reason not in (None, *CHOSEN_BY_USER)
    ]
    facts = vars(run) | {
        "task": Message(f"common.task.{run.task}"),
        "model": Message(f"models.{results.options.model}.name"),
        "count": len(run.features),
    }
    return [
        say("digest.run", lang, **facts),
        *([say("digest.left_out", lang, columns=left_out)] if left_out else []),
        *(note.words(lang) for note in run.notes),
    ]


def _models(results: Results, lang: Language) -> list[str]:
    shown = even_decimals(results.run.score_size)
    rows = [
        [
            say(f"models.{row.model}.name", lang),
            shown(row.score if row.cv_score is None else row.cv_score),
            say("common.separator", lang).join(row.top_features),
        ]
        for row in results.models
    ]
    scorer = f"scorers.{results.run.scoring}.name"
    header = [say(code, lang) for code in ("digest.column.model", scorer, "digest.column.leading")]
    return aligned([header, *rows], right=[1]) if rows else []


def _ranking(results: Results, found: Findings, lang: Language) -> list[str]:
    on_split = {row.feature: row for row in results.importance}
    entries: list[tuple[str, str, Standing, Importance | Group]] = [
        (str(row.rank), row.name, row, on_split[row.name]) for row in found.ranking[:_TOP]
    ]
    groups = {group.standing.name: group.standing for group in found.groups}
    for group in leading_groups(results):
        name = group.name if group.origin == "user" else " + ".join(group.members)
        entries.append((say("digest.group", lang), name, groups[group.name], group))
    largest = max(abs(standing.mean) for _, _, standing, _ in entries)
    shown = even_decimals(largest if largest > noise(results.run) else 0)

    def cells(standing: Standing, test: Importance | Group) -> list[str]:
        if not (folds := standing.stability):
            return [shown(test.mean), shown(test.std), ""]
        how = reading(standing, found)
        spread = f"[{shown(folds.low)}, {shown(folds.high)}]"
        return [shown(folds.mean), spread, shown(test.mean), how.words(lang) if how else ""]

    keys = ("test", "sd") if found.basis == "split" else ("folds", found.basis, "test")
    header = [*(say(f"digest.column.{key}", lang) for key in ("rank", "feature", *keys)), ""]
    rows = [[rank, name, *cells(standing, test)] for rank, name, standing, test in entries]
    table = aligned([header, *rows], right=range(2, 2 + len(keys)))
    more = len(found.ranking) - _TOP
    sheet = "Stability" if results.stability else "Importance"
    ending = [say("summary.more", lang, count=more, sheet=sheet)] if more > 0 else []
    return [importance_title(results.run).words(lang), *table, *ending]


def _checks(results: Results, lang: Language) -> list[str]:
    lines = [f"[{check.code}] {check.message.words(lang)}" for check in results.checks]
    if (more := len(lines) - _MOST_CHECKS) > 0:
        lines[_MOST_CHECKS:] = [say("summary.more", lang, count=more, sheet="Checks")]
    return lines
