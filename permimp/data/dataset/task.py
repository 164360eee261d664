"""Whether the target holds classes or quantities."""

import re
from collections.abc import Sequence

import numpy as np

from permimp.data.dataset import association
from permimp.data.dataset.identifiers import words
from permimp.data.dataset.records import Variable
from permimp.data.dataset.variables import MOST_LEVELS, is_whole, known, level_counts
from permimp.data.records import Column
from permimp.data.values.labels import MOST_CLASSES
from permimp.messages import Message
from permimp.options import Options
from permimp.scorers import SCORERS
from permimp.task import Task

ROWS_PER_CLASS = 20

_CLASS_NAME = re.compile(r"\b(?:class|category|type|label|species|code)$|类别|类型|种类|品种|编码")
# Among many codes, each class has at least so many rows on average.
_ROWS_PER_CODE = 5
_ROWS, _FEATURES = 20_000, 30
# The classes of a feature that tells them apart explain at least this much of it.
_SHARE_BETWEEN_CLASSES = 0.25


def decide_task(
    column: Column, target: Variable, features: Sequence[Variable], options: Options, *, coded: bool
) -> tuple[Task | None, list[Message]]:
    """The task that was given or that the target implies, and what is wrong with the target."""
    name, counts = column.name, level_counts(target)
    task = options.task or (SCORERS[options.scoring].task if options.scoring else None)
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
    if len(counts) > MOST_LEVELS or not is_whole(known(target.values)):
        return "regression", []
    if len(counts) <= MOST_CLASSES and counts.min() >= ROWS_PER_CLASS:
        return "classification", []
    are_codes = counts.mean() >= _ROWS_PER_CODE and _are_class_codes(name, target, features)
    if len(counts) > MOST_CLASSES and not are_codes:
        return "regression", []
    facts = {"name": name, "values": len(counts), "fewest": int(counts.min())}
    answers = ({"task": "regression"}, {"task": "classification"})
    return None, [Message("data.which_task", facts, answers=answers[:: -1 if are_codes else 1])]


def _are_class_codes(name: str, target: Variable, features: Sequence[Variable]) -> bool:
    """The features differ between the values, but neighbouring values are no more alike."""
    if _CLASS_NAME.search(words(name)):
        return True
    unordered = []
    for feature in [it for it in features if it.levels is None][:_FEATURES]:
        y, x = association.both_known(target.values[:_ROWS], feature.values[:_ROWS])
        if not len(y):
            continue
        classes, ranks = association.codes_of(y), association.centred_ranks(x)
        share = association.explained_share(classes, ranks, are_labels=False)
        if share >= _SHARE_BETWEEN_CLASSES and association.is_clear_share(
            share, len(y), int(classes.max()) + 1
        ):
            unordered.append(association.is_unordered(classes, ranks, share))
    return bool(unordered) and bool(np.mean(unordered) > 0.5)
