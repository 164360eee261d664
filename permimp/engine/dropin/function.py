"""scikit-learn's `permutation_importance`, on the fast engine."""

import copy
from dataclasses import dataclass, field
from functools import cache, cached_property
from numbers import Integral
from typing import Any

import joblib
import numpy as np
from scipy import sparse
from sklearn import config_context, get_config
from sklearn.base import is_classifier
from sklearn.utils import Bunch, check_array, check_random_state

from permimp.engine.dropin.categories import CodedFrame
from permimp.engine.dropin.columns import split_pipeline, trace, transformed
from permimp.engine.dropin.trace_check import trace_holds
from permimp.engine.families import boosters
from permimp.engine.families.boosters.booster import categorical_columns
from permimp.engine.families.choice import family_of
from permimp.engine.importance import block_importances
from permimp.engine.internals import InternalsChanged
from permimp.engine.scoring import suits
from permimp.engine.workload import Array, Floats, Indices, InputFormat, dense, kind_of

LARGEST_DENSE_COPY = 2**26


def permutation_importance(
    estimator: Any,
    X: Any,
    y: Any,
    *,
    scoring: Any = None,
    n_repeats: int = 5,
    n_jobs: int | None = None,
    random_state: Any = None,
    sample_weight: Any = None,
    max_samples: float = 1.0,
) -> Any:
    """`sklearn.inspection.permutation_importance`: the same arguments and result, sooner.

    Forests, boosting (also XGBoost and LightGBM), support vector machines, nearest neighbours,
    neural networks and linear models are sped up, alone or after steps that work column by
    column. There, `n_jobs=None` uses every core and no `n_jobs` changes the result. Every other
    call is passed on to scikit-learn.

    >>> from sklearn.linear_model import LogisticRegression
    >>> X, y = [[1, 9], [1, 9], [0, 9], [0, 9]], [1, 1, 0, 0]
    >>> result = permutation_importance(LogisticRegression().fit(X, y), X, y, random_state=0)
    >>> result.importances.shape
    (2, 5)
    """
    plain = (
        sample_weight is None
        and (isinstance(max_samples, float) and max_samples == 1)
        and (isinstance(n_repeats, Integral) and n_repeats >= 1)
        and (n_jobs is None or (isinstance(n_jobs, Integral) and n_jobs != 0))
        and (random_state is None or isinstance(random_state, Integral | np.random.RandomState))
    )
    call = _recognise(estimator, X, y, scoring) if plain else None
    if call is None:
        from sklearn import inspection

        return inspection.permutation_importance(
            estimator,
            X,
            y,
            scoring=scoring,
            n_repeats=n_repeats,
            n_jobs=n_jobs,
            random_state=random_state,
            sample_weight=sample_weight,
            max_samples=max_samples,
        )

    jobs = _cores() if n_jobs is None else n_jobs if n_jobs > 0 else _cores() + 1 + n_jobs
    generator = check_random_state(random_state)
    # Several scorers see the same shuffles, and the caller's generator advances once.
    generators = [generator, *(copy.deepcopy(generator) for _ in call.scorings[1:])]
    results = {
        name: _measure(call, name, int(n_repeats), state, jobs)
        for name, state in zip(call.scorings, generators, strict=True)
    }
    return results if isinstance(scoring, list | tuple) else results[call.scorings[0]]


@dataclass(frozen=True)
class _Call(InputFormat):
    """A call that the engine can answer."""

    steps: list[Any]
    given: Any
    model: Any
    table: Any
    """What the steps make of the given rows."""
    y: Array
    scorings: list[str]
    sources: Indices
    """For each of the model's columns, the given column that it comes from."""
    coded: CodedFrame | None
    settings: dict[str, Any] = field(default_factory=get_config)
    """scikit-learn keeps these per thread."""

    def convert(self, rows: Floats) -> Any:
        rows = rows.astype(self.table.dtype, copy=False)
        return type(self.table)(rows) if sparse.issparse(self.table) else rows

    def copy_to_shuffle(self, X: Floats, block: Indices) -> Floats:
        """Do as scikit-learn does: replacing a frame's column can change the memory order."""
        if not hasattr(self.given, "iloc"):
            return self._copy_of_array.copy(order="K")
        working, source = self.given.copy(), self.sources[block[0]]
        working[working.columns[source]] = working.iloc[:, source].copy()
        return self._through_steps(working)

    @cached_property
    def _copy_of_array(self) -> Floats:
        return self._through_steps(self.given.copy())

    def _through_steps(self, working: Any) -> Floats:
        with config_context(**self.settings):
            return dense(transformed(self.steps, working)).astype(np.float64)


@cache
def _cores() -> int:
    return int(joblib.cpu_count())


def _recognise(estimator: Any, X: Any, y: Any, scoring: Any) -> _Call | None:
    """None for what is not sped up, and for bad input, which scikit-learn words the error for."""
    steps, model = split_pipeline(estimator)
    if family_of(model) is None:
        return None
    if scoring is None:
        scoring = "accuracy" if is_classifier(model) else "r2"
    scorings = list(scoring) if isinstance(scoring, list | tuple) else [scoring]
    try:
        if not hasattr(X, "iloc"):
            X = check_array(X, ensure_all_finite="allow-nan", dtype=None)
        # A list sets no precision, so scikit-learn scores it in that of the predictions.
        single = kind_of(model) in ("XGBRegressor", "XGBRFRegressor") and not hasattr(y, "dtype")
        y = np.asarray(y, np.float32 if single else None)
        if not (_columns_match(steps[0] if steps else model, X) and y.shape == (len(X),)):
            return None
        sources = trace(steps, np.arange(X.shape[1]))
        if sources is None or not _scorers_fit(scorings, model, y):
            return None
        takes_categories = not steps and kind_of(model) in boosters.KINDS
        coded = CodedFrame(X) if takes_categories and categorical_columns(X) else None
        table = coded.codes() if coded else transformed(steps, X)
    except (ValueError, TypeError, InternalsChanged):
        return None

    if not table.shape[1] == len(sources) == model.n_features_in_:
        return None
    if sparse.issparse(table) and len(y) * len(sources) > LARGEST_DENSE_COPY:
        return None
    if sparse.issparse(table) and not np.all(table.data):
        return None  # XGBoost tells a stored zero from one that is left out.
    if table.dtype.kind in "iu" and abs(table).max() >= 2**53:
        return None
    if not trace_holds(steps, X, table, sources):
        return None
    return _Call(steps, X, model, table, y, scorings, sources, coded)


def _columns_match(first: Any, X: Any) -> bool:
    names = list(getattr(X, "columns", ()))
    if X.ndim != 2 or len(set(names)) < len(names):
        return False
    if kind_of(first) in ("LGBMClassifier", "LGBMRegressor"):
        names = [str(name).replace(" ", "_") for name in names]
    if hasattr(first, "feature_names_in_"):
        return names == list(first.feature_names_in_)
    return not any(isinstance(name, str) for name in names)


def _scorers_fit(scorings: list[Any], model: Any, y: Array) -> bool:
    """Whether all are fast scorers, and scikit-learn would take this model and truth for them."""
    if not all(isinstance(name, str) and suits(name, model, y) for name in scorings):
        return False
    if not (len(set(scorings)) == len(scorings) > 0 and len(y) > 1):
        return False
    if not is_classifier(model):
        return y.dtype.kind in "fiub" and bool(np.isfinite(y).all())
    labels, classes = set(y.tolist()), set(model.classes_.tolist())
    if y.dtype == object and not all(isinstance(label, str) for label in labels):
        return False
    return labels <= classes


def _measure(call: _Call, scoring: str, n_repeats: int, random_state: Any, jobs: int) -> Any:
    given_columns = range(call.given.shape[1])
    importances = block_importances(
        call.model,
        dense(call.table),
        call.y,
        blocks=[np.flatnonzero(call.sources == column).tolist() for column in given_columns],
        scoring=scoring,
        n_repeats=n_repeats,
        random_state=random_state,
        jobs=jobs,
        input_format=call.coded or call,
    ).values
    return Bunch(
        importances_mean=importances.mean(axis=1),
        importances_std=importances.std(axis=1),
        importances=importances,
    )
