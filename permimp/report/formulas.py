"""A small part of LaTeX, so that an equation is written once for Markdown, HTML and Word."""

import re
from collections import deque
from dataclasses import dataclass
from html import escape
from typing import Literal

_TOKEN = re.compile(r"\\mathrm\{[^{}]*\}|\\[A-Za-z]+|\d+(?:\.\d+)?|\S")
_LETTERS = {r"\pi": "π", r"\sigma": "σ", r"\rho": "ρ", r"\alpha": "α", r"\beta": "β", r"\mu": "μ"}
_SIGNS = {"-": "−", r"\pm": "±", r"\cdot": "⋅", r"\times": "×", r"\le": "≤", r"\ge": "≥"}
_PUNCTUATION = "+=,()[]|/<>"


@dataclass(frozen=True)
class _Node:
    kind: Literal[
        "letter", "word", "number", "sign", "row", "frac", "sqrt", "bar", "hat", "fence", "sum",
        "sub", "sup", "subsup",
    ]  # fmt: skip
    text: str = ""
    parts: tuple["_Node", ...] = ()


@dataclass(frozen=True)
class Formula:
    latex: str
    tree: _Node

    def __str__(self) -> str:
        return self.latex


def parse_formula(latex: str) -> Formula:
    """Raises ValueError for LaTeX that docs/report.md does not list."""
    try:
        tree = _row(deque([*_TOKEN.findall(latex), ""]), "")
    except IndexError:
        raise ValueError(latex) from None
    return Formula(" ".join(latex.split()), tree)


def _row(tokens: deque[str], end: str) -> _Node:
    items = []
    while tokens[0] != end:
        items.append(_term(tokens))
    tokens.popleft()
    return _Node("row", parts=tuple(items))


def _term(tokens: deque[str]) -> _Node:
    base = _atom(tokens)
    scripts = {}
    while tokens[0] in ("_", "^"):
        position = tokens.popleft()
        scripts[position] = _atom(tokens)
    below, above = (scripts.get(position, _Node("row")) for position in "_^")
    if base.kind == "sum":
        return _Node("sum", parts=(below, above, _term(tokens)))
    if len(scripts) == 2:
        return _Node("subsup", parts=(base, below, above))
    if scripts:
        return _Node("sub" if "_" in scripts else "sup", parts=(base, *scripts.values()))
    return base


def _atom(tokens: deque[str]) -> _Node:
    token = tokens.popleft()
    match token:
        case "{":
            return _row(tokens, "}")
        case r"\frac":
            return _Node("frac", parts=(_atom(tokens), _atom(tokens)))
        case r"\sqrt":
            return _Node("sqrt", parts=(_atom(tokens),))
        case r"\bar":
            return _Node("bar", parts=(_atom(tokens),))
        case r"\hat":
            return _Node("hat", parts=(_atom(tokens),))
        case r"\sum":
            return _Node("sum")
        case r"\left" if tokens[0] in ("(", "[", "|"):
            opening, inside = tokens.popleft(), _row(tokens, r"\right")
            if tokens[0] in (")", "]", "|"):
                return _Node("fence", opening + tokens.popleft(), (inside,))
        case _ if token.startswith(r"\mathrm{"):
            return _Node("word", token.removeprefix(r"\mathrm{")[:-1])
        case _ if token in _LETTERS or token.isalpha():
            return _Node("letter", _LETTERS.get(token, token))
        case _ if token[:1].isdigit():
            return _Node("number", token)
        case _ if token in _SIGNS or token in set(_PUNCTUATION):
            return _Node("sign", _SIGNS.get(token, token))
    raise ValueError(token)


# {text}, {0}, {1}, {2} and {all} are a node's text, its parts, and all its parts in a row.
_MATHML = {
    "letter": "<mi>{text}</mi>",
    "word": '<mi mathvariant="normal">{text}</mi>',
    "number": "<mn>{text}</mn>",
    "sign": '<mo stretchy="false">{text}</mo>',
    "row": "<mrow>{all}</mrow>",
    "frac": "<mfrac>{all}</mfrac>",
    "sqrt": "<msqrt>{0}</msqrt>",
    "bar": '<mover accent="true">{0}<mo stretchy="false">¯</mo></mover>',
    "hat": '<mover accent="true">{0}<mo stretchy="false">ˆ</mo></mover>',
    "fence": "<mrow><mo>{text[0]}</mo>{0}<mo>{text[1]}</mo></mrow>",
    "sum": "<mrow><munderover><mo>∑</mo>{0}{1}</munderover>{2}</mrow>",
    "sub": "<msub>{all}</msub>",
    "sup": "<msup>{all}</msup>",
    "subsup": "<msubsup>{all}</msubsup>",
}
_RUN = '<w:rPr><w:rFonts w:ascii="Cambria Math" w:hAnsi="Cambria Math"/></w:rPr><m:t>{text}</m:t>'
_OMML = {
    **dict.fromkeys(("letter", "number", "sign"), f"<m:r>{_RUN}</m:r>"),
    "word": f"<m:r><m:rPr><m:nor/></m:rPr>{_RUN}</m:r>",
    "row": "{all}",
    "frac": "<m:f><m:num>{0}</m:num><m:den>{1}</m:den></m:f>",
    "sqrt": '<m:rad><m:radPr><m:degHide m:val="1"/></m:radPr><m:deg/><m:e>{0}</m:e></m:rad>',
    "bar": '<m:acc><m:accPr><m:chr m:val="\u0305"/></m:accPr><m:e>{0}</m:e></m:acc>',
    "hat": '<m:acc><m:accPr><m:chr m:val="\u0302"/></m:accPr><m:e>{0}</m:e></m:acc>',
    "fence": '<m:d><m:dPr><m:begChr m:val="{text[0]}"/><m:endChr m:val="{text[1]}"/></m:dPr>'
    "<m:e>{0}</m:e></m:d>",
    "sum": '<m:nary><m:naryPr><m:chr m:val="∑"/><m:limLoc m:val="undOvr"/></m:naryPr>'
    "<m:sub>{0}</m:sub><m:sup>{1}</m:sup><m:e>{2}</m:e></m:nary>",
    "sub": "<m:sSub><m:e>{0}</m:e><m:sub>{1}</m:sub></m:sSub>",
    "sup": "<m:sSup><m:e>{0}</m:e><m:sup>{1}</m:sup></m:sSup>",
    "subsup": "<m:sSubSup><m:e>{0}</m:e><m:sub>{1}</m:sub><m:sup>{2}</m:sup></m:sSubSup>",
}


def mathml(formula: Formula) -> str:
    """What goes inside a <math> element."""
    return _spell(formula.tree, _MATHML)


def omml(formula: Formula) -> str:
    """Word's own equation."""
    return f"<m:oMath>{_spell(formula.tree, _OMML)}</m:oMath>"


def _spell(node: _Node, patterns: dict[str, str]) -> str:
    parts = [_spell(part, patterns) for part in node.parts]
    return patterns[node.kind].format(*parts, text=escape(node.text), all="".join(parts))
