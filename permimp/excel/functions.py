"""The worksheet functions. xlwings runs them, on Windows only, in a Python that stays alive."""

import re
import textwrap
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from permimp.analysis.cost import estimated_seconds
from permimp.data.cells import cell_text
from permimp.data.dataset.build import build_dataset
from permimp.data.load import load_table
from permimp.data.records import CellError, Grid, Table
from permimp.excel import home
from permimp.excel.desktop import xlwings
from permimp.excel.footnotes import footnotes
from permimp.excel.live import Area, as_cell, as_rows, read_cells, read_grid
from permimp.excel.setup_request import fingerprint
from permimp.excel.signature import MAIN_OPTIONS
from permimp.excel.wording import as_formula_option, naming
from permimp.messages import InputError, Language, Message, refuse, say
from permimp.messages.answers import as_formula_text, flag
from permimp.methods.added.beside import kinds_in, side_by_side
from permimp.options import OPTIONS, Options, parse_options
from permimp.output.workbook import layout
from permimp.results import Results
from permimp.workflow.questions import all_questions
from permimp.workflow.run import analyze_dataset

# What a formula gives back: rows of cells, which Excel spills from the formula's own.
Spill = list[list[Any]]

# Excel is frozen meanwhile, and xlwings' server gives up after about 90 seconds.
_MOST_SECONDS = 30
_MOST_FITS = 16
# A longer text in an array makes the whole result #VALUE!.
_LONGEST_ARRAY_TEXT = 255
_fits: dict[str, Results] = {}


def _importance(results: Results) -> Spill:
    rows = [[_name(row.feature), row.mean, row.std, row.rank] for row in results.importance]
    return _table(layout.IMPORTANCE, rows, results)


def _metrics(results: Results) -> Spill:
    return _table(layout.METRICS, [list(pair) for pair in results.metrics.items()], results)


def _stability(results: Results) -> Spill:
    if not results.stability:
        raise refuse("excel.function.no_folds")
    rows, lang, (_, *fields) = [], results.options.lang, layout.STABILITY.columns
    for feature in side_by_side(results)[0]:
        parts = (feature.plain, *feature.added.values())
        numbers = (getattr(part, field) for part in parts for field in fields)
        # COM would show None as 0, which is the worst that a missing p-value could be.
        rows.append(
            [_name(feature.name), *("" if number is None else number for number in numbers)]
        )
    kinds = [say(f"added.kind.{kind}", lang) for kind in kinds_in(results)]
    further = [f"{kind}: {it}" for kind in kinds for it in layout.STABILITY.header(lang)[1:]]
    return _table(layout.STABILITY, rows, results, further)


def _table(
    plan: layout.Layout, rows: Spill, results: Results, further: Sequence[str] = ()
) -> Spill:
    header = [*plan.header(results.options.lang), *further]
    lines = [line for text in footnotes(results) for line in _lines(f"permimp: {text}")]
    return [header, *rows, *([line, *[""] * (len(header) - 1)] for line in lines)]


def _lines(text: str) -> list[str]:
    """All of the text, in pieces that an array can hold."""
    # Excel counts a character beyond U+FFFF as two.
    room = _LONGEST_ARRAY_TEXT // (2 if max(text) > "\uffff" else 1)
    wrapper = textwrap.TextWrapper(room, break_on_hyphens=False)
    return [piece for line in text.splitlines() for piece in wrapper.wrap(line)]


def _name(feature: str) -> str:
    """Long names, such as a survey's questions, often differ only at their ends."""
    if len(feature.encode("utf-16-le")) <= 2 * _LONGEST_ARRAY_TEXT:
        return feature
    return f"{feature[:60]}…{feature[-60:]}"


def _refusal(error: InputError, lang: Language) -> Spill:
    retry = Message("common.retry.formula", {"text": as_formula_text(error.suggested)})
    # Without its suggestion as flags.
    texts = [InputError(*error.problems).words(lang), *[retry.words(lang)] * bool(error.suggested)]
    return [[line] for line in _lines("permimp: " + "\n".join(texts))]


def _summary(results: Results) -> Spill:
    from permimp.report.summary import summary_paragraph

    return [[summary_paragraph(results)]]


BODIES: dict[str, Callable[[Results], Spill]] = {
    "PERMIMP": _importance,
    "PERMIMP_METRICS": _metrics,
    "PERMIMP_SUMMARY": _summary,
    "PERMIMP_STABILITY": _stability,
}
_FROM_FOLDS = ("PERMIMP_SUMMARY", "PERMIMP_STABILITY")


class _AsGiven:
    """A converter that leaves a range a range, and any other value as COM gave it."""

    @staticmethod
    def reader(options: Any) -> Callable[[Any], None]:
        def read(context: Any) -> None:
            if context.range is not None:
                context.value = context.range

        return read


def call(*arguments: Any) -> Spill:
    """What addin/PermimpFunctions.bas calls: a function's name, the language, its arguments."""
    with naming(as_formula_option):
        return _answer(*arguments)


def _answer(function: str, lang: Language, data: Any, *given: Any) -> Spill:
    try:
        options = _options(lang, given)
        lang = options.lang
        grid = _grid(data, read_grid)
        with all_questions(grid, options):
            table = load_table(grid, options)
            results = _fit(table, options, needs_folds=function in _FROM_FOLDS)
        return BODIES[function](results)
    except InputError as error:
        return _refusal(error, lang)
    except Exception as error:
        home.log_fault()
        return [[say("excel.function.fault", lang, error=repr(error), log=str(home.log_path()))]]


# These replace the converters that xlwings would make of the annotations.
xlwings.func(xlwings.arg("*arguments", _AsGiven)(xlwings.ret("raw")(call)))


def _fit(table: Table, options: Options, *, needs_folds: bool) -> Results:
    """Equal calls share one fit, whichever function makes them."""
    dataset = build_dataset(table, options)
    if not needs_folds and estimated_seconds(dataset, options) > _MOST_SECONDS:
        # The hold-out numbers depend on none of these.
        options = options.model_copy(update={"cv_repeats": 0, "compare": False, "also": ()})
    if (seconds := estimated_seconds(dataset, options)) > _MOST_SECONDS:
        raise refuse("excel.function.too_large", seconds=seconds)
    wording = (table.notes, options.lang, options.label, options.unit)
    key = ascii((fingerprint(table, options), wording))
    results = _fits.pop(key, None) or analyze_dataset(dataset, options).without_rows()
    _fits[key] = results
    if len(_fits) > _MOST_FITS:
        del _fits[next(iter(_fits))]
    return results


def _grid(argument: Any, read: Callable[[Any, Area], Grid]) -> Grid:
    if isinstance(argument, xlwings.Range):
        if "," in argument.address:
            raise refuse("excel.function.scattered")
        return read(argument.sheet, Area.parse(argument.address))
    return Grid([[as_cell(value) for value in row] for row in as_rows(argument)])


def _texts(name: str, argument: Any) -> list[list[str]]:
    """An argument's rows, without the blank cells."""
    rows = [[cell for cell in row if cell is not None] for row in _grid(argument, read_cells).rows]
    if errors := [cell for row in rows for cell in row if isinstance(cell, CellError)]:
        raise refuse("excel.function.error_value", name=name, value=str(errors[0]))
    return [[cell_text(cell) for cell in row] for row in rows if row]


def _options(lang: Language, given: Sequence[Any]) -> Options:
    *main, further = given
    pairs = [
        (name, text)
        for name, argument in zip(MAIN_OPTIONS, main, strict=True)
        for row in _texts(name, argument)
        for text in row
    ]
    values: dict[str, Any] = {}
    for name, text in [*pairs, *_further_options(further)]:
        meta = OPTIONS.get(name)
        if meta and meta.scope in ("machine", "excel"):
            raise refuse("excel.function.not_here", flag=flag(name))
        if name == "test_sheet":
            raise refuse("excel.function.no_test_sheet")
        if meta and meta.repeatable:
            values.setdefault(name, []).append(text)
        elif values.setdefault(name, text) != text:
            raise refuse("excel.function.twice", name=name)
    if "target" not in values:
        raise refuse("excel.function.no_target")
    return parse_options({"lang": lang, **values})


def _further_options(argument: Any) -> Iterator[tuple[str, str]]:
    """From "missing=drop; exclude=a,b", or from rows of a name and a value."""
    for row in _texts("options", argument):
        settings = (
            re.split("[;；\n]", row[0]) if len(row) == 1 else [f"{row[0]}={v}" for v in row[1:]]
        )
        for setting in filter(str.strip, settings):
            name, *value = re.split("[=＝]", setting, maxsplit=1)
            if not value:
                raise refuse("excel.function.not_a_pair", text=setting.strip())
            yield name.strip(" -").lower().replace("-", "_"), value[0].strip()
