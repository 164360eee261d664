"""Finds installed fonts for a figure's texts, so that no character is drawn as a box."""

from collections.abc import Iterable

from matplotlib import font_manager

_LATIN = ("Arial", "Helvetica", "Liberation Sans", "DejaVu Sans")
_PREFERRED = (
    "Microsoft YaHei",
    "PingFang SC",
    "Hiragino Sans GB",
    "Noto Sans CJK SC",
    "Source Han Sans SC",
    "SimHei",
    "SimSun",
    "Heiti SC",
    "Arial Unicode MS",
    "Noto Sans CJK JP",
    "DejaVu Sans",
)


def choose_fonts(texts: Iterable[str]) -> tuple[list[str], set[str]]:
    """Families to try in turn for each character, and the characters that none of them has."""
    # The "last resort" fonts have a placeholder for every character.
    installed = {
        font.name
        for font in font_manager.fontManager.ttflist
        if "lastresort" not in font.name.lower().replace(" ", "") and font.style == "normal"
    }
    latin = next(name for name in _LATIN if name in installed)
    preferred = [name for name in _PREFERRED if name in installed]
    families, missing = [], set("".join(texts)) - {"\n"}
    for family in dict.fromkeys([latin, *preferred, *sorted(installed)]):
        if not missing:
            break
        path = font_manager.findfont(font_manager.FontProperties(family=[family]))
        font = font_manager.get_font(path)
        if covered := {character for character in missing if font.get_char_index(ord(character))}:
            families.append(family)
            missing -= covered
    return families, missing
