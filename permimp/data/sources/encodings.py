"""Which encoding a text file is in."""

import locale
import os
import re
import sys

import numpy as np

GBK = "gb18030"
WESTERN = "cp1252"

_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")
_SAMPLE_BYTES = 100_000
# Bytes beyond ASCII, with the letter on either side.
_RUN = re.compile(rb"([A-Za-z]?)([\x80-\xff]+)(?=([a-z]?))")
# GB 18030's rarer characters, such as the no-break space, would look like two accents.
_FOUR_BYTES = re.compile(rb"(?:[\x81-\xfe][0-9]){2}")


def detect_encoding(data: bytes) -> str | None:
    """None if the bytes are no text."""
    # UTF-16 without its mark is ASCII too, with a zero beside each letter.
    if data.isascii() and b"\0" not in data:
        return "utf-8"
    import chardet

    # A file of numbers gives detection almost nothing to go on, so it gets few candidates.
    likely = [GBK, _own_code_page()]
    if WESTERN in likely:
        likely = [GBK if _looks_chinese(data) else WESTERN]
    return chardet.detect(
        data,
        max_bytes=len(data) + 1,
        include_encodings=(*_UNICODE, *likely),
        no_match_encoding=likely[-1],
    ).get("encoding")


def _looks_chinese(data: bytes) -> bool:
    """A Chinese character is two bytes beyond ASCII. An accent is one, or is inside a word.

    >>> _looks_chinese("男,女".encode("gbk")), _looks_chinese("Größe,été".encode("cp1252"))
    (True, False)
    """
    beyond = np.frombuffer(data, np.uint8) > 0x7F
    start = max(int(beyond.argmax()) - 1, 0)
    runs = _RUN.findall(_FOUR_BYTES.sub(b"", data[start : start + _SAMPLE_BYTES]))
    paired = sum(len(run) % 2 == 0 and not (before and after) for before, run, after in runs)
    return paired * 2 > len(runs)


def _own_code_page() -> str:
    """What Excel on this computer saves a plain CSV in; GBK where no region is set."""
    if sys.platform == "win32":
        return locale.getencoding()
    region = os.environ.get("LC_ALL") or os.environ.get("LANG") or ""
    return WESTERN if re.match("(?!zh)[a-z]{2}_", region) else GBK
