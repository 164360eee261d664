"""How often the 95% interval covers the truth, and how often pure noise is called important.

    python -m benchmarks.coverage [DATA_SETS]

The truth is a feature's expected importance for a model fitted to 160 rows, estimated from
hold-out runs on other, independent data sets.
"""

import sys
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

import permimp

ROWS, TRUTH_RUNS = 200, 600
SIGNAL, NOISE = ["strong", "medium", "weak"], [f"noise{j}" for j in range(1, 6)]


def analysed(seed: int, model: str, task: str, *, shuffled: bool = False, **options: Any) -> Any:
    generator = np.random.default_rng(seed)
    frame = pd.DataFrame(generator.normal(size=(ROWS, 8)), columns=SIGNAL + NOISE)
    y = (frame[SIGNAL] @ [1.5, 1.0, 0.5]).to_numpy() + generator.normal(size=ROWS)
    y = generator.permutation(y) if shuffled else y
    frame["y"] = y > 0 if task == "classification" else y
    return permimp.analyze(frame, target="y", model=model, seed=seed, jobs=1, **options)


def hold_out_means(seed: int, model: str, task: str) -> Any:
    return analysed(seed, model, task, cv_repeats=0).importance.set_index("feature")["mean"]


def stability(seed: int, model: str, task: str) -> Any:
    return analysed(seed, model, task).stability.set_index("feature")


def is_called_chance(seed: int, model: str, task: str) -> bool:
    results = analysed(seed, model, task, shuffled=True, repeats=1).results
    return bool(results.fired("no_better_than_chance"))


def main(data_sets: int = 100) -> None:
    coverage = "Coverage, all features | Coverage, the three"
    print(f"| Model | Task | {coverage} | Noise flagged | Shuffled target caught |")
    print("|---|---|---|---|---|---|")
    with Parallel(n_jobs=-1) as parallel:

        def over(job: Any, seeds: range, *case: str) -> Any:
            return parallel(delayed(job)(seed, *case) for seed in seeds)

        for model in ("linear", "random_forest", "knn"):
            for task in ("classification", "regression"):
                others = range(10**6, 10**6 + TRUTH_RUNS)
                means = pd.concat(over(hold_out_means, others, model, task), axis=1).mean(axis=1)
                rows = pd.concat(over(stability, range(data_sets), model, task))
                truth = means[rows.index].to_numpy()
                covered = (rows["interval low"] <= truth) & (truth <= rows["interval high"])
                flagged = rows.loc[NOISE, "adjusted p"] < 0.05
                caught = sum(over(is_called_chance, range(20), model, task))
                shares = (covered.mean(), covered[SIGNAL].mean(), flagged.mean())
                cells = [model, task, *(f"{share:.1%}" for share in shares), f"{caught} of 20"]
                print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
