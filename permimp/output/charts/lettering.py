"""Turns a chart's texts into strings that the installed fonts can draw, and that fit."""

import re
import string
from collections.abc import Iterator, Sequence

from permimp.charts import Axis, Chart, Heatmap, Text
from permimp.messages import Language
from permimp.output.charts.fonts import choose_fonts

# Of ticks, panel letters and stand-ins.
_OWN_CHARACTERS = string.digits + string.ascii_lowercase + "#.−+() …"
# Where a line may break: after a word, a hyphen or an underscore, or between Chinese characters.
_PIECE = re.compile(r"[（(]?(?:[^\s\-_\u2e80-\uffef]+|.)[\-_，、）)]*\s*")
_REMARK = re.compile(r"(?<=\S)\s*[(（][^(（]*[)）]$")


class Lettering:
    def __init__(self, chart: Chart, lang: Language) -> None:
        self.lang = lang
        words = (_words(text, it) for text in _texts(chart) for it in (lang, "en"))
        self.fonts = choose_fonts([_OWN_CHARACTERS, *words])
        # Whether a number had to stand in for some text that no font has.
        self.keyed = False

    def names(self, texts: Sequence[Text]) -> list[str]:
        """Categories or a legend's entries; #1, #2, … if any of them cannot be drawn."""
        choices = [self._drawable(text) for text in texts]
        if all(choices):
            return [choice[0] for choice in choices]
        self.keyed = True
        return [f"#{number}" for number in range(1, len(texts) + 1)]

    def without_remarks(self, names: Sequence[str], room: float, size: float) -> list[str]:
        """If a name is wider than `room`, all lose their last brackets, if they still differ."""
        bare = [_REMARK.sub("", name) for name in names]
        is_tight = not all(self._fits(name, room, size) for name in names)
        return bare if is_tight and len(set(bare)) == len(bare) else list(names)

    def title(self, text: Text | None, number: int) -> str:
        """A title of the panel with this number, which stands in if it cannot be drawn."""
        choices = self._drawable(text or "")
        self.keyed |= not choices
        return choices[0] if choices else f"#{number}"

    def axis_title(self, axis: Axis, number: int, room: float, size: float) -> str:
        """Wrapped to `room` inches, and without the user's words if they have no font or room."""
        if axis.title and axis.plain_title:
            full = _words(axis.title, self.lang)
            if not self.fonts.can_draw(full) or self.fonts.width(full, size) > room:
                return self.wrapped(self.title(axis.plain_title, number), room, size, 2)
        return self.wrapped(self.title(axis.title, number), room, size, 2)

    def wrapped(self, text: str, room: float, size: float, most_lines: int) -> str:
        """Lines of at most `room` inches. Too long a text loses its middle."""
        lines = [""]
        for piece in _PIECE.findall(text):
            for part in [piece] if self._fits(piece, room, size) else piece:
                if lines[-1] and not self._fits(lines[-1] + part, room, size):
                    lines.append("")
                lines[-1] += part
        if len(lines) > most_lines:
            # Long names often differ only at their ends.
            end = "".join(lines[most_lines - 1 :])[-200:]
            start = "" if most_lines > 1 else lines[0][: len(lines[0]) // 2]
            while end and not self._fits(f"{start}…{end}", room, size):
                end = end[1:]
            lines[most_lines - 1 :] = [f"{start}…{end}"]
        return "\n".join(line.strip() for line in lines)

    def _fits(self, text: str, room: float, size: float) -> bool:
        return self.fonts.width(text.rstrip(), size) <= room

    def _drawable(self, text: Text) -> list[str]:
        """Its words in the chart's language, then in English, as far as there are fonts."""
        choices = (_words(text, self.lang), _words(text, "en"))
        return [words for words in choices if self.fonts.can_draw(words)]


def _words(text: Text, lang: Language) -> str:
    words = text if isinstance(text, str) else text.words(lang)
    return " ".join("".join(c if c.isprintable() else " " for c in words).split())


def _texts(chart: Chart) -> Iterator[Text]:
    for panel in chart.panels:
        yield panel.title or ""
        for axis in (panel.x, panel.y):
            yield from (axis.title or "", axis.plain_title or "", *axis.categories)
        for layer in panel.layers:
            yield getattr(layer, "label", None) or ""
            if isinstance(layer, Heatmap):
                yield layer.scale_title or ""
                yield from ("".join(row) for row in layer.labels)
