"""The baseline: what a researcher would write with pandas, scikit-learn and openpyxl.

python plain_script.py DATA.xlsx OUT MODEL TASK CV_REPEATS
"""

import sys
from importlib import import_module
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn import metrics, model_selection
from sklearn.inspection import permutation_importance
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

ESTIMATORS = {
    "random_forest": ("ensemble", "RandomForestClassifier", "RandomForestRegressor"),
    "gboost": ("ensemble", "GradientBoostingClassifier", "GradientBoostingRegressor"),
    "svm": ("svm", "SVC", "SVR"),
    "knn": ("neighbors", "KNeighborsClassifier", "KNeighborsRegressor"),
    "linear": ("linear_model", "LogisticRegression", "Ridge"),
}


def fit_and_shuffle(model: str, classes: bool, X: Any, y: Any, train: Any, test: Any) -> Any:
    module, classifier, regressor = ESTIMATORS[model]
    estimator = getattr(import_module(f"sklearn.{module}"), classifier if classes else regressor)()
    if model != "knn" and (classes or model != "svm"):
        estimator.set_params(random_state=42)
    if model == "linear" and classes:
        estimator.set_params(max_iter=5000)
    if model == "svm" and not classes:
        spread = np.std(y.iloc[train].to_numpy())
        estimator.set_params(C=spread, epsilon=0.1 * spread, tol=0.001 * spread)
    if model == "svm" and classes:
        from sklearn.calibration import CalibratedClassifierCV

        estimator = CalibratedClassifierCV(estimator, ensemble=False)
    pipeline = make_pipeline(StandardScaler(), estimator).fit(X.iloc[train], y.iloc[train])
    scoring = "roc_auc_ovr" if classes else "r2"
    return pipeline, permutation_importance(
        pipeline, X.iloc[test], y.iloc[test], scoring=scoring, n_repeats=30, random_state=42
    )


def main(data: str, out: str, model: str, task: str, cv_repeats: str) -> None:
    folder, classes = Path(out), task == "classification"
    folder.mkdir()
    raw = pd.read_excel(data, engine="openpyxl")
    X, y = raw.drop(columns="target"), raw["target"]
    train, test = model_selection.train_test_split(
        np.arange(len(y)), test_size=0.2, random_state=42, stratify=y if classes else None
    )
    pipeline, result = fit_and_shuffle(model, classes, X, y, train, test)
    importance = pd.DataFrame(
        {"feature": X.columns, "mean": result.importances_mean, "std": result.importances_std}
    ).sort_values("mean", ascending=False)
    importance["rank"] = importance["mean"].rank(ascending=False, method="min")
    truth, predicted = y.iloc[test], pipeline.predict(X.iloc[test])
    if classes:
        scores = metrics.classification_report(truth, predicted, output_dict=True)["macro avg"]
    else:
        measures = (metrics.root_mean_squared_error, metrics.mean_absolute_error, metrics.r2_score)
        scores = {measure.__name__: measure(truth, predicted) for measure in measures}

    top = importance.head(20)[::-1]
    plt.switch_backend("agg")
    plt.barh(top["feature"], top["mean"], xerr=top["std"])
    plt.tight_layout()
    plt.savefig(folder / "top20.png", dpi=600)
    sheets = {
        "Parameters": pd.DataFrame({"key": ["model", "task"], "value": [model, task]}),
        "RawData": raw,
        "ProcessedData": raw[[*X.columns, "target"]],
        "Importance": importance,
        "Metrics": pd.DataFrame(scores.items(), columns=["key", "value"]),
        "Predictions": pd.DataFrame({"row": test + 2, "y_true": truth, "y_pred": predicted}),
        "Charts": pd.DataFrame({"name": ["top20"], "path": ["top20.png"]}),
    }
    if int(cv_repeats):
        kind = model_selection.RepeatedStratifiedKFold if classes else model_selection.RepeatedKFold
        folds = kind(n_splits=5, n_repeats=int(cv_repeats), random_state=42).split(X, y)
        means = [fit_and_shuffle(model, classes, X, y, *fold)[1].importances_mean for fold in folds]
        sheets["Folds"] = pd.DataFrame(means, columns=X.columns)
    with pd.ExcelWriter(folder / "results.xlsx", engine="openpyxl") as writer:
        for name, sheet in sheets.items():
            sheet.to_excel(writer, sheet_name=name, index=False)


if __name__ == "__main__":
    main(*sys.argv[1:])
