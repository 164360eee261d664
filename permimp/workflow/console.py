"""Printing to a console that may not know Chinese, and leaving the process."""

import os
import sys
from typing import NoReturn, TextIO

from permimp.messages import LANGUAGES, Language, system_language

_PLAIN = str.maketrans(
    {"“": '"', "”": '"', "±": "+/-", "…": "...", "ρ": "rho", "≥": ">=", "−": "-"}
    | dict(zip("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789", strict=True))
)


def readable_language(asked: object, stream: TextIO) -> Language:
    """The language asked for, or English where the stream cannot carry Chinese."""
    lang = next((known for known in LANGUAGES if known == str(asked).lower()), system_language())
    return lang if _can_encode("中", stream) else "en"


def show(text: str, stream: TextIO) -> None:
    if not _can_encode(text, stream):
        plain = (
            text.replace("×10", "e").translate(_PLAIN).encode(stream.encoding, "backslashreplace")
        )
        text = plain.decode(stream.encoding)
    print(text, file=stream, flush=True)


def leave_at_once(status: int) -> NoReturn:
    """After a cancel a solver may still be running, and would crash an orderly shutdown."""
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)


def _can_encode(text: str, stream: TextIO) -> bool:
    try:
        text.encode(stream.encoding or "utf-8")
    except UnicodeEncodeError:
        return False
    return True
