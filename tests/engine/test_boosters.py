"""XGBoost, LightGBM and HistGradientBoosting: equal to scikit-learn, and on the kernel."""

import numpy as np
import pandas as pd
import pytest
from joblib import parallel_config
from scipy import sparse
from sklearn.compose import make_column_transformer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from benchmarks import tables
from permimp.engine.families.boosters import booster
from permimp.engine.scoring import FAST_SCORERS
from tests.engine.reference import (
    REGRESSION,
    assert_close,
    assert_drop_in_exact,
    assert_exact,
    assert_shortcut,
    expected,
    make_case,
    make_model,
    measure,
    one_thread,
)

LIBRARIES = ["xgboost", "lightgbm", "histogram"]
VALUES = [*REGRESSION, "neg_mean_squared_error"]
CLASSES = [name for name in FAST_SCORERS if name not in VALUES]
LOSS = "neg_log_loss"


@pytest.fixture(autouse=True)
def _quick_fits():
    with one_thread():
        yield


def fitted(model, X, y, **options):
    return model.fit(X[:300], y[:300], **options), X[300:], y[300:]


def numbers(classes=0, maker=tables.continuous, features=3):
    table = maker(460, features, classes)
    return table.features.to_numpy(float, copy=True), table.target


@pytest.mark.parametrize("classes", [0, 2, 3, 9])
@pytest.mark.parametrize("library", LIBRARIES)
def test_every_scorer(work, library, classes):
    scorings = (
        [name for name in CLASSES if name != "roc_auc" or classes == 2] if classes else VALUES
    )
    case = fitted(make_model(library, scorings[0]), *numbers(classes, features=2))
    assert_drop_in_exact(*case, scorings)
    assert_shortcut(work)


@pytest.mark.parametrize("scoring", ["r2", "average_precision", "neg_brier_score"])
@pytest.mark.parametrize("library", LIBRARIES)
def test_groups_and_the_first_class_with_and_without_the_kernel(use_kernels, library, scoring):
    model = make_model(library, scoring)
    X, y, blocks = make_case(model, "categorical", scoring, classes=2)
    options = {"positive": 0} if scoring == "average_precision" else {}
    assert_exact(use_kernels, model, X, y, [blocks[0], blocks[0] + blocks[4]], scoring, **options)


@pytest.mark.parametrize("convert", [np.ndarray.tolist, np.float32, np.int64])
def test_targets_that_scikit_learn_scores_in_single_precision(work, convert):
    X, y = numbers()
    model, X, y = fitted(make_model("xgboost", "r2"), X, 1000 * y)
    assert_drop_in_exact(model, X, convert(y), VALUES)
    assert_shortcut(work)


@pytest.mark.parametrize("kind", [np.int8, bool, np.float64])
def test_labels_of_other_types(work, kind):
    model, X, y = fitted(make_model("xgboost", LOSS), *numbers(2))
    assert_drop_in_exact(model, X, y.astype(kind), [LOSS, "neg_brier_score"])
    assert_shortcut(work)


@pytest.mark.parametrize("blanks", ["in both parts", "in the test rows"])
@pytest.mark.parametrize(
    ("library", "settings"),
    [
        *((library, {}) for library in LIBRARIES),
        ("xgboost", {"missing": 3}),
        ("lightgbm", {"zero_as_missing": True}),
        ("lightgbm", {"use_missing": False}),
    ],
    ids=str,
)
def test_blanks(work, library, settings, blanks):
    X, y = numbers(maker=tables.likert)
    X -= [0, 3, 2.5]
    chosen = np.random.default_rng(0).random(X.shape) < 0.2
    chosen[: 300 * (blanks == "in the test rows")] = False
    X[chosen], y = np.nan, y + 2 * chosen[:, 0] - 2 * chosen[:, 1]
    assert_drop_in_exact(*fitted(make_model(library, "r2", **settings), X, y), "r2")
    assert_shortcut(work)


def with_categories(names):
    generator = np.random.default_rng(0)
    codes, effects = generator.integers(-1, 40, (2, 460)), generator.normal(size=40)
    frame = pd.DataFrame({"a number": generator.normal(size=460)})
    frame["many"] = pd.Categorical.from_codes(codes[0], [names(code) for code in range(40)])
    frame["few"] = pd.Categorical.from_codes(codes[1] % 5, [50, 40, 30, 20, 10])
    return frame, frame["a number"].to_numpy() + effects[codes[0]] + effects[codes[1] % 5]


CATEGORIES = {
    "xgboost": {"enable_categorical": True},
    "lightgbm": {"min_data_per_group": 3, "min_child_samples": 3, "cat_smooth": 1},
    "histogram": {},
}


@pytest.mark.parametrize("reordered", [False, True])
@pytest.mark.parametrize("library", LIBRARIES)
def test_categorical_splits(work, library, reordered):
    model = make_model(library, "r2", **CATEGORIES[library])
    model, X, y = fitted(model, *with_categories("c{}".format))
    if reordered:
        X = X.assign(many=X["many"].cat.set_categories(X["many"].cat.categories[:4:-1]))
    assert_drop_in_exact(model, X, y, "r2")
    assert_shortcut(work)


@pytest.mark.parametrize("library", LIBRARIES)
def test_categories_in_chinese_and_behind_a_step(use_kernels, library):
    use_kernels(True)
    X, y = with_categories(lambda code: chr(0x4E00 + code))
    model = make_model(library, "r2", **CATEGORIES[library])
    assert_drop_in_exact(*fitted(model, X, y), "r2")
    step = make_column_transformer((StandardScaler(), [0]), ("passthrough", [2]))
    pipeline = make_pipeline(step.set_output(transform="pandas"), model)
    # This goes to scikit-learn, whose processes fail under a temporary folder named in Chinese.
    with parallel_config(backend="threading"):
        assert_drop_in_exact(*fitted(pipeline, X, y), "r2")


@pytest.mark.parametrize("unseen", [-2, 77, 1.5])
@pytest.mark.parametrize("library", LIBRARIES)
def test_category_codes_in_an_array(work, library, unseen):
    X, y = numbers(maker=tables.likert)
    X[300::7, 1], y = unseen, y + 3 * (X[:, 1] % 2)
    declared = {
        "xgboost": {"feature_types": ["q", "c", "q"]},
        "histogram": {"categorical_features": [1]},
    }
    model = make_model(library, "r2", **CATEGORIES[library], **declared.get(library, {}))
    options = {"categorical_feature": [1]} if library == "lightgbm" else {}
    assert_drop_in_exact(*fitted(model, X, y, **options), "r2")
    if unseen != 1.5:
        assert_shortcut(work)


@pytest.mark.filterwarnings("ignore:.*eval_set")
@pytest.mark.parametrize("library", LIBRARIES)
def test_early_stopping(work, library):
    X, y = numbers(3)
    options = {"eval_set": [(X[300:], y[300:])]}
    settings = {"n_estimators": 60, "learning_rate": 0.7, "early_stopping_rounds": 3}
    if library == "histogram":
        options, settings = {}, {"max_iter": 60, "learning_rate": 0.7, "early_stopping": True}
    model, X, y = fitted(make_model(library, LOSS, **settings), X, y, **options)
    kept = {"xgboost": "best_iteration", "lightgbm": "best_iteration_", "histogram": "n_iter_"}
    assert getattr(model, kept[library]) < 50
    assert_drop_in_exact(model, X, y, LOSS)
    assert_shortcut(work)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(
    ("library", "scoring", "settings", "fast"),
    [
        ("xgboost", "r2", {"objective": "count:poisson"}, True),
        ("xgboost", "r2", {"tree_method": "exact", "gamma": 2, "num_parallel_tree": 2}, True),
        ("xgboost", LOSS, {"scale_pos_weight": 4, "learning_rate": 2}, True),
        ("xgboost", LOSS, {"objective": "binary:hinge"}, False),
        ("xgboost", "r2", {"booster": "dart", "rate_drop": 0.5}, False),
        ("xgboost", "r2", {"booster": "gblinear"}, False),
        ("lightgbm", "r2", {"objective": "tweedie", "boosting_type": "dart"}, True),
        ("lightgbm", "r2", {"min_split_gain": 30, "learning_rate": 0.6}, True),
        ("lightgbm", LOSS, {"sigmoid": 0.7, "class_weight": "balanced"}, True),
        ("lightgbm", "r2", {"reg_sqrt": True}, False),
        ("lightgbm", "r2", {"linear_tree": True}, False),
        ("lightgbm", "r2", {"boosting_type": "rf", "subsample": 0.5, "subsample_freq": 1}, False),
        ("lightgbm", LOSS, {"pred_early_stop": True, "pred_early_stop_freq": 1}, False),
        ("histogram", "r2", {"loss": "poisson"}, True),
        ("histogram", LOSS, {"class_weight": "balanced", "max_bins": 4}, True),
    ],
    ids=str,
)
def test_settings(work, library, scoring, settings, fast):
    X, y = numbers(2 * (scoring == LOSS))
    assert_drop_in_exact(*fitted(make_model(library, scoring, **settings), X, y - y.min()), scoring)
    assert (work["stacked"] + work["lines"] == 0) == fast


@pytest.mark.parametrize("library", LIBRARIES)
def test_trees_without_a_split(use_kernels, library):
    X, y = numbers()
    model = make_model(library, "r2").fit(X * 0, y)
    assert_exact(use_kernels, model, X, y, [[0]], "r2")


@pytest.mark.parametrize("kind", [np.float64, np.float32, np.int64])
@pytest.mark.parametrize("library", LIBRARIES)
def test_values_that_single_precision_cannot_tell_apart(work, library, kind):
    steps = np.random.default_rng(0).integers(0, 40, (460, 2))
    X, y = 2**26 + steps, (steps // 3 % 4).sum(axis=1) / 3
    model, X, y = fitted(make_model(library, "r2"), X.astype(float), y)
    assert_drop_in_exact(model, X.astype(kind), y, "r2")
    assert_shortcut(work)


@pytest.mark.parametrize("library", ["xgboost", "lightgbm"])
def test_sparse_columns(work, library):
    table = tables.categorical(460, 4, 2)
    encoder = OneHotEncoder(handle_unknown="ignore")
    columns = make_column_transformer(
        (encoder, table.categories), remainder="passthrough", sparse_threshold=1
    )
    case = fitted(make_pipeline(columns, make_model(library, LOSS)), table.features, table.target)
    assert sparse.issparse(columns.transform(table.features))
    assert_drop_in_exact(*case, LOSS)
    assert_shortcut(work)


@pytest.mark.parametrize("library", ["xgboost", "lightgbm"])
def test_a_library_that_rounds_otherwise_costs_only_time(work, monkeypatch, library):
    exact = booster.c_exp
    monkeypatch.setattr(booster, "c_exp", lambda sums: np.nextafter(exact(sums), np.inf))
    case = *fitted(make_model(library, LOSS), *numbers(2)), [[0]], LOSS
    assert_close(measure(*case).values, expected(*case, 3)[1])
    assert work["stacked"]
