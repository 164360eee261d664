"""Windows' own dialog with a button for each answer: TaskDialogIndirect in commctrl.h."""

import ctypes
from collections.abc import Sequence
from ctypes import POINTER, Structure, byref, c_int, c_ssize_t, c_uint, c_void_p, c_wchar_p
from typing import Any

_MAY_CANCEL, _COMMAND_LINKS, _CANCEL_BUTTON, _CREATED = 0x8, 0x10, 0x8, 0
_TOPMOST, _KEEP_SIZE_AND_PLACE = c_void_p(-1), 0x3
# Lower numbers are those of OK, Cancel and the like.
FIRST_BUTTON = 100


class _Button(Structure):
    _pack_, _layout_ = 1, "ms"
    _fields_ = (("id", c_int), ("text", c_wchar_p))


class _Config(Structure):
    _pack_, _layout_ = 1, "ms"
    _fields_ = (
        ("size", c_uint),
        ("parent_and_instance", c_void_p * 2),
        ("flags", c_int),
        ("common_buttons", c_int),
        ("title", c_wchar_p),
        ("icon_and_instruction", c_void_p * 2),
        ("content", c_wchar_p),
        ("button_count", c_uint),
        ("buttons", POINTER(_Button)),
        ("default_button", c_int),
        ("radio_count", c_uint),
        ("radios", c_void_p),
        ("default_radio", c_int),
        ("further_texts", c_void_p * 6),
        ("callback", c_void_p),
        ("callback_data", c_void_p),
        ("width", c_uint),
    )


def choose(title: str, question: str, answers: Sequence[str]) -> int | None:
    """The position of the answer that was clicked; None for Cancel."""
    windows: Any = ctypes

    def stay_in_front(window: int, event: int, *_: int) -> int:
        # The dialog has no owner, so Excel would cover it.
        if event == _CREATED:
            windows.windll.user32.SetWindowPos(
                c_void_p(window), _TOPMOST, 0, 0, 0, 0, _KEEP_SIZE_AND_PLACE
            )
            windows.windll.user32.SetForegroundWindow(c_void_p(window))
        return 0

    callback = windows.WINFUNCTYPE(c_int, c_void_p, c_uint, *[c_ssize_t] * 3)(stay_in_front)
    # A single & would mark a shortcut key.
    buttons = [_Button(FIRST_BUTTON + at, it.replace("&", "&&")) for at, it in enumerate(answers)]
    config = _Config(
        size=ctypes.sizeof(_Config),
        flags=_MAY_CANCEL | _COMMAND_LINKS,
        common_buttons=_CANCEL_BUTTON,
        title=title,
        content=question,
        button_count=len(buttons),
        buttons=(_Button * len(buttons))(*buttons),
        default_button=FIRST_BUTTON,
        callback=ctypes.cast(callback, c_void_p),
    )
    clicked = c_int()
    windows.oledll.comctl32.TaskDialogIndirect(byref(config), byref(clicked), None, None)
    return clicked.value - FIRST_BUTTON if clicked.value >= FIRST_BUTTON else None
