"""From the Setup sheet's rows, and the flags that override them, to options."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from permimp.data.names import Header, loose
from permimp.data.records import Grid
from permimp.messages import LANGUAGES, InputError, Message
from permimp.messages.answers import flag
from permimp.options import OPTIONS, Options, parse_option
from permimp.scorers import SCORERS
from permimp.setup_sheet.rows import (
    ROLES,
    SETUP_SHEET,
    SINGLE_ROLES,
    ColumnRow,
    OptionRow,
    Setup,
    read_setup,
)
from permimp.setup_sheet.words import PER_COLUMN, ROLE_OF_OPTION, as_typed, row_words


def with_setup(grid: Grid, flags: Mapping[str, Any]) -> dict[str, Any]:
    """The sheet's choices with the flags laid over them, ready for `parse_options`.

    The sheet never gives an option of scope "machine"; flags pass whatever their scope.
    """
    setup = read_setup(grid)
    given = {
        name: parse_option(name, value)
        for name, value in flags.items()
        if value not in (None, (), [])
    }
    columns = _columns_under(setup, given)
    options = [row for row in setup.options if row.name not in given or _has_pairs(row.name)]
    chosen, problems = option_choices(options)
    if problems := _role_problems(columns) + problems:
        raise InputError(*problems)
    for name in _outdated(setup, chosen, given):
        chosen.pop(name, None)
    chosen |= _column_choices(columns, automatic="features" not in given)
    for name, value in given.items():
        if isinstance(value, dict):
            value = chosen.get(name, {}) | value
        elif name in ("exclude", "include", "categorical"):
            value = (*chosen.get(name, ()), *value)
        chosen[name] = value
    return chosen


def _has_pairs(name: str) -> bool:
    """A flag adds to such an option, and replaces any other."""
    return OPTIONS[name].repeatable and isinstance(Options.model_fields[name].default, dict)


def _at(cell: str, code: str, **facts: Any) -> Message:
    return _placed(cell, Message(code, facts))


def _placed(cell: str, problem: Message) -> Message:
    facts = {"sheet": SETUP_SHEET, "cell": cell, "problem": problem}
    return Message("setup.at", facts, cell=(SETUP_SHEET, cell))


def option_choices(rows: Iterable[OptionRow]) -> tuple[dict[str, Any], list[Message]]:
    """The values that are valid, and what is wrong with the others."""
    chosen: dict[str, Any] = {}
    problems = []
    for row in rows:
        if row.value is None or (row.name in OPTIONS and OPTIONS[row.name].scope == "machine"):
            continue
        if row.name in (*ROLE_OF_OPTION, *PER_COLUMN):
            problems.append(_at(row.cell, "setup.by_role"))
            continue
        if row.name not in OPTIONS:
            problems.append(_at(row.cell, "setup.unknown_row", value=row.value))
            continue
        try:
            value = parse_option(row.name, as_typed(row.name, row.value))
        except InputError as error:
            problems += [_placed(row.cell, _invalid(row, problem)) for problem in error.problems]
            continue
        if isinstance(value, dict):
            chosen[row.name] = chosen.get(row.name, {}) | value
        elif chosen.setdefault(row.name, value) != value:
            problems.append(_at(row.cell, "setup.twice", flag=flag(row.name)))
    return chosen, problems


def _invalid(row: OptionRow, problem: Message) -> Message:
    """The command line's wording would list the choices by their codes."""
    is_list = all(row.name in rows and rows[row.name].choices for rows in map(row_words, LANGUAGES))
    return Message("setup.not_listed", {"value": row.value}) if is_list else problem


def _role_problems(columns: list[ColumnRow]) -> list[Message]:
    problems = []
    roles_of = defaultdict(set)
    for row in columns:
        roles_of[row.name].add(row.role)
    for row in columns:
        if row.role and row.role not in ROLES:
            roles = [Message(f"setup.role.{role}") for role in ROLES]
            problems.append(_at(row.cell, "setup.unknown_role", role=row.role, roles=roles))
        elif not row.name and row.role != row.proposed:
            problems.append(_at(row.cell, "setup.no_name"))
        elif len(roles_of[row.name] - {""}) > 1 and row.role not in ("", row.proposed):
            problems.append(_at(row.cell, "setup.same_name", name=row.name))
    for role in SINGLE_ROLES:
        rows = [row for row in columns if row.role == role]
        if len(rows) > 1:
            names, word = [row.name for row in rows], Message(f"setup.role.{role}")
            problems.append(_at(rows[-1].cell, "setup.role_twice", role=word, columns=names))
    return problems


def _column_choices(columns: list[ColumnRow], *, automatic: bool) -> dict[str, Any]:
    """A feature that was proposed is not named, so that the automatic choice decides."""
    features = [row for row in columns if row.role in ("feature", "category")]
    used = [row for row in columns if row.role != "ignore"]
    chosen: dict[str, Any] = {row.role: row.name for row in used if row.role in SINGLE_ROLES}
    if automatic:
        chosen["exclude"] = tuple(
            sorted({row.name for row in columns if row.role == "ignore"} - {""})
        )
        chosen["include"] = tuple(row.name for row in features if row.proposed == "ignore")
    chosen["categorical"] = tuple(row.name for row in features if row.role == "category")
    chosen["group"] = {
        label: tuple(row.name for row in features if row.group == label)
        for label in sorted({row.group for row in features} - {""})
    }
    chosen["label"] = {row.name: row.label for row in used if row.label}
    chosen["unit"] = {row.name: row.unit for row in used if row.unit}
    return {name: value for name, value in chosen.items() if value}


def _named(setup: Setup, given: Mapping[str, Any], option: str) -> set[str]:
    """The sheet's columns that a flag names."""
    header, value = Header([row.name for row in setup.columns]), given.get(option, ())
    found = header.fitting(value) if isinstance(value, str) else header.many(value, option)
    return {header.names[at] for at in found}


def _moved(setup: Setup, given: Mapping[str, Any], option: str) -> bool:
    typed = setup.option(option).value
    before = as_typed(option, typed) if typed else Options.model_fields[option].default
    return option in given and loose(given[option]) != loose(str(before or ""))


def _is_other_table(setup: Setup, given: Mapping[str, Any]) -> bool:
    """Whether the flags point elsewhere, at a target that the sheet does not list."""
    is_listed = "target" not in given or _named(setup, given, "target")
    return not is_listed and (_moved(setup, given, "sheet") or _moved(setup, given, "range"))


def _columns_under(setup: Setup, given: Mapping[str, Any]) -> list[ColumnRow]:
    """The column rows, with each role that a flag overrules taken away."""
    named = {
        option: _named(setup, given, option)
        for option in (*SINGLE_ROLES, "features", "exclude", "include")
    }
    if _is_other_table(setup, given):
        return []
    splits_anew = "subject" in given or "time" in given
    rows = []
    for row in setup.columns:
        name = row.name
        is_replaced = row.role in given or (row.role in ("subject", "time") and splits_anew)
        if any(name in named[role] for role in SINGLE_ROLES):
            row = replace(row, role="")
        elif name in named["exclude"] and row.role not in SINGLE_ROLES:
            row = replace(row, role="ignore", proposed="ignore")
        elif name in named["features"] | named["include"]:
            if is_replaced or row.role == "ignore":
                row = replace(row, role="feature", proposed="feature")
        elif is_replaced or ("features" in given and row.role not in SINGLE_ROLES):
            # A former target was not meant as a feature, and may well give the new one away.
            row = replace(row, role="ignore")
        rows.append(row)
    return rows


def _outdated(setup: Setup, chosen: Mapping[str, Any], given: Mapping[str, Any]) -> list[str]:
    """The sheet's options that only made sense with a choice that a flag has changed."""

    def is_new(role: str) -> bool:
        before = {row.name for row in setup.columns if row.role == role}
        return role in given and bool(before - _named(setup, given, role))

    names = []
    if _moved(setup, given, "sheet"):
        names += ["range"]
    if is_new("target"):
        names += ["task", "scoring", "positive", "threshold"]
    if _moved(setup, given, "model"):
        names += ["param", "grid"]
    if is_new("subject") or "time" in given or _is_other_table(setup, given):
        names += ["subject_prefix"]
    if given.keys() & {"test_sheet", "test_where", "test_file"}:
        names += ["test_sheet", "test_where"]
    both = {**chosen, **given}
    if "task" in both and "scoring" in both and SCORERS[both["scoring"]].task != both["task"]:
        names += ["scoring"] * ("task" in given) + ["task"] * ("scoring" in given)
    return names
