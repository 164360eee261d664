"""Finds the declarations in a package, so that adding a module is all it takes to add one."""

from importlib import import_module
from pkgutil import iter_modules
from typing import Protocol, TypeVar


class Declaration(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def position(self) -> int: ...


D = TypeVar("D", bound=Declaration)


def declared_in(package: str, kind: type[D]) -> dict[str, D]:
    """Every `kind` that a module of the package defines, by name and in order of `position`.

    All modules are imported when the program starts, so they import heavy libraries in functions.
    """
    paths = import_module(package).__path__
    modules = (import_module(f"{package}.{module.name}") for module in iter_modules(paths))
    found = [it for module in modules for it in vars(module).values() if isinstance(it, kind)]
    return {it.name: it for it in sorted(found, key=lambda it: it.position)}
