"""The analysis from Python: `permimp.analyze` and what it returns."""

import html
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from permimp.data.load import load_table
from permimp.data.records import Table
from permimp.messages import LANGUAGES, InputError
from permimp.output.workbook.layout import sheet_order
from permimp.output.workbook.sheets import result_sheets
from permimp.results import Check, Results
from permimp.workflow.digest import findings
from permimp.workflow.outcome import Outcome
from permimp.workflow.questions import all_questions
from permimp.workflow.run import analyze_table, save
from permimp.workflow.saved import restyled
from permimp.workflow.settings import options_for

if TYPE_CHECKING:
    from pandas import DataFrame


def analyze(
    data: "DataFrame | str | os.PathLike[str]", target: Any = None, **options: Any
) -> "Analysis":
    """Test-set permutation importance of a DataFrame or a file. Nothing is written.

    The options are the command line's, with underscores: `test_size=0.25`, `features=["a", "b"]`,
    `param={"max_depth": 5}`. Bad data or options raise `permimp.InputError`.

    >>> from sklearn.datasets import load_diabetes
    >>> analysis = analyze(load_diabetes(as_frame=True).frame, target="target", model="linear")
    >>> analysis.results.run.task
    'regression'
    """
    source = Path(data) if isinstance(data, str | os.PathLike) else data
    with _in_language(options):
        chosen = options_for(source, {"target": target, **options})
        with all_questions(source, chosen):
            table = load_table(source, chosen)
            return Analysis(analyze_table(table, chosen), table)


@dataclass(frozen=True, repr=False)
class Analysis:
    """Typed `results`, the same as DataFrames, and `save` to write the results folder."""

    results: Results
    _table: Table

    @property
    def baseline_score(self) -> float:
        """The model's score on the test rows; an error is positive."""
        return self.results.run.baseline_score

    @property
    def metrics(self) -> Mapping[str, float]:
        return self.results.metrics

    @property
    def checks(self) -> tuple[Check, ...]:
        return self.results.checks

    @property
    def importance(self) -> "DataFrame":
        return self.sheet("Importance")

    @property
    def stability(self) -> "DataFrame":
        return self.sheet("Stability")

    @property
    def performance(self) -> "DataFrame":
        """Each metric on the training rows, the test rows and the folds, with intervals."""
        return self.sheet("Performance")

    @property
    def confusion(self) -> "DataFrame":
        return self.sheet("Confusion")

    @property
    def conditional(self) -> "DataFrame":
        """Under `also`, with Stability's columns: the features, and then the groups."""
        return self.sheet("Conditional")

    @property
    def drop_column(self) -> "DataFrame":
        return self.sheet("DropColumn")

    @property
    def predictions(self) -> "DataFrame":
        return self.sheet("Predictions")

    @property
    def effects(self) -> "DataFrame":
        return self.sheet("Effects")

    @property
    def dependence(self) -> "DataFrame":
        return self.sheet("Dependence")

    def sheet(self, name: str) -> "DataFrame":
        """A result sheet, always with the English headings; empty if this run has none."""
        import pandas as pd

        options = self.results.options.model_copy(update={"lang": "en"})
        sheets = {s.name: s.table for s in result_sheets(replace(self.results, options=options))}
        if name not in sheet_order():
            raise KeyError(f"{name!r} is not one of {', '.join(sheet_order())}")
        if name not in sheets:
            return pd.DataFrame()
        frame = pd.DataFrame(dict(enumerate(sheets[name].columns))).infer_objects()
        return frame.set_axis(sheets[name].header, axis="columns")

    def summary(self) -> str:
        """The report's results paragraph."""
        from permimp.report.summary import summary_paragraph

        return summary_paragraph(self.results)

    def save(self, out: "str | os.PathLike[str] | None" = None, **options: Any) -> Outcome:
        """Write the results folder. Options that change only words may be given again here."""
        with _in_language({"lang": self.results.options.lang, **options}):
            return save(restyled(self.results, {"out": out, **options}), self._table, Path())

    def __repr__(self) -> str:
        return findings(self.results, self.results.options.lang)

    def _repr_html_(self) -> str:
        lang = self.results.options.lang
        table = self.stability if self.results.stability else self.importance
        checks = "".join(f"<li>{html.escape(c.message.words(lang))}</li>" for c in self.checks)
        return (
            f"<p>{html.escape(self.summary())}</p>"
            f"{table.to_html(index=False, max_rows=30, float_format='{:.4g}'.format)}"
            f"<ul>{checks}</ul>"
        )


@contextmanager
def _in_language(options: Mapping[str, Any]) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        error.lang = options["lang"] if options.get("lang") in LANGUAGES else None
        raise
