"""How often the 95% interval covers the truth, and how often pure noise is called important.

    python -m benchmarks.coverage [DATA_SETS [MODEL [SETTING]]]

The truth is a feature's expected importance for a model fitted to four fifths of the rows,
estimated from hold-out runs on other, independent data sets.
"""

import sys
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

import permimp

TRUTH_RUNS = 600
SIGNAL, NOISE = ["strong", "medium", "weak"], [f"noise{j}" for j in range(1, 6)]
LINES = [
    *((model, it) for model in ("linear", "random_forest", "knn") for it in ("classes", "numbers")),
    *((model, it) for model in ("linear", "random_forest") for it in ("rare", "grouped")),
]


def table(seed: int, setting: str, *, shuffled: bool) -> Any:
    """rare: 400 rows with 12% events. grouped: 50 subjects whose 4 rows share half the variance."""
    generator = np.random.default_rng(seed)
    rows, visits = (400 if setting == "rare" else 200), (4 if setting == "grouped" else 1)
    draws = generator.normal(size=(rows, 9))
    if visits > 1:
        draws = (draws + generator.normal(size=(rows // visits, 9)).repeat(visits, axis=0)) / 2**0.5
    y = draws[:, :3] @ [1.5, 1.0, 0.5] + draws[:, 8]
    if shuffled:
        # Whole subjects swap their targets, so that a subject's rows stay alike.
        y = generator.permutation(y.reshape(-1, visits)).ravel()
    frame = pd.DataFrame(draws[:, :8], columns=SIGNAL + NOISE)
    frame["y"] = {"classes": y > 0, "rare": y > np.quantile(y, 0.88)}.get(setting, y)
    return frame.assign(id=np.arange(rows) // visits) if visits > 1 else frame


def analysed(seed: int, model: str, setting: str, *, shuffled: bool = False, **options: Any) -> Any:
    frame = table(seed, setting, shuffled=shuffled)
    return permimp.analyze(frame, target="y", model=model, seed=seed, jobs=1, **options)


def hold_out_means(seed: int, model: str, setting: str) -> Any:
    return analysed(seed, model, setting, cv_repeats=0).importance.set_index("feature")["mean"]


def stability(seed: int, model: str, setting: str) -> Any:
    analysis = analysed(seed, model, setting)
    beats_chance = not analysis.results.fired("no_better_than_chance")
    return analysis.stability.set_index("feature").assign(beats_chance=beats_chance)


def is_called_chance(seed: int, model: str, setting: str) -> bool:
    results = analysed(seed, model, setting, shuffled=True, repeats=1).results
    return bool(results.fired("no_better_than_chance"))


def main(data_sets: str = "100", *only: str) -> None:
    coverage = "Coverage, all features | Coverage, the three"
    print(f"| Model | Data | {coverage} | Noise flagged | Beats chance | Shuffled target caught |")
    print("|---|---|---|---|---|---|---|")
    with Parallel(n_jobs=-1) as parallel:

        def over(job: Any, seeds: range, *case: str) -> Any:
            return parallel(delayed(job)(seed, *case) for seed in seeds)

        for case in (line for line in LINES if line[: len(only)] == only):
            others = range(10**6, 10**6 + TRUTH_RUNS)
            means = pd.concat(over(hold_out_means, others, *case), axis=1).mean(axis=1)
            rows = pd.concat(over(stability, range(int(data_sets)), *case))
            truth = means[rows.index].to_numpy()
            covered = (rows["interval low"] <= truth) & (truth <= rows["interval high"])
            flagged = rows.loc[NOISE, "adjusted p"] < 0.05
            caught = sum(over(is_called_chance, range(20), *case))
            shares = (covered, covered[SIGNAL], flagged, rows["beats_chance"])
            cells = [*case, *(f"{share.mean():.1%}" for share in shares), f"{caught} of 20"]
            print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
