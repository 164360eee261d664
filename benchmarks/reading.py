"""Reading and typing a table, against pandas, and how the cost grows with the rows.

python -m benchmarks.reading [--scale 0.02] [--only .csv]
"""

import argparse
import tempfile
from pathlib import Path

import pandas as pd

from benchmarks import tables
from benchmarks.processes import Measured, measure, saved_as_workbook

_IMPORTS = f"""
import pathlib, sys
from permimp.data.load import load_table
from permimp.options import Options
options = Options(target={tables.TARGET!r}, missing="impute", independent=True)
"""
_READ = _IMPORTS + "table = load_table(pathlib.Path(sys.argv[1]), options)\n"
_CHOOSE = f"""{_READ}
from permimp.data.dataset.build import build_dataset
build_dataset(table, options)
"""
_PANDAS = {
    ".xlsx": "import sys, pandas; pandas.read_excel(sys.argv[1], engine='openpyxl')",
    ".csv": "import sys, pandas; pandas.read_csv(sys.argv[1])",
}


def _cases(scale: float) -> dict[str, pd.DataFrame]:
    def rows(count: int) -> int:
        return max(round(count * scale), 50)

    mixed = tables.categorical(rows(200_000), 12).frame().round(3)
    mixed["x2"] = mixed["x2"].mask(mixed.index % 20 == 0)
    mixed.insert(0, "sample", [f"S{number}" for number in mixed.index])
    mixed.insert(1, "date", pd.Timestamp("2020-01-01") + pd.to_timedelta(mixed.index % 1500, "D"))
    return {
        "small": tables.continuous(rows(10_000), 29).frame().round(4),
        "large": tables.continuous(rows(100_000), 29).frame().round(4),
        "long": tables.continuous(rows(150_000), 23).frame().round(4),
        "17 digits": tables.continuous(rows(150_000), 23).frame(),
        "text and dates": mixed,
        "wide": tables.wide(rows(2_000), 999).frame().round(4),
    }


def _cell(measured: Measured) -> str:
    return f"{measured.seconds:.2f} s, {measured.megabytes:.0f} MB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1, help="multiplies every row count")
    parser.add_argument("--only", choices=_PANDAS, help="one kind of file")
    arguments = parser.parse_args()
    suffixes = [arguments.only] if arguments.only else list(_PANDAS)
    print("Each figure is a whole process, imports included.\n")
    print("| File | Size | Read and type | With the choice of features | pandas | Time ratio |")
    print("|---|---|---|---|---|---|")
    ours: dict[tuple[str, str], Measured] = {}
    with tempfile.TemporaryDirectory() as folder:
        for name, frame in _cases(arguments.scale).items():
            for path in (Path(folder) / f"table{suffix}" for suffix in suffixes):
                if path.suffix == ".csv":
                    frame.to_csv(path, index=False)
                else:
                    saved_as_workbook(frame, path)
                ours[name, path.suffix] = read = measure("-c", _READ, path)
                chosen, theirs = (
                    measure("-c", _CHOOSE, path),
                    measure("-c", _PANDAS[path.suffix], path),
                )
                size = f"{len(frame):,} × {frame.shape[1]:,}"
                cells = [f"{name} {path.suffix}", size, *map(_cell, (read, chosen, theirs))]
                print(f"| {' | '.join(cells)} | {read.seconds / theirs.seconds:.2f} |", flush=True)
    print()
    for suffix in suffixes:
        small, large = ours["small", suffix], ours["large", suffix]
        time, memory = large.seconds / small.seconds, large.megabytes / small.megabytes
        print(f"Ten times the rows of {suffix}: {time:.1f}× the time, {memory:.1f}× the memory.")


if __name__ == "__main__":
    main()
