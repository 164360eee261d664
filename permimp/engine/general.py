"""The general path for any scorer: scikit-learn's own scorer is called on each shuffled table."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from permimp.engine.workers import Workers, check_cancelled, one_openmp_thread
from permimp.engine.workload import Array, Floats, Indices, InputFormat, with_feature_names


def scikit_learn_scorer(scoring: str, model: Any, positive: Any) -> Any:
    """The scorer of this name, with the event where scikit-learn takes one."""
    from sklearn.metrics import average_precision_score, get_scorer, make_scorer

    two_classes = len(getattr(model, "classes_", ())) == 2
    if scoring == "average_precision" and two_classes and positive is not None:
        methods = ("decision_function", "predict_proba")
        return make_scorer(average_precision_score, response_method=methods, pos_label=positive)
    return get_scorer(scoring)


def scores_by_scikit_learn(
    model: Any,
    X: Floats,
    y: Array,
    *,
    blocks: list[Indices],
    scorer: Any,
    batches: Iterable[Indices],
    n_repeats: int,
    input_format: InputFormat,
    workers: Workers,
) -> list[Floats]:
    """For each batch of donors, the scores as (blocks, lanes), with the baseline in lane 0."""

    def score(table: Floats) -> float:
        check_cancelled()
        # A copy, because a model may overwrite its input.
        rows = with_feature_names(model, input_format.convert(table.copy(order="K")))
        with one_openmp_thread():
            return float(scorer(model, rows, y))

    baseline = score(X)

    def score_batch(donors: Indices) -> Floats:
        def score_block(columns: Indices) -> list[float]:
            shuffled, original = input_format.copy_to_shuffle(X, columns), X[:, columns]
            scores = [baseline]
            for lane in range(1, donors.shape[1]):
                shuffled[:, columns] = original[donors[:, lane]]
                scores.append(score(shuffled))
            return scores

        share = (donors.shape[1] - 1) / n_repeats
        return np.array(list(workers.map(score_block, blocks, share)))

    return [score_batch(donors) for donors in batches]
