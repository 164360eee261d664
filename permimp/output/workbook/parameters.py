"""The Parameters sheet: the options and the facts of a run, to rows and back."""

from collections.abc import Iterator, Sequence
from dataclasses import fields
from typing import Any

from pydantic import TypeAdapter

from permimp.hyperparameters import parse_hyperparameter, spelt_hyperparameter
from permimp.messages import say
from permimp.options import OPTIONS, Options
from permimp.output.workbook.cells import from_cell, from_json, is_json, to_cell, to_json
from permimp.results import Estimate, Results, Run

FORMAT_VERSION = 2

_OPTIONS = {
    meta.key or name: name
    for name, meta in OPTIONS.items()
    if meta.scope not in ("machine", "excel")
}
_ESTIMATES = ("cv_score", "cv_gain", "cv_rmse_reduction")
_HYPERPARAMETER, _VERSION, _NOTE = "model.", "version.", "note."
_RUN = {
    field.name: field.type
    for field in fields(Run)
    if field.name not in (*_ESTIMATES, "hyperparameters", "versions", "notes")
}
# What a reader looks for first.
_LEADING = (
    "target",
    "task",
    "model",
    "scoring",
    "baseline_score",
    "chance_score",
    "test_size",
    "n_repeats",
    "random_state",
    "normalize",
    "features",
)

Row = tuple[str, Any, str]


def parameter_rows(results: Results) -> list[Row]:
    """(key, value, description). An option that was left open shows what was decided for it."""
    options, run, lang = results.options, results.run, results.options.lang
    values = {key: to_cell(getattr(run, key), annotation) for key, annotation in _RUN.items()}
    values |= dict(_estimates(run))
    for key, name in _OPTIONS.items():
        values.setdefault(key, to_cell(getattr(options, name), _annotation(name)))
    left_open = [key for key in _RUN if key in _OPTIONS and _was_decided(results, key)]
    values["automatic"] = ", ".join(left_open) or None

    def described(key: str) -> Row:
        own = key in _RUN or key not in _OPTIONS
        code = f"sheets.parameter.{key}" if own else f"options.help.{_OPTIONS[key]}"
        return key, values[key], say(code, lang)

    of_model = say("sheets.parameter.hyperparameter", lang, estimator=run.estimator)
    return [
        *map(described, _LEADING),
        *(
            (_HYPERPARAMETER + k, spelt_hyperparameter(v), of_model)
            for k, v in run.hyperparameters.items()
        ),
        *(described(key) for key in values if key not in _LEADING),
        *((f"{_NOTE}{n}", to_json(note), note.words(lang)) for n, note in enumerate(run.notes, 1)),
        *(
            (_VERSION + k, v, say("sheets.parameter.version", lang))
            for k, v in run.versions.items()
        ),
    ]


def read_parameters(rows: Sequence[Sequence[Any]]) -> tuple[Options, Run]:
    """Raises ValueError or KeyError where the rows are not what `parameter_rows` gave."""
    cells = {str(row[0]): row[1] for row in rows}

    def under(prefix: str) -> dict[str, Any]:
        return {key[len(prefix) :]: cell for key, cell in cells.items() if key.startswith(prefix)}

    # A fact that is younger than the workbook keeps its default.
    facts = {key: from_cell(cells[key], kind) for key, kind in _RUN.items() if key in cells}
    for name in _ESTIMATES:
        parts = under(f"{name}.")
        facts[name] = parts or None
    facts["hyperparameters"] = {
        name: int(cell) if _is_whole(cell) else parse_hyperparameter(cell)
        for name, cell in under(_HYPERPARAMETER).items()
    }
    facts["versions"] = under(_VERSION)
    notes = under(_NOTE)
    facts["notes"] = [from_json(notes[number]) for number in sorted(notes, key=int)]
    left_open = from_cell(cells["automatic"], tuple[str, ...])
    # An option that is younger than the workbook keeps its default.
    given = {
        name: from_cell(cells[key], _annotation(name))
        for key, name in _OPTIONS.items()
        if key in cells and key not in left_open
    }
    return Options.model_validate(given), TypeAdapter(Run).validate_python(facts)


def holds_json(key: str) -> bool:
    """
    >>> holds_json("note.1"), holds_json("label"), holds_json("features")
    (True, True, False)
    """
    if key in _RUN or key in _OPTIONS:
        return is_json(_RUN[key] if key in _RUN else _annotation(_OPTIONS[key]))
    return key.startswith(_NOTE)


def _was_decided(results: Results, key: str) -> bool:
    given, decided = getattr(results.options, key), getattr(results.run, key)
    return bool(given == Options.model_fields[key].default != decided)


def _annotation(option: str) -> Any:
    return (
        tuple[str, ...]
        if option in ("format", "figure_format")
        else Options.model_fields[option].annotation
    )


def _estimates(run: Run) -> Iterator[tuple[str, float]]:
    for name in _ESTIMATES:
        for part in fields(Estimate):
            if (value := getattr(getattr(run, name), part.name, None)) is not None:
                yield f"{name}.{part.name}", value


def _is_whole(value: Any) -> bool:
    return isinstance(value, float) and value.is_integer()
