import pytest

from tests.excel import calc
from tests.excel.user import User


@pytest.fixture(scope="session")
def office(require, tmp_path_factory):
    require(calc.is_installed(), "LibreOffice with python3-uno")
    with calc.libreoffice(tmp_path_factory.mktemp("profile")) as desktop:
        yield desktop


@pytest.fixture
def app(office):
    app = calc.new_app(office)
    yield app
    for book in app.books:
        book.close()


@pytest.fixture
def user(app, tmp_path, monkeypatch):
    return User(app, tmp_path, monkeypatch)
