"""What permimp makes of a table, without fitting anything."""

from pathlib import Path

from permimp.data.dataset.build import propose
from permimp.data.load import load_table
from permimp.messages import InputError, Language, Message, say
from permimp.options import Options
from permimp.workflow.digest import aligned

_HEADINGS = ("letter", "name", "type", "blanks", "role", "reason")


def inspect_table(source: Path, options: Options, lang: Language) -> str:
    table = load_table(source, options)
    proposal = propose(table, options)
    rows = [
        [
            column.letter,
            summary.name,
            say(f"data.type.{summary.type}", lang),
            f"{summary.blanks:,}",
            say(f"data.role.{summary.role}", lang),
            say(f"data.reason.{summary.reason}", lang) if summary.reason else "",
        ]
        for column, summary in zip(table.columns, proposal.columns, strict=True)
    ]
    place = " ".join(filter(None, (table.file, table.sheet, table.range)))
    about = [say("digest.table", lang, place=place, rows=len(table.rows), columns=len(rows))]
    about += [note.words(lang) for note in proposal.notes]
    if proposal.task:
        about.append(say("digest.task", lang, task=Message(f"common.task.{proposal.task}")))
    header = [say(f"digest.column.{heading}", lang) for heading in _HEADINGS]
    parts = ["\n".join(about), "\n".join(aligned([header, *rows]))]
    if proposal.problems:
        parts.append(
            f"{say('digest.before_run', lang)}\n{InputError(*proposal.problems).words(lang)}"
        )
    return "\n\n".join(parts)
