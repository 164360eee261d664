"""Each sheet's columns, declared once for writing and for reading back."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

from permimp.messages import Language, say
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
SHEETS = (*BASE_SHEETS, "Stability", "Groups", "Checks", "Columns", "Folds", "Models")
# The Results field behind each sheet of row-level data.
ROW_SHEETS = {"RawData": "raw", "ProcessedData": "processed", "Predictions": "predictions"}
# In the first cell of a row that holds the rest of texts too long for the cells above.
CONTINUED = "↳ (continued)"


@dataclass(frozen=True)
class Layout:
    sheet: str
    # Each column's field and type, in order.
    columns: Mapping[str, Any]

    def header(self, lang: Language) -> list[str]:
        return [say(f"sheets.{self.sheet}.{field}", lang) for field in self.columns]


def _fields(record: Any, *names: str) -> dict[str, Any]:
    types = {field.name: field.type for field in fields(record)}
    return {name: types[name] for name in names or types}


# A group's Stability, flattened onto the group's row.
OVER_FOLDS = {f"cv_{name}": name for name in _fields(Stability) if name != "name"}

PARAMETERS = Layout("Parameters", {"key": str, "value": Any, "description": str})
IMPORTANCE = Layout("Importance", _fields(Importance))
METRICS = Layout("Metrics", {"key": str, "value": float})
CHARTS = Layout("Charts", {"name": str, "path": str})
STABILITY = Layout("Stability", _fields(Stability))
GROUPS = Layout(
    "Groups",
    _fields(Group, "name", "members", "mean", "std")
    | {column: _fields(Stability)[name] for column, name in OVER_FOLDS.items()}
    | _fields(Group, "origin"),
)
CHECKS = Layout(
    "Checks", _fields(Check, "code", "columns") | {"message": str} | _fields(Check, "facts")
)
COLUMNS = Layout("Columns", _fields(ColumnSummary))
# One column for each feature and each group follows.
FOLDS = Layout("Folds", {"repetition": int, "fold": int, "score": float, "chance": float})
MODELS = Layout("Models", _fields(ModelComparison))
