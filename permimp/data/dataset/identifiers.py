"""Columns that name rows or subjects instead of describing them. A name alone never decides."""

import re
import unicodedata

import numpy as np

from permimp.data.dataset.association import Floats
from permimp.data.dataset.grouping import FEWEST_SUBJECTS, Structure
from permimp.data.dataset.records import Variable
from permimp.data.dataset.variables import is_whole, known, level_counts
from permimp.data.names import unnamed
from permimp.data.records import Column
from permimp.data.values.units import is_unit

_WHO = r"subject|subj|patient|participant|individual|person|respondent|student|animal|mouse|rat"
_WHAT = rf"{_WHO}|sample|specimen|case|record|row|serial|obs|observation"
# Names are compared as lower-case words with single spaces.
_ID = re.compile(
    rf"(?:.* )?(?:id|uid|uuid|guid|identifier)|id(?: .*)?|(?:{_WHAT}|user|customer)id|unnamed 0"
    rf"|(?:{_WHAT}) ?(?:code|name|index)|idx|rownames?"
    r"|.*(?:编号|編號|序号|序號|学号|工号|住院号|病[历案]号|门诊号|样[本品]号|身份证号?码?|[^a-z]id)"
)
# "Case number" may just as well count cases.
_ID_OR_COUNT = re.compile(rf"(?:{_WHAT}) ?(?:no|nr|num|number|#)")
_PERHAPS_SUBJECT = re.compile(rf"{_WHO}|name|full name|姓名|受试者|被试|患者|个体")
_PERHAPS_ROW = re.compile(rf"{_WHAT}|no|nr|index|#|s n|code|样[本品]")
_ROW_NUMBER = re.compile(r"rownames?|unnamed 0|x|idx|index|row|no|nr|#|序[号號]")
_PHONE = re.compile(r"phone|\btel\b|mobile|手机|电话")
_QUANTITY = re.compile(
    r"\b(?:dos(?:e|age)|age|years?|months?|weeks?|days?|hours?|minutes?|seconds?|time|t|temp\w*"
    r"|conc\w*|depth|distance|length|width|height|weight|size|level|score|rank|cycles?|load|speed"
    r"|pressure|duration|amount|count|price|x ?\d*)\b|剂量|浓度|[年月日天周龄量度时距数分价]"
)
_BRACKETS = re.compile(r".[(\[（](.+)[)\]）]$")
# Phone, card and account numbers.
_LONG_CODE_DIGITS, _PHONE_DIGITS = 9, 7


def is_identifier(
    column: Column, variable: Variable, structure: Structure, *, is_first: bool
) -> bool:
    """`variable` is the column's encoding on the rows that have a target."""
    values, name = known(variable.values), words(column.name)
    is_number = column.kind == "number"
    if column.kind == "date" or not len(values):
        return False
    if is_number and (_has_unit(column) or not (is_whole(values[:100]) and is_whole(values))):
        return False
    if _ID.fullmatch(name) or _ID_OR_COUNT.fullmatch(name):
        return not (is_number and _is_measured(column, variable, structure))
    counts = level_counts(variable)
    if len(counts) < FEWEST_SUBJECTS:
        return False
    all_distinct = len(counts) == len(values)
    if _PERHAPS_SUBJECT.fullmatch(name):
        if is_number:
            return not _is_measured(column, variable, structure)
        # "subject" may be a school subject, and "name" the make of a car.
        repeats = counts[counts > 1].sum() * 2 > len(values)
        return all_distinct or are_codes(variable) or (repeats and name != "subject")
    if is_number and _are_long_codes(column, values):
        return bool(_PHONE.search(name)) or not structure.acts_on_target(variable)
    if not all_distinct:
        return False
    if _PERHAPS_ROW.fullmatch(name) or (is_first and column.name == unnamed(column.letter)):
        # NO is also nitric oxide.
        return column.name != "NO" or _is_counter(column, is_first)
    if not is_number:
        return are_codes(variable)
    return not names_quantity(column) and _is_counter(column, is_first)


def names_identifier(column: Column) -> bool:
    """Whether the header alone suggests a name or a number for each row or subject."""
    patterns = (_ID, _ID_OR_COUNT, _PERHAPS_SUBJECT, _PERHAPS_ROW)
    name = words(column.name)
    return column.name == unnamed(column.letter) or any(it.fullmatch(name) for it in patterns)


def names_row_number(column: Column) -> bool:
    """Any export can add a running number, which says nothing of whose row it is."""
    return column.name == unnamed(column.letter) or bool(_ROW_NUMBER.fullmatch(words(column.name)))


def names_people(name: str) -> bool:
    return bool(re.search(rf"\b(?:{_WHO})|姓名|受试者|被试|患者|个体", words(name)))


def names_quantity(column: Column) -> bool:
    # R calls a column without a name X.
    is_named = column.name != "X" and _QUANTITY.search(words(column.name))
    return bool(is_named or column.unit or _BRACKETS.search(column.name))


def words(name: str) -> str:
    """A name as lower-case words.

    >>> words("patientID_No.")
    'patient id no'
    """
    spaced = re.sub(r"(?<=[a-z\d])(?=[A-Z])", " ", unicodedata.normalize("NFKC", name))
    return " ".join(re.findall(r"[^\W_]+|#", spaced.lower()))


def are_codes(variable: Variable) -> bool:
    """Whether the labels are single words with a digit in them, such as S017."""
    sample = [str(label) for label in (variable.levels or ())[:200]]
    return all(
        re.search(r"\d", label) and label.count(" ") <= 1 and len(label) <= 40 for label in sample
    )


def are_years(values: Floats) -> bool:
    return bool(values.min() >= 1700 and values.max() <= 2100)


def _has_unit(column: Column) -> bool:
    in_name = _BRACKETS.search(column.name)
    return bool(column.unit or (in_name and is_unit(in_name[1])))


def _is_measured(column: Column, variable: Variable, structure: Structure) -> bool:
    """Whether whole numbers under an identifier's name behave like a count or a size instead."""
    values = known(variable.values)
    steps = np.diff(values)
    in_order = np.all(steps >= 0) or np.all(steps <= 0)
    if in_order or structure.signs(variable) or _is_counter(column, is_first=True):
        return False
    repeats = len(np.unique(values)) < 0.9 * len(values)
    if _ID_OR_COUNT.fullmatch(words(column.name)):
        return repeats or structure.acts_on_target(variable)
    return repeats and structure.acts_on_target(variable)


def _are_long_codes(column: Column, values: Floats) -> bool:
    if _PHONE.search(words(column.name)):
        return bool(np.median(values) >= 10 ** (_PHONE_DIGITS - 1))
    if values.min() < 10 ** (_LONG_CODE_DIGITS - 1) or names_quantity(column):
        return False
    return len(f"{values.min():.0f}") == len(f"{values.max():.0f}")


def _is_counter(column: Column, is_first: bool) -> bool:
    """Distinct whole numbers with few gaps: in order, or in the first column."""
    values = known(column.values)
    low, high = values.min(), values.max()
    if are_years(values) or low < 0 or not len(values) <= high - low + 1 <= 1.25 * len(values):
        return False
    in_order = bool(np.all(np.diff(values) > 0))
    if is_first:
        return in_order or len(np.unique(values)) == len(values) >= 20
    return in_order and high - low + 1 == len(values) and len(values) >= 10
