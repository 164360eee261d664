"""Columns that name rows or subjects instead of describing them."""

import re
import unicodedata

import numpy as np

from permimp.data.dataset.records import Variable
from permimp.data.dataset.variables import is_whole, known, level_counts
from permimp.data.names import unnamed
from permimp.data.records import Column

FEWEST_SUBJECTS = 5

_WHO = r"subject|subj|patient|participant|individual|person|respondent|student|animal|mouse|rat"
_WHAT = rf"{_WHO}|sample|specimen|case|record|row|serial|obs|observation"
# Names are compared as lower-case words with single spaces.
_ID = re.compile(
    rf"(?:.* )?(?:id|uid|uuid|guid|identifier)|id(?: .*)?|(?:{_WHAT}|user|customer)id|unnamed 0"
    rf"|(?:{_WHAT}) ?(?:no|nr|num|number|code|name|index|#)|idx|rownames?"
    r"|.*(?:编号|編號|序号|序號|学号|工号|住院号|病[历案]号|门诊号|样[本品]号|身份证号?码?|[^a-z]id)"
)
_PERHAPS_SUBJECT = re.compile(rf"{_WHO}|name|full name|姓名|受试者|被试|患者|个体")
_PERHAPS_ROW = re.compile(rf"{_WHAT}|no|nr|index|#|s n|code|样[本品]")
_QUANTITY = re.compile(
    r"\b(?:dos(?:e|age)|age|years?|months?|weeks?|days?|hours?|minutes?|seconds?|time|t|temp\w*"
    r"|conc\w*|depth|distance|length|width|height|weight|size|level|score|rank|cycles?|load|speed"
    r"|pressure|duration|amount|count|price|x ?\d*)\b|剂量|浓度|[年月日天周龄量度时距数分价]"
)


def is_identifier(column: Column, variable: Variable, *, is_first: bool) -> bool:
    """`variable` is the column's encoding on the rows that have a target."""
    values, name = known(variable.values), _words(column.name)
    if column.kind == "date" or not len(values):
        return False
    if column.kind == "number" and not (is_whole(values[:100]) and is_whole(values)):
        return False
    if _ID.fullmatch(name):
        return True
    counts = level_counts(variable)
    if len(counts) < FEWEST_SUBJECTS:
        return False
    all_distinct = len(counts) == len(values)
    if _PERHAPS_SUBJECT.fullmatch(name):
        # "subject" may be a school subject, and "name" the make of a car.
        is_coded = variable.levels is None or _are_codes(variable)
        repeats = counts[counts > 1].sum() * 2 > len(values)
        return all_distinct or is_coded or (repeats and name != "subject")
    if not all_distinct:
        return False
    if _PERHAPS_ROW.fullmatch(name) or (is_first and column.name == unnamed(column.letter)):
        # NO is also nitric oxide.
        return column.name != "NO" or _is_counter(column, is_first)
    if column.kind == "text":
        return _are_codes(variable)
    is_quantity = column.unit or re.search(r"[(\[（].+[)\]）]$", column.name[1:])
    if is_quantity or (_QUANTITY.search(name) and column.name != "X"):
        return False
    return _is_counter(column, is_first)


def names_people(name: str) -> bool:
    return bool(re.search(rf"\b(?:{_WHO})|姓名|受试者|被试|患者|个体", _words(name)))


def _words(name: str) -> str:
    spaced = re.sub(r"(?<=[a-z\d])(?=[A-Z])", " ", unicodedata.normalize("NFKC", name))
    return " ".join(re.findall(r"[^\W_]+|#", spaced.lower()))


def _are_codes(variable: Variable) -> bool:
    """Whether the labels are single words with a digit in them, such as S017."""
    sample = [str(label) for label in (variable.levels or ())[:200]]
    return all(
        re.search(r"\d", label) and label.count(" ") <= 1 and len(label) <= 40 for label in sample
    )


def _is_counter(column: Column, is_first: bool) -> bool:
    """Distinct whole numbers with few gaps: in order, or in the first column."""
    values = known(column.values)
    low, high = values.min(), values.max()
    are_years = low >= 1800 and high <= 2100
    if are_years or low < 0 or high - low + 1 > 1.25 * len(values):
        return False
    in_order = bool(np.all(np.diff(values) > 0))
    if is_first:
        return in_order or len(values) >= 20
    return in_order and high - low + 1 == len(values) and len(values) >= 10
