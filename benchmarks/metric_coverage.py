"""How often the test intervals of the Performance sheet cover the truth.

    python -m benchmarks.metric_coverage [TEST_SETS [SETTING]]

A model is fitted once. The truth is its metric on a large population, and each test set is a
random stretch of that population: of rows, of whole subjects, or of a series in time.
"""

import sys
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.signal import lfilter
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

from permimp.methods.performance.metrics import metrics_for
from permimp.methods.performance.predictions import Predictions, called
from permimp.methods.performance.resampling import Units, periods
from permimp.methods.performance.uncertainty import intervals_on_test

POPULATION, TRAINING = 120_000, 600
MODELS = {
    "linear": (Ridge(), LogisticRegression()),
    "forest": (RandomForestRegressor(random_state=0), RandomForestClassifier(random_state=0)),
    "knn": (KNeighborsRegressor(), KNeighborsClassifier()),
}


@dataclass(frozen=True)
class Setting:
    test_rows: int
    # The quantiles at which a number is cut into classes.
    cuts: tuple[float, ...] = ()
    # A subject's rows share half the variance.
    visits: int = 1
    autocorrelation: float = 0


SETTINGS = {
    "numbers": Setting(100),
    "few numbers": Setting(30),
    "classes": Setting(100, (0.5,)),
    "few classes": Setting(30, (0.5,)),
    "rare": Setting(100, (0.9,)),
    "rare, 25 subjects": Setting(100, (0.9,), visits=4),
    "five classes": Setting(100, (0.2, 0.4, 0.6, 0.8)),
    "numbers, 20 subjects": Setting(100, visits=5),
    "numbers, 6 subjects": Setting(60, visits=10),
    "classes, 20 subjects": Setting(100, (0.5,), visits=5),
    "classes, 6 subjects": Setting(60, (0.5,), visits=10),
    "numbers in time": Setting(150, autocorrelation=0.7),
    "classes in time": Setting(150, (0.5,), autocorrelation=0.7),
}


def population(setting: Setting, model: str, rows: int = POPULATION) -> Predictions:
    generator = np.random.default_rng(0)
    draws = generator.normal(size=(TRAINING + rows, 5))
    if setting.visits > 1:
        own = generator.normal(size=(len(draws) // setting.visits, 5))
        draws = (draws + own.repeat(setting.visits, axis=0)) / 2**0.5
    rho = setting.autocorrelation
    draws = lfilter([(1 - rho**2) ** 0.5], [1, -rho], draws, axis=0)
    X, y = draws[:, :4], draws @ [1.5, 1, 0.5, 0, 1.5]
    regressor, classifier = MODELS[model]
    if not setting.cuts:
        predicted = regressor.fit(X[:TRAINING], y[:TRAINING]).predict(X[TRAINING:])
        return Predictions(y[TRAINING:], predicted)
    y = np.digitize(y, np.quantile(y, setting.cuts))
    chances = classifier.fit(X[:TRAINING], y[:TRAINING]).predict_proba(X[TRAINING:])
    return called(y[TRAINING:], chances, 1, 1 - setting.cuts[0] if y.max() == 1 else None)


def coverage(setting: Setting, everyone: Predictions, test_sets: int) -> dict[str, Any]:
    """By metric, whether each interval that was given covers the truth."""
    metrics, size = metrics_for(everyone.classes), setting.test_rows
    truth = {metric.name: metric.value(everyone) for metric in metrics}
    order = np.arange(size)
    units = periods(order) if setting.autocorrelation else Units(order // setting.visits)
    covered: dict[str, list[bool]] = {name: [] for name in truth}
    for seed in range(test_sets):
        rows = order + seed * size
        scores = None if everyone.scores is None else everyone.scores[rows]
        drawn = replace(
            everyone, truth=everyone.truth[rows], predicted=everyone.predicted[rows], scores=scores
        )
        for name, (low, high) in intervals_on_test(metrics, drawn, units, seed).items():
            covered[name].append(low <= truth[name] <= high)
    return covered


def main(test_sets: int = 500, only: str = "") -> None:
    print("| Test set | Rows | Model | Mean coverage | Lowest | Intervals given |")
    print("|---|---|---|---|---|---|")
    for name, setting in SETTINGS.items():
        for model in MODELS if only in name else ():
            covered = coverage(setting, population(setting, model), test_sets)
            shares = {metric: np.mean(hits) for metric, hits in covered.items()}
            lowest = min(shares, key=shares.__getitem__)
            given = np.mean([len(hits) for hits in covered.values()]) / test_sets
            print(
                f"| {name} | {setting.test_rows} | {model} "
                f"| {np.mean(list(shares.values())):.1%} | {shares[lowest]:.1%} (`{lowest}`) "
                f"| {given:.0%} |",
                flush=True,
            )


if __name__ == "__main__":
    main(*(int(it) if it.isdigit() else it for it in sys.argv[1:]))
