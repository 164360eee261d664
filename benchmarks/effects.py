"""Partial dependence beside scikit-learn's, and how often the stated directions are right.

    python -m benchmarks.effects speed
    python -m benchmarks.effects directions [DATA_SETS] [MODEL ...]

`speed` gives both sides one thread, the same fitted model, six features and the same values.
"""

import sys
import time
from collections import Counter
from collections.abc import Callable
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from sklearn.inspection import partial_dependence

import permimp
from benchmarks.tables import continuous
from permimp.analysis.conclusions import find, state
from permimp.engine.warm_up import compile_kernels
from permimp.engine.workers import one_thread
from permimp.fitting.fit import Fit, fit_model
from permimp.fitting.preparation import Observations
from permimp.fitting.recipe import Recipe
from permimp.fitting.splits import Splitter
from permimp.methods.effects.curves import measure
from permimp.methods.effects.grid import grid_of
from permimp.models import FAMILIES

ORIGINAL = ("random_forest", "gboost", "svm", "knn", "linear")
ROWS = 400
# Each feature's term of the target, and the one statement that is right for it.
SHAPES: dict[str, tuple[Callable[[Any], Any], str | None]] = {
    "rising": (lambda x: x, "rises"),
    "falling": (lambda x: -np.exp(x / 2), "falls"),
    "peaked": (lambda x: -np.square(x), "peaks"),
    "stepped": (lambda x: x > 0.3, "rises"),
    "flat": (np.zeros_like, None),
}


def speed() -> None:
    compile_kernels()
    print("model          classes  scikit-learn  permimp  ratio  largest difference")
    for model, classes in product(FAMILIES, (0, 2)):
        table = continuous(5000, 30, classes)
        X, y = table.features.to_numpy(), table.target
        recipe = Recipe(model, "roc_auc_ovr" if classes else "r2", 0, {})
        split = Splitter(y, bool(classes), 0).hold_out(0.2)
        with one_thread():
            fit = fit_model(Observations(X, y, [False] * 30, True, 1.0), recipe, split, 1, _ignore)
            grids = {j: grid_of(X[split.train, j], False) for j in range(6)}
            quantity: Any = "probability" if classes else "value"
            ours = partial(measure, fit, 1, _ignore, grids=grids, quantity=quantity, fits=6)
            quick, found = _timed(ours, 7)
            slow, wanted = _timed(partial(_by_scikit_learn, fit, grids), 2)
        error = max(np.abs(found[j][:, 0] - wanted[j]).max() for j in grids)
        print(
            f"{model:14} {classes:7} {slow:11.3f} s {quick:6.4f} s {slow / quick:5.0f}  {error:.0e}"
        )


def _ignore(done: float) -> None:
    pass


def _timed(work: Callable[[], Any], times: int) -> tuple[float, Any]:
    """The least processor time of some calls."""
    seconds = []
    for _ in range(times):
        started = time.process_time()
        result = work()
        seconds.append(time.process_time() - started)
    return min(seconds), result


def _by_scikit_learn(fit: Fit, grids: dict[int, Any]) -> dict[int, Any]:
    test, encoder, curves = fit.test, fit.encoder, {}
    for j, grid in grids.items():
        values = {j: (grid - encoder.means[j]) / encoder.scales[j]}
        found = partial_dependence(fit.model, test, [j], custom_values=values, method="brute")
        curves[j] = found["average"][0]
    return curves


def simulated(seed: int, classifying: bool) -> pd.DataFrame:
    """Normal or uniform features that correlate by 0.2. Each term, and the noise, has the SD 1."""
    generator = np.random.default_rng(seed)
    X = 0.2**0.5 * generator.normal(size=(ROWS, 1))
    X = X + 0.8**0.5 * generator.normal(size=(ROWS, len(SHAPES)))
    if seed % 2:
        X = (X.argsort(axis=0).argsort(axis=0) / ROWS - 0.5) * 12**0.5
    terms = [term(x) for (term, _), x in zip(SHAPES.values(), X.T, strict=True)]
    y = sum(term / (term.std() or 1) for term in terms) + generator.normal(size=ROWS)
    target = (y > np.median(y)).astype(int) if classifying else y
    return pd.DataFrame(X, columns=list(SHAPES)).assign(y=target)


def stated_shapes(frame: pd.DataFrame, model: str) -> dict[str, str]:
    results = permimp.analyze(frame, "y", model=model, repeats=5, jobs=1, independent=True).results
    shapes = {}
    for it in state(results, find(results)):
        if "legs" in it.facts:
            shapes[it.facts["legs"][0].feature] = it.code.removeprefix("shape_")
        for leg, _ in it.facts.get("moves", ()):
            shapes[leg.feature] = it.code.removeprefix("shape_all_") + "s"
    return shapes


def directions(data_sets: str = "20", *models: str) -> None:
    """A linear model cannot see the peak, which is then no clear effect."""
    print("model, task: right / stated for each shape, of", data_sets, "data sets")
    total: Counter[str] = Counter()
    for model, classifying in product(models or ORIGINAL, (False, True)):
        seeds = range(1000, 1000 + int(data_sets))
        runs = [stated_shapes(simulated(seed, classifying), model) for seed in seeds]
        cells = []
        for name, (_, truth) in SHAPES.items():
            said = [run[name] for run in runs if name in run]
            right = sum(it == truth for it in said)
            cells.append(f"{name} {right}/{len(said)}")
            total.update(stated=len(said), right=right)
            if truth and (model, name) != ("linear", "peaked"):
                total.update(clear=len(runs), found=right)
        print(f"{model}, {'classes' if classifying else 'numbers'}:", ", ".join(cells), flush=True)
    print(f"right: {total['right']} of {total['stated']} stated")
    print(f"found: {total['found']} of {total['clear']} clear effects")


if __name__ == "__main__":
    command, *arguments = sys.argv[1:] or ["speed"]
    directions(*arguments) if command == "directions" else speed()
