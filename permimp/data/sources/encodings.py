"""Which encoding a text file is in."""

import locale
import os
import re
import sys

GBK = "gb18030"
WESTERN = "cp1252"

_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")
_NUMBERS = re.compile(rb"[\d.,;\t\r\n-]{4,}")


def detect_encoding(data: bytes) -> str | None:
    """None if the bytes are no text."""
    # UTF-16 without its mark is ASCII too, with a zero beside each letter.
    if data.isascii() and b"\0" not in data:
        return "utf-8"
    import chardet

    # Numbers give detection nothing to go on, so it gets only the words, and few candidates.
    words = _NUMBERS.sub(b" ", data)
    return chardet.detect(
        words,
        max_bytes=len(words) + 1,
        include_encodings=(*_UNICODE, _own_code_page(), GBK),
        no_match_encoding=GBK,
    ).get("encoding")


def _own_code_page() -> str:
    """What Excel on this computer saves a plain CSV in; GBK where no region is set."""
    if sys.platform == "win32":
        return locale.getencoding()
    region = os.environ.get("LC_ALL") or os.environ.get("LANG") or ""
    return WESTERN if re.match("(?!zh)[a-z]{2}_", region) else GBK
