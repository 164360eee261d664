"""How columns are shown to readers: units taken out of their headers, and names for levels."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from permimp.data.names import Header
from permimp.data.values.units import is_known_unit
from permimp.messages import InputError, Message
from permimp.results import ColumnSummary
from permimp.results.levels import level_key, parse_level_names

_BRACKETED = re.compile(r"(?s)(.*\S)\s*[(（\[【]\s*([^()（）\[\]]+?)\s*[)）\]】]\s*")
# As in 抗压强度/MPa. After a Latin name, a slash more often means "per".
_AFTER_A_SLASH = re.compile(r"(.*[\u3400-\u9fff])\s*/\s*([^\u3400-\u9fff]+|岁)")
_POWER = re.compile(r"(?<=[a-zA-Z])\^?([23])\b")
_MORE_UNITS = re.compile(r"(?:wt|vol|mol|at)\.?\s?%|o/oo|[km]?g/d[lL]|分|点")
# These begin other phrases more often than they are units.
_ALSO_WORDS = ("in", "min", "second", "point", "points")


def for_display(
    columns: Sequence[ColumnSummary], levels: Mapping[str, str]
) -> tuple[ColumnSummary, ...]:
    """`levels` is the option. Raises InputError if it names what is not there."""
    header = Header([column.name for column in columns])
    named = header.texts(levels, "--levels")
    shown = [
        replace(column, level_names=named.get(at, column.level_names))
        for at, column in enumerate(_with_units(columns))
    ]
    if problems := header.problems + [it for at in named for it in _level_problems(shown[at])]:
        raise InputError(*problems)
    return tuple(shown)


def split_unit(header: str) -> tuple[str, str]:
    """The name, and the unit or "".

    >>> split_unit("Cement (kg/m^3)"), split_unit("抗压强度/MPa"), split_unit("Score (self-rated)")
    (('Cement', 'kg/m³'), ('抗压强度', 'MPa'), ('Score (self-rated)', ''))
    """
    found = _BRACKETED.fullmatch(header) or _AFTER_A_SLASH.fullmatch(header)
    if not found:
        return header, ""
    # "MPa, megapascals" spells it out, and "days since surgery" goes on.
    unit = re.sub(r", [a-z ]+$", "", found[2])
    first, *more = unit.split()
    goes_on = bool(more) and len(first) > 1 and first.lower() not in _ALSO_WORDS
    if not _is_unit(first if goes_on else unit):
        return header, ""
    unit = _POWER.sub(lambda it: "²" if it[1] == "2" else "³", unit)
    return " ".join(found[1].split()), re.sub(r"^(hour|day|week|month|year)$", r"\1s", unit)


def _is_unit(text: str) -> bool:
    plain = unicodedata.normalize("NFKC", text)
    return plain.upper() != "Y/N" and bool(is_known_unit(plain) or _MORE_UNITS.fullmatch(plain))


def _with_units(columns: Sequence[ColumnSummary]) -> list[ColumnSummary]:
    """A name keeps its brackets where they alone tell it from another: Jitter(%), Jitter(Abs)."""
    stems = Counter(_stem(it.display_name) for it in columns if it.role != "ignore")
    shown = []
    for column in columns:
        if column.type == "number" and column.role != "ignore":
            name, unit = split_unit(column.display_name)
            if stems[_stem(column.display_name)] == 1:
                # A label without a unit leaves the header's.
                from_header = split_unit(column.name)[1] if name != column.name else ""
                column = replace(column, display_name=name, unit=column.unit or unit or from_header)
        shown.append(column)
    return shown


def _stem(name: str) -> str:
    found = _BRACKETED.fullmatch(name) or _AFTER_A_SLASH.fullmatch(name)
    return " ".join((found[1] if found else name).split())


def _level_problems(column: ColumnSummary) -> list[Message]:
    facts = {"name": column.name, "text": column.level_names}
    try:
        names = parse_level_names(column.level_names)
    except ValueError:
        return [Message("report.levels.form", facts)]
    # A level that no row has is harmless, but if none is there, the column or the codes are wrong.
    labels = [label for label, _ in column.levels]
    if names and labels and not names.keys() & map(level_key, labels):
        return [Message("report.levels.unknown", facts | {"labels": list(map(str, labels))})]
    return []
