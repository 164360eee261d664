"""A whole run in a fresh process, beside a plain script that does the same work.

    python -m benchmarks.whole_run [WORD ...]

With words, only the cases whose names hold them all are run: `python -m benchmarks.whole_run svm`.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks import tables
from benchmarks.plain_script import ESTIMATORS
from benchmarks.processes import Measured, measure, saved_as_workbook
from permimp.output.names import WORKBOOK

PLAIN_SCRIPT = Path(__file__).with_name("plain_script.py")
TASKS = ("classification", "regression")
CASES = [
    *((500, 12, "random_forest", task) for task in TASKS),
    *((5_000, 30, model, task) for model in ESTIMATORS for task in TASKS),
    *((100_000, 30, "linear", task) for task in TASKS),
]


class Case:
    def __init__(self, folder: Path, rows: int, features: int, model: str, task: str) -> None:
        table = tables.continuous(rows, features, 2 * (task == "classification"), seed=11)
        self.data = saved_as_workbook(table.frame(), folder / "data.xlsx")
        self.folder, self.model, self.task = folder, model, task

    def ours(self, *flags: str) -> Measured:
        out, choices = self.folder / "ours", ["--target", tables.TARGET, "--model", self.model]
        return measure("-m", "permimp", "run", self.data, *choices, *flags, "--out", out, out=out)

    def plain(self, cv_repeats: int) -> Measured:
        out = self.folder / "plain"
        return measure(PLAIN_SCRIPT, self.data, out, self.model, self.task, cv_repeats, out=out)

    def check_equal(self, sheet: str, columns: list[str] | None = None) -> None:
        plain = pd.read_excel(self.folder / "plain/results.xlsx", sheet, engine="calamine")
        ours = pd.read_excel(self.folder / "ours" / WORKBOOK, sheet, engine="calamine")
        columns = columns or list(plain.columns)
        np.testing.assert_allclose(ours[columns], plain[columns], rtol=1e-9, atol=1e-9)


def main(*words: str) -> None:
    print("| Table | Model | Task | Script | permimp | Ratio | Peak memory | Default run |")
    print("|---|---|---|---|---|---|---|---|")
    thesis_size = []
    for rows, features, model, task in CASES:
        if not all(word in (str(rows), model, task) for word in words):
            continue
        with TemporaryDirectory() as folder:
            case = Case(Path(folder), rows, features, model, task)
            plain, ours = case.plain(0), case.ours("--lang=en", "--cv-repeats=0", "--format=none")
            case.check_equal("Importance", ["mean", "std"])
            default = case.ours("--lang=en")
            print(
                f"| {rows:,}×{features} | {model} | {task} | {plain.seconds:.1f} s "
                f"| {ours.seconds:.2f} s | {plain.seconds / ours.seconds:.1f}× "
                f"| {ours.megabytes:,.0f} / {plain.megabytes:,.0f} MB | {default.seconds:.1f} s |",
                flush=True,
            )
            if rows == 500:
                plain, no_reports = case.plain(3), case.ours("--lang=en", "--format=none")
                case.check_equal("Folds")
                thesis_size.append(
                    f"| {task} | {plain.seconds:.1f} s | {default.seconds:.2f} s "
                    f"| {plain.seconds / default.seconds:.1f}× | {no_reports.seconds:.2f} s "
                    f"| {default.seconds / no_reports.seconds - 1:.0%} |"
                )
    if thesis_size:
        print("\n| Task | Script, 16 fits | Default run | Ratio | No reports | Reports add |")
        print("|---|---|---|---|---|---|", *thesis_size, sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
