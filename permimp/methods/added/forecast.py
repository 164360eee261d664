"""What the two importances add to a run's time."""

from dataclasses import replace

import numpy as np

from permimp.data.dataset.records import Dataset
from permimp.fitting.sizes import fit_size, likely_recipe, split_count
from permimp.methods.added.learners import (
    MOST_TREE_COLUMNS,
    MOST_TREE_ROWS,
    PARTS,
    PENALTIES,
    ROUNDS,
)
from permimp.options import Options


def seconds(dataset: Dataset, options: Options, one_split: float) -> float:
    if not options.also:
        return 0
    recipe = likely_recipe(options.model, dataset, options)
    size, total = fit_size(recipe, dataset, options), 0.0
    one_fit = recipe.family.seconds(replace(size, shuffled=0))
    if "conditional" in options.also:
        once = _predicting(dataset.development, size.width)
        total += once / split_count(dataset, options) + one_split - one_fit + 5e-8 * size.shuffled
    if "drop_column" in options.also:
        encoding = 3e-3 + 3e-8 * len(dataset.rows) * size.width
        total += (len(dataset.features) + len(dataset.groups)) * (one_fit + encoding)
    return total


def _predicting(dataset: Dataset, width: int) -> float:
    """Of each feature from the others, if the trees last half their rounds."""
    rows, axes = len(dataset.rows), min(len(dataset.rows), width)
    with_blanks = sum(bool(np.isnan(feature.values).any()) for feature in dataset.features)
    decompositions = (1 + with_blanks) * PARTS * 5e-10 * rows * width * axes
    ridge = len(PENALTIES) * 1e-9 * rows * axes
    cells = min(rows / 2, MOST_TREE_ROWS) * min(width, MOST_TREE_COLUMNS)
    trees = ROUNDS * (2e-4 + 5e-8 * (cells + rows))
    questions = len(dataset.features) + sum(map(len, dataset.groups.values()))
    return decompositions + questions * (ridge + trees)
