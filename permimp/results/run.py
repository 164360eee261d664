"""What was decided and measured once per run, by topic. Each field is a row of Parameters.

A field that is younger than a saved workbook needs a default, which says what was true before.
Errors (RMSE, MAE) are positive.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from permimp.messages import Message
from permimp.options import Scalar, Scoring
from permimp.results.records import Estimate, Label, SplitBy
from permimp.scorers import SCORERS, Scorer
from permimp.task import Task


@dataclass(frozen=True, kw_only=True)
class AboutTheQuestion:
    target: str
    # In the order in which they enter the model.
    features: tuple[str, ...]
    task: Task
    scoring: Scoring
    # Of two classes, the event, and the probability from which the hold-out model calls it.
    positive: Label | None = None
    threshold: float | None = None

    @property
    def scorer(self) -> Scorer:
        return SCORERS[self.scoring]


@dataclass(frozen=True, kw_only=True)
class AboutTheModel:
    """The model of the hold-out split."""

    # The scikit-learn class, and every hyperparameter it ran with.
    estimator: str
    hyperparameters: Mapping[str, Scalar]
    # Folds of the calibration that gives an SVC its probabilities, if there was one.
    calibration_folds: int | None
    # Whether a regression learnt the target standardised on its training rows.
    standardised_target: bool = False
    # With `compare`, every family that was run, the chosen one first. Blank in format version 1.
    compared: tuple[str, ...] = ()
    baseline_score: float
    chance_score: float
    # On the training rows (at most 2,000 of them); R² for any regression.
    train_score: float

    @property
    def score_size(self) -> float:
        """What an importance is compared with, to tell it from a rounding error."""
        return max(abs(self.baseline_score), abs(self.chance_score))


@dataclass(frozen=True, kw_only=True)
class AboutTheSplit:
    n_rows_read: int
    n_rows: int
    n_train: int
    n_test: int
    # The column that the splits took subjects from, whether named or found.
    subject: str | None
    subject_prefix: bool
    n_subjects: int | None
    split_by: SplitBy


@dataclass(frozen=True, kw_only=True)
class AboutTheFolds:
    folds_by: SplitBy | None
    cv_repeats: int
    cv_folds: int
    # Why there are no folds: turned off, too many rows, or too few for three sound folds.
    cv_skipped: Literal["off", "large", "small"] | None
    cv_score: Estimate | None
    cv_chance: float | None
    # How much better than chance the model is, fold by fold; positive is better for any scorer.
    cv_gain: Estimate | None
    # Under R², the share by which RMSE falls below chance's. It is tested in place of cv_gain,
    # which swings with each fold's own variance.
    cv_rmse_reduction: Estimate | None = None

    @property
    def cv_lead(self) -> Estimate | None:
        """What decides whether the model beats chance."""
        return self.cv_rmse_reduction or self.cv_gain


@dataclass(frozen=True, kw_only=True)
class AboutTheData:
    source_file: str
    source_sheet: str
    source_range: str
    # Where an own test set was read, if not from the table itself.
    test_source_file: str = ""
    test_source_sheet: str = ""
    test_source_range: str = ""
    # What was skipped or reinterpreted, or is unusual.
    notes: tuple[Message, ...]
    # A power of two that an extreme target was multiplied by to fit. Results are in its own unit.
    target_scale: float = 1.0
    # False in format version 1, which clustered numbers only.
    clusters_categories: bool = False


@dataclass(frozen=True, kw_only=True)
class Run(AboutTheData, AboutTheFolds, AboutTheSplit, AboutTheModel, AboutTheQuestion):
    """All topics in one, since programs and templates name the fields directly: `run.n_rows`.

    A dataclass lists the fields of its last base first.
    """

    # Python's, permimp's and the libraries', by distribution name.
    versions: Mapping[str, str]
