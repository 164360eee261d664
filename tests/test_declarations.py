"""A model or scorer that lacks a part, or declares a wrong one, fails here and not in a run."""

import re
import subprocess
import sys
import tomllib
from dataclasses import MISSING, fields
from functools import reduce
from pathlib import Path

import numpy as np
import pytest
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.metrics import get_scorer

import permimp.messages
from permimp.messages import LANGUAGES, say
from permimp.methods import Method
from permimp.models import FAMILIES, ModelFamily
from permimp.models.family import FitSize
from permimp.scorers import SCORERS, Scorer

TASKS = ("classification", "regression")
SCORER_WORDS = ("name", "in_text", "article", "loss", "definition", "symbols", "chance")
MODEL_WORDS = (
    "name",
    "short",
    "quicker",
    *(f"{it}.{task}" for it in ("title", "in_text") for task in TASKS),
)


def has_words(code, lang):
    area, *keys = code.split(".")
    path = Path(permimp.messages.__file__).parent / lang / f"{area}.toml"
    entry = reduce(lambda it, key: it.get(key, {}), keys, tomllib.loads(path.read_text("utf-8")))
    return isinstance(entry, str)


def targets(task, rows, seed):
    generator = np.random.default_rng(seed)
    if task == "regression":
        return generator.exponential(3, rows)
    return generator.choice(3, rows, p=[0.6, 0.3, 0.1])


def guess(scorer, strategy, train, test):
    """scikit-learn's score for a model that uses no feature."""
    model = DummyRegressor(strategy=strategy)
    if scorer.task == "classification":
        model = DummyClassifier(strategy=strategy, random_state=0)
    model.fit(train[:, None], train)
    return get_scorer(scorer.name)(model, test[:, None], test)


@pytest.mark.parametrize("kind", [Scorer, ModelFamily, Method])
def test_no_part_has_a_default(kind):
    assert all(it.default is MISSING is it.default_factory for it in fields(kind))


@pytest.mark.parametrize("lang", LANGUAGES)
def test_every_scorer_and_model_has_its_words(lang):
    codes = [f"scorers.{name}.{key}" for name in SCORERS for key in SCORER_WORDS]
    codes += [f"models.{name}.{key}" for name in FAMILIES for key in MODEL_WORDS]
    assert [code for code in codes if not has_words(code, lang)] == []


@pytest.mark.parametrize("name", SCORERS)
def test_the_chance_level_is_that_of_scikit_learns_best_guess(name):
    scorer = SCORERS[name]
    train, test = (targets(scorer.task, 40_000, seed) for seed in (1, 2))
    strategies = ("mean", "median") if scorer.task == "regression" else ("prior", "stratified")
    best = max(guess(scorer, strategy, train, test) for strategy in strategies)
    assert scorer.chance(train, test) == pytest.approx(scorer.display_score(best), abs=0.01)
    assert scorer.lowest <= scorer.display_score(best) <= scorer.highest
    assert scorer.is_error == name.startswith("neg_")


@pytest.mark.parametrize("name", [it.name for it in SCORERS.values() if it.task == "regression"])
def test_a_score_grows_with_the_unit_as_declared(name):
    scorer, y = SCORERS[name], targets("regression", 50, 1)
    plain, doubled = (guess(scorer, "median", y * factor, y * factor) for factor in (1, 2))
    assert doubled == pytest.approx(plain * 2**scorer.unit_power)


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("name", FAMILIES)
def test_a_family_fits_and_is_as_declared(name, task):
    family, y = FAMILIES[name], targets(task, 60, 3)
    estimator = family.build(task, 0)
    family.fit(estimator, np.column_stack([y, y[::-1]]).astype(float), y, 1, lambda done: None)
    assert family.converged(estimator) in (True, False)
    assert family.fewest_rows(estimator) <= len(y)
    assert set(family.stated_params(task)) & set(estimator.get_params())
    if task == "classification":
        assert family.gives_probabilities == hasattr(estimator, "predict_proba")
    small, large = (FitSize(rows, rows, 10, 0, rows, {}, False) for rows in (100, 10_000))
    assert 0 < family.seconds(small) < family.seconds(large)


def test_reading_the_declarations_loads_no_heavy_library():
    heavy = ("sklearn", "matplotlib", "numba", "pandas", "xgboost", "lightgbm")
    code = f"import sys, permimp.methods; print(sorted(set({heavy}) & set(sys.modules)))"
    ran = subprocess.run([sys.executable, "-c", code], capture_output=True, encoding="utf-8")
    assert ran.stdout.strip() == "[]", ran.stderr


@pytest.mark.parametrize("lang", LANGUAGES)
def test_the_help_offers_every_family_and_scorer(lang):
    models, scorers = (
        re.findall(r"[a-z0-9_]+", say(f"options.help.{it}", lang)) for it in ("model", "scoring")
    )
    assert set(FAMILIES) <= set(models)
    assert all({it.name, *it.aliases} & set(scorers) for it in SCORERS.values())
