import os

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=25,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def require():
    """Skip a test whose outside program is absent, except in CI, where that is a failure."""

    def check(found, what):
        if not found:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not installed")
        return found

    return check
