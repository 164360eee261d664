"""Permutation importance from a fitted model and arrays: scikit-learn's numbers, sooner.

Start at `importance.block_importances`. `workload` defines the words used throughout (block,
donor, lane, cell, line and tile), and docs/engine.md has a worked example of them.

A model's family (`families`) offers a `Strategy`, which predicts shuffled rows without calling
the model for each. A `Schedule` turns those predictions into scores. Whatever has no family or
no fast scorer is still answered, by the model's and scikit-learn's own calls.
"""
