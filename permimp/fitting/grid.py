"""The candidates of a search: which hyperparameters vary, and over which values."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

from numpy.typing import NDArray

from permimp.fitting.preparation import Floats
from permimp.fitting.recipe import Recipe
from permimp.options import Scalar

Grid = Mapping[str, tuple[Scalar, ...]]
Candidate = dict[str, Scalar]


def stated_grid(recipe: Recipe) -> Grid:
    """The family's grid with the user's values in it, less what is fixed. Empty if not tuned.

    >>> recipe = Recipe("knn", "r2", 0, {"weights": "uniform"}, grid={"p": (1, 2)})
    >>> list(stated_grid(recipe))
    ['n_neighbors', 'p']
    """
    if recipe.grid is None:
        return {}
    grid = {**recipe.family.search.grid(recipe.scorer.task), **recipe.grid}
    return {name: values for name, values in grid.items() if name not in recipe.params}


def grid_units(recipe: Recipe, X: Floats, y: NDArray[Any]) -> dict[str, float]:
    """What stated values are multiples of, in one encoded training part. The user's are not."""
    units, taken = recipe.family.search.units(recipe.scorer.task, X, y), recipe.grid or {}
    return {
        name: units[name] for name in stated_grid(recipe) if name in units and name not in taken
    }


def scaled_grid(grid: Mapping[str, tuple[Any, ...]], units: Mapping[str, float]) -> Grid:
    """To two digits, so that a value can be printed and typed again.

    >>> scaled_grid({"C": (1, 10), "kernel": ("rbf",)}, {"C": 16.71})
    {'C': (17.0, 170.0), 'kernel': ('rbf',)}
    """
    scaled = {name: tuple(float(f"{it * units[name]:.2g}") for it in grid[name]) for name in units}
    return {**grid, **scaled}


def candidates(grid: Grid) -> list[Candidate]:
    """Every combination.

    >>> candidates({"a": (1, 2), "b": ("x",)})
    [{'a': 1, 'b': 'x'}, {'a': 2, 'b': 'x'}]
    """
    return [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]


def sweeps(recipe: Recipe, settings: Sequence[Candidate]) -> list[list[int]]:
    """The positions of the candidates that can share work, set by set."""
    sets: dict[str, list[int]] = {}
    for index, setting in enumerate(settings):
        apart = [it for name, it in setting.items() if name not in recipe.family.search.shared]
        sets.setdefault(repr(apart), []).append(index)
    return list(sets.values())


def teams(recipe: Recipe, settings: Sequence[Candidate]) -> list[list[int]]:
    """The positions of the candidates that one fit serves, fit by fit."""
    if recipe.family.search.is_one_fit(recipe.scorer.task):
        return sweeps(recipe, settings)
    return [[index] for index in range(len(settings))]
