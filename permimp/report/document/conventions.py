"""Where a Chinese thesis and an APA paper are set differently, besides their words."""

import re
from dataclasses import dataclass

from permimp.messages import Language


@dataclass(frozen=True)
class Conventions:
    # APA writes p = .03 and ρ = .85.
    zero_before_probability: bool
    # GB/T 7714 numbers its sources in the order of citation; APA cites by author and year.
    numbered_sources: bool
    numbered_headings: bool
    # APA: a bold number and an italic title, above figures too.
    two_line_captions: bool
    # A template's white space is dropped where this matches "<end of a word> <start of the next>".
    no_space: re.Pattern[str]


_HAN = "[\u3400-\u9fff]"
_WIDE_PUNCTUATION = "[\u3001-\u303f\uff01-\uff5e“”]"

CONVENTIONS: dict[Language, Conventions] = {
    "en": Conventions(
        zero_before_probability=False,
        numbered_sources=False,
        numbered_headings=False,
        two_line_captions=True,
        no_space=re.compile(r"\( |. [,.;:)](?!\w)"),
    ),
    "zh": Conventions(
        zero_before_probability=True,
        numbered_sources=True,
        numbered_headings=True,
        two_line_captions=False,
        no_space=re.compile(f"{_HAN} {_HAN}|{_WIDE_PUNCTUATION} |. {_WIDE_PUNCTUATION}"),
    ),
}
