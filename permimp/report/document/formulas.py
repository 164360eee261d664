"""Equations are written once, in LaTeX, for Markdown, HTML and Word.

latex2mathml reads them. It lets many faults through and sets a few symbols badly, so its input
is checked here and its output mended.
"""

import re
from dataclasses import dataclass
from itertools import accumulate
from xml.etree.ElementTree import Element, tostring

from permimp.report.document.omml import ACCENTS, to_omml

_PLAIN_MATHRM = re.compile(r"\\mathrm\s*\{([^{}\\^_]+)\}")
_CHARACTER_CODE = re.compile(r"&#x([0-9A-Fa-f]{4,5});")
_BETTER_SIGNS = {"·": "⋅"}
_BETTER_ACCENTS = {"^": "ˆ", "~": "˜"}
_SIGNS_TAKEN_FOR_LETTERS = {"±", "∓", "×", "÷"}
_LIMITS_ABOVE_AND_BELOW = {"msub": "munder", "msup": "mover", "msubsup": "munderover"}


@dataclass(frozen=True)
class Formula:
    latex: str
    mathml: str
    """What goes inside a <math> element."""
    omml: str
    """Word's own equation."""

    def __str__(self) -> str:
        return self.latex


def parse_formula(latex: str) -> Formula:
    r"""Raises ValueError, with the part at fault, for what not every format can show.

    >>> parse_formula(r"x \in A").mathml
    '<mrow><mi>x</mi><mo>∈</mo><mi>A</mi></mrow>'
    """
    from latex2mathml.converter import convert_to_element

    latex = " ".join(latex.split())
    _check_characters(latex)
    try:
        # The library sets \mathrm letter by letter, and a single letter in italics.
        (row,) = convert_to_element(_PLAIN_MATHRM.sub(r"\\text{\1}", latex), display="block")
    except Exception:  # Its errors have no common base.
        raise ValueError(latex) from None
    for element in row.iter():
        _mend_symbol(element)
    for element in list(row.iter()):
        _mend_layout(element)
    try:
        omml = to_omml(row)
    except ValueError:
        raise ValueError(latex) from None
    # Where Markdown knows no equations, "<b" would open a tag.
    latex = re.sub(r"<(?=[A-Za-z/!?])", "< ", latex)
    return Formula(latex, tostring(row, encoding="unicode"), omml)


def _check_characters(latex: str) -> None:
    """The library closes an open brace, and drops all that follows a percent sign."""
    unescaped = re.sub(r"\\[^A-Za-z]", "", latex)
    if special := re.search(r"[%$#&]", unescaped):
        raise ValueError(special[0])
    depths = list(accumulate(({"{": 1, "}": -1}.get(it, 0) for it in unescaped), initial=0))
    if min(depths) < 0 or depths[-1] or not latex.isprintable():
        raise ValueError(latex)


def _mend_symbol(element: Element) -> None:
    text = _CHARACTER_CODE.sub(lambda code: chr(int(code[1], 16)), element.text or "")
    if "\\" in text:
        raise ValueError(text)  # An unknown command comes back as it was typed.
    element.text = _BETTER_SIGNS.get(text, text)
    if element.tag == "mi" and text in _SIGNS_TAKEN_FOR_LETTERS:
        element.tag = "mo"
    if element.tag == "mtext":
        # Browsers count text as a space, and would not space the signs between two words.
        element.tag, element.attrib = "mi", element.attrib | {"mathvariant": "normal"}


def _mend_layout(element: Element) -> None:
    if element.tag == "mover":
        mark = element[-1]
        accent = _BETTER_ACCENTS.get(mark.text or "", mark.text)
        if accent in ACCENTS:
            element.attrib, mark.attrib, mark.text = (
                {"accent": "true"},
                {"stretchy": "false"},
                accent,
            )
    if _base(element).text in ("∑", "∏"):
        # Under a root the library forgets that it sets a displayed equation.
        element.tag = _LIMITS_ABOVE_AND_BELOW.get(element.tag, element.tag)
    if element.tag == "mrow":
        # From the right, so that an insertion moves no place that is still to come.
        for place in reversed(range(1, len(element))):
            if _needs_space(element[place - 1], element[place]):
                element.insert(place, Element("mspace", width="0.167em"))
        element[:] = _with_brackets_grouped(list(element))


def _with_brackets_grouped(items: list[Element]) -> list[Element]:
    """Make "(a + b)" one term, so that a power or a sum takes all of it and not one bracket."""
    grouped: list[Element] = []
    openings: list[int] = []
    for item in items:
        base = _base(item)
        bracket = base.text if base.tag == "mo" and not base.get("fence") else None
        if bracket in ("(", "["):
            openings.append(len(grouped))
        if bracket in (")", "]") and openings:
            start, group = openings.pop(), Element("mrow")
            group.extend([*grouped[start:], base])
            if item is not base:
                item[0] = group
            grouped[start:] = [group if item is base else item]
        else:
            grouped.append(item)
    return grouped


def _needs_space(left: Element, right: Element) -> bool:
    """A browser would run "y log p" together."""
    if {_base(left).tag, _base(right).tag} & {"mo", "mspace"}:
        return False
    return _is_function_name(left) or _is_function_name(right)


def _is_function_name(element: Element) -> bool:
    base = _base(element)
    return base.tag == "mi" and len(base.text or "") > 1 and not base.get("mathvariant")


def _base(element: Element) -> Element:
    """The element without its subscript and superscript."""
    return element[0] if element.tag in ("msub", "msup", "msubsup") and len(element) else element
