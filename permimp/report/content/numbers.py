"""Counts, shares and p-values as a thesis prints them."""

from permimp.messages import Language
from permimp.output.decimals import THOUSANDS, Scale, settled
from permimp.report.document.conventions import CONVENTIONS

_SMALLEST_P = 0.001


def count(value: float, lang: Language) -> str:
    return Scale(0, THOUSANDS[lang])(value)


def percent(part: float, whole: float) -> str:
    return Scale(1)(100 * part / whole)


def bounded(value: float, lang: Language, decimals: int = 2) -> str:
    """A probability or a correlation."""
    text = Scale(decimals)(value)
    return text if CONVENTIONS[lang].zero_before_probability else text.replace("0.", ".", 1)


def p_value(p: float, alpha: float, lang: Language) -> str:
    """Never rounded up to `alpha`, which would contradict the verdict beside it."""
    if settled(p) < settled(_SMALLEST_P):
        return f"<\u00a0{bounded(_SMALLEST_P, lang, 3)}"
    text = bounded(p, lang, 3)
    return f"<\u00a0{text}" if p < alpha <= float(text) else text


def exact(value: float) -> str:
    """A label or a cell in full, as far as a spreadsheet keeps it."""
    digits = 15 if value % 1 == 0 else 12
    return f"{value:z.{digits}g}".replace("-", "−", value < 0)
