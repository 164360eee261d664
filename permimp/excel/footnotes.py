"""What a formula says under its table. It has no Checks or Parameters sheet to say it on."""

from collections import defaultdict

from permimp.messages import say
from permimp.results import CHOSEN_BY_USER, Results

# These change no number, and their advice needs a run's further sheets.
_MILD_CHECKS = ("small_sample", "imbalance", "correlated")


def footnotes(results: Results) -> list[str]:
    """The checks, each column that was left out, and what was reinterpreted or decided."""
    lang = results.options.lang
    checks = [
        check.message.words(lang)
        for check in results.checks
        if check.code not in _MILD_CHECKS and check.kind != "left_out"
    ]
    left_out = defaultdict(list)
    for column in results.columns:
        if column.reason not in (None, *CHOSEN_BY_USER):
            left_out[column.reason].append(say("common.quoted", lang, text=column.name))
    # Joined here, because a message cuts a long list short.
    columns = [
        say(
            "excel.function.left_out",
            lang,
            why=say(f"data.reason.{reason}", lang),
            columns=say("common.separator", lang).join(names),
        )
        for reason, names in left_out.items()
    ]
    return [*checks, *columns, *(note.words(lang) for note in results.run.notes)]
