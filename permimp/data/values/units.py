"""Recognises units of measurement, in a row of their own or beside a number."""

import re
import unicodedata

_ATOM = (
    r"(?:[kmcdnpμuhMG]?(?:g|m|l|L|s|mol|M|Pa|Hz|Wh?|J|V|A|N|IU|U|cal|Eq|bar|Ω)|°[CF]?|K|%|‰|[$€£¥]"
    r"|(?i:kg|ml|cm|mm|km|h|hrs?|hours?|mins?|minutes?|secs?|seconds?|d|days?|weeks?|months?|y"
    r"|yrs?|years?|pp[mb]|mmhg|[br]pm|db|lbs?|oz|ft|in|mph|t|ha|usd|eur|gbp|cny|rmb|pts|points)"
    r"|[万亿]?元|[毫厘千]?米|[毫千]?克|公?斤|公里|毫?升|小时|分钟?|[岁年月周天秒次人个吨度亩])"
    r"(?:\^?[-−]?\d)?"
)
_UNIT = re.compile(rf"(?:(?:10\^?\d+|1)?/)?{_ATOM}(?:\s?[/·⋅*. ]\s?{_ATOM})*|10\^?\d+/{_ATOM}")
_BRACKETED = re.compile(r"[(\[](.*)[)\]]", re.DOTALL)
_QUANTITY = re.compile(r"([-+−]?\d[\d.,]*)(\s*)([^\d\s.,].{0,15})")


def is_known_unit(text: str) -> bool:
    return bool(_UNIT.fullmatch(unicodedata.normalize("NFKC", text)))


def is_unit(text: str) -> bool:
    """A known unit, or anything in brackets."""
    plain = unicodedata.normalize("NFKC", text)
    return bool(_UNIT.fullmatch(plain) or _BRACKETED.fullmatch(plain))


def bare_unit(text: str) -> str:
    return text[1:-1].strip() if _BRACKETED.fullmatch(unicodedata.normalize("NFKC", text)) else text


def split_quantity(text: str) -> tuple[str, str] | None:
    """The number and the unit of a text such as "12 kg"."""
    found = _QUANTITY.fullmatch(text)
    if not found or not _UNIT.fullmatch(unicodedata.normalize("NFKC", found[3])):
        return None
    # "2A" is far more often a class than a current.
    is_code = not found[2] and re.fullmatch("[A-Z]", found[3])
    return None if is_code else (found[1], found[3])
