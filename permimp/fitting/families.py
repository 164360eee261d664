"""The model families that a run fits."""

from permimp.fitting.recipe import Recipe
from permimp.messages import Message
from permimp.models import FAMILIES
from permimp.models.libraries import library_problem
from permimp.options import Model, Options, Scoring


def families_to_fit(options: Options) -> list[Model]:
    """The chosen one first. Without a list, `compare` takes all whose libraries load.

    >>> families_to_fit(Options(model="knn", compare="linear,knn"))
    ['knn', 'linear']
    """
    others = options.compare or ()
    if others is True:
        others = tuple(name for name, family in FAMILIES.items() if not library_problem(family))
    return list(dict.fromkeys([options.model, *others]))


def recipe_for(model: Model, scoring: Scoring, options: Options, event: int = 1) -> Recipe:
    """`param` and `grid` are the chosen model's alone."""
    params, grid = (options.param, options.grid) if model == options.model else ({}, {})
    return Recipe(model, scoring, options.seed, params, event, grid if options.tune else None)


def left_out(options: Options) -> list[Message]:
    """A note for each family that `compare` without a list had to do without."""
    problems = map(library_problem, FAMILIES.values()) if options.compare is True else ()
    return [Message("tuning.library.left_out", {"problem": it}) for it in problems if it]
