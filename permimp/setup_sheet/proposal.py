"""What a new Setup sheet holds: the automatic choices, under those that were made before."""

from collections.abc import Iterator
from dataclasses import replace

from permimp.data.dataset.records import Proposal
from permimp.data.names import Header
from permimp.data.records import Table
from permimp.messages import say
from permimp.options import Options
from permimp.setup_sheet.rows import ColumnRow, OptionRow, Setup
from permimp.setup_sheet.words import SHEET_OPTIONS, as_text

_LEAKS = ("target_copy", "target_sum", "target_blanks")
# Role, and what was proposed.
_ASKED_FOR = (("feature", "ignore"), ("category", "ignore"))


def proposed_setup(
    table: Table, proposal: Proposal, options: Options, kept: Setup | None = None
) -> Setup:
    """The choices in `kept`, an earlier sheet's, take the place of what the others say."""
    kept = kept or Setup()
    values = {name: as_text(getattr(options, name)) for name in SHEET_OPTIONS}
    # The target is among the columns.
    values |= {"sheet": table.sheet, "target": "", "format": values["format"] or "none"}
    earlier = {row.name for row in kept.options}
    rows = [OptionRow(name, text or None) for name, text in values.items() if name not in earlier]
    return Setup(tuple(_column_rows(proposal, options, kept)), (*kept.options, *rows))


def _column_rows(proposal: Proposal, options: Options, kept: Setup) -> Iterator[ColumnRow]:
    lang = options.lang
    before = {row.name: row for row in kept.columns}
    header = Header([column.name for column in proposal.columns])
    # A pattern passes over these.
    for name in (options.target, options.subject, options.time):
        header.one(name, "")
    groups = {at: label for label, names in options.group.items() for at in header.many(names, "")}
    named = header.many([*options.features, *options.include], "")
    labels = header.texts(options.label, "")
    coded = header.many(options.categorical, "")
    for at, column in enumerate(proposal.columns):
        name = column.name
        # What copies this target may not copy the next, so each run decides that anew.
        role: str = "feature" if column.reason in _LEAKS else column.role
        is_chosen_out = column.reason in ("excluded", "not_chosen")
        is_unfit = (role == "ignore" and not is_chosen_out) or at in named
        if name == proposal.subject:
            role, is_unfit = "subject", is_unfit or role == "subject"
        elif role == "subject" and not options.subject:
            # Each run finds again that the beginnings of its labels repeat.
            role, is_unfit = "ignore", True
        row = ColumnRow(
            name,
            "category" if role == "feature" and at in coded else role,
            "ignore" if is_unfit else "feature",
            groups.get(at, ""),
            labels.get(at, ""),
            column.unit,
            type=say(f"data.type.{column.type}", lang),
            blanks=str(column.blanks),
            reason=say(f"data.reason.{column.reason}", lang) if column.reason else "",
        )
        if old := before.get(name):
            # A subject that the user turned down is not proposed again.
            is_untouched = old.role in ("", old.proposed) and name != proposal.subject
            role = row.role if is_untouched or not old.role else old.role
            # A column that was asked for by name stays so, whatever the automatic choice says.
            is_asked_for = (old.role, old.proposed) in _ASKED_FOR
            row = replace(
                row,
                role=role,
                proposed="ignore" if is_asked_for else row.proposed,
                group=old.group,
                label=old.label,
                unit=old.unit or row.unit,
            )
        yield row
