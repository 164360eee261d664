"""From values as people type them, on a command line or in a cell, to what `Options` checks."""

import re
from collections.abc import Mapping
from typing import Any, Literal, get_args

Format = Literal["html", "md", "docx"]
FORMATS: tuple[Format, ...] = get_args(Format)
_SWITCHES = {
    **dict.fromkeys(("yes", "y", "true", "t", "on", "1", "1.0", "all"), True),
    **dict.fromkeys(("no", "n", "false", "f", "off", "0", "0.0", "none"), False),
}


def listed(value: Any) -> Any:
    return [value] if isinstance(value, str | int | float) else list(value)


def formats(value: Any) -> Any:
    names = _words(value)
    if names in (["none"], ["all"]):
        return FORMATS if names == ["all"] else ()
    return tuple(dict.fromkeys(names))


def figure_formats(value: Any) -> Any:
    names = _words(value)
    return tuple(dict.fromkeys("tiff" if name == "tif" else name for name in names))


def importances(value: Any) -> Any:
    """In one order, however they are listed.

    >>> importances("Drop-column + conditional"), importances("none")
    (('conditional', 'drop_column'), ())
    """
    names = _words([re.sub(r"(?i)drop[- ]column", "drop_column", str(it)) for it in listed(value)])
    return () if names == ["none"] else tuple(sorted(set(names)))


def figure_width(value: Any) -> Any:
    """A journal's columns may be given as a count."""
    counts = {"1": "single", "one": "single", "2": "double", "two": "double"}
    return counts.get(lower(str(value)), lower(value))


def pairs(value: Any) -> dict[Any, Any]:
    """A mapping as it is, or one made of NAME=VALUE texts."""
    if isinstance(value, Mapping):
        return dict(value)
    pairs = [re.fullmatch(r"(?s)(.+?)[=＝](.*)", str(text)) for text in listed(value)]
    found = {pair[1].strip(): pair[2].strip() for pair in pairs if pair}
    if len(found) < len(pairs):
        raise ValueError("each must be NAME=VALUE, and no NAME may come twice")
    return found


def switch_or_list(value: Any) -> Any:
    """Yes, no, or names. Repeated flags add up, from the last yes or no.

    >>> [switch_or_list(it) for it in ("Yes", "svm, KNN", ["yes", "no"], ["no", "svm", "knn"])]
    [True, ('svm', 'knn'), False, ('svm', 'knn')]
    """
    chosen: Any = False
    for word in re.findall(r"[^\s,，、;；+]+", " ".join(map(str, listed(value))).lower()):
        if word in _SWITCHES:
            chosen = _SWITCHES[word]
        else:
            chosen = tuple(dict.fromkeys([*(chosen if isinstance(chosen, tuple) else ()), word]))
    return chosen


def lower(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


def scorer(value: Any) -> Any:
    from permimp.scorers import full_name

    return full_name(value) if isinstance(value, str) else value


def label(value: Any) -> Any:
    """A class may be a number or a truth value, and is matched by its spelling."""
    return None if value is None else str(value)


def _words(value: Any) -> list[str]:
    return [word for item in listed(value) for word in re.findall(r"\w+", str(item).lower())]
