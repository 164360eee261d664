"""The columns that a survey platform puts before the answers. They describe the submission."""

import re
from collections.abc import Collection, Sequence

import numpy as np

from permimp.data.dataset.identifiers import words
from permimp.data.records import Column

# As Wenjuanxing, Tencent, Qualtrics, LimeSurvey and SurveyMonkey call them.
_NAME = re.compile(
    r"所用时间|答题时[长间].*|来源|来源详情|来自 ?ip|ip ?(?:address|地址)?|status|progress|finished"
    r"|duration in seconds|location l\w+tude|distribution channel|user language|response type"
    r"|recipient .*|external .*reference|last ?page|start ?language|seed|collector id"
)


def export_columns(columns: Sequence[Column], identifiers: Collection[int]) -> set[int]:
    """Such names, in a run of columns at the table's start that also has a time stamp."""
    named, is_stamped = set(), False
    for at, column in enumerate(columns):
        if column.kind == "date":
            stamps = column.values[~np.isnat(column.values)]
            is_stamped |= bool(np.any(stamps != stamps.astype("datetime64[D]")))
        elif _NAME.fullmatch(words(column.name)):
            named.add(at)
        elif at not in identifiers and column.kind != "empty":
            break
    return named if is_stamped and len(named) > 1 else set()
