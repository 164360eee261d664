"""From a data set's rows to fitted models: splits, preprocessing, and the `Fit` that they give.

A model is fitted once on each split. Every method then measures that same `Fit`.
"""
