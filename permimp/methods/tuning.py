"""What the searches tried and chose. `fitting.tuning` makes them, before each fit."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import auto
from math import prod

from permimp.fitting.race import field_sizes
from permimp.hyperparameters import spelt_hyperparameter
from permimp.messages import Message
from permimp.methods.method import Method, ModelRuns, Study
from permimp.models import FAMILIES
from permimp.options import Model
from permimp.results import Results, SplitBy
from permimp.statements import Findings, Statement, Topic

# Below this share of agreeing folds, a choice is called unsettled.
_SETTLED = 0.5


@dataclass(frozen=True)
class Tuned:
    """One hyperparameter in the hold-out model's search, with values as `--param` takes them."""

    name: str
    values: tuple[str, ...]
    choice: int | float | str
    # The share of the outer folds whose own search chose the same; None without folds.
    agreement: float | None = field(metadata={"number_format": "0%"})
    # Whether the values are multiples of a scale that each training part has for itself.
    is_scaled: bool
    inner_folds: int
    inner_by: SplitBy
    model: Model


class Search(Topic):
    NESTED = auto()
    ALL_FIXED = auto()


class Choices(Topic):
    UNSETTLED = auto()
    SETTLED = auto()


class OtherSearches(Topic):
    LISTED = auto()


def _run(study: Study) -> Results:
    chosen, *others = study.models
    compared = (row for runs in others for row in _rows(runs))
    return study.results.with_sheet("Tuning", _rows(chosen)).with_sheet("ModelTuning", compared)


def _rows(runs: ModelRuns) -> Iterator[Tuned]:
    if not runs.choices:
        return
    hold_out, *folds = runs.choices
    for name, values in hold_out.grid.items():
        same = [it.places[name] == hold_out.places[name] for it in folds]
        yield Tuned(
            name=name,
            values=tuple(str(spelt_hyperparameter(value)) for value in values),
            choice=spelt_hyperparameter(hold_out.chosen[name]),
            agreement=sum(same) / len(same) if same else None,
            is_scaled=name in hold_out.scaled,
            inner_folds=hold_out.inner_folds,
            inner_by=runs.inner_by,
            model=runs.recipe.model,
        )


def _statements(results: Results, found: Findings) -> Iterator[Statement]:
    task, rows = results.run.task, results.further.get("Tuning", ())
    if others := results.further.get("ModelTuning"):
        titled = [(Message(f"models.{it.model}.title.{task}"), it) for it in others]
        yield OtherSearches.LISTED(rows=titled)
        if not rows:
            yield Search.ALL_FIXED()
    if not rows:
        return
    first, search = rows[0], FAMILIES[rows[0].model].search
    free = search.shared if search.is_one_fit(task) else ()
    teams = prod(len(row.values) for row in rows if row.name not in free)
    yield Search.NESTED(
        names=[row.name for row in rows],
        candidates=prod(len(row.values) for row in rows),
        inner_folds=first.inner_folds,
        by=first.inner_by,
        drops=field_sizes(teams, first.inner_folds)[-1] < teams,
    )
    judged = [row for row in rows if row.agreement is not None and len(row.values) > 1]
    if unsettled := [row.name for row in judged if (row.agreement or 0) < _SETTLED]:
        yield Choices.UNSETTLED(names=unsettled)
    elif judged:
        yield Choices.SETTLED()


TUNING = Method(
    name="tuning",
    position=5,
    run=_run,
    # The forecast counts the searches with the fits.
    seconds=lambda dataset, options, one_split: 0,
    sheets={"Tuning": Tuned, "ModelTuning": Tuned},
    charts=lambda results: {},
    statements=_statements,
)
