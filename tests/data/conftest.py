import pytest

from tests.data.tables import live, write_book, write_text


@pytest.fixture(params=["text", "workbook", "live"])
def save(request, tmp_path):
    """Turns rows into each kind of source in turn."""
    writers = {"text": write_text, "workbook": write_book, "live": lambda _, rows: live(rows)}
    return lambda rows: writers[request.param](tmp_path, rows)
