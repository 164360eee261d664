"""`permimp addin …`. Each command returns the lines to print, or raises InputError."""

import sys
from pathlib import Path

from permimp.excel.package.install import installed_files, is_current, remove_files, write_whole
from permimp.excel.package.xlam import addin_bytes
from permimp.messages import Language, refuse, say
from permimp.workflow.staging import Destination


def build(out: Path, lang: Language, overwrite: bool) -> list[str]:
    if out.suffix.lower() != ".xlam":
        raise refuse("excel.addin.not_xlam", path=str(out))
    destination = Destination(out.absolute().parent, [out.name], overwrite)
    with destination.staging() as staged:
        (staged / out.name).write_bytes(addin_bytes(lang, sys.executable))
        destination.publish(staged)
    return [say("excel.addin.built", lang, path=str(out), python=sys.executable)]


def install(lang: Language) -> list[str]:
    files = installed_files(lang)
    for path, content in files.items():
        # An open Excel locks the add-in, which does not matter if there is nothing to change.
        if not is_current(path, content):
            write_whole(path, content)
    from permimp.engine.warm_up import compile_kernels

    compile_kernels()
    lines = [say("excel.addin.installed", lang, path=str(path)) for path in files]
    return [*lines, say("excel.addin.restart", lang)]


def uninstall(lang: Language) -> list[str]:
    removed = [say("excel.addin.removed", lang, path=str(path)) for path in remove_files()]
    return removed or [say("excel.addin.absent", lang)]


def doctor(lang: Language) -> tuple[list[str], bool]:
    """One line for each check, and whether all of them passed."""
    from permimp.excel.package.doctor import examine

    return examine(lang)
