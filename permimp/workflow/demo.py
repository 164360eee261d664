"""The sample workbook: the diabetes study of Efron, Hastie, Johnstone and Tibshirani (2004)."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from permimp.data.dataset.build import propose
from permimp.data.load import load_table
from permimp.messages import Language, say
from permimp.options import Options, parse_options
from permimp.output.names import DEMO_WORKBOOK
from permimp.progress import Progress
from permimp.setup_sheet.form import write_setup_workbook
from permimp.workflow.outcome import Outcome
from permimp.workflow.run import run
from permimp.workflow.settings import options_for


def write_demo(path: Path, lang: Language) -> None:
    """The data in their own units, and a Setup sheet with the target chosen."""
    from sklearn.datasets import load_diabetes

    frame = load_diabetes(as_frame=True, scaled=False).frame
    frame.columns = [say(f"output.demo.{name}", lang) for name in frame.columns]
    options = Options(target=frame.columns[-1], lang=lang)
    table = replace(load_table(frame, options), sheet=say("output.demo.sheet", lang))
    write_setup_workbook(path, table, propose(table, options), options, frame)
    _remove_dates(path)


def _remove_dates(path: Path) -> None:
    """So that a later save shows: see `ownership`."""
    with ZipFile(path) as dated:
        parts = {name: dated.read(name) for name in dated.namelist()}
    with ZipFile(path, "w") as undated:
        for name, part in parts.items():
            undated.writestr(ZipInfo(name), part, ZIP_DEFLATED)


def run_demo(flags: Mapping[str, Any], progress: Progress) -> Outcome:
    """Analyse the sample workbook, and leave it in the results folder."""
    with TemporaryDirectory() as folder:
        workbook = Path(folder, DEMO_WORKBOOK)
        write_demo(workbook, parse_options(flags).lang)
        return run(workbook, options_for(workbook, flags), progress, attachments=[workbook])
