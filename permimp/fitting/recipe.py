"""The five model families, as scikit-learn estimators."""

from collections.abc import Mapping
from dataclasses import dataclass
from importlib import import_module
from typing import Any

import numpy as np
from numpy.typing import NDArray

from permimp.options import Model, Scalar, Scoring, task_of

# Each family's module, classifier and regressor. Only the one in use is imported.
_CLASSES: dict[Model, tuple[str, str, str]] = {
    "random_forest": ("ensemble", "RandomForestClassifier", "RandomForestRegressor"),
    "gboost": ("ensemble", "GradientBoostingClassifier", "GradientBoostingRegressor"),
    "svm": ("svm", "SVC", "SVR"),
    "knn": ("neighbors", "KNeighborsClassifier", "KNeighborsRegressor"),
    "linear": ("linear_model", "LogisticRegression", "Ridge"),
}
# SVR's own defaults suit a target of unit scale; these multiply the target's standard deviation.
SVR_SCALED = {"C": 1.0, "epsilon": 0.1, "tol": 0.001}
_CALIBRATION_FOLDS = 5
# Set by other options, or of no effect on the model.
_NOT_HYPERPARAMETERS = {"random_state", "n_jobs", "verbose", "warm_start", "probability", "copy_X"}


@dataclass(frozen=True)
class Recipe:
    """How to make one model, for any training rows."""

    model: Model
    scoring: Scoring
    seed: int
    params: Mapping[str, Scalar]

    @property
    def calibrated(self) -> bool:
        return self.model == "svm" and self.scoring == "roc_auc_ovr"

    @property
    def splits_on_variance(self) -> bool:
        return self.model in ("random_forest", "gboost") and task_of(self.scoring) == "regression"

    def default_estimator(self) -> Any:
        module, classifier, regressor = _CLASSES[self.model]
        name = classifier if task_of(self.scoring) == "classification" else regressor
        return getattr(import_module(f"sklearn.{module}"), name)()

    def estimator(self, y_train: NDArray[Any]) -> Any:
        estimator = self.default_estimator()
        settings: dict[str, Any] = {}
        if "random_state" in estimator.get_params():
            settings["random_state"] = self.seed
        if type(estimator).__name__ == "LogisticRegression":
            settings["max_iter"] = 5000
        if type(estimator).__name__ == "SVR":
            spread = float(np.std(y_train))
            settings |= {name: factor * spread for name, factor in SVR_SCALED.items()}
        return estimator.set_params(**settings | dict(self.params))

    def calibration_folds(self, y_train: NDArray[Any]) -> int | None:
        if not self.calibrated:
            return None
        return min(_CALIBRATION_FOLDS, int(np.unique(y_train, return_counts=True)[1].min()))

    def build(self, y_train: NDArray[Any]) -> Any:
        """The estimator, wrapped where it needs calibration to give probabilities."""
        if (folds := self.calibration_folds(y_train)) is None:
            return self.estimator(y_train)
        from sklearn.calibration import CalibratedClassifierCV

        return CalibratedClassifierCV(self.estimator(y_train), cv=folds, ensemble=False)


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
    return {name: value for name, value in values.items() if value != "deprecated"}
