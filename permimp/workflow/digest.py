"""What a finished job tells the user, as plain text."""

from collections.abc import Iterator, Sequence

from permimp.messages import Language, Message, say
from permimp.output.charts.importance import importance_title, leading_groups
from permimp.results import Results, Run, Stability
from permimp.rounding import ROUNDING
from permimp.text_width import display_width
from permimp.workflow.outcome import Outcome

_TOP = 10
_MOST_CHECKS = 12
_LONGEST_NAME = 40


def digest(outcome: Outcome, lang: Language | None = None) -> str:
    """The top of the ranking, the checks that fired, and the paths written."""
    lang = lang or outcome.results.options.lang
    return f"{findings(outcome.results, lang)}\n\n{written(outcome, lang)}"


def findings(results: Results, lang: Language) -> str:
    run = results.run
    left_out = [
        Message(
            "digest.left_out_column", {"name": c.name, "why": Message(f"data.reason.{c.reason}")}
        )
        for c in results.columns
        if c.reason not in (None, "test_marker", "excluded", "not_chosen")
    ]
    about = [
        say("digest.run", lang, **_facts(results)),
        *([say("digest.left_out", lang, columns=left_out)] if left_out else []),
        *(note.words(lang) for note in run.notes),
    ]
    parts = [about, list(_scores(results, lang)), _ranking(results, lang), _checks(results, lang)]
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


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    """Rows of one line each, in columns that line up in a terminal."""
    cells = [[_one_line(cell) for cell in row] for row in rows]
    widths = [max(map(display_width, column)) for column in zip(*cells, strict=True)]
    return [
        "  ".join(
            c + " " * (w - display_width(c)) for c, w in zip(row, widths, strict=True)
        ).rstrip()
        for row in cells
    ]


def _one_line(text: str) -> str:
    text = "".join(character if character.isprintable() else " " for character in text)
    return text if len(text) <= _LONGEST_NAME else text[: _LONGEST_NAME - 1] + "…"


def _facts(results: Results) -> dict[str, object]:
    run = results.run
    return vars(run) | {
        "task": Message(f"common.task.{run.task}"),
        "model": Message(f"models.{results.options.model}.name"),
        "scorer": Message(f"scorers.{run.scoring}.name"),
        "count": len(run.features),
    }


def _scores(results: Results, lang: Language) -> Iterator[str]:
    yield say("digest.score", lang, **_facts(results))
    if score := results.run.cv_score:
        spread = Message("digest.range" if results.run.folds_by == "time" else "digest.interval")
        yield say("digest.cv_score", lang, **_facts(results), **vars(score), spread=spread)
    for row in results.models:
        model = Message(f"models.{row.model}.name")
        shown = row.score if row.cv_score is None else row.cv_score
        yield "  " + say("digest.model", lang, model=model, score=shown, top=row.top_features)


def _ranking(results: Results, lang: Language) -> list[str]:
    run = results.run
    over_folds = {row.name: row for row in results.stability}
    header = [say(f"digest.column.{key}", lang) for key in ("rank", "feature", "hold_out")]
    if over_folds:
        spread = say("digest.range" if run.folds_by == "time" else "digest.interval", lang)
        header.append(say("digest.column.folds", lang, spread=spread))
    rows = [header]
    for row in results.importance[:_TOP]:
        numbers = _numbers(row.mean, row.std, over_folds.get(row.feature), run)
        rows.append([str(row.rank), row.feature, *numbers])
    for group in leading_groups(results):
        name = group.name if group.origin == "user" else " + ".join(group.members)
        numbers = _numbers(group.mean, group.std, group.stability, run)
        rows.append([say("digest.group", lang), name, *numbers])
    more = len(results.importance) - _TOP
    ending = [say("digest.more_features", lang, count=more)] if more > 0 else []
    return [importance_title(run).words(lang), *aligned(rows), *ending]


def _numbers(mean: float, std: float, folds: Stability | None, run: Run) -> list[str]:
    cells = [f"{_settled(mean, run):.4g} ± {_settled(std, run):.2g}"]
    return [*cells, f"{folds.mean:.4g} [{folds.low:.3g}, {folds.high:.3g}]"] if folds else cells


def _settled(value: float, run: Run) -> float:
    return value if abs(value) > ROUNDING * run.score_size else 0.0


def _checks(results: Results, lang: Language) -> list[str]:
    lines = [f"[{check.code}] {check.message.words(lang)}" for check in results.checks]
    if (more := len(lines) - _MOST_CHECKS) > 0:
        lines[_MOST_CHECKS:] = [say("digest.more_checks", lang, count=more)]
    return lines
