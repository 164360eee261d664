import pytest

from tests.samples import make_frame


@pytest.fixture
def data(tmp_path):
    """A small text file, alone in its folder."""
    make_frame().to_csv(tmp_path / "data.csv", index=False)
    return tmp_path / "data.csv"
