"""Puts the answer to a question into a Setup, as the user would have by hand."""

from dataclasses import replace

from permimp.messages.answers import Answer
from permimp.setup_sheet.rows import SINGLE_ROLES, ColumnRow, OptionRow, Setup
from permimp.setup_sheet.words import ROLE_OF_OPTION, as_text

_SPLITTING = ("subject", "time")


def with_answer(setup: Setup, answer: Answer) -> Setup:
    """
    >>> setup = Setup((ColumnRow("ID", "ignore", "ignore"),), (OptionRow("blank_codes", "-3"),))
    >>> answered = with_answer(setup, {"subject": "ID", "blank_codes": ("age=999",)})
    >>> answered.columns[0].role, answered.option("blank_codes").value
    ('subject', '-3; age=999')
    """
    columns, options = list(setup.columns), list(setup.options)
    # There is one target, and one way to split the rows.
    ousted = {"target"} & answer.keys()
    if answer.keys() & {*_SPLITTING, "independent"}:
        ousted |= set(_SPLITTING)
        options = [row for row in options if row.name not in ("independent", "subject_prefix")]
    columns = [_ousted(row) if row.role in ousted else row for row in columns]
    for name, value in answer.items():
        if role := ROLE_OF_OPTION.get(name, name if name in SINGLE_ROLES else None):
            for column in value if isinstance(value, tuple) else [value]:
                columns = _with_role(columns, column, role)
            continue
        text, before = as_text(value), setup.option(name).value
        if isinstance(value, tuple | dict) and before:
            text = f"{before}; {text}"
        options = [*(row for row in options if row.name != name), OptionRow(name, text)]
    return Setup(tuple(columns), tuple(options))


def _ousted(row: ColumnRow) -> ColumnRow:
    """It was not meant as a feature, and may well give the target away."""
    return replace(row, role="ignore")


def _with_role(columns: list[ColumnRow], name: str, role: str) -> list[ColumnRow]:
    # A feature is asked for by name only where it was not proposed.
    changes = {"role": role, "proposed": "ignore"} if role == "feature" else {"role": role}
    if all(row.name != name for row in columns):
        columns = [*columns, ColumnRow(name, role, "feature")]
    return [
        replace(row, **changes)
        # A target that holds codes is still the target.
        if row.name == name and (role in SINGLE_ROLES or row.role not in SINGLE_ROLES)
        else row
        for row in columns
    ]
