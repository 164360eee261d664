"""A tuned run against nested GridSearchCV, on the same grid and the same outer and inner folds.

    python -m benchmarks.tuning [FAMILY ...] [--classes N] [--cv-repeats N]
    python -m benchmarks.tuning --data FILE --set target=y --set missing=drop

permimp's time is that of a whole analysis, with its importances; GridSearchCV only searches, refits
and scores. Both are processor seconds on one thread, after the imports. Scores are means
over the folds, or the hold-out split's under --cv-repeats 0.
"""

import argparse
import time
import warnings
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.compose import ColumnTransformer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from threadpoolctl import threadpool_limits

from benchmarks import tables
from permimp.analysis.cost import estimated_seconds
from permimp.analysis.plan import Plan, make_plan
from permimp.analysis.study import study
from permimp.data.dataset.build import build_dataset
from permimp.data.load import load_table
from permimp.fitting.grid import grid_units, scaled_grid, stated_grid
from permimp.fitting.preparation import learn_encoder
from permimp.fitting.splits import Split
from permimp.fitting.tuning import inner_folds
from permimp.models import FAMILIES
from permimp.options import parse_options


def grid_search_score(plan: Plan, split: Split) -> float:
    """The test score of the model that GridSearchCV picks on this split's training rows."""
    recipe, rows = plan.recipes[0], plan.observations
    X, y = rows.X[split.train], rows.y[split.train]
    units = grid_units(recipe, learn_encoder(rows, split.train).encode(X), y)
    folds = [(it.train, it.test) for it in inner_folds(plan.fold_splitter, split.train, recipe)]
    prefix = "model__regressor__" if recipe.standardises_target else "model__"
    prefix += "estimator__" if recipe.calibrated else ""
    grid = {prefix + name: it for name, it in scaled_grid(stated_grid(recipe), units).items()}
    prepare: Any = StandardScaler()
    if any(rows.categorical):
        encoder = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
        prepare = ColumnTransformer([("levels", encoder, rows.categorical)], remainder=prepare)
    pipeline = Pipeline([("prepare", prepare), ("model", recipe.build(y))])
    search = GridSearchCV(pipeline, grid, scoring=recipe.scoring, cv=folds).fit(X, y)
    return recipe.scorer.display_score(search.score(rows.X[split.test], rows.y[split.test]))


def compare(source: Any, settings: dict[str, Any]) -> str:
    options = parse_options(settings | {"tune": True, "jobs": 1, "allow_slow": True})
    dataset = build_dataset(load_table(source, options), options)
    untuned = study(dataset, options.model_copy(update={"tune": False}))
    started = time.process_time()
    ours = study(dataset, options)
    our_seconds, plan = time.process_time() - started, make_plan(dataset, options)
    splits = [plan.hold_out, *(split for repetition in plan.folds for split in repetition)]
    started = time.process_time()
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        theirs = [grid_search_score(plan, split) for split in splits]
    their_seconds = time.process_time() - started
    scores = [
        it.run.cv_score.mean if it.run.cv_score else it.run.baseline_score for it in (untuned, ours)
    ]
    theirs = theirs[1:] or theirs
    return (
        f"| {options.model} | {our_seconds:.2f} | {their_seconds:.1f} "
        f"| {their_seconds / our_seconds:.1f}× | {scores[0]:.3f} | {scores[1]:.3f} "
        f"| {np.mean(theirs):.3f} | {np.std(theirs):.3f} "
        f"| {estimated_seconds(dataset, options):.1f} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("families", nargs="*", default=list(FAMILIES))
    parser.add_argument("--classes", type=int, default=0, help="0 for a regression")
    parser.add_argument("--cv-repeats", type=int, default=1)
    parser.add_argument("--data", type=Path, help="a table to use in place of 500×12 numbers")
    parser.add_argument("--set", action="append", default=[], metavar="OPTION=VALUE")
    asked = parser.parse_args()
    source = asked.data or tables.continuous(500, 12, asked.classes).frame()
    settings = {"target": tables.TARGET, "cv_repeats": asked.cv_repeats}
    settings |= dict(it.split("=", 1) for it in asked.set)
    print("| Family | Seconds | Theirs | Ratio | Untuned | Tuned | Theirs | SD | Forecast |")
    for family in asked.families:
        print(compare(source, settings | {"model": family}), flush=True)


if __name__ == "__main__":
    main()
