"""From MathML to OMML, the markup of Word's equations.

Only what is listed here is accepted, so a page and a Word file never show different equations.
"""

from html import escape
from xml.etree.ElementTree import Element

ACCENTS = {"¯": "\u0305", "ˆ": "\u0302", "˜": "\u0303", "˙": "\u0307", "→": "\u20d7"}
"""Word wants each as a combining character."""
_OVERLINE = "―"
_LARGE_OPERATORS = {"∑": "undOvr", "∏": "undOvr", "∫": "subSup"}
"""With the place of their limits."""
# Word chooses sizes and spacing for itself.
_KNOWN_ATTRIBUTES = {
    *("accent", "fence", "form", "largeop", "lspace", "maxsize", "minsize", "movablelimits"),
    *("rspace", "stretchy", "width"),
}
_UPRIGHT = ("mathvariant", "normal")

# {0}, {1} and {2} are the element's children.
_LAYOUTS = {
    "mfrac": "<m:f><m:num>{0}</m:num><m:den>{1}</m:den></m:f>",
    "mroot": "<m:rad><m:deg>{1}</m:deg><m:e>{0}</m:e></m:rad>",
    "msqrt": '<m:rad><m:radPr><m:degHide m:val="1"/></m:radPr><m:deg/><m:e>{0}</m:e></m:rad>',
    "msub": "<m:sSub><m:e>{0}</m:e><m:sub>{1}</m:sub></m:sSub>",
    "msup": "<m:sSup><m:e>{0}</m:e><m:sup>{1}</m:sup></m:sSup>",
    "msubsup": "<m:sSubSup><m:e>{0}</m:e><m:sub>{1}</m:sub><m:sup>{2}</m:sup></m:sSubSup>",
    "munder": "<m:limLow><m:e>{0}</m:e><m:lim>{1}</m:lim></m:limLow>",
    "mover": "<m:limUpp><m:e>{0}</m:e><m:lim>{1}</m:lim></m:limUpp>",
}
_LIMITS = {
    **dict.fromkeys(("msub", "munder"), ("sub",)),
    **dict.fromkeys(("msup", "mover"), ("sup",)),
    **dict.fromkeys(("msubsup", "munderover"), ("sub", "sup")),
}
"""What the children after the first one are."""
_FONT = '<w:rPr><w:rFonts w:ascii="Cambria Math" w:hAnsi="Cambria Math"/></w:rPr>'


def to_omml(row: Element) -> str:
    """Raises ValueError for MathML that is incomplete, or that has no counterpart here."""
    for element in row.iter():
        for name, value in element.items():
            if name not in _KNOWN_ATTRIBUTES and (name, value) != _UPRIGHT:
                raise ValueError(name)
    return f"<m:oMath>{_convert(row)}</m:oMath>"


def _convert(element: Element) -> str:
    tag, text, children = element.tag, element.text or "", list(element)
    if _large_operator(element):
        return _sequence([element])
    if tag in ("mi", "mn", "mo") and not children:
        # LibreOffice reads a bar as "or" unless it is marked as text.
        is_text = text == "|" or (tag != "mn" and len(text) > 1)
        return _run(text, upright=is_text or _UPRIGHT in element.items())
    if tag == "mspace":
        return _space(element.get("width", "0"))
    if tag == "mrow":
        return _fenced(children) if _has_fences(children) else _sequence(children)
    if tag not in _LAYOUTS or len(children) != _LAYOUTS[tag].count("{"):
        raise ValueError(tag)
    parts = [_convert(child) for child in children]
    mark = children[-1].text if tag == "mover" else None
    if mark in ACCENTS:
        accent = f'<m:accPr><m:chr m:val="{ACCENTS[mark]}"/></m:accPr>'
        return f"<m:acc>{accent}<m:e>{parts[0]}</m:e></m:acc>"
    if mark == _OVERLINE:
        return f'<m:bar><m:barPr><m:pos m:val="top"/></m:barPr><m:e>{parts[0]}</m:e></m:bar>'
    return _LAYOUTS[tag].format(*parts)


def _run(text: str, *, upright: bool) -> str:
    style = "<m:rPr><m:nor/></m:rPr>" if upright else ""
    return f"<m:r>{style}{_FONT}<m:t>{escape(text)}</m:t></m:r>"


def _space(width: str) -> str:
    """In whole ems, or else a thin space. Word has no negative ones."""
    ems = 0.0 if width.startswith("negative") else float(width.removesuffix("em"))
    return _run("\u2003" * int(ems) or "\u2009", upright=True) if ems > 0 else ""


def _has_fences(items: list[Element]) -> bool:
    return len(items) > 1 and items[0].get("fence") == items[-1].get("fence") == "true"


def _fenced(items: list[Element]) -> str:
    opening, closing = (escape(fence.text or "") for fence in (items[0], items[-1]))
    fences = f'<m:dPr><m:begChr m:val="{opening}"/><m:endChr m:val="{closing}"/></m:dPr>'
    return f"<m:d>{fences}<m:e>{_sequence(items[1:-1])}</m:e></m:d>"


def _sequence(items: list[Element]) -> str:
    """MathML sets a sum beside its term. Word wants the term inside, so this goes backwards."""
    terms: list[str] = []
    for item in reversed(items):
        if sign := _large_operator(item):
            terms.append(_with_limits(sign, item, term=terms.pop() if terms else ""))
        else:
            terms.append(_convert(item))
    return "".join(reversed(terms))


def _large_operator(element: Element) -> str | None:
    base = element[0] if element.tag in _LIMITS and len(element) else element
    return base.text if base.tag == "mo" and base.text in _LARGE_OPERATORS else None


def _with_limits(sign: str, element: Element, term: str) -> str:
    limits = dict(zip(_LIMITS.get(element.tag, ()), map(_convert, element[1:]), strict=True))
    # Word draws an empty limit as a dotted box unless it is hidden.
    hidden = "".join(f'<m:{it}Hide m:val="1"/>' for it in ("sub", "sup") if it not in limits)
    return (
        f'<m:nary><m:naryPr><m:chr m:val="{sign}"/><m:limLoc m:val="{_LARGE_OPERATORS[sign]}"/>'
        f"{hidden}</m:naryPr><m:sub>{limits.get('sub', '')}</m:sub>"
        f"<m:sup>{limits.get('sup', '')}</m:sup><m:e>{term}</m:e></m:nary>"
    )
