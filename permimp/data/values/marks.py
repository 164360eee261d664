"""Texts that stand for a blank."""

ERROR_TEXTS = frozenset(
    ["#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!"]
)
DASHES = frozenset(["-", "--", "---", "–", "—", "——", "−", "－", "/", "／", "\\"])
_BLANK_MARKS = {
    *DASHES,
    *map(str.casefold, ERROR_TEXTS),
    *("na", "n/a", "n.a.", "<na>", "nan", "nat", "null", "none", "missing", "?", "？", ".", "缺失"),
}


def is_blank_mark(text: str) -> bool:
    return text.casefold() in _BLANK_MARKS
