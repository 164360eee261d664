"""The commands. Each imports its job only when it runs, and returns the text to print."""

import sys
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

from permimp.cli.flags import Command, flags, in_scope, typed
from permimp.cli.progress_bar import progress_bar
from permimp.messages import InputError, Language, Message, say
from permimp.messages.answers import as_flags, shell_word
from permimp.options import Options, parse_options
from permimp.version import VERSION
from permimp.workflow.console import leave_at_once, readable_language, show

_BAD_INPUT, _INTERRUPTED = 2, 130
_RUN_FLAGS = in_scope("table", "columns", "analysis", "report", "machine")
_INSPECT_FLAGS = {
    *in_scope("table", "columns"),
    "task",
    "scoring",
    "missing",
    "subject_prefix",
    "test_file",
    "lang",
}
_DEMO_FLAGS = in_scope("columns", "analysis", "report", "machine")
_SETUP_FLAGS = [*in_scope("table", "columns", "analysis", "report"), "test_file", "overwrite"]
_EXPORT_FLAGS = ("lang", "label", "unit", "omit_data", "overwrite")


@dataclass
class Call:
    """One use of a command."""

    flags: dict[str, Any]
    lang: Language

    def options_for(self, source: Path) -> Options:
        """Also adopts the language that the workbook's Setup sheet asks for."""
        from permimp.workflow.settings import options_for

        options = options_for(source, self.flags)
        self.lang = readable_language(options.lang, sys.stdout)
        return options


def _run(call: Call, data: Path, base: Path = Path()) -> str:
    from permimp.workflow.digest import digest
    from permimp.workflow.run import run

    options = call.options_for(data)
    with progress_bar(call.lang) as progress:
        return digest(run(data, options, progress, base), call.lang)


def _report(call: Call, workbook: Path) -> str:
    from permimp.output.workbook.reading import holds_results
    from permimp.workflow.digest import report_digest
    from permimp.workflow.saved import report_saved

    if not holds_results(workbook):
        return _run(call, workbook, base=workbook.parent)
    with progress_bar(call.lang) as progress:
        outcome = report_saved(workbook, call.flags, progress)
    return report_digest(outcome, readable_language(outcome.results.options.lang, sys.stdout))


def _export(call: Call, results: Path, destination: Path) -> str:
    from permimp.workflow.digest import written
    from permimp.workflow.saved import export

    return written(export(results, destination, call.flags), call.lang)


def _inspect(call: Call, data: Path) -> str:
    from permimp.workflow.inspection import inspect_table

    options = call.options_for(data)
    return inspect_table(data, options, call.lang)


def _setup(call: Call, data: Path, file: Path) -> str:
    from permimp.setup_sheet import SETUP_SHEET
    from permimp.workflow.setting_up import set_up_workbook

    set_up_workbook(data, call.options_for(data), file)
    command = f"permimp run {shell_word(str(file))}"
    return say("setup.written", call.lang, path=str(file), sheet=SETUP_SHEET, command=command)


def _demo(call: Call) -> str:
    from permimp.workflow.demo import run_demo
    from permimp.workflow.digest import digest

    with progress_bar(call.lang) as progress:
        return digest(run_demo(call.flags, progress), call.lang)


def _install(call: Call) -> str:
    from permimp.excel.commands import install

    return "\n".join(install(call.lang))


def _uninstall(call: Call) -> str:
    from permimp.excel.commands import uninstall

    return "\n".join(uninstall(call.lang))


def _doctor(call: Call) -> str:
    from permimp.excel.commands import doctor

    lines, healthy = doctor(call.lang)
    if not healthy:
        show("\n".join(lines), sys.stdout)
        sys.exit(1)
    return "\n".join(lines)


def _build(call: Call, file: Path) -> str:
    from permimp.excel.commands import build

    options = parse_options(call.flags)
    return "\n".join(build(file, options.lang, options.overwrite))


def build_commands(lang: Language) -> click.Group:
    def command(job: Callable[..., str], names: Collection[str], *paths: Any) -> click.Command:
        name = job.__name__.lstrip("_")

        def callback(**values: Any) -> None:
            arguments = [values.pop(path.name).expanduser() for path in paths]
            _carry_out(job, Call(typed(values), lang), arguments)

        parameters = [*paths, *flags(lang, names)]
        return Command(name, None, callback, parameters, help=say(f"cli.{name}", lang))

    def file(name: str) -> click.Argument:
        return click.Argument([name], type=Path)

    out = click.Option(["--out", "file"], type=Path, required=True, metavar="FILE")
    addin = [
        *(command(job, ["lang"]) for job in (_install, _uninstall, _doctor)),
        command(_build, ["lang", "overwrite"], out),
    ]
    commands = [
        command(_run, _RUN_FLAGS, file("data")),
        command(_report, _RUN_FLAGS, file("workbook")),
        command(_export, _EXPORT_FLAGS, file("results"), file("destination")),
        command(_inspect, _INSPECT_FLAGS, file("data")),
        command(_setup, _SETUP_FLAGS, file("data"), out),
        command(_demo, _DEMO_FLAGS),
        click.Group("addin", addin, help=say("cli.addin", lang)),
    ]
    settings = {"help_option_names": ["-h", "--help"], "max_content_width": 100}
    group = click.Group("permimp", commands, help=say("cli.about", lang), context_settings=settings)
    return click.version_option(VERSION, message="permimp %(version)s")(group)


def _carry_out(job: Callable[..., str], call: Call, arguments: list[Path]) -> None:
    try:
        text = job(call, *arguments)
    except InputError as error:
        show(error.words(call.lang, _retry(error)), sys.stderr)
        sys.exit(_BAD_INPUT)
    except KeyboardInterrupt:
        show(say("cli.interrupted", call.lang), sys.stderr)
        leave_at_once(_INTERRUPTED)
    except MemoryError:
        show(say("cli.out_of_memory", call.lang), sys.stderr)
        sys.exit(1)
    show(text, sys.stdout)


def _retry(error: InputError) -> Message:
    """The command that was typed, with the suggested answers after it."""
    as_typed = click.get_current_context().find_root().obj
    command = " ".join([*map(shell_word, as_typed), as_flags(error.suggested)])
    return Message("common.retry.command", {"command": command})
