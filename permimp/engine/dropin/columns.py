"""Trace the columns of fitted preprocessing steps back to the columns that they come from.

A step that treats each column on its own gives the same result before and after a shuffle.
"""

from typing import Any

import numpy as np
from sklearn.utils import check_array

from permimp.engine.families.boosters.booster import categorical_columns
from permimp.engine.internals import one_hot_widths, part_inputs
from permimp.engine.workload import Indices, kind_of

ONE_TO_ONE = {
    *("StandardScaler", "MinMaxScaler", "MaxAbsScaler", "RobustScaler"),
    *("QuantileTransformer", "PowerTransformer", "Binarizer", "OrdinalEncoder"),
}
SELECTORS = {"VarianceThreshold", "SelectKBest", "SelectPercentile", "SelectFromModel", "RFE"}


def split_pipeline(estimator: Any) -> tuple[list[Any], Any]:
    """The steps that transform, and the last one, with nested pipelines opened."""
    if kind_of(estimator) != "Pipeline":
        return [], estimator
    *steps, last = (step for _, step in estimator.steps)
    inner, model = split_pipeline(last)
    return [step for step in steps if not _passes(step)] + inner, model


def transformed(steps: list[Any], table: Any) -> Any:
    """What the steps make of a table, as an array or a sparse matrix of numbers."""
    for step in steps:
        table = step.transform(table)
    if steps and categorical_columns(table):
        raise ValueError("A model may read these categories by their names or by their codes.")
    return check_array(table, accept_sparse="csr", ensure_all_finite="allow-nan")


def trace(steps: list[Any], sources: Indices) -> Indices | None:
    """The source of each column after the steps, or None if a step may mix columns.

    `sources` has the source of each column before them. Here two columns become five:

    >>> from sklearn.preprocessing import OneHotEncoder
    >>> encoder = OneHotEncoder().fit([["a", "x"], ["b", "y"], ["c", "y"]])
    >>> trace([encoder], np.arange(2))
    array([0, 0, 0, 1, 1])
    """
    for step in steps:
        if _passes(step):
            continue
        found = _trace_step(step, sources)
        if found is None:
            return None
        sources = found
    return sources


def _passes(step: Any) -> bool:
    return step is None or (isinstance(step, str) and step == "passthrough")


def _trace_step(step: Any, sources: Indices) -> Indices | None:
    kind = kind_of(step)
    if kind == "Pipeline":
        return trace([inner for _, inner in step.steps], sources)
    if kind == "FunctionTransformer" and step.func is None:
        return sources
    if kind is None or getattr(step, "n_features_in_", None) != len(sources):
        return None
    if not getattr(step, "copy", True):
        return None  # It overwrites its input, so each call sees another table.
    if kind in ONE_TO_ONE:
        return sources
    if kind in SELECTORS:
        return np.asarray(sources[step.get_support()])
    if kind == "OneHotEncoder":
        return np.repeat(sources, one_hot_widths(step))
    if kind == "SimpleImputer":
        return _trace_imputer(step, sources)
    if kind == "ColumnTransformer":
        return _trace_parts(step, sources)
    return None


def _trace_imputer(imputer: Any, sources: Indices) -> Indices:
    """It drops the columns that were empty, and may append flags for the blanks."""
    flagged = imputer.indicator_.features_ if imputer.add_indicator else np.arange(0)
    names = getattr(imputer, "feature_names_in_", [f"x{index}" for index in range(len(sources))])
    kept = imputer.get_feature_names_out()
    kept = kept[: len(kept) - len(flagged)]
    return np.concatenate([sources[np.isin(names, kept)], sources[flagged]])


def _trace_parts(transformer: Any, sources: Indices) -> Indices | None:
    parts = [sources[:0]]
    for name, step, _ in transformer.transformers_:
        span = transformer.output_indices_[name]
        if span.stop > span.start:
            part = trace([step], sources[part_inputs(transformer, name)])
            if part is None or len(part) != span.stop - span.start:
                return None
            parts.append(part)
    return np.concatenate(parts)
