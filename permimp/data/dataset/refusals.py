"""What stops a column being used in its role."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from permimp.data.cells import addresses, fault
from permimp.data.dataset.records import Variable
from permimp.data.dataset.variables import is_constant, known, level_counts, prefixes
from permimp.data.records import Column, Table
from permimp.messages import Message
from permimp.messages.answers import Answer

# One-hot encoding a category that the user insists on stays within memory up to here.
MOST_LEVELS_NAMED = 500
# Dropping rows is suggested while it keeps this share of them, and imputing otherwise.
_SHARE_TO_KEEP = 0.9


def cell_problems(table: Table, column: Column) -> list[Message]:
    problems = list(column.problems)
    if column.kind == "number" and (infinite := np.isinf(column.values)).any():
        cells = addresses(column.letter, table.rows[infinite])
        as_blank = {"blank_codes": (f"{column.name}=inf,-inf",)}
        problems.append(fault("data.infinity", table.sheet, cells, as_blank, name=column.name))
    return problems


def feature_problems(column: Column, feature: Variable) -> list[Message]:
    name, filled, levels = column.name, len(known(feature.values)), len(feature.levels or ())
    if column.kind == "date":
        return [Message("data.date_feature", {"name": name})]
    if not filled and not len(column.unread):
        return [Message("data.empty_column", {"name": name})]
    if levels > MOST_LEVELS_NAMED or levels == filled > 1:
        facts = {"name": name, "levels": levels, "rows": filled, "most": MOST_LEVELS_NAMED}
        return [Message("data.no_category", facts)]
    return []


def subject_problems(subject: Variable, *, by_prefix: bool) -> list[Message]:
    counts = level_counts(subject)
    if len(counts) < 2:
        return [Message("data.one_subject", {"name": subject.name})]
    if counts.max() == 1:
        code = "data.distinct_prefixes" if by_prefix else "data.distinct_subjects"
        can_cut = not by_prefix and level_counts(prefixes(subject)).max() > 1
        answers = ({"subject_prefix": True},) if can_cut else ()
        return [Message(code, {"name": subject.name}, answers=answers)]
    return []


def time_problems(column: Column, time: Variable) -> list[Message]:
    if time.levels:
        return [Message("data.text_time", {"name": column.name, "labels": time.levels[:3]})]
    return [Message("data.one_time", {"name": column.name})] if is_constant(time) else []


def blank_problems(
    table: Table, blanks: Sequence[tuple[Column, NDArray[np.bool_]]], complete: int, answered: int
) -> list[Message]:
    """One problem for all blanks. `blanks` has each used column's rows without a value.

    `complete` rows have no blank, and `answered` ones at least a target, subject and time.
    """
    listed = []
    for column, is_blank in blanks:
        if is_blank.any() and len(
            rows := np.delete(table.rows, column.unread)[np.delete(is_blank, column.unread)]
        ):
            cells = addresses(column.letter, rows)
            listed.append(
                fault("data.blanks_in", table.sheet, cells, name=column.name, count=len(rows))
            )
    if not listed:
        return []
    facts = {"columns": listed, "complete": complete, "rows": len(table.rows)}
    answers: tuple[Answer, ...] = ({"missing": "drop"}, {"missing": "impute"})
    if complete < _SHARE_TO_KEEP * answered:
        answers = answers[::-1]
    return [Message("data.blanks", facts, cell=listed[0].cell, answers=answers)]
