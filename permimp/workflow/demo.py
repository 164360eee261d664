"""The sample workbook: the diabetes study of Efron, Hastie, Johnstone and Tibshirani (2004)."""

from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from permimp.data.load import load_table
from permimp.data.records import Grid
from permimp.messages import Language, say
from permimp.options import Options, parse_options
from permimp.output.names import DEMO_WORKBOOK
from permimp.progress import Progress
from permimp.workflow.outcome import Outcome
from permimp.workflow.run import run
from permimp.workflow.setting_up import write_with_setup
from permimp.workflow.settings import options_for

_LIPIDS = ("s1", "s2", "s3", "s4", "s5")
# The source does not say in which units the blood was measured, nor which sex is 1.
_WITH_UNITS = ("age", "bmi")


def write_demo(path: Path, lang: Language) -> None:
    """The data in their own units, and a Setup sheet that shows what each of its parts is for."""
    from sklearn.datasets import load_diabetes

    frame = load_diabetes(as_frame=True, scaled=False).frame
    names = {code: say(f"output.demo.{code}", lang) for code in frame.columns}
    options = Options(
        target=names["target"],
        categorical=(names["sex"],),
        group={say("setup.example.lipids", lang): tuple(names[code] for code in _LIPIDS)},
        unit={names[code]: say(f"setup.example.unit.{code}", lang) for code in _WITH_UNITS},
        lang=lang,
    )
    rows = [list(names.values()), *frame.to_numpy().tolist()]
    grid = Grid(rows, sheet=say("output.demo.sheet", lang))
    write_with_setup(path, [grid], load_table(grid, options), options)


def run_demo(flags: Mapping[str, Any], progress: Progress) -> Outcome:
    """Analyse the sample workbook, and leave it in the results folder."""
    with TemporaryDirectory() as folder:
        workbook = Path(folder, DEMO_WORKBOOK)
        write_demo(workbook, parse_options(flags).lang)
        return run(workbook, options_for(workbook, flags), progress, attachments=[workbook])
