"""Finds templates, the user's before ours, and runs them in Jinja2's sandbox."""

import re
import traceback
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

from jinja2 import (
    Environment,
    FileSystemBytecodeCache,
    FileSystemLoader,
    StrictUndefined,
    TemplateSyntaxError,
    pass_context,
)
from jinja2.ext import Extension
from jinja2.lexer import Token, TokenStream
from jinja2.runtime import Macro
from jinja2.sandbox import ImmutableSandboxedEnvironment
from markupsafe import escape

from permimp.messages import InputError, Message, refuse
from permimp.resources import resource_folder
from permimp.version import VERSION

_BUNDLED = resource_folder("templates") / "report"
_OPENING_TAG = re.compile(r"<[a-z][a-z0-9]*(?=[\s/>]|$)")


class _TagOrigins(Extension):
    """Stamps each tag of the prose with its file and line, for faults found after rendering."""

    def filter_stream(self, stream: TokenStream) -> Iterator[Token]:
        file = escape(stream.filename)
        for token in stream:
            if token.type == "data" and "<" in token.value:
                lines = enumerate(token.value.split("\n"), start=token.lineno)
                stamped = (_stamp(text, f' at="{file}:{line}"') for line, text in lines)
                token = token._replace(value="\n".join(stamped))
            yield token


def _stamp(text: str, origin: str) -> str:
    return _OPENING_TAG.sub(lambda tag: tag[0] + origin, text)


def _each_time(function: Callable[..., Any]) -> Callable[..., Any]:
    """Jinja2 would apply a filter to a constant while compiling, and the cache would then keep one
    run's words for the next. It never does so with a filter that takes the context.
    """
    return pass_context(lambda context, *values, **named: function(*values, **named))


class _Loader(FileSystemLoader):
    def get_source(self, environment: Environment, template: str) -> Any:
        try:
            return super().get_source(environment, template)
        except UnicodeDecodeError as error:
            line = error.object.count(b"\n", 0, error.start) + 1
            raise fault(
                f"{self.path(template)}:{line}", Message("report.templates.encoding")
            ) from None

    def path(self, template: str) -> str:
        found = (Path(folder, template) for folder in self.searchpath)
        return str(next(path for path in found if path.is_file()))


class Templates:
    """`folder` holds the user's own, under the same relative names as templates/report/."""

    def __init__(
        self,
        folder: Path | None,
        filters: Mapping[str, Any],
        *,
        prose: bool = False,
        autoescape: bool = True,
    ) -> None:
        self._own = own_folders(folder) if folder else []
        self._loader = _Loader([*self._own, _BUNDLED], encoding="utf-8-sig")
        self._environment = ImmutableSandboxedEnvironment(
            loader=self._loader,
            autoescape=autoescape,
            undefined=StrictUndefined,
            trim_blocks=not prose,
            lstrip_blocks=not prose,
            extensions=[_TagOrigins] if prose else [],
            # Folding constants doubles the time to compile, and saves none in rendering.
            optimized=False,
            auto_reload=False,
            # Compiling takes ten times as long as rendering. A changed template is compiled anew.
            bytecode_cache=FileSystemBytecodeCache(pattern=f"permimp-{VERSION}-%s.cache"),
        )
        self._environment.filters.update({name: _each_time(it) for name, it in filters.items()})
        self._environment.globals["zip"] = zip

    def render(self, name: str, /, **context: Any) -> str:
        # Globals, so that imported macros see them too.
        self._environment.globals.update(context)
        try:
            return self._environment.get_template(name).render()
        except Exception as error:
            if not self._own or isinstance(error, InputError):
                raise
            raise self._fault(error, name) from None

    def macro(self, template: str, name: str) -> Callable[..., Any] | None:
        """For use while rendering, which gives it the context and reports its faults."""
        found = getattr(self._environment.get_template(template).module, name, None)
        return found if isinstance(found, Macro) else None

    def path(self, name: str) -> str:
        return self._loader.path(name)

    def _fault(self, error: Exception, name: str) -> InputError:
        # Jinja2 rewrites tracebacks so that they hold the templates' own files and lines.
        frames = traceback.extract_tb(error.__traceback__)
        places = [(self.path(name), 1)]
        places += [(at.filename, at.lineno or 1) for at in frames if at.filename.endswith(".j2")]
        own = [place for place in places if Path(place[0]).is_relative_to(self._own[0])]
        file, line = (own or places)[-1]
        problem = error.message if isinstance(error, TemplateSyntaxError) else str(error)
        return fault(f"{file}:{line}", str(problem))


def bundled(folder: str) -> list[str]:
    """The names of the built-in templates in a subfolder."""
    return sorted(f"{folder}/{path.name}" for path in (_BUNDLED / folder).glob("*.j2"))


def own_folders(folder: Path) -> list[Path]:
    """Where to look for the user's templates. Raises InputError if there are none."""
    if not folder.is_dir():
        raise refuse("report.templates.no_folder", folder=str(folder))
    # A copy of the whole templates/ folder serves as well as one of templates/report/.
    folders = [folder, folder / "report"]
    if not any(_overrides(own, _BUNDLED) for own in folders):
        raise refuse("report.templates.none_found", folder=str(folder), bundled=str(_BUNDLED))
    return folders


def _overrides(own: Path, bundled: Path) -> bool:
    return any((own / path.relative_to(bundled)).is_file() for path in bundled.rglob("*.j2"))


def fault(origin: str, problem: str | Message) -> InputError:
    """`origin` is "file:line"."""
    file, _, line = origin.rpartition(":")
    return refuse("report.templates.fault", file=file, line=line, problem=problem)
