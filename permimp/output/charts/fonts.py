"""Finds installed fonts for a figure's texts, so that no character is drawn as a box."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from matplotlib import font_manager
from matplotlib.ft2font import LoadFlags

# The report's own typefaces, then their likes. matplotlib brings STIXGeneral, which is Times-like.
_LATIN = ("Times New Roman", "Liberation Serif", "STIXGeneral", "DejaVu Sans")
_PREFERRED = (
    "SimSun",
    "Songti SC",
    "STSong",
    "Noto Serif CJK SC",
    "Source Han Serif SC",
    "Microsoft YaHei",
    "PingFang SC",
    "Hiragino Sans GB",
    "Noto Sans CJK SC",
    "Source Han Sans SC",
    "SimHei",
    "Heiti SC",
    "Arial Unicode MS",
    "Noto Serif CJK JP",
    "Noto Sans CJK JP",
    "STIXGeneral",
    "DejaVu Sans",
)

_REGULAR = 400


@dataclass(frozen=True)
class Fonts:
    # To try in turn for each character.
    families: tuple[str, ...]
    # Only such fonts can be embedded in a PDF as they are.
    are_truetype: bool
    # The width of each character that they have, as a share of the font's size.
    widths: Mapping[str, float]

    def can_draw(self, text: str) -> bool:
        return all(character in self.widths for character in text)

    def width(self, text: str, size: float) -> float:
        """The longest line's, in inches. Adding up characters is far quicker than a layout."""
        return max(sum(map(self.widths.__getitem__, line)) for line in text.split("\n")) * size / 72


def choose_fonts(texts: Iterable[str]) -> Fonts:
    """As few fonts as draw all the characters that any installed font has.

    >>> choose_fonts(["abc"]).can_draw("cab")
    True
    """
    # The "last resort" fonts have a placeholder for every character.
    installed = {
        font.name
        for font in font_manager.fontManager.ttflist
        if "lastresort" not in font.name.lower().replace(" ", "") and font.style == "normal"
    }
    latin = next(name for name in _LATIN if name in installed)
    # Of a collection of fonts, matplotlib may know only the first, which may be the heaviest.
    regular = {font.name for font in font_manager.fontManager.ttflist if font.weight == _REGULAR}
    preferred = [name for name in _PREFERRED if name in installed & regular]
    families, missing = [], set("".join(texts))
    widths: dict[str, float] = {}
    are_truetype = True
    for family in dict.fromkeys([latin, *preferred, *sorted(installed)]):
        if not missing:
            break
        path = font_manager.findfont(font_manager.FontProperties(family=[family]))
        font = font_manager.get_font(path)
        glyphs = {character: font.get_char_index(ord(character)) for character in missing}
        if font.scalable and any(glyphs.values()):
            families.append(family)
            are_truetype &= str(path).lower().endswith(".ttf")
            widths |= {
                character: font.load_glyph(glyph, LoadFlags.NO_SCALE).horiAdvance
                / font.units_per_EM
                for character, glyph in glyphs.items()
                if glyph
            }
            missing -= widths.keys()
    return Fonts(tuple(families), are_truetype, widths)
