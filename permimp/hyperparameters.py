"""Hyperparameters as people type them, and as cells hold them."""

import ast
import math
import re
from typing import Any

# A tuple is the sizes of a network's layers.
Scalar = bool | int | float | str | None | tuple[int, ...]


def parse_hyperparameter(value: Any) -> Any:
    """
    >>> [parse_hyperparameter(text) for text in ("1", "1.0", "none", "sqrt", "64:32", "(64, 32)")]
    [1, 1.0, None, 'sqrt', (64, 32), (64, 32)]
    """
    if hasattr(value, "item"):
        value = value.item()
    if isinstance(value, str):
        spelling = value.capitalize() if value.lower() in ("true", "false", "none") else value
        if re.fullmatch(r"\d+(:\d+)+", value):
            spelling = value.replace(":", ",")
        try:
            value = ast.literal_eval(spelling)
        except (ValueError, SyntaxError):
            return value
    if isinstance(value, float) and not math.isfinite(value):
        raise ValueError("not a finite number")
    return value


def parse_values(values: Any) -> tuple[Any, ...]:
    """The values of a grid, each once.

    >>> parse_values("1, 1.0, 1,none"), parse_values("(64,32),10"), parse_values(range(2))
    ((1, 1.0, None), ((64, 32), 10), (0, 1))
    """
    if isinstance(values, str):
        values = [text.strip() for text in re.split(r"[,，、](?![^(]*\))", values) if text.strip()]
    elif not hasattr(values, "__iter__"):
        values = [values]
    parsed = {repr(value): value for value in map(parse_hyperparameter, values)}
    if not parsed:
        raise ValueError("no values")
    return tuple(parsed.values())


def spelt_hyperparameter(value: Scalar) -> int | float | str:
    """A cell cannot tell 1.0 from 1, but scikit-learn does: max_features=1 is one feature.

    >>> [spelt_hyperparameter(value) for value in (1, 1.0, 0.5, None, (64, 32))]
    [1, '1.0', 0.5, 'None', '64:32']
    """
    if isinstance(value, tuple):
        return ":".join(map(str, value)) if len(value) > 1 else repr(value)
    if (
        value is None
        or isinstance(value, bool)
        or (isinstance(value, float) and value.is_integer())
    ):
        return repr(value)
    return value
