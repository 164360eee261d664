"""Everything one analysis found. A saved workbook holds all of it, and a report needs no more."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import NDArray

from permimp.messages import Message
from permimp.options import Model, Options, Scalar, Scoring, Task

Label = str | int | float | bool
ColumnType = Literal["number", "category", "text", "date", "empty"]
Role = Literal["target", "feature", "subject", "time", "ignore"]
Reason = Literal[
    "identifier",
    "text",
    "date",
    "constant",
    "mostly_blank",
    "target_copy",
    "target_sum",
    "target_blanks",
    "export",
    "excluded",
    "not_chosen",
]
CheckCode = Literal[
    "leakage",
    "no_better_than_chance",
    "overfit",
    "repeated_subjects",
    "time_order",
    "duplicates",
    "not_converged",
    "small_sample",
    "imbalance",
    "correlated",
    "identifier",
    "constant",
]
GroupOrigin = Literal["user", "cluster", "dummies"]
# What stays together: nothing, a subject's rows, identical rows, or the order of time.
SplitBy = Literal["row", "subject", "duplicates", "time"]

# Under `omit_data`, a feature with more levels than this loses its labels.
MOST_SHARED_LABELS = 6

METRICS: dict[Task, tuple[str, ...]] = {
    "classification": ("accuracy", "precision_macro", "recall_macro", "f1_macro", "f1_weighted"),
    "regression": ("rmse", "mae", "r2"),
}


@dataclass(frozen=True)
class Rows:
    """A sheet of row-level data, by column. Read back from a workbook, it has its first rows."""

    header: tuple[str, ...]
    # Each is float64 with NaN for a blank, or holds cells as objects with None for a blank.
    columns: tuple[NDArray[Any], ...]

    def emptied(self) -> "Rows":
        return Rows(self.header, tuple(column[:0] for column in self.columns))


@dataclass(frozen=True)
class ColumnSummary:
    """One column of the table. Statistics cover the rows used, and only columns that were used."""

    name: str
    display_name: str
    unit: str
    type: ColumnType
    role: Role
    reason: Reason | None = None
    # Among all rows of the table, before any was dropped.
    blanks: int = 0
    count: int | None = None
    distinct: int | None = None
    mean: float | None = None
    # The sample standard deviation.
    std: float | None = None
    minimum: float | None = None
    median: float | None = None
    maximum: float | None = None
    # (label, rows) in label order, for a category and for a classification's target.
    levels: tuple[tuple[Label, int], ...] = ()

    def without_rows(self) -> "ColumnSummary":
        """The extremes are some row's own values, and many labels may be people's names."""
        is_private = self.role != "target" and len(self.levels) > MOST_SHARED_LABELS
        return replace(self, minimum=None, maximum=None, levels=() if is_private else self.levels)


@dataclass(frozen=True)
class Check:
    """A finding that changes what may be concluded. docs/method.md lists kinds and facts."""

    code: CheckCode
    kind: str
    columns: tuple[str, ...] = ()
    facts: Mapping[str, Any] = field(default_factory=dict)

    @property
    def message(self) -> Message:
        return Message(f"checks.{self.code}.{self.kind}", {**self.facts, "columns": self.columns})


def gravest_first(checks: Iterable[Check]) -> tuple[Check, ...]:
    return tuple(sorted(checks, key=lambda check: get_args(CheckCode).index(check.code)))


@dataclass(frozen=True)
class Importance:
    """One feature on the hold-out split."""

    feature: str
    mean: float
    std: float
    rank: int


@dataclass(frozen=True)
class Estimate:
    """A mean over the folds, with its 95% interval and one-sided p-value.

    Folds in time order give no interval: `low` and `high` are then the range, and `p` is None.
    """

    mean: float
    low: float
    high: float
    p: float | None = None


@dataclass(frozen=True)
class Stability:
    """One feature, or one group among the groups, over the folds. See Estimate."""

    name: str
    mean: float
    low: float
    high: float
    p: float | None
    adjusted_p: float | None
    best_rank: int
    worst_rank: int


@dataclass(frozen=True)
class Group:
    """Features shuffled together: the user's own, or found ones named C1, C2, …

    Those are clusters of correlated features, and the 0/1 columns of one category ("dummies").
    """

    name: str
    members: tuple[str, ...]
    mean: float
    std: float
    stability: Stability | None
    origin: GroupOrigin


@dataclass(frozen=True)
class Folds:
    """Each fold's numbers, as (repetitions, folds, …) arrays. Errors are positive."""

    score: NDArray[np.float64]
    chance: NDArray[np.float64]
    # The last axis follows Run.features.
    features: NDArray[np.float64]
    # The last axis follows Results.groups.
    groups: NDArray[np.float64]


@dataclass(frozen=True)
class ModelComparison:
    """One model family on the same splits. Rankings are the folds' where there are folds."""

    model: Model
    score: float
    cv_score: float | None
    top_features: tuple[str, ...]
    # Spearman's correlation with the chosen model's ranking; None when either is all ties.
    agreement: float | None


@dataclass(frozen=True)
class Run:
    """What was decided and measured once per run. Errors (RMSE, MAE) are positive."""

    target: str
    # In the order in which they enter the model.
    features: tuple[str, ...]
    task: Task
    scoring: Scoring
    # The scikit-learn class, and every hyperparameter it ran with.
    estimator: str
    hyperparameters: Mapping[str, Scalar]
    # Folds of the calibration that gives an SVC its probabilities, if there was one.
    calibration_folds: int | None
    baseline_score: float
    chance_score: float
    # On the training rows (at most 2,000 of them); R² for any regression.
    train_score: float
    n_rows_read: int
    n_rows: int
    n_train: int
    n_test: int
    # The column that the splits took subjects from, whether named or found.
    subject: str | None
    subject_prefix: bool
    n_subjects: int | None
    split_by: SplitBy
    folds_by: SplitBy | None
    cv_repeats: int
    cv_folds: int
    # Why there are no folds: turned off, too many rows, or too few for three sound folds.
    cv_skipped: Literal["off", "large", "small"] | None
    cv_score: Estimate | None
    cv_chance: float | None
    # How much better than chance the model is, fold by fold; positive is better for any scorer.
    cv_gain: Estimate | None
    source_file: str
    source_sheet: str
    source_range: str
    # What was skipped or reinterpreted, or is unusual.
    notes: tuple[Message, ...]
    # Python's, permimp's and the libraries', by distribution name.
    versions: Mapping[str, str]
    # Under R², the share by which RMSE falls below chance's. It is tested in place of cv_gain,
    # which swings with each fold's own variance.
    cv_rmse_reduction: Estimate | None = None
    # A power of two that a tiny target was multiplied by for fitting. Results are in its own unit.
    target_scale: float = 1.0
    # False in format version 1, which clustered numbers only.
    clusters_categories: bool = False

    @property
    def cv_lead(self) -> Estimate | None:
        """What decides whether the model beats chance."""
        return self.cv_rmse_reduction or self.cv_gain

    @property
    def score_size(self) -> float:
        """What an importance is compared with, to tell it from a rounding error."""
        return max(abs(self.baseline_score), abs(self.chance_score))


@dataclass(frozen=True)
class Results:
    # As the user gave them; Run has what was decided in their place.
    options: Options
    run: Run
    # In sheet order.
    columns: tuple[ColumnSummary, ...]
    # Best first.
    importance: tuple[Importance, ...]
    metrics: Mapping[str, float]
    # These three have a header but no rows under `omit_data`.
    raw: Rows
    processed: Rows
    predictions: Rows
    # Best first; empty without folds.
    stability: tuple[Stability, ...] = ()
    folds: Folds | None = None
    groups: tuple[Group, ...] = ()
    # Gravest first, in the order of CheckCode.
    checks: tuple[Check, ...] = ()
    # The chosen model first; empty without `compare`.
    models: tuple[ModelComparison, ...] = ()

    def column(self, name: str) -> ColumnSummary:
        """The column of that name; of several, the one that was used."""
        named = (column for column in self.columns if column.name == name)
        return min(named, key=lambda column: column.role == "ignore")

    def without_rows(self) -> "Results":
        """The same results with nothing that tells of a single row, for sharing."""
        return replace(
            self,
            columns=tuple(column.without_rows() for column in self.columns),
            raw=self.raw.emptied(),
            processed=self.processed.emptied(),
            predictions=self.predictions.emptied(),
        )

    def fired(self, code: CheckCode) -> Sequence[Check]:
        return [check for check in self.checks if check.code == code]
