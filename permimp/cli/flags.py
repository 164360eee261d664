"""The flags, derived from the one declaration of options."""

import re
from collections.abc import Collection, Mapping
from itertools import pairwise
from typing import Any

import click

from permimp.messages import Language, say
from permimp.messages.answers import flag
from permimp.options import OPTIONS, Options


def flags(lang: Language, names: Collection[str]) -> list[click.Parameter]:
    """Values stay texts, and unset ones None: `parse_options` judges them, in the user's words."""
    return [_flag(name, lang) for name in OPTIONS if name in names]


def in_scope(*scopes: str) -> list[str]:
    return [name for name, meta in OPTIONS.items() if meta.scope in scopes]


class Command(click.Command):
    """Lets `--compare` stand with a list or without one, even just before the file's name."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        return super().parse_args(ctx, _with_values(args))


def _with_values(arguments: list[str]) -> list[str]:
    """
    >>> _with_values(["--compare", "a.csv", "--no-compare", "--compare", "svm,knn"])
    ['--compare=yes', 'a.csv', '--compare=no', '--compare', 'svm,knn']
    """
    spelt = []
    for argument, following in pairwise([*arguments, "--"]):
        # A list has no dot or slash, as a file's name has, and no dash, as a flag has.
        is_bare = argument == "--compare" and re.search(r"[-./\\]", following)
        is_off = argument == "--no-compare"
        spelt.append("--compare=yes" if is_bare else "--compare=no" if is_off else argument)
    return spelt


def typed(values: Mapping[str, Any]) -> dict[str, Any]:
    """The flags that were given."""
    return {name: value for name, value in values.items() if value not in (None, ())}


def _flag(name: str, lang: Language) -> click.Option:
    meta, field = OPTIONS[name], Options.model_fields[name]
    meaning = say(f"options.help.{name}", lang)
    if isinstance(field.default, str | int | float) and field.default is not False:
        default = say("common.yes", lang) if field.default is True else field.default
        meaning = say("cli.with_default", lang, help=meaning, default=default)
    if field.annotation is bool:
        opposite = "--header" if name == "no_header" else flag(f"no_{name}")
        switch = flag(name) if meta.scope == "machine" else f"{flag(name)}/{opposite}"
        return click.Option([switch, name], is_flag=True, default=None, help=meaning)
    metavar = meta.metavar or "|".join(meta.choices)
    return click.Option([flag(name), name], multiple=meta.repeatable, metavar=metavar, help=meaning)
