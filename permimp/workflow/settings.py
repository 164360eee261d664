"""The options for a source: its Setup sheet, if it has one, with the flags laid over it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from permimp.data.sources.workbooks import read_sheet, sheet_names
from permimp.options import Options, parse_options
from permimp.setup_sheet import SETUP_SHEET, with_setup


def options_for(source: Any, flags: Mapping[str, Any]) -> Options:
    if isinstance(source, Path) and SETUP_SHEET in sheet_names(source):
        flags = with_setup(read_sheet(source, SETUP_SHEET), flags)
    return parse_options(flags)
