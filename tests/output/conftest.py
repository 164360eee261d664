import pytest

from tests.samples import RICH, analyze, make_rich_frame


@pytest.fixture(scope="package")
def rich(tmp_path_factory):
    """A saved run that has every sheet."""
    analysis = analyze(make_rich_frame(), **RICH | {"cv_repeats": 1}, compare="svm,knn")
    return analysis.save(tmp_path_factory.mktemp("rich") / "out", format="md")
