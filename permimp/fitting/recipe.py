"""A family, a scorer and the user's hyperparameters, as a scikit-learn estimator."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from permimp.models import FAMILIES, ModelFamily
from permimp.options import Model, Scalar, Scoring
from permimp.scorers import SCORERS, Scorer

_CALIBRATION_FOLDS = 5
# Set by other options, or of no effect on the model.
_NOT_HYPERPARAMETERS = {
    *("random_state", "n_jobs", "verbose", "warm_start", "probability", "copy_X"),
    *("verbosity", "device", "callbacks", "missing", "importance_type", "force_col_wise"),
    *("validate_parameters", "enable_categorical", "feature_types", "feature_weights"),
    # These need a validation set.
    *("early_stopping_rounds", "eval_metric"),
}


@dataclass(frozen=True)
class Recipe:
    """How to make one model, for any training rows."""

    model: Model
    scoring: Scoring
    seed: int
    params: Mapping[str, Scalar]
    # Of two classes, the code of the one to detect.
    event: int = 1
    # The user's values for the search. None where there is none to make, or it has been made.
    grid: Mapping[str, tuple[Scalar, ...]] | None = None
    # Whether it is fitted to the target times `Observations.target_scale`.
    rescales: bool = False

    @property
    def family(self) -> ModelFamily:
        return FAMILIES[self.model]

    @property
    def scorer(self) -> Scorer:
        return SCORERS[self.scoring].looking_for(self.event)

    @property
    def calibrated(self) -> bool:
        return self.scorer.response == "probability" and not self.family.gives_probabilities

    @property
    def gives_probabilities(self) -> bool:
        return self.scorer.task == "classification" and (
            self.family.gives_probabilities or self.calibrated
        )

    @property
    def standardises_target(self) -> bool:
        return self.family.standardises_target and self.scorer.task == "regression"

    def needs_rescaling(self, y: NDArray[Any]) -> bool:
        low, high = self.family.workable_spread
        return self.scorer.task == "regression" and not low <= np.std(y) <= high

    def with_params(self, chosen: Mapping[str, Scalar]) -> "Recipe":
        """With these fixed too, and nothing left to search for."""
        return replace(self, params={**self.params, **chosen}, grid=None)

    def default_estimator(self) -> Any:
        return self.family.build(self.scorer.task, self.seed)

    def estimator(self, y_train: NDArray[Any]) -> Any:
        factors = self.family.scaled_params if self.scorer.task == "regression" else {}
        scaled = {name: factor * float(np.std(y_train)) for name, factor in factors.items()}
        params = {**scaled, **self.family.params_for_rows(len(y_train)), **self.params}
        return self.default_estimator().set_params(**params)

    def fewest_rows(self) -> int:
        estimator = self.default_estimator()
        known = {name: it for name, it in self.params.items() if name in settable_names(estimator)}
        return self.family.fewest_rows(estimator.set_params(**known))

    def calibration_folds(self, y_train: NDArray[Any]) -> int | None:
        if not self.calibrated:
            return None
        return min(_CALIBRATION_FOLDS, int(np.unique(y_train, return_counts=True)[1].min()))

    def build(self, y_train: NDArray[Any]) -> Any:
        """The estimator, wrapped where it needs a standardised target, or calibration."""
        if self.standardises_target:
            from sklearn.compose import TransformedTargetRegressor
            from sklearn.preprocessing import StandardScaler

            return TransformedTargetRegressor(self.estimator(y_train), transformer=StandardScaler())
        if (folds := self.calibration_folds(y_train)) is None:
            return self.estimator(y_train)
        from sklearn.calibration import CalibratedClassifierCV

        return CalibratedClassifierCV(self.estimator(y_train), cv=folds, ensemble=False)

    def unwrapped(self, model: Any) -> Any:
        """The fitted estimator in a fitted result of `build`."""
        if self.standardises_target:
            return model.regressor_
        return model.calibrated_classifiers_[0].estimator if self.calibrated else model


def settable_names(estimator: Any) -> list[str]:
    return [name for name in estimator.get_params() if name not in _NOT_HYPERPARAMETERS]


def hyperparameters(estimator: Any) -> dict[str, Scalar]:
    """Those in force; a deprecated one only if it was set."""
    values = {name: getattr(estimator, name) for name in settable_names(estimator)}
    if type(estimator).__name__ == "LogisticRegression" and isinstance(
        values.get("C"), int | float
    ):
        # From scikit-learn 1.10, alpha is the other spelling of C, and is ignored beside it.
        values.pop("alpha", None)
    # XGBoost has dozens at None, which means only that they were not set.
    unset = ("deprecated", None) if type(estimator).__name__.startswith("XGB") else ("deprecated",)
    return {name: value for name, value in values.items() if value not in unset}
