"""Conditional importance: how often a stand-in is flagged, and its time beside hidimstat's.

    python -m benchmarks.conditional flags [DATA_SETS [SETTING [MODEL [KINDS]]]]
    python -m benchmarks.conditional time [MODEL [TABLE]]

`time` needs hidimstat, which permimp does not depend on. Both sides get the same fitted models,
folds, scorer and 30 repeats, on one thread. Ours includes predicting the features from each other.
"""

import sys
import time
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

import permimp
from permimp.methods import METHODS, Study

SETTINGS = (
    "gaussian",
    "skewed",
    "banded",
    "likert",
    "binary",
    "classes",
    "blanks",
    "wide",
    "square",
)
TABLES = {
    "300x8": (300, 8, 0),
    "1000x10 curved": (1000, 10, 3),
    "5000x30": (5000, 30, 0),
    "5000x30 curved": (5000, 30, 10),
}


def simulated(seed: int, setting: str) -> Any:
    """300 rows. The target depends on `true` and `other`; `stand_in` correlates .9 with `true`."""
    generator = np.random.default_rng(seed)
    width = 100 if setting == "wide" else 6
    names = ["true", "stand_in", "other", *(f"noise{j}" for j in range(width - 3))]
    frame = pd.DataFrame(generator.normal(size=(300, width)), columns=names)

    def rating(values: Any) -> Any:
        return np.clip(np.round(1.2 * values + 3), 1, 5)

    if setting == "skewed":
        frame[:] = generator.exponential(size=frame.shape) - 1
    source = frame.true**2 / 2**0.5 if setting == "square" else frame.true
    frame["stand_in"] = 0.9 * source + 0.19**0.5 * frame.stand_in
    if setting == "likert":
        frame = rating(frame)
    frame["y"] = frame.true + 0.5 * frame.other + 0.5 * generator.normal(size=300)
    if setting == "square":
        frame["y"] += source
    if setting == "banded":
        frame["stand_in"] = pd.cut(frame.stand_in, [-9, -0.5, 0.5, 9], labels=list("abc"))
    if setting == "binary":
        frame["stand_in"] = (frame.stand_in > 0).astype(int)
    if setting == "classes":
        frame["y"] = frame.y > 0
    if setting == "blanks":
        frame["stand_in"] = frame.stand_in.mask(generator.random(300) < 0.2)
    return frame


def flags(data_sets: str = "40", settings: str = "", models: str = "", also: str = "") -> None:
    print("| Setting | Model | Sheet | Stand-in flagged | True feature found | Noise flagged |")
    print("|---|---|---|---|---|---|")
    for setting in settings.split(",") if settings else SETTINGS:
        for model in (models or "linear,knn,random_forest").split(","):
            options = {"model": model, "missing": "impute", "also": also or "conditional"}
            options |= {"effects": 0, "param": {"n_estimators": 30} if "forest" in model else {}}
            runs = [
                permimp.analyze(simulated(seed, setting), "y", seed=seed, jobs=1, **options)
                for seed in range(int(data_sets))
            ]
            for sheet in ("Stability", "Conditional", "DropColumn"):
                rows = pd.concat([run.sheet(sheet) for run in runs])
                if len(rows):
                    flagged = rows.set_index("feature")["adjusted p"] < 0.05
                    counts = [f"{flagged[it].sum()} of {data_sets}" for it in ("stand_in", "true")]
                    noise = f"{flagged.filter(like='noise').mean():.1%}"
                    print("|", " | ".join([setting, model, sheet, *counts, noise]), "|", flush=True)


def study_of(rows: int, width: int, curved: int, model: str) -> Study:
    """Neighbouring columns correlate .5, and the last `curved` ones are products of two others."""
    generator = np.random.default_rng(0)
    X = generator.normal(size=(rows, width + 1))
    X = (X[:, 1:] + X[:, :-1]) / 2**0.5
    for j in range(curved):
        X[:, -1 - j] = X[:, j] * X[:, j + 1] + 0.3 * generator.normal(size=rows)
    frame = pd.DataFrame(X).add_prefix("x").assign(y=X[:, :3].sum(1) + generator.normal(size=rows))
    studies: list[Study] = []
    added = METHODS["added"]
    METHODS["added"] = replace(added, run=lambda study: studies.append(study) or study.results)
    permimp.analyze(frame, "y", model=model, scoring="mse", also="conditional", jobs=1)
    METHODS["added"] = added
    return studies[0]


class GivenFolds:
    def __init__(self, study: Study) -> None:
        self.splits = [(fit.split.train, fit.split.test) for fit in study.folds]

    def get_n_splits(self) -> int:
        return len(self.splits)

    def split(self, *_: Any) -> Iterator[Any]:
        return iter(self.splits)


def theirs(study: Study) -> Any:
    """The table is standardised once, which moves no model's input by more than a few percent."""
    from hidimstat import CFICV

    observations = study.hold_out.observations
    X, models = study.hold_out.encoder.encode(observations.X), [fit.model for fit in study.folds]
    method = CFICV(models, GivenFolds(study), n_permutations=30, random_state=0)
    return method.fit_importance(X, observations.y).mean(axis=1)


def ours(study: Study) -> Any:
    means = {row.name: row.mean for row in METHODS["added"].run(study).further["Conditional"]}
    return [means[name] for name in study.results.run.features]


def timed(models: str = "linear,random_forest,gboost,knn,svm", tables: str = "") -> None:
    from permimp.engine.workers import one_thread

    print("| Table | Model | hidimstat, s | permimp, s | Share of its time | Correlation |")
    print("|---|---|---|---|---|---|")
    for table in tables.split(",") if tables else TABLES:
        for model in models.split(","):
            study, seconds, means = study_of(*TABLES[table], model), [], []
            ours(study)
            theirs(replace(study, folds=study.folds[:2]))
            for side in (theirs, ours):
                started = time.process_time()
                with one_thread():
                    means.append(side(study))
                seconds.append(time.process_time() - started)
            numbers = [*seconds, seconds[1] / seconds[0], np.corrcoef(means)[0, 1]]
            cells = [table, model, *(f"{it:.3f}" for it in numbers)]
            print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    {"flags": flags, "time": timed}[sys.argv[1]](*sys.argv[2:])
