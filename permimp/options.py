"""Every option, once: its type, default, limits and where it may be set.

The flags, the Setup sheet, the Parameters sheet and the repro script derive from `Options`.
An option's words are in the catalogue, under `options.<name>`.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from permimp import option_values as typed
from permimp.hyperparameters import Scalar as Scalar
from permimp.hyperparameters import parse_hyperparameter, parse_values
from permimp.messages import InputError, Language, Message, system_language
from permimp.messages.answers import flag
from permimp.option_values import FORMATS as FORMATS
from permimp.option_values import Format as Format
from permimp.task import Task


def _model_names() -> tuple[str, ...]:
    """Looked up when needed, since the declarations load numpy and `--help` should not."""
    from permimp.models import FAMILIES

    return tuple(FAMILIES)


def _scorer_names() -> tuple[str, ...]:
    from permimp.scorers import SCORERS

    return tuple(SCORERS)


def _among(names: Callable[[], tuple[str, ...]]) -> AfterValidator:
    def check(name: str) -> str:
        if name not in names():
            raise ValueError(f"{name!r} is not declared")
        return name

    return AfterValidator(check)


Model = Annotated[str, _among(_model_names)]
Scoring = Annotated[str, _among(_scorer_names)]
Missing = Literal["refuse", "drop", "impute", "zero"]
Hidden = Literal["use", "skip"]
BelowLimit = Literal["zero", "half"]
Decimal = Literal["point", "comma"]
Also = Literal["conditional", "drop_column"]
FigureWidth = Literal["page", "single", "double"]
FigureFormat = Literal["png", "svg", "pdf", "tiff"]
ResultsIn = Literal["new_workbook", "this_workbook"]


@dataclass(frozen=True)
class Meta:
    """What the interfaces need to know about an option, besides its type."""

    # table: finds the table. columns: names columns. analysis: changes numbers.
    # report: changes words only. machine: never read from or written to a workbook.
    # excel: only on the Setup sheet.
    scope: Literal["table", "columns", "analysis", "report", "machine", "excel"]
    metavar: str = ""
    list_choices: Callable[[], tuple[str, ...]] = tuple
    # The key on the Parameters sheet, where it is not the option's name.
    key: str = ""
    repeatable: bool = False

    @property
    def choices(self) -> tuple[str, ...]:
        return self.list_choices()


def _choice(scope: Any, literal: Any) -> Meta:
    return Meta(scope, list_choices=lambda: get_args(literal))


# Items stay as typed ("A,B"): only the table's header tells whether a comma separates names.
Names = Annotated[tuple[str, ...], BeforeValidator(typed.listed)]
Texts = Annotated[dict[str, str], BeforeValidator(typed.pairs)]
_NAMES = Meta("columns", "A,B", repeatable=True)
_NAME = Meta("columns", "NAME")
_ANY_CASE = BeforeValidator(typed.lower)


class Options(BaseModel):
    """What the user asked for. `None` means "decide from the data"."""

    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)

    target: Annotated[str | None, _NAME] = None
    features: Annotated[Names, _NAMES] = ()
    exclude: Annotated[Names, _NAMES] = ()
    include: Annotated[Names, _NAMES] = ()
    categorical: Annotated[Names, _NAMES] = ()
    sheet: Annotated[str | None, Meta("table", "NAME")] = None
    range: Annotated[str | None, Meta("table", "A1:F200")] = None
    encoding: Annotated[str | None, Meta("table", "NAME")] = None
    no_header: Annotated[bool, Meta("table")] = False
    hidden: Annotated[Hidden | None, _ANY_CASE, _choice("table", Hidden)] = None
    decimal: Annotated[Decimal | None, _ANY_CASE, _choice("table", Decimal)] = None
    blank_codes: Annotated[Names, Meta("table", "999,-3", repeatable=True)] = ()
    below_limit: Annotated[BelowLimit | None, _ANY_CASE, _choice("table", BelowLimit)] = None
    task: Annotated[Task | None, _ANY_CASE, _choice("analysis", Task)] = None
    model: Annotated[Model, _ANY_CASE, Meta("analysis", "NAME", _model_names)] = "random_forest"
    param: Annotated[
        dict[str, Annotated[Scalar, BeforeValidator(parse_hyperparameter)]],
        BeforeValidator(typed.pairs),
        Meta("analysis", "NAME=VALUE", repeatable=True),
    ] = {}
    tune: Annotated[bool, Meta("analysis")] = False
    grid: Annotated[
        dict[str, Annotated[tuple[Scalar, ...], BeforeValidator(parse_values)]],
        BeforeValidator(typed.pairs),
        Meta("analysis", "NAME=a,b,c", repeatable=True),
    ] = {}
    scoring: Annotated[
        Scoring | None, BeforeValidator(typed.scorer), Meta("analysis", "NAME", _scorer_names)
    ] = None
    positive: Annotated[str | None, BeforeValidator(typed.label), Meta("analysis", "LABEL")] = None
    threshold: Annotated[float | None, Field(gt=0, lt=1), Meta("analysis", "P")] = None
    test_size: Annotated[float, Field(gt=0, lt=1), Meta("analysis", "FRACTION")] = 0.2
    test_sheet: Annotated[str | None, Meta("table", "NAME")] = None
    test_where: Annotated[Texts, Meta("columns", "COLUMN=VALUE")] = {}
    test_file: Annotated[Path | None, Meta("machine", "PATH")] = None
    repeats: Annotated[int, Field(ge=1, le=10_000), Meta("analysis", "N", key="n_repeats")] = 30
    # Repetitions of grouped folds add their number to the seed, which numpy caps at 2**32.
    seed: Annotated[
        int, Field(ge=0, le=4_000_000_000), Meta("analysis", "N", key="random_state")
    ] = 42
    normalize: Annotated[bool, Meta("analysis")] = True
    missing: Annotated[Missing, _ANY_CASE, _choice("analysis", Missing)] = "refuse"
    cv_repeats: Annotated[int | None, Field(ge=0, le=100), Meta("analysis", "N")] = None
    subject: Annotated[str | None, _NAME] = None
    subject_prefix: Annotated[bool, Meta("analysis")] = False
    time: Annotated[str | None, _NAME] = None
    independent: Annotated[bool, Meta("analysis")] = False
    group: Annotated[
        dict[str, Names],
        BeforeValidator(typed.pairs),
        Meta("columns", "LABEL=A,B", repeatable=True),
    ] = {}
    compare: Annotated[
        bool | tuple[Model, ...],
        BeforeValidator(typed.switch_or_list),
        Meta("analysis", "[MODEL,MODEL]", _model_names, repeatable=True),
    ] = False
    also: Annotated[
        tuple[Also, ...],
        BeforeValidator(typed.importances),
        Meta("analysis", "conditional,drop_column", lambda: get_args(Also), repeatable=True),
    ] = ()
    allow_slow: Annotated[bool, Meta("analysis")] = False
    effects: Annotated[int, Field(ge=0, le=1000), Meta("analysis", "N")] = 6
    lang: Annotated[Language, _ANY_CASE, _choice("report", Language)] = Field(
        default_factory=system_language
    )
    format: Annotated[
        tuple[Format, ...],
        BeforeValidator(typed.formats),
        Meta("report", "html,md,docx", repeatable=True),
    ] = FORMATS
    label: Annotated[Texts, Meta("columns", "COLUMN=TEXT", repeatable=True)] = {}
    unit: Annotated[Texts, Meta("columns", "COLUMN=TEXT", repeatable=True)] = {}
    levels: Annotated[Texts, Meta("report", "COLUMN=1:A,2:B", repeatable=True)] = {}
    cases: Annotated[str | None, Meta("report", "NOUN")] = None
    chapter: Annotated[int | None, Field(ge=1, le=99), Meta("report", "N")] = None
    figure_width: Annotated[
        FigureWidth, BeforeValidator(typed.figure_width), _choice("report", FigureWidth)
    ] = "page"
    figure_format: Annotated[
        tuple[FigureFormat, ...],
        BeforeValidator(typed.figure_formats),
        Meta("report", "pdf,tiff", repeatable=True),
    ] = ()
    omit_data: Annotated[bool, Meta("report")] = False
    results_in: Annotated[ResultsIn, _ANY_CASE, _choice("excel", ResultsIn)] = "new_workbook"
    templates: Annotated[Path | None, Meta("machine", "DIR")] = None
    out: Annotated[Path | None, Meta("machine", "DIR")] = None
    overwrite: Annotated[bool, Meta("machine")] = False
    jobs: Annotated[int | None, Field(ge=1, le=1024), Meta("machine", "N")] = None


OPTIONS: dict[str, Meta] = {
    name: next(item for item in field.metadata if isinstance(item, Meta))
    for name, field in Options.model_fields.items()
}
# The options that can still change once the numbers are fixed.
PRESENTATION = {"label", "unit"} | {
    name for name, meta in OPTIONS.items() if meta.scope in ("report", "machine", "excel")
} - {"test_file"}


def parse_options(given: Mapping[str, Any]) -> Options:
    """Options from values or texts, however an interface got them; `None` keeps a default.

    Raises InputError with every option that is wrong.
    """
    values = {name: value for name, value in given.items() if value is not None}
    try:
        options = Options.model_validate(values)
    except (ValidationError, TypeError):
        raise InputError(*_invalid(values)) from None
    if conflicts := _conflicts(options):
        raise InputError(*conflicts)
    return options


def parse_option(name: str, value: Any) -> Any:
    """One option's value in its own type, whatever the other options are."""
    if name not in OPTIONS:
        nearest = get_close_matches(name, OPTIONS, cutoff=0)
        raise InputError(Message("options.unknown", {"name": name, "nearest": nearest}))
    try:
        return getattr(Options.model_validate({name: value}), name)
    except (ValidationError, TypeError):
        facts = {"flag": flag(name), "value": value, "expected": _expected(name)}
        raise InputError(Message("options.invalid", facts)) from None


def _invalid(values: Mapping[str, Any]) -> list[Message]:
    problems: list[Message] = []
    for name, value in values.items():
        try:
            parse_option(name, value)
        except InputError as error:
            problems += error.problems
    return problems


def _expected(name: str) -> Message:
    field, meta = Options.model_fields[name], OPTIONS[name]
    limits = {
        bound: getattr(item, bound)
        for item in field.metadata
        for bound in ("ge", "le", "gt", "lt")
        if hasattr(item, bound)
    }
    if meta.choices:
        return Message("options.expected.choice", {"choices": meta.choices})
    if limits:
        return Message(f"options.expected.{'whole' if 'ge' in limits else 'fraction'}", limits)
    if field.annotation is bool:
        return Message("options.expected.switch")
    return Message("options.expected.form", {"form": meta.metavar})


def _conflicts(options: Options) -> list[Message]:
    from permimp.scorers import SCORERS

    problems = []
    if options.task and options.scoring and SCORERS[options.scoring].task != options.task:
        facts = {
            "scoring": options.scoring,
            "task": Message(f"common.task.{options.task}"),
            "choices": [it.name for it in SCORERS.values() if it.task == options.task],
        }
        problems.append(Message("options.scorer_of_other_task", facts))
    if options.grid and not options.tune:
        problems.append(Message("tuning.grid_without_tune", answers=({"tune": True},)))
    if both := [name for name in options.grid if name in options.param]:
        problems.append(Message("tuning.fixed_and_searched", {"names": both}))
    if options.compare == (options.model,):
        problems.append(Message("tuning.nothing_to_compare"))
    if options.subject and options.time:
        problems.append(Message("options.subject_and_time"))
    if options.independent and (options.subject or options.time):
        other = flag("subject" if options.subject else "time")
        problems.append(Message("options.independent_and_split", {"flag": other}))
    if len(options.test_where) + bool(options.test_sheet or options.test_file) > 1:
        problems.append(Message("cohorts.several_ways"))
    if options.also and options.cv_repeats == 0:
        problems.append(Message("added.folds_off", answers=({"cv_repeats": 1},)))
    if options.subject_prefix and not options.subject:
        problems.append(Message("options.prefix_without_subject"))
    return problems
