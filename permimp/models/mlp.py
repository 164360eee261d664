"""A neural network: scikit-learn's multilayer perceptron."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from permimp.models.family import ANY_SPREAD, SINGLE_PRECISION, FitSize, Floats, ModelFamily
from permimp.models.network_stack import train_together
from permimp.models.search import InnerFold, SearchPlan, Setting, no_units
from permimp.models.solvers import fit_in_background, stopped_before_the_limit
from permimp.task import Task

_USUAL_EPOCHS = 80


def _build(task: Task, seed: int) -> Any:
    from sklearn.neural_network import MLPClassifier, MLPRegressor

    network = MLPClassifier if task == "classification" else MLPRegressor
    # scikit-learn's defaults stop long before a small table is learnt, and then learn its noise.
    return network(
        hidden_layer_sizes=100, alpha=1.0, learning_rate_init=0.01, max_iter=2000, random_state=seed
    )


def _seconds(size: FitSize) -> float:
    hidden = size.params.get("hidden_layer_sizes", 100)
    layers = hidden if isinstance(hidden, tuple) else [size.count("hidden_layer_sizes", 100)]
    per_row = sum((inputs + 40) * units for inputs, units in pairwise([size.width, *layers]))
    # A larger table takes more steps in an epoch, and fewer epochs.
    rows = _USUAL_EPOCHS * min(size.train, (500 * size.train) ** 0.5)
    return rows * (1e-6 + 4e-10 * per_row) + 1e-10 * per_row * size.shuffled


def _stacked(network: Any, settings: Sequence[Setting], fold: InnerFold) -> list[Floats] | None:
    """Networks that differ only in their penalty start alike and see the same batches."""
    is_plain = network.solver == "adam" and network.activation == "relu" and network.shuffle
    if not is_plain or network.early_stopping or getattr(network, "loss", "") == "poisson":
        return None
    if np.min(network.hidden_layer_sizes) < 1:
        # scikit-learn says what is wrong.
        return None
    penalties = [setting["alpha"] for setting in settings]
    if fold.classes:
        return list(train_together(network, penalties, fold, fold.y))
    level, spread = fold.y.mean(), fold.y.std()
    return list(
        level + spread * train_together(network, penalties, fold, (fold.y - level) / spread)
    )


MLP = ModelFamily(
    name="mlp",
    position=80,
    build=_build,
    fit=fit_in_background,
    converged=stopped_before_the_limit,
    seconds=_seconds,
    stated_params=lambda task: (
        "hidden_layer_sizes",
        "activation",
        "solver",
        "learning_rate_init",
        "alpha",
    ),
    scaled_params={},
    params_for_rows=lambda rows: {},
    standardises_target=True,
    workable_spread=ANY_SPREAD,
    gives_probabilities=True,
    largest_value=SINGLE_PRECISION,
    fewest_rows=lambda network: 2,
    needs_every_class=False,
    library=None,
    search=SearchPlan(
        grid=lambda task: {
            "hidden_layer_sizes": (10, 30, 100),
            "alpha": (10.0, 3.0, 1.0, 0.3, 0.1, 0.01),
        },
        units=no_units,
        shared=("alpha",),
        sweep=_stacked,
        is_one_fit=lambda task: False,
    ),
)
