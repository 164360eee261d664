"""The flags, derived from the one declaration of options."""

from collections.abc import Collection, Mapping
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
