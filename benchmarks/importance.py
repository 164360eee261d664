"""Times the importance stage beside scikit-learn's, checks that they agree, prints ratios.

Both sides get two cores and the same fitted model. Loading numba and starting scikit-learn's
worker processes are left out. Unless --full is given, scikit-learn runs only the first repeats
of a slow case. Its time is then scaled up, and for two jobs it is credited with half its time on
one thread, which real workers do not reach: such a ratio errs in scikit-learn's favour.

With --one-core, both sides get one thread and processor time is compared, which other work on
the machine disturbs far less.
"""

import argparse
import statistics
import sys
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import lightgbm
import numpy as np
import xgboost
from joblib import parallel_config
from sklearn import ensemble, inspection, linear_model, neighbors, neural_network, svm
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import get_scorer
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler, scale
from threadpoolctl import threadpool_limits

from benchmarks.tables import MAKERS
from permimp.engine.dropin import permutation_importance
from permimp.engine.warm_up import compile_kernels

REPEATS, SEED, CORES = 30, 2024, 2
BASELINE_SECONDS = 1.5
AUC = "roc_auc_ovr"
MODELS: dict[str, tuple[Any, Any]] = {
    "forest": (ensemble.RandomForestRegressor, ensemble.RandomForestClassifier),
    "boosting": (ensemble.GradientBoostingRegressor, ensemble.GradientBoostingClassifier),
    "svm": (svm.SVR, svm.SVC),
    "knn": (neighbors.KNeighborsRegressor, neighbors.KNeighborsClassifier),
    "linear": (linear_model.Ridge, partial(linear_model.LogisticRegression, max_iter=5000)),
    "xgboost": (xgboost.XGBRegressor, xgboost.XGBClassifier),
    "lightgbm": (
        partial(lightgbm.LGBMRegressor, verbose=-1),
        partial(lightgbm.LGBMClassifier, verbose=-1),
    ),
    "histogram": (ensemble.HistGradientBoostingRegressor, ensemble.HistGradientBoostingClassifier),
    "mlp": (neural_network.MLPRegressor, neural_network.MLPClassifier),
}
PROBABILITIES = (AUC, "neg_brier_score", "neg_log_loss")
OTHER_SCORERS = ("balanced_accuracy", "matthews_corrcoef", "average_precision", *PROBABILITIES[1:])


@dataclass(frozen=True)
class Case:
    family: str
    data: str
    rows: int
    features: int
    scoring: str
    classes: int = 0


TABLES = [
    ("continuous", 5000, 30, AUC, 2),
    ("continuous", 5000, 30, "r2"),
    ("continuous", 5000, 30, "neg_mean_squared_error"),
    ("continuous", 5000, 30, "f1_macro", 2),
    *(("continuous", 5000, 30, scoring, 2) for scoring in OTHER_SCORERS),
    ("wide", 1500, 200, "neg_root_mean_squared_error"),
    ("likert", 5000, 24, "neg_mean_absolute_error"),
    ("likert", 5000, 24, AUC, 2),
    ("categorical", 5000, 18, "f1_weighted", 3),
]
CASES = [
    *(Case(family, *table) for family in MODELS for table in TABLES),
    *(Case(family, "continuous", 20000, 30, "accuracy", 2) for family in ("forest", "knn")),
    Case("forest", "categorical", 200000, 12, "f1_macro", 2),
    Case("boosting", "continuous", 20000, 30, "r2"),
    Case("linear", "continuous", 50000, 50, "r2"),
    Case("linear", "continuous", 50000, 50, "f1_macro", 2),
    Case("linear", "continuous", 50000, 50, AUC, 2),
]


def fitted(case: Case) -> tuple[Any, Any, Any]:
    """A model and its test rows. Numbers are scaled beforehand, which spares scikit-learn work."""
    table = MAKERS[case.data](case.rows, case.features, case.classes, SEED)
    model = MODELS[case.family][case.classes > 0]()
    if "random_state" in model.get_params():
        model.set_params(random_state=SEED)
    if case.family == "svm" and case.scoring in PROBABILITIES:
        model = CalibratedClassifierCV(model, ensemble=False)
    if table.categories:
        encoder = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
        columns = make_column_transformer((encoder, table.categories), remainder=StandardScaler())
        X, model = table.features, make_pipeline(columns, model)
    else:
        X = scale(table.features.to_numpy(float))
    X_train, X_test, y_train, y_test = train_test_split(
        X, table.target, test_size=0.2, random_state=SEED
    )
    with parallel_config("threading", n_jobs=CORES), threads(model, 1):
        warnings.simplefilter("ignore", ConvergenceWarning)
        return model.fit(X_train, y_train), X_test, y_test


@dataclass(frozen=True)
class Timing:
    case: Case
    theirs: float
    """scikit-learn's seconds, with the better number of jobs."""
    repeats: int
    """How many of them it ran."""
    ours: float
    difference: float
    equal: bool

    @property
    def ratio(self) -> float:
        return self.theirs / self.ours


def timed(action: Callable[[], Any], cores: int) -> tuple[float, Any]:
    """The median of up to 31 runs, as many as fit in half a second."""
    clock = time.perf_counter if cores > 1 else time.process_time
    seconds: list[float] = []
    while len(seconds) < 31 and sum(seconds) < 0.5:
        started = clock()
        result = action()
        seconds.append(clock() - started)
    return statistics.median(seconds), result


def baseline(
    arguments: tuple[Any, ...], scoring: str, jobs: int, repeats: int, cores: int
) -> tuple[float, Any]:
    """scikit-learn's time for all the repeats, and its importances for the first few."""
    run = partial(inspection.permutation_importance, *arguments, scoring=scoring, random_state=SEED)
    workers = jobs if repeats == REPEATS else 1
    with parallel_config("loky", inner_max_num_threads=1), threads(arguments[0], cores // jobs):
        seconds, result = timed(lambda: run(n_repeats=repeats, n_jobs=workers), cores)
    features = len(result.importances)
    calls = (1 + features * REPEATS) / (1 + features * repeats)
    return seconds * calls * workers / jobs, result.importances


def threads(model: Any, count: int) -> Any:
    """A limit for a `with`. XGBoost and LightGBM heed only their own setting."""
    last = model[-1] if hasattr(model, "steps") else model
    if isinstance(last, xgboost.XGBModel | lightgbm.LGBMModel):
        last.set_params(n_jobs=count)
    return threadpool_limits(count)


def compare(case: Case, full: bool, cores: int) -> Timing:
    arguments = fitted(case)
    options = {"scoring": case.scoring, "n_repeats": REPEATS, "random_state": SEED, "n_jobs": cores}
    with threads(arguments[0], cores):
        ours, found = timed(lambda: permutation_importance(*arguments, **options), cores)
        one_repeat = case.features * timed(lambda: get_scorer(case.scoring)(*arguments), cores)[0]
    repeats = REPEATS if full else int(np.clip(BASELINE_SECONDS / one_repeat, 1, REPEATS))
    runs = [baseline(arguments, case.scoring, jobs, repeats, cores) for jobs in sorted({1, cores})]
    # The last has one thread to a process, where ties between neighbours are well defined.
    wanted = runs[-1][1]
    gaps = np.abs(found.importances[:, :repeats] - wanted)
    equal = bool((gaps <= 1e-9 + 1e-9 * np.abs(wanted)).all())
    return Timing(case, min(seconds for seconds, _ in runs), repeats, ours, gaps.max(), equal)


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_head(words: list[str], numbers: list[str]) -> None:
    print()
    print_row(*words, *numbers)
    print("|" + "---|" * len(words) + "--:|" * len(numbers))


def described(case: Case) -> tuple[str, str, str]:
    return case.data, f"{case.rows:,}×{case.features}", case.scoring


def summarise(timings: list[Timing]) -> None:
    """The two tables of docs/performance.md: a row for each family, and then every ratio."""
    families = {
        family: {described(it.case): it for it in timings if it.case.family == family}
        for family in dict.fromkeys(it.case.family for it in timings)
    }
    print_head(["Model"], ["scikit-learn (s)", "permimp (s)", "Ratio", "Median", "Lowest"])
    for family, found in families.items():
        first, ratios = next(iter(found.values())), [it.ratio for it in found.values()]
        shown = (first.ratio, statistics.median(ratios), min(ratios))
        print_row(family, f"{first.theirs:.2f}", f"{first.ours:.3f}", *(f"{r:.0f}×" for r in shown))
    print_head(["Data", "Rows×features", "Scorer"], list(families))
    for case in dict.fromkeys(described(it.case) for it in timings):
        print_row(
            *case, *(f"{it[case].ratio:.0f}" if case in it else "" for it in families.values())
        )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("family", "data", "scoring"):
        choices = sorted({getattr(case, name) for case in CASES})
        parser.add_argument(f"--{name}", nargs="+", choices=choices, default=choices)
    parser.add_argument("--quick", action="store_true", help="a few cases with 500 rows")
    parser.add_argument("--full", action="store_true", help="run all of scikit-learn's repeats")
    parser.add_argument("--one-core", action="store_true", help="compare processor time")
    chosen = parser.parse_args()
    cores = 1 if chosen.one_core else CORES

    cases = CASES
    if chosen.quick:
        cases = [replace(case, rows=500, features=6) for case in CASES if case.data == "likert"]
    compile_kernels()
    # Start the workers and have them import every model.
    for family in chosen.family:
        baseline(fitted(Case(family, "continuous", 50, 2, "r2")), "r2", cores, REPEATS, cores)

    numbers = ["scikit-learn (s)", "Repeats it ran", "permimp (s)", "Ratio", "Largest difference"]
    print_head(["Model", "Data", "Rows×features", "Scorer"], numbers)
    timings = []
    for case in sorted(cases, key=lambda case: list(MODELS).index(case.family)):
        if all(
            getattr(case, name) in getattr(chosen, name) for name in ("family", "data", "scoring")
        ):
            timings.append(it := compare(case, chosen.full, cores))
            seconds = f"{it.theirs:.2f}", it.repeats, f"{it.ours:.4f}", f"{it.ratio:.0f}×"
            verdict = f"{it.difference:.0e}" + ("" if it.equal else " UNEQUAL")
            print_row(case.family, *described(case), *seconds, verdict)
    summarise(timings)
    return 0 if all(it.equal for it in timings) else 1


if __name__ == "__main__":
    sys.exit(main())
