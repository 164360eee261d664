"""Times the ribbon's actions against LibreOffice, and the worksheet functions' Python.

    python -m benchmarks.excel [--large ROWS]

Calc answers over UNO, not COM, so the time spent moving cells and sheets is not Excel's. A click
also starts a process: that cost is the first table, and is not part of the second.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import pytest
from sklearn.datasets import make_classification

from permimp.excel import functions
from permimp.excel.signature import ARGUMENTS, FUNCTIONS
from tests.excel import calc
from tests.excel.user import User

STARTS = {
    "Excel is frozen (VBA waits for launch)": "import permimp.excel.launch",
    "until Cancel or Help acts": "import permimp.excel.ribbon",
    "until another button acts": "import permimp.excel.ribbon as r; r.actions()",
}


def seconds(job):
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def timings(office, folder, rows, features):
    X, y = make_classification(rows, features, n_informative=features // 2, random_state=0)
    app = calc.new_app(office)
    book = app.books.add()
    sheet = book.sheets[0]
    header = [*(f"x{n}" for n in range(features)), "y"]
    sheet.range("A1").raw_value = [
        header,
        *([*a, b] for a, b in zip(X.tolist(), y.tolist(), strict=True)),
    ]
    folder.mkdir()
    book.save(folder / "data.xlsx")
    with pytest.MonkeyPatch.context() as patch:
        user = User(app, folder, patch)
        user.file = folder / "copy.xlsx"
        times = {"Set up": seconds(partial(user.click, "set_up", book))}
        user.fill_in(book, {"y": "target"})
        for label, action in {"Run": "run", "Report": "report", "Save As": "save_as"}.items():
            times[label] = seconds(partial(user.click, action, book))
        user.fill_in(book, results_in="this_workbook")
        times["Run, into this workbook"] = seconds(partial(user.click, "run", book))
        arguments = [sheet.used_range, "y", *[None] * (len(ARGUMENTS) - 2)]
        for name in FUNCTIONS:
            start = time.perf_counter()
            first_cell = functions.call(name, "en", *arguments)[0][0]
            is_refused = first_cell.startswith("permimp: ")
            times[name] = None if is_refused else time.perf_counter() - start
    for other in app.books:
        other.close()
    return times


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--large", type=int, default=25_000, help="rows of the large table")
    sizes = [(200, 10), (parser.parse_args().large, 20)]
    print(f"{os.cpu_count()} cores\n\n| Starting Python | s, best of 3 |\n|---|---|")
    for label, code in STARTS.items():
        start = partial(subprocess.run, [sys.executable, "-c", code], check=True)
        print(f"| {label} | {min(seconds(start) for _ in range(3)):.2f} |")
    with tempfile.TemporaryDirectory() as name, calc.libreoffice(Path(name, "profile")) as office:
        # Loads the libraries and the compiled kernels.
        timings(office, Path(name, "warm-up"), 60, 6)
        columns = [timings(office, Path(name, f"table {n}"), *size) for n, size in enumerate(sizes)]
    print("\n| Action |", *(f"{rows:,} × {features}, s |" for rows, features in sizes))
    print("|---|---|---|")
    for label in columns[0]:
        cells = ("refused" if times[label] is None else f"{times[label]:.2f}" for times in columns)
        print(f"| {label} |", *(f"{cell} |" for cell in cells))


if __name__ == "__main__":
    main()
