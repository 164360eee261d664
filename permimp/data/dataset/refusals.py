"""What stops a column being used in its role."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from permimp.data.cells import addresses, fault
from permimp.data.dataset.records import Variable
from permimp.data.dataset.variables import is_constant, is_whole, known, level_counts
from permimp.data.records import Column, Table
from permimp.data.values.labels import MOST_CLASSES
from permimp.messages import Message
from permimp.options import Options, Task, task_of

ROWS_PER_CLASS = 20
# One-hot encoding a category that the user insists on stays within memory up to here.
MOST_LEVELS_NAMED = 500


def decide_task(
    column: Column, target: Variable, options: Options, *, coded: bool
) -> tuple[Task | None, list[Message]]:
    """The task that was given or that the target implies, and what is wrong with the target."""
    name, counts = column.name, level_counts(target)
    task = options.task or (task_of(options.scoring) if options.scoring else None)
    if column.kind == "date":
        return task, [Message("data.date_target", {"name": name})]
    if len(counts) < 2:
        code = "data.constant_target" if len(counts) else "data.empty_column"
        return task, [] if len(column.unread) else [Message(code, {"name": name})]
    if task == "regression" and target.levels:
        return task, [Message("data.text_target", {"name": name, "labels": target.levels[:3]})]
    if task:
        return task, []
    if target.levels or coded or len(counts) == 2:
        return "classification", []
    if len(counts) > MOST_CLASSES or not is_whole(known(target.values)):
        return "regression", []
    if counts.min() >= ROWS_PER_CLASS:
        return "classification", []
    facts = {"name": name, "values": len(counts), "fewest": int(counts.min())}
    return None, [Message("data.which_task", facts)]


def cell_problems(table: Table, column: Column) -> list[Message]:
    problems = list(column.problems)
    if column.kind == "number" and (infinite := np.isinf(column.values)).any():
        cells = addresses(column.letter, table.rows[infinite])
        problems.append(fault("data.infinity", table.sheet, cells, name=column.name))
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
        return [Message(code, {"name": subject.name})]
    return []


def time_problems(column: Column, time: Variable) -> list[Message]:
    if time.levels:
        return [Message("data.text_time", {"name": column.name, "labels": time.levels[:3]})]
    return [Message("data.one_time", {"name": column.name})] if is_constant(time) else []


def blank_problems(
    table: Table, blanks: Sequence[tuple[Column, NDArray[np.bool_]]], complete: int
) -> list[Message]:
    """One problem for all blanks. `blanks` has each used column's rows without a value."""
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
    return [Message("data.blanks", facts, cell=listed[0].cell)]
