"""The user's own word for the rows, in the forms that a sentence needs."""

import re
from dataclasses import dataclass

from permimp.messages import Language, say

_HAN = re.compile("[\u3400-\u9fff]")
_IRREGULAR = {
    "child": "children",
    "person": "people",
    "man": "men",
    "woman": "women",
    "mouse": "mice",
}
# By the end of the noun.
_MEASURE_WORDS = {
    "例": "患者|病人|病例|患儿",
    "名": "者|学生|[0-9小中大究习]生|员|员工|师|人|童|民|妇|士|客户|用户|顾客",
    "家": "企业|公司|医院|银行|机构",
    "份": "问卷|病历|报告",
    "只": "鼠|鸡|羊|鸟",
    "条": "记录|数据",
    "组": "配合比",
}


@dataclass(frozen=True)
class Noun:
    one: str
    many: str
    # What stands between a Chinese number and the noun.
    measure: str = ""
    # False if the user gave a word, but in the other language.
    is_as_asked: bool = True


def noun_for_cases(given: str | None, lang: Language) -> Noun:
    """
    >>> noun_for_cases("batches", "en").one, noun_for_cases("患者", "zh").measure
    ('batch', '例')
    """
    text = " ".join((given or "").split()).strip("/ ")
    is_usable = bool(text) and bool(_HAN.search(text)) == (lang == "zh")
    first, _, second = map(
        str.strip, (text if is_usable else say("report.case", lang)).partition("/")
    )
    is_as_asked = is_usable or not text
    if lang == "en":
        one, many = (first, second) if second else _both_numbers(first)
        return Noun(one, many, is_as_asked=is_as_asked)
    fitting = (word for word, nouns in _MEASURE_WORDS.items() if re.search(f"({nouns})$", first))
    noun, measure = (second, first) if second else (first, next(fitting, "个"))
    return Noun(noun, noun, measure, is_as_asked)


def _both_numbers(noun: str) -> tuple[str, str]:
    *start, last = noun.split()
    for one, many in _IRREGULAR.items():
        if last in (one, many):
            return " ".join([*start, one]), " ".join([*start, many])
    if re.search("(?<![sui])s$", noun):
        return re.sub("(?<=ch|sh|ss)es$|(?<=x)es$|s$", "", re.sub("ies$", "ys", noun)), noun
    if re.search("[^aeiou]y$", noun):
        return noun, noun[:-1] + "ies"
    return noun, noun + ("es" if re.search("(ch|sh|s|x)$", noun) else "s")
