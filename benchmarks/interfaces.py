"""Each command and `analyze` with default options, in a fresh process, on tables of many shapes.

python -m benchmarks.interfaces [NAME ...]
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import tables
from benchmarks.processes import measure, saved_as_workbook
from permimp.output.names import WORKBOOK

# Name: the maker, rows, features, classes, model and the file's kind.
SHAPES = {
    "tiny": (tables.heavy_tailed, 50, 2, 0, "random_forest", "xlsx"),
    "survey": (tables.likert, 400, 40, 2, "random_forest", "xlsx"),
    "wide": (tables.wide, 300, 1_000, 2, "random_forest", "xlsx"),
    "30 classes": (tables.continuous, 3_000, 20, 30, "random_forest", "xlsx"),
    "categories": (tables.categorical, 10_000, 60, 3, "random_forest", "csv"),
    "long": (tables.categorical, 200_000, 12, 2, "random_forest", "csv"),
    "long, linear": (tables.heavy_tailed, 200_000, 20, 0, "linear", "xlsx"),
}
ANALYZE = (
    "import sys, permimp; "
    "permimp.analyze(sys.argv[1], target=sys.argv[2], model=sys.argv[3], task=sys.argv[4])"
)


def timings(name: str, folder: Path) -> list[str]:
    maker, rows, features, classes, model, kind = SHAPES[name]
    frame, data = maker(rows, features, classes, seed=23).frame(), folder / f"data.{kind}"
    if kind == "csv":
        frame.to_csv(data, index=False)
    else:
        saved_as_workbook(frame, data)
    task = "classification" if classes else "regression"
    command, out, again = ["-m", "permimp"], folder / "out", folder / "again"
    choices = ["--target", tables.TARGET, "--model", model, "--task", task]
    measured = [
        measure(*command, "inspect", data),
        measure("-c", ANALYZE, data, tables.TARGET, model, task),
        measure(*command, "run", data, *choices, "--out", out, out=out),
        measure(*command, "report", out / WORKBOOK, "--out", again, out=again),
        measure(*command, "export", out / WORKBOOK, again / "copy.xlsx", out=again),
    ]
    about = [f"{name}: {rows:,}×{features:,} .{kind}", model]
    return [*about, *(f"{m.seconds:.2f} s" for m in measured), f"{measured[2].megabytes:,.0f} MB"]


def main(*names: str) -> None:
    print(f"`--help`: {measure('-m', 'permimp', '--help').seconds:.2f} s\n")
    print("| Table | Model | inspect | analyze | run | report | export | Peak memory of run |")
    print("|---|---|---|---|---|---|---|---|")
    for name in names or SHAPES:
        with TemporaryDirectory() as folder:
            print("|", " | ".join(timings(name, Path(folder))), "|", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
