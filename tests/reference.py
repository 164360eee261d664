"""The method in plain scikit-learn, sharing no code with the product."""

import numpy as np
from sklearn import ensemble, linear_model, neighbors, svm
from sklearn.calibration import CalibratedClassifierCV
from sklearn.inspection import permutation_importance
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

CLASSIFICATION_SCORERS = ["accuracy", "f1_macro", "f1_weighted", "roc_auc_ovr"]
REGRESSION_SCORERS = ["neg_root_mean_squared_error", "neg_mean_absolute_error", "r2"]
MODELS = ["random_forest", "gboost", "svm", "knn", "linear"]


def estimator(model, scoring, y_train, seed=42):
    if scoring in REGRESSION_SCORERS:
        spread = np.std(y_train)
        return {
            "random_forest": ensemble.RandomForestRegressor(random_state=seed),
            "gboost": ensemble.GradientBoostingRegressor(random_state=seed),
            "svm": svm.SVR(C=spread, epsilon=0.1 * spread, tol=0.001 * spread),
            "knn": neighbors.KNeighborsRegressor(),
            "linear": linear_model.Ridge(random_state=seed),
        }[model]
    if (model, scoring) == ("svm", "roc_auc_ovr"):
        return CalibratedClassifierCV(svm.SVC(random_state=seed), ensemble=False)
    return {
        "random_forest": ensemble.RandomForestClassifier(random_state=seed),
        "gboost": ensemble.GradientBoostingClassifier(random_state=seed),
        "svm": svm.SVC(random_state=seed),
        "knn": neighbors.KNeighborsClassifier(),
        "linear": linear_model.LogisticRegression(max_iter=5000, random_state=seed),
    }[model]


def fit_and_shuffle(X, y, train, test, model, scoring, repeats=5, steps=None, seed=42):
    """The fitted pipeline, and scikit-learn's importances on the test rows."""
    steps = [StandardScaler()] if steps is None else steps
    pipeline = make_pipeline(*steps, estimator(model, scoring, y[train], seed))
    with threadpool_limits(1):
        pipeline.fit(X.iloc[train], y[train])
        return pipeline, permutation_importance(
            pipeline, X.iloc[test], y[test], scoring=scoring, n_repeats=repeats, random_state=seed
        )


def assert_close(actual, expected):
    np.testing.assert_allclose(np.asarray(actual, dtype=float), expected, rtol=1e-9, atol=1e-9)
