"""Words for what a sheet keeps as codes: a column's use, and the headings of Predictions."""

from permimp.messages import LANGUAGES, Language, Message, say
from permimp.results import ColumnSummary, Rows

_PREDICTIONS = ("row", "y_true", "y_pred", "residual", "probability")


def column_description(column: ColumnSummary, lang: Language) -> str:
    """
    >>> column_description(ColumnSummary("ID", "", "", "number", "ignore", "identifier"), "en")
    'number; left out: identifier'
    """
    kind, role = Message(f"data.type.{column.type}"), Message(f"data.role.{column.role}")
    if column.reason:
        reason = Message(f"data.reason.{column.reason}")
        return say("sheets.description.left_out", lang, kind=kind, reason=reason)
    levels = [
        say("sheets.description.level", lang, label=column.level_name(label), rows=rows)
        for label, rows in column.levels
    ]
    code = "sheets.description.with_levels" if levels else "sheets.description.used"
    return say(code, lang, kind=kind, role=role, levels=levels)


def translated_predictions(rows: Rows, lang: Language) -> Rows:
    """
    >>> rows = translated_predictions(Rows(("y_true", "probability a b"), ()), "zh")
    >>> rows.header, untranslated_predictions(rows).header
    (('真实值', '概率 a b'), ('y_true', 'probability a b'))
    """
    return _renamed(rows, {it: say(f"sheets.Predictions.{it}", lang) for it in _PREDICTIONS})


def untranslated_predictions(rows: Rows) -> Rows:
    return _renamed(
        rows, {say(f"sheets.Predictions.{it}", x): it for it in _PREDICTIONS for x in LANGUAGES}
    )


def _renamed(rows: Rows, first_words: dict[str, str]) -> Rows:
    """What follows a heading's first word is the user's label."""
    parts = (heading.partition(" ") for heading in rows.header)
    header = tuple(first_words.get(word, word) + space + label for word, space, label in parts)
    return Rows(header, rows.columns)
