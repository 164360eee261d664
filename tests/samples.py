"""Small seeded tables, and quick ways to analyse them."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd

import permimp

ROOT = Path(__file__).resolve().parent.parent
QUICK = {"model": "linear", "repeats": 5, "cv_repeats": 0, "lang": "en"}
HOSTILE_NAMES = ["=A+B", "#N/A", "007", 'say "hi", \\n', "$x^2$ _a_ | <b>", "http://a.b/c", "体重"]


def make_frame(kind="regression", rows=160, features=4, seed=0):
    """The target `y` depends on x1 most, then on x2, and on nothing else."""
    generator = np.random.default_rng(seed)
    X = generator.normal(size=(rows, features))
    signal = 2 * X[:, 0] + X[:, 1] + 0.7 * generator.normal(size=rows)
    scales = 3.0 ** (np.arange(features) % 4)
    frame = pd.DataFrame(X * scales + 5, columns=[f"x{j + 1}" for j in range(features)])
    frame["y"] = {
        "regression": 100 + 10 * signal,
        "binary": np.where(signal > 0.3, "yes", "no"),
        "multiclass": np.array(["low", "mid", "High"])[np.digitize(signal, [-1, 1])],
    }[kind]
    return frame


def make_rich_frame(rows=120):
    """A table that fills every sheet: a category, a cluster, an identifier and a date."""
    frame = make_frame("multiclass", rows)
    generator = np.random.default_rng(1)
    frame["twin, of x1"] = frame.x1 + generator.normal(scale=0.1, size=rows)
    frame["site"] = generator.choice(["north", "=south", "东"], rows)
    frame["ID"] = np.arange(1, rows + 1)
    frame["seen"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(generator.permutation(rows), "D")
    frame.loc[3, "x3"] = np.nan
    return frame


RICH = {"cv_repeats": 2, "missing": "impute", "group": {"pair": ["x2", "x3"]}, "label": {"x1": "X"}}


def analyze(frame, **options):
    return permimp.analyze(frame, **{"target": "y", **QUICK, **options})


def codes(analysis):
    return {(check.code, check.kind) for check in analysis.checks}


def python(*arguments, cwd, **settings):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8", **settings)


def files_in(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() if path.is_file() else None
        for path in folder.rglob("*")
    }
