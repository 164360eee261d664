"""A Document as a Word file, with styles, caption fields, cross-references and equations."""

import re
from dataclasses import replace
from io import BytesIO
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo
from zlib import crc32

import docx
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Inches
from markupsafe import Markup, escape

from permimp.report.document.blocks import (
    Document,
    Figure,
    Inline,
    Label,
    Paragraph,
    Span,
    Text,
    plain,
)
from permimp.report.render.floats import floated, is_whole, picture_size
from permimp.report.render.widths import column_widths, follows_numbers
from permimp.report.templating import Templates, fault

_MARKS = {
    "code": '<w:rStyle w:val="Code"/>',
    "b": "<w:b/>",
    "i": "<w:i/>",
    "sub": '<w:vertAlign w:val="subscript"/>',
    "sup": '<w:vertAlign w:val="superscript"/>',
}
# Word sets these in the Latin font unless it is told that they are Chinese punctuation.
_SHARED_PUNCTUATION = re.compile("([“”…]+)")
_UNUSED_PARTS = (
    "thumbnail",
    "extended-properties",
    "stylesWithEffects",
    "customXml",
    "webSettings",
)
# No line can break inside these, so that justified text would be stretched before them.
_UNBREAKABLE = re.compile("[!-~\u00a0]{16,}")
# Nor at Chinese punctuation between Latin names, where LibreOffice then breaks a name instead.
_BETWEEN_NAMES = re.compile("(?<=[!-~]”、)(?=“[!-~])|(?<=[!-~]、)(?=[!-~])|(?<=[!-~]）、)(?=[!-~])")


def render_word(document: Document, templates: Path | None) -> bytes:
    file = docx.Document()
    document = replace(document, blocks=tuple(floated(document)))
    runs = _Runs(document)
    filters = {
        "inline": runs.text,
        "label": runs.label,
        "omml": lambda formula: Markup(formula.omml),
        "picture": lambda figure, number: _picture(file, figure, number),
        "widths": column_widths,
        "follows_numbers": follows_numbers,
        "breakable": _breakable,
        "plain": plain,
        "is_whole": is_whole,
        "would_stretch": _would_stretch,
    }
    layout = Templates(templates, filters)
    _fill(file.part, layout, "document", document)
    file = file.part.document
    _fill(file.part.part_related_by(RELATIONSHIP_TYPE.STYLES), layout, "styles", document)
    _fill(file.part.part_related_by(RELATIONSHIP_TYPE.SETTINGS), layout, "settings", document)
    _fill(file.part.numbering_part, layout, "numbering", document)
    _fill(file.sections[0].footer.part, layout, "footer", document)

    file.core_properties._element.clear()
    file.core_properties.title = plain(document.title)[:255]
    for relations in (file.part.package.rels, file.part.rels):
        for key in [key for key, to in relations.items() if to.reltype.endswith(_UNUSED_PARTS)]:
            del relations[key]
    return _undated(file)


def _breakable(text: str) -> str:
    return _BETWEEN_NAMES.sub("\u200b", text)


def _would_stretch(text: Text) -> bool:
    return bool(
        _UNBREAKABLE.search("".join(it.text if isinstance(it, Span) else " " for it in text))
    )


def _fill(part: Any, layout: Templates, name: str, document: Document) -> None:
    """python-docx's own calls take seconds for a long table, so a template writes each part."""
    template, root = f"word/{name}.xml.j2", part.element.tag.rpartition("}")[2]
    xml = layout.render(template, document=document)
    try:
        part._element = parse_xml(f"<w:{root} {nsdecls('w', 'm', 'r')}>{xml}</w:{root}>")
    except SyntaxError as error:
        raise fault(f"{layout.path(template)}:{error.lineno}", error.msg) from None


def _picture(file: Any, figure: Figure, number: int) -> Markup:
    size = map(Inches, picture_size(figure))
    inline = file.part.new_pic_inline(BytesIO(figure.png), *size)
    inline.docPr.attrib.update(
        {"id": str(number), "name": figure.label.anchor, "descr": plain(figure.caption)}
    )
    return Markup(inline.xml)


def _undated(file: Any) -> bytes:
    """The same results give the same bytes."""
    dated, undated = BytesIO(), BytesIO()
    file.save(dated)
    with ZipFile(dated) as source, ZipFile(undated, "w") as archive:
        for name in source.namelist():
            archive.writestr(ZipInfo(name), source.read(name), ZIP_DEFLATED, compresslevel=1)
    return undated.getvalue()


class _Runs:
    def __init__(self, document: Document) -> None:
        self._chinese = document.lang == "zh"
        labels = [block.label for block in document.blocks if hasattr(block, "label")]
        self._numbers = {label: number for number, label in enumerate(labels)}
        # Two reports pasted into one thesis must not share bookmarks.
        prose = "".join(plain(it.text) for it in document.blocks if isinstance(it, Paragraph))
        self._stem = f"_Ref{crc32(prose.encode()) % 10**7:07}"

    def text(self, text: Text, properties: str = "") -> Markup:
        return Markup("".join(self._inline(item, properties) for item in text))

    def label(self, label: Label) -> Markup:
        count = _field(f"SEQ {label.series} \\* ARABIC", str(label.count))
        number = (
            f'<w:bookmarkStart w:id="{self._numbers[label]}" w:name="{self._bookmark(label)}"/>'
            f'{count}<w:bookmarkEnd w:id="{self._numbers[label]}"/>'
        )
        return Markup(_labelled(label, number))

    def _bookmark(self, label: Label) -> str:
        return f"{self._stem}{self._numbers[label]:02}"

    def _inline(self, item: Inline, properties: str) -> str:
        if isinstance(item, Label):
            field = _field(f"REF {self._bookmark(item)} \\h \\* MERGEFORMAT", str(item.count))
            return _labelled(item, field)
        if not isinstance(item, Span):
            return item.omml
        properties = properties or "".join(xml for it, xml in _MARKS.items() if it in item.marks)
        if properties or not self._chinese:
            return _run(item.text, properties)
        return "".join(
            _run(piece, '<w:rStyle w:val="ChinesePunctuation"/>' if position % 2 else "")
            for position, piece in enumerate(_SHARED_PUNCTUATION.split(_breakable(item.text)))
        )


def _labelled(label: Label, number: str) -> str:
    """Only the number is a field: LibreOffice would let a line break inside a field's "表4-7"."""
    hyphen = "<w:r><w:noBreakHyphen/></w:r>"
    return hyphen.join(map(_run, label.before.split("-"))) + number + _run(label.after)


def _run(text: str, properties: str = "") -> str:
    if not text:
        return ""
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{escape(text)}</w:t></w:r>'


def _field(instruction: str, result: str) -> str:
    begin, separate, end = (
        f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>' for kind in ("begin", "separate", "end")
    )
    code = f'<w:r><w:instrText xml:space="preserve"> {instruction} </w:instrText></w:r>'
    return begin + code + separate + _run(result) + end
