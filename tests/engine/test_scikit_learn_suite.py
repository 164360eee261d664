"""scikit-learn's own tests of `permutation_importance`, as installed, with ours in its place."""

import pytest
from joblib import parallel_config
from sklearn.inspection.tests import test_permutation_importance as suite

from permimp.engine.dropin import permutation_importance

globals().update({name: test for name, test in vars(suite).items() if name.startswith("test_")})


@pytest.fixture(autouse=True)
def _our_function(monkeypatch):
    monkeypatch.setattr(suite, "permutation_importance", permutation_importance)
    # Calls that are passed on would spend their time starting processes.
    with parallel_config("sequential"):
        yield
