"""Each sheet's columns, taken from the fields of its record, for writing and for reading back."""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any, get_type_hints

from permimp.messages import Language, say
from permimp.methods import METHODS
from permimp.output.workbook.cells import to_cell
from permimp.results import Check, ColumnSummary, Group, Importance, ModelComparison, Stability

BASE_SHEETS = (
    "Parameters",
    "RawData",
    "ProcessedData",
    "Importance",
    "Metrics",
    "Predictions",
    "Charts",
)
# It has no records, and nothing is read back from it.
SUMMARY = "Summary"
# The Results field behind each sheet of row-level data.
ROW_SHEETS = {"RawData": "raw", "ProcessedData": "processed", "Predictions": "predictions"}
# In the first cell of a row that holds the rest of texts too long for the cells above.
CONTINUED = "↳ (continued)"
# A last column that is written for people, and is no field of the record.
MEANING = "meaning"


@dataclass(frozen=True)
class Layout:
    sheet: str
    # Each column's field and type, in order.
    columns: Mapping[str, Any]
    # So many leading columns are in every released workbook. A later one needs a default.
    released: int
    record: Any = None
    # The catalogue file whose table `[<sheet>]` has a heading for each field.
    area: str = "sheets"
    # Excel's number format, for the fields that name one in their `metadata`.
    number_formats: Mapping[str, str] = field(default_factory=dict)
    # For a field of codes, the catalogue's code of their words, with {} for the field's value.
    words: Mapping[str, str] = field(default_factory=dict)
    # Fields of codes or JSON, whose columns are folded away.
    hidden: tuple[str, ...] = ()

    @classmethod
    def of(cls, sheet: str, record: Any, released: int = 0, area: str = "sheets") -> "Layout":
        """A column for each field of a dataclass.

        >>> Layout.of("Importance", Importance).header("en")
        ['feature', 'mean', 'std', 'rank']
        """

        def declared(key: str) -> dict[str, str]:
            return {
                it.name: it.metadata[key] for it in dataclasses.fields(record) if key in it.metadata
            }

        plan = cls(sheet, _fields(record), released, record, area, declared("number_format"))
        # It is a mark for --omit-data.
        plan = replace(plan, hidden=("tells_of_rows",) * ("tells_of_rows" in plan.columns))
        return plan.described(declared("words"), plan.hidden) if declared("words") else plan

    def described(self, words: Mapping[str, str], hidden: tuple[str, ...] = ()) -> "Layout":
        """With a last column that says in words what some codes mean."""
        return replace(self, columns={**self.columns, MEANING: str}, words=words, hidden=hidden)

    def header(self, lang: Language) -> list[str]:
        own = f"{self.area}.{self.sheet}"
        return [say(f"{'sheets' if it == MEANING else own}.{it}", lang) for it in self.columns]

    def cells(self, record: Mapping[str, Any], lang: Language) -> list[Any]:
        """One row, from a record's fields."""
        words = (say(code.format(record[name]), lang) for name, code in self.words.items())
        values = {MEANING: say("common.separator", lang).join(words), **record}
        return [to_cell(values[name], kind) for name, kind in self.columns.items()]

    @property
    def released_fields(self) -> list[str]:
        return list(islice(self.columns, self.released))


def _fields(record: Any, *names: str) -> dict[str, Any]:
    types = get_type_hints(record)
    return {name: types[name] for name in names or (it.name for it in dataclasses.fields(record))}


# A group's Stability, flattened onto the group's row.
OVER_FOLDS = {f"cv_{name}": name for name in _fields(Stability) if name != "name"}
_GROUP_COLUMNS = (
    _fields(Group, "name", "members", "mean", "std")
    | {column: _fields(Stability)[name] | None for column, name in OVER_FOLDS.items()}
    | _fields(Group, "origin")
)
_CHECK_COLUMNS = _fields(Check, "code", "columns") | {"message": str} | _fields(Check, "facts")

PARAMETERS = Layout("Parameters", {"key": str, "value": Any, "description": str}, 3)
IMPORTANCE = Layout.of("Importance", Importance, 4)
METRICS = Layout("Metrics", {"key": str, "value": float}, 2)
CHARTS = Layout("Charts", {"name": str, "path": str}, 2)
STABILITY = Layout.of("Stability", Stability, 8)
GROUPS = Layout("Groups", _GROUP_COLUMNS, 12, Group).described(
    {"origin": "sheets.origin.{}"}, ("origin",)
)
CHECKS = Layout("Checks", _CHECK_COLUMNS, 4, Check, hidden=("code", "facts"))
COLUMNS = Layout.of("Columns", ColumnSummary, 15).described(
    {}, ("type", "role", "reason", "levels")
)
# One column for each feature and each group follows.
FOLDS = Layout("Folds", {"repetition": int, "fold": int, "score": float, "chance": float}, 4)
MODELS = Layout.of("Models", ModelComparison, 5).described({"model": "models.{}.name"})


def method_layouts() -> list[Layout]:
    return [
        Layout.of(sheet, record, area=method.name)
        for method in METHODS.values()
        for sheet, record in method.sheets.items()
    ]


def sheet_order() -> list[str]:
    """Every sheet that a results workbook may have."""
    further = (STABILITY, GROUPS, CHECKS, COLUMNS, FOLDS, MODELS, *method_layouts())
    return [*BASE_SHEETS, SUMMARY, *(plan.sheet for plan in further)]
