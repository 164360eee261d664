"""A category's labels for readers: the names that `--levels` gives them, and their order."""

import re
import unicodedata
from typing import Any

_PAIR_START = re.compile(r"[,，;；](?=[^,，;；:：]+[:：])")
_NUMBER = re.compile(r"(?<![\d.])[-−]?\d+(?:\.\d+)?|\d+")
_BELOW = re.compile(
    r"^(?:[<≤]|under|below|less|fewer|up to|小于|低于|少于|不足|不满)|以[下内]|or (?:less|under)"
)
_ABOVE = re.compile(r"^(?:[>≥]|over|above|more|大于|高于|超过)|以上|\+$|or (?:more|over|older)")
# Ordinal words, lowest first.
_SCALES = [
    scale.split(",")
    for scale in (
        "no,yes",
        "否,是",
        "无,有",
        "negative,positive",
        "阴性,阳性",
        "very low,low,medium,middle,moderate,normal,high,very high",
        "none,mild,moderate,severe",
        "small,medium,large",
        "very poor,poor,fair,average,good,very good,excellent",
        "never,rarely,seldom,occasionally,sometimes,often,usually,always",
        "never,former,current",
        "strongly disagree,disagree,neutral,agree,strongly agree",
        "very dissatisfied,dissatisfied,neutral,satisfied,very satisfied",
        "primary,secondary,high school,college,bachelor,master,doctorate,phd",
        "i,ii,iii,iv,v,vi,vii,viii,ix,x",
        "很低,低,较低,中,中等,一般,较高,高,很高",
        "无,轻,轻度,中,中度,重,重度",
        "很差,差,较差,中,一般,良,较好,好,优,很好",
        "从不,很少,偶尔,有时,经常,总是",
        "非常不同意,不同意,一般,中立,同意,非常同意",
        "非常不满意,不满意,一般,满意,非常满意",
        "小学,小学及以下,初中,初中及以下,高中,高中及以下,中专,大专,专科,本科,本科及以上,硕士,硕士及以上,博士",
        "大一,大二,大三,大四",
        "一,二,三,四,五,六,七,八,九,十",
    )
]


def level_key(label: Any) -> str:
    """Equal for every spelling of one label.

    >>> level_key(1.0) == level_key(" 1 "), level_key(True)
    (True, 'true')
    """
    text = unicodedata.normalize("NFKC", str(label)).strip().casefold()
    return re.sub(r"^([-+]?\d+)\.0*$", r"\1", text)


def parse_level_names(text: str) -> dict[str, str]:
    """The names by `level_key`, in the order given. Raises ValueError if a pair is not one.

    >>> parse_level_names("2:Female, 1:Male, or unknown")
    {'2': 'Female', '1': 'Male, or unknown'}
    """
    pairs = [re.split("[:：]", pair, maxsplit=1) for pair in _PAIR_START.split(text) if pair]
    names = {level_key(label): name.strip() for label, name in pairs}
    if len(names) < len(pairs) or "" in (*names, *names.values()):
        raise ValueError("a label is empty or comes twice")
    return names


def natural_order(labels: list[Any]) -> list[Any]:
    """Ranges by their numbers, ordinal words by their meaning, and A2 before A10.

    >>> natural_order(["20-50", "<=20", ">50"]), natural_order(["High", "Low", "Medium"])
    (['<=20', '20-50', '>50'], ['Low', 'Medium', 'High'])
    """
    keys = {label: level_key(label) for label in labels}
    for scale in _SCALES:
        if set(keys.values()) <= set(scale):
            return sorted(labels, key=lambda label: scale.index(keys[label]))
    return sorted(labels, key=lambda label: _sorting_key(keys[label]))


def _sorting_key(text: str) -> tuple[str, float, int, list[float], str]:
    numbers = [float(it.replace("−", "-")) for it in _NUMBER.findall(text.replace(",", ""))]
    side = -1 if _BELOW.search(text) else 1 if _ABOVE.search(text) else 0
    if not numbers:
        return text, 0, 0, [], text
    stem = "" if side else re.split(r"[-−$€£¥(\[]*\d", text)[0]
    return stem, numbers[0], side, numbers, text
