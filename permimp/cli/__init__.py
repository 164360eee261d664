"""The command line."""

import atexit
import gc
import logging
import signal
import sys
from itertools import pairwise

from permimp.cli.commands import build_commands
from permimp.workflow.console import readable_language


def main(*leading: str) -> None:
    """Run `permimp`, with `leading` before the arguments that were typed."""
    arguments = [*leading, *sys.argv[1:]]
    # Importing the libraries makes many objects and no garbage. Searching them for cycles, on the
    # way in and again on the way out, is a large part of a short run.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    # A polite kill cleans up as Ctrl-C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # A library's warning goes to a logger that prints nothing.
    logging.captureWarnings(True)
    # The help is worded before the flags are parsed.
    asked = dict(pairwise("=".join(arguments).split("="))).get("--lang")
    commands = build_commands(readable_language(asked, sys.stdout))
    # Where the program was started through Python, `permimp` may not be on the path.
    program = ["permimp"]
    if sys.argv[0].endswith("__main__.py"):
        program = [sys.orig_argv[0], "-m", "permimp"]
    # Click would expand a column named "a*" against the files in the folder.
    commands.main(arguments, "permimp", windows_expand_args=False, obj=[*program, *arguments])
